package network

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func iptables() check.Format {
	return check.Format{
		Program: "iptables-restore",
		Refusal: "iptables-restore fails, and the rules are not loaded",
		Outcome: fault.Fails,
		KeepsCR: true,
		Read:    readIPTables,
	}
}

func readIPTables(r *check.Reading) {
	var openTable source.Span
	for line := range r.Lines("#") {
		text := line.String()
		switch {
		case text[0] == '*' && !openTable.IsZero():
			r.Refuses(check.Missing, line, "the table "+check.Show(openTable)+" has no COMMIT before the next begins",
				"add a line with COMMIT")
			return
		case text[0] == '*':
			openTable = line
			check.OneOf(r.Refuses, check.BadValue, line.Slice(1, len(text)), lists.Get("iptables.tables"), "a table")
		case openTable.IsZero():
			r.Refuses(check.Syntax, line, check.Show(line)+" is outside of any table",
				"put *filter or another table above it, and COMMIT below")
			return
		case text == "COMMIT" && line.End == len(r.Text.Data):
			f := r.Refuses(check.Syntax, line, "no newline follows COMMIT", "end the content with a newline")
			f.Fix = check.Replace(line, "COMMIT\n")
			return
		case text == "COMMIT":
			openTable = source.Span{}
		case !strings.ContainsAny(text[:1], ":-["):
			r.Refuses(check.Syntax, line, check.Show(line)+" is neither a chain nor a rule",
				"write the arguments of iptables alone, as in -A INPUT -j ACCEPT")
		}
	}
	if !openTable.IsZero() {
		r.Refuses(check.Missing, r.End(), "the table "+check.Show(openTable)+" has no COMMIT", "end it with a line with COMMIT")
	}
}
