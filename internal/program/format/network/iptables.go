package network

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func iptables() check.Format {
	return check.Format{Program: "iptables-restore", Refusal: "iptables-restore fails, and the rules are not loaded", Fatal: true, KeepsCR: true, Read: readIPTables}
}

func readIPTables(r *check.Reading) {
	var table source.Span
	for line := range r.Lines("#") {
		switch text := line.String(); {
		case text[0] == '*' && !table.IsZero():
			r.Refuses(check.Missing, line, "the table "+check.Show(table)+" has no COMMIT before the next begins", "add a line with COMMIT")
			return
		case text[0] == '*':
			table = line
			check.OneOf(r.Refuses, check.BadValue, line.Slice(1, len(text)), "filter nat mangle raw security", "a table")
		case table.IsZero():
			r.Refuses(check.Syntax, line, check.Show(line)+" is outside of any table", "put *filter or another table above it, and COMMIT below")
			return
		case text == "COMMIT" && line.End == len(r.Text.Data):
			r.Refuses(check.Syntax, line, "no newline follows COMMIT", "end the content with a newline").Replace(line, "COMMIT\n")
			return
		case text == "COMMIT":
			table = source.Span{}
		case !strings.ContainsAny(text[:1], ":-["):
			r.Refuses(check.Syntax, line, check.Show(line)+" is neither a chain nor a rule", "write the arguments of iptables alone, as in -A INPUT -j ACCEPT")
		}
	}
	if !table.IsZero() {
		r.Refuses(check.Missing, r.End(), "the table "+check.Show(table)+" has no COMMIT", "end it with a line with COMMIT")
	}
}
