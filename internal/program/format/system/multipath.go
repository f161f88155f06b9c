package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func multipath() check.Format {
	return check.Format{
		Program: "multipathd",
		Refusal: "multipathd does not apply the settings as they were meant",
		Read:    readMultipath,
	}
}

func readMultipath(r *check.Reading) {
	sections := lists.Get("multipath.sections")
	var open []source.Span
	for line := range r.Lines("#!") {
		words := check.Split(check.Uncommented(line), `"`)
		if len(words) == 0 {
			continue
		}
		first := words[0].String()
		name, _, hasBrace := check.Cut(words[0], "{")
		hasBrace = hasBrace || len(words) > 1 && strings.HasPrefix(words[1].String(), "{")
		// A section's brace may be on the line below its name.
		awaitsBrace := len(words) == 1 && (len(open) == 0 || lists.Get("multipath.subsections").Has(first))
		switch {
		case first == "{":
		case first[0] == '}' && len(open) == 0:
			r.Refuses(check.Syntax, line, "this } closes nothing", "remove it")
		case first[0] == '}':
			open = open[:len(open)-1]
		case len(open) == 0 && !check.OneOf(r.Skips, check.UnknownKey, name, sections, "a section of multipath.conf"):
			return
		case hasBrace && strings.HasSuffix(line.String(), "}"):
			// The whole section is on this line.
		case hasBrace || awaitsBrace:
			open = append(open, name)
		default:
			checkMultipathSetting(r, line, words)
		}
	}
	if len(open) > 0 {
		last := open[len(open)-1]
		r.Refuses(check.Syntax, last, "the section "+check.Show(last)+" has no closing }", "add a line with }")
	}
}

func checkMultipathSetting(r *check.Reading, line source.Span, words []source.Span) {
	switch {
	case strings.Contains(words[0].String(), "="), len(words) > 1 && words[1].String() == "=":
		r.Skips(check.Syntax, line, check.Show(line)+" has an =", "write the keyword, a space and the value")
	case strings.Count(line.String(), `"`)%2 != 0 && !strings.Contains(line.String(), "#"):
		r.Refuses(check.Syntax, line, check.Show(line)+" has no closing quote", "close the quote")
	}
}
