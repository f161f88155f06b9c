package table

import (
	"iter"
	"strings"
)

// Bisect returns the line of a sorted text that starts with the key, less the key and its tab. Nothing else is read.
func Bisect(lines, key string) (cells string, found bool) {
	for lines != "" {
		start := strings.LastIndexByte(lines[:len(lines)/2], '\n') + 1
		line, after, _ := strings.Cut(lines[start:], "\n")
		first, cells, _ := strings.Cut(line, "\t")
		switch {
		case first == key:
			return cells, true
		case first < key:
			lines = after
		default:
			lines = lines[:start]
		}
	}
	return "", false
}

// Find yields the rows that start with the keys, in a table that is sorted by those columns. No other row is parsed.
func Find(tsv string, keys ...string) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		body := Body(tsv)
		start := 0
		for end := len(body); start < end; {
			middle := start + strings.LastIndexByte(body[start:(start+end)/2], '\n') + 1
			line, _, _ := strings.Cut(body[middle:], "\n")
			if compareStart(line, keys) < 0 {
				start = min(middle+len(line)+1, end)
			} else {
				end = middle
			}
		}
		end := start
		for line := range strings.Lines(body[start:]) {
			if compareStart(strings.TrimSuffix(line, "\n"), keys) != 0 {
				break
			}
			end += len(line)
		}
		if end > start {
			head := tsv[:len(tsv)-len(body)]
			Rows(head + body[start:end])(yield)
		}
	}
}

// compareStart compares the first cells of a line with the keys.
func compareStart(line string, keys []string) int {
	for _, key := range keys {
		cell, rest, _ := strings.Cut(line, "\t")
		if order := strings.Compare(cell, key); order != 0 {
			return order
		}
		line = rest
	}
	return 0
}

// Body returns the lines of a table that are below its comments and its header.
func Body(tsv string) string {
	for {
		line, rest, _ := strings.Cut(tsv, "\n")
		if !strings.HasPrefix(line, "#") {
			return rest
		}
		tsv = rest
	}
}
