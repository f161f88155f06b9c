package shell

import (
	"iter"
	"strings"
)

// uncommented yields the start and end of each part of a line that is no comment.
// The language is not known, so it takes the comments of all the usual ones.
func uncommented(data string, as Reading) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(data); {
			end, next := nextComment(data, start, as)
			if end > start && !yield(start, end) {
				return
			}
			start = next
		}
	}
}

// nextComment returns where the line ends or a comment on it starts, and where the text goes on.
func nextComment(data string, start int, as Reading) (end, next int) {
	var quote byte
	atStart := true
	for i := start; i < len(data); i++ {
		c := data[i]
		afterSpace := atStart || data[i-1] == ' ' || data[i-1] == '\t'
		switch {
		case c == '\n':
			return i, i + 1
		case c == ' ' || c == '\t':
			continue
		case atStart && strings.HasPrefix(data[i:], "\uFEFF"):
			i += len("\uFEFF") - 1
			continue
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'' && (i == start || !isLetter(data[i-1])):
			quote = c
		case afterSpace || c == '<':
			if closer := commentCloser(data[i:], atStart, as); closer != "" {
				length := strings.Index(data[i:], closer)
				if length < 0 {
					return i, len(data)
				}
				return i, i + length + len(closer)
			}
		}
		atStart = false
	}
	return len(data), len(data)
}

// commentCloser returns what ends the comment that a text starts with, or "" if it starts with none.
func commentCloser(text string, atStart bool, as Reading) string {
	switch {
	case text[0] == '#', strings.HasPrefix(text, "// "):
		return "\n"
	case atStart && (strings.HasPrefix(text, "//") || text[0] == ';' && !strings.HasPrefix(text, ";;")):
		return "\n"
	case as == Code:
		// In code, the rest may be an operator or a wildcard.
		return ""
	case atStart && (text[0] == '!' || strings.HasPrefix(text, "-- ")):
		return "\n"
	case strings.HasPrefix(text, "<!--"):
		return "-->"
	case strings.HasPrefix(text, "/* ") || atStart && strings.HasPrefix(text, "/*") && !strings.HasPrefix(text, "/*/"):
		return "*/"
	}
	return ""
}
