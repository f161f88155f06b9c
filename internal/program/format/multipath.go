package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

func multipath() format {
	return format{program: "multipathd", refusal: "multipathd does not apply the settings as they were meant", read: readMultipath}
}

const multipathSections names = "defaults blacklist blacklist_exceptions multipaths devices overrides"

func readMultipath(r *reading) {
	var open []source.Span
	for line := range r.lines("#!") {
		words := split(uncommented(line), `"`)
		if len(words) == 0 {
			continue
		}
		name, _, opens := cut(words[0], "{")
		opens = opens || len(words) > 1 && words[1].String()[0] == '{'
		switch first := words[0].String(); {
		case first == "{":
		case first[0] == '}' && len(open) == 0:
			r.refuses(Syntax, line, "this } closes nothing", "remove it")
		case first[0] == '}':
			open = open[:len(open)-1]
		case len(open) == 0 && !oneOf(r.skips, UnknownKey, name, multipathSections, "a section of multipath.conf"):
			return
		case opens && strings.HasSuffix(line.String(), "}"):
		case opens || len(words) == 1 && (len(open) == 0 || names("device multipath protocol").has(first)):
			open = append(open, name)
		case strings.Contains(first, "=") || len(words) > 1 && words[1].String() == "=":
			r.skips(Syntax, line, show(line)+" has an =", "write the keyword, a space and the value")
		case strings.Count(line.String(), `"`)%2 != 0 && !strings.Contains(line.String(), "#"):
			r.refuses(Syntax, line, show(line)+" has no closing quote", "close the quote")
		}
	}
	if len(open) > 0 {
		r.refuses(Syntax, open[len(open)-1], "the section "+show(open[len(open)-1])+" has no closing }", "add a line with }")
	}
}
