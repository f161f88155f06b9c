package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func tmpfiles() check.Format {
	return check.Format{
		Program: "systemd-tmpfiles",
		Refusal: "systemd-tmpfiles ignores the line",
		Read:    readTmpfiles,
	}
}

func readTmpfiles(r *check.Reading) {
	for line := range r.Lines("#") {
		checkTmpfilesLine(r, line)
	}
}

func checkTmpfilesLine(r *check.Reading, line source.Span) {
	const layout = "write TYPE PATH MODE USER GROUP AGE ARGUMENT, with - for a field that is not needed"
	// The fields of a line.
	const (
		kind = iota
		path
		mode
		user
		group
		age
		argument
	)
	words := check.Split(line, `"'`)
	field := func(i int) string {
		if i >= len(words) || words[i].String() == "-" {
			return ""
		}
		return strings.Trim(words[i].String(), `"'`)
	}
	letter := words[kind].String()[:1]
	modifiers := words[kind].String()[1:]
	switch {
	case !lists.Get("tmpfiles.types").Has(letter) || strings.Trim(modifiers, "+!-=~^$?") != "":
		r.Refuses(check.Syntax, words[kind], check.Show(words[kind])+" is an unknown line type", layout)
	case len(words) <= path:
		r.Refuses(check.Syntax, line, "the line has no path", layout)
	case !check.HasAnyPrefix(field(path), "/ %"):
		r.Refuses(check.BadValue, words[path], "the path "+check.Show(words[path])+" is not absolute", layout)
	case field(mode) != "" && !check.IsOctalMode(strings.TrimLeft(field(mode), "~:")):
		r.Refuses(check.BadValue, words[mode], check.Show(words[mode])+" is an invalid mode", layout)
	case strings.ContainsAny(strings.TrimPrefix(field(user), ":"), "/:"):
		r.Refuses(check.BadValue, words[user], check.Show(words[user])+" is in the place of the user", layout)
	case strings.Contains(field(group), "/"):
		r.Refuses(check.BadValue, words[group], check.Show(words[group])+" is in the place of the group", layout)
	case field(age) != "" && !isAge(field(age)):
		r.Refuses(check.BadValue, words[age], check.Show(words[age])+" is an invalid age", layout)
	case field(argument) == "" && lists.Get("tmpfiles.need-argument").Has(letter):
		r.Refuses(check.Missing, line, "a line of type "+letter+modifiers+" needs an argument as its seventh field", layout)
	}
}

// isAge accepts a time span, which may follow a ~ and the letters of the timestamps to go by, as in ~bm:10d.
func isAge(s string) bool {
	s = strings.TrimPrefix(s, "~")
	timestamps, span, found := strings.Cut(s, ":")
	if found && strings.Trim(timestamps, "abcmABCM") == "" {
		s = span
	}
	return check.IsTimeSpan(s)
}
