package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func sysusers() check.Format {
	return check.Format{
		Program: "systemd-sysusers",
		Refusal: "systemd-sysusers fails on the line, and the account is not made",
		Read:    readSysusers,
	}
}

func readSysusers(r *check.Reading) {
	const layout = `write TYPE NAME ID "GECOS" HOME SHELL, with - for a field that is not needed`
	const home = 4
	for line := range r.Lines("#") {
		words := check.Split(line, `"'`)
		switch {
		case !check.OneOf(r.Refuses, check.Syntax, words[0], lists.Get("sysusers.types"), "a line type"):
		case len(words) < 2, len(words) > 6, words[0].String() == "m" && len(words) < 3:
			r.Refuses(check.Syntax, line, check.Show(line)+" has the wrong number of fields", layout)
		case len(words) > home && !isPathOrDash(words[home]):
			r.Refuses(check.BadValue, words[home], "the home "+check.Show(words[home])+" is not an absolute path", layout)
		}
	}
}

func isPathOrDash(word source.Span) bool {
	text := strings.Trim(word.String(), `"'`)
	return text == "" || check.HasAnyPrefix(text, "- / %")
}
