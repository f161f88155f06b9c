package table

import "strings"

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
