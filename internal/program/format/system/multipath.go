package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func multipath() check.Format {
	return check.Format{Program: "multipathd", Refusal: "multipathd does not apply the settings as they were meant", Read: readMultipath}
}

const multipathSections table.Words = "defaults blacklist blacklist_exceptions multipaths devices overrides"

func readMultipath(r *check.Reading) {
	var open []source.Span
	for line := range r.Lines("#!") {
		words := check.Split(check.Uncommented(line), `"`)
		if len(words) == 0 {
			continue
		}
		name, _, opens := check.Cut(words[0], "{")
		opens = opens || len(words) > 1 && words[1].String()[0] == '{'
		switch first := words[0].String(); {
		case first == "{":
		case first[0] == '}' && len(open) == 0:
			r.Refuses(check.Syntax, line, "this } closes nothing", "remove it")
		case first[0] == '}':
			open = open[:len(open)-1]
		case len(open) == 0 && !check.OneOf(r.Skips, check.UnknownKey, name, multipathSections, "a section of multipath.conf"):
			return
		case opens && strings.HasSuffix(line.String(), "}"):
		case opens || len(words) == 1 && (len(open) == 0 || table.Words("device multipath protocol").Has(first)):
			open = append(open, name)
		case strings.Contains(first, "=") || len(words) > 1 && words[1].String() == "=":
			r.Skips(check.Syntax, line, check.Show(line)+" has an =", "write the keyword, a space and the value")
		case strings.Count(line.String(), `"`)%2 != 0 && !strings.Contains(line.String(), "#"):
			r.Refuses(check.Syntax, line, check.Show(line)+" has no closing quote", "close the quote")
		}
	}
	if len(open) > 0 {
		r.Refuses(check.Syntax, open[len(open)-1], "the section "+check.Show(open[len(open)-1])+" has no closing }", "add a line with }")
	}
}
