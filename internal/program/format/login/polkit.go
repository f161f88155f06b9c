package login

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

func polkit() check.Format {
	return check.Format{Program: "polkitd", Refusal: "polkitd does not load the rules", SkipsBOM: true, Access: check.RequirePublic, Read: readPolkit}
}

// readPolkit checks no more of the JavaScript than that its brackets match.
func readPolkit(r *check.Reading) {
	var open []int
	data := r.Text.Data
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case strings.HasPrefix(data[i:], "//"):
			i = skipPast(data, i, "\n")
		case strings.HasPrefix(data[i:], "/*"):
			i = skipPast(data, i+2, "*/")
		case c == '/' || c == '\\' || c == '`':
			// A regular expression, an escape or a template needs a real parser.
			return
		case c == '"' || c == '\'':
			if i = skipPast(data, i+1, data[i:i+1]); i > 0 && i < len(data) && data[i-1] == '\\' {
				return
			}
		case strings.IndexByte("([{", c) >= 0:
			open = append(open, i)
		case strings.IndexByte(")]}", c) < 0:
		case len(open) > 0 && strings.IndexByte("([{", data[open[len(open)-1]]) == strings.IndexByte(")]}", c):
			open = open[:len(open)-1]
		default:
			r.Refuses(check.Syntax, r.Text.Span(i, i+1), "syntax error: this "+data[i:i+1]+" matches no opening bracket", "balance the brackets")
			return
		}
	}
	if len(open) > 0 {
		i := open[len(open)-1]
		r.Refuses(check.Syntax, r.Text.Span(i, i+1), "syntax error: this "+data[i:i+1]+" is never closed", "balance the brackets")
	}
}

// skipPast returns the offset of the last byte of the next end, or the length of the data.
func skipPast(data string, from int, end string) int {
	if i := strings.Index(data[from:], end); i >= 0 {
		return from + i + len(end) - 1
	}
	return len(data)
}
