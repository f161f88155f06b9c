package login

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

func polkit() check.Format {
	return check.Format{
		Program:  "polkitd",
		Refusal:  "polkitd does not load the rules",
		SkipsBOM: true,
		Access:   check.RequirePublic,
		Read:     readPolkit,
	}
}

// readPolkit checks no more of the JavaScript than that its brackets match. It
// stops at a regular expression, an escape or a template, which need a real parser.
func readPolkit(r *check.Reading) {
	const openers, closers = "([{", ")]}"
	data := r.Text.Data
	refuse := func(at int, fault string) {
		r.Refuses(check.Syntax, r.Text.Span(at, at+1), "syntax error: this "+data[at:at+1]+" "+fault, "balance the brackets")
	}
	var open []int
	for i := 0; i < len(data); i++ {
		c := data[i]
		switch {
		case strings.HasPrefix(data[i:], "//"):
			i = skipPast(data, i, "\n")
		case strings.HasPrefix(data[i:], "/*"):
			i = skipPast(data, i+2, "*/")
		case c == '/' || c == '\\' || c == '`':
			return
		case c == '"' || c == '\'':
			i = skipPast(data, i+1, string(c))
			if i < len(data) && data[i-1] == '\\' {
				return
			}
		case strings.IndexByte(openers, c) >= 0:
			open = append(open, i)
		case strings.IndexByte(closers, c) >= 0:
			opener := openers[strings.IndexByte(closers, c)]
			if len(open) == 0 || data[open[len(open)-1]] != opener {
				refuse(i, "matches no opening bracket")
				return
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		refuse(open[len(open)-1], "is never closed")
	}
}

// skipPast returns the offset of the last byte of the next end, or the length of the data.
func skipPast(data string, from int, end string) int {
	i := strings.Index(data[from:], end)
	if i < 0 {
		return len(data)
	}
	return from + i + len(end) - 1
}
