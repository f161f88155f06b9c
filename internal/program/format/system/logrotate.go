package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func logrotate() check.Format {
	return check.Format{
		Program: "logrotate",
		Refusal: "logrotate skips the file, and these logs are not rotated",
		Access:  check.RequireGuarded,
		Read:    readLogrotate,
	}
}

func readLogrotate(r *check.Reading) {
	scripts := lists.Get("logrotate.scripts")
	directives := scripts + " " + lists.Get("logrotate.directives")
	var openBlock, openScript source.Span
	for line := range r.Lines("#") {
		text := line.String()
		directive := line.Slice(0, strings.IndexAny(text+" ", " \t="))
		startsBlock := strings.ContainsAny(text[:1], `/"'~{`)
		switch {
		case !openScript.IsZero():
			if directive.String() == "endscript" {
				openScript = source.Span{}
			}
		case text[0] == '}' && openBlock.IsZero():
			r.Refuses(check.Syntax, line, "this } closes nothing", "start the block with PATH {")
		case text[0] == '}':
			openBlock = source.Span{}
		case startsBlock:
			if strings.Contains(text, "{") && !strings.HasSuffix(text, "}") {
				openBlock = line
			}
		case !check.OneOf(r.Skips, check.UnknownKey, directive, directives, "a logrotate option"):
		case scripts.Has(directive.String()):
			openScript = directive
		case strings.HasSuffix(directive.String(), "size"):
			checkLogSize(r, line, directive.String())
		}
	}
	if !openScript.IsZero() {
		r.Refuses(check.Syntax, openScript, openScript.String()+" has no endscript", "end the script with endscript")
	} else if !openBlock.IsZero() {
		r.Refuses(check.Syntax, openBlock, "the block has no closing }", "add a line with }")
	}
}

func checkLogSize(r *check.Reading, line source.Span, directive string) {
	size := strings.TrimPrefix(check.Uncommented(line).String(), directive)
	size = strings.TrimLeft(size, " \t=")
	number := size
	if check.HasAnySuffix(size, "k K M G") {
		number = size[:len(size)-1]
	}
	if !check.IsDigits(number) {
		r.Refuses(check.BadValue, line, say.Quote(size)+" is a bad size", "write a number and then k, M or G, as in 100M")
	}
}
