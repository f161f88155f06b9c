package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

func iptables() format {
	return format{program: "iptables-restore", refusal: "iptables-restore fails, and the rules are not loaded", fatal: true, keepsCR: true, read: readIPTables}
}

func readIPTables(r *reading) {
	var table source.Span
	for line := range r.lines("#") {
		switch text := line.String(); {
		case text[0] == '*' && !table.IsZero():
			r.refuses(Missing, line, "the table "+show(table)+" has no COMMIT before the next begins", "add a line with COMMIT")
			return
		case text[0] == '*':
			table = line
			oneOf(r.refuses, BadValue, line.Slice(1, len(text)), "filter nat mangle raw security", "a table")
		case table.IsZero():
			r.refuses(Syntax, line, show(line)+" is outside of any table", "put *filter or another table above it, and COMMIT below")
			return
		case text == "COMMIT" && line.End == len(r.Text.Data):
			r.refuses(Syntax, line, "no newline follows COMMIT", "end the content with a newline").replace(line, "COMMIT\n")
			return
		case text == "COMMIT":
			table = source.Span{}
		case !strings.ContainsAny(text[:1], ":-["):
			r.refuses(Syntax, line, show(line)+" is neither a chain nor a rule", "write the arguments of iptables alone, as in -A INPUT -j ACCEPT")
		}
	}
	if !table.IsZero() {
		r.refuses(Missing, r.end(), "the table "+show(table)+" has no COMMIT", "end it with a line with COMMIT")
	}
}
