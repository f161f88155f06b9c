package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func tmpfiles() check.Format {
	return check.Format{Program: "systemd-tmpfiles", Refusal: "systemd-tmpfiles ignores the line", Read: readTmpfiles}
}

func sysusers() check.Format {
	return check.Format{Program: "systemd-sysusers", Refusal: "systemd-sysusers fails on the line, and the account is not made", Read: readSysusers}
}

const tmpfilesLayout = "write TYPE PATH MODE USER GROUP AGE ARGUMENT, with - for a field that is not needed"

func readTmpfiles(r *check.Reading) {
	for line := range r.Lines("#") {
		words := check.Split(line, `"'`)
		kind := words[0].String()
		field := func(i int) string {
			if i >= len(words) || words[i].String() == "-" {
				return ""
			}
			return strings.Trim(words[i].String(), `"'`)
		}
		switch {
		case !strings.Contains("fFwdDevqQpLcbCxXrRzZtThHaAm", kind[:1]) || strings.Trim(kind[1:], "+!-=~^$?") != "":
			r.Refuses(check.Syntax, words[0], check.Show(words[0])+" is an unknown line type", tmpfilesLayout)
		case len(words) < 2:
			r.Refuses(check.Syntax, line, "the line has no path", tmpfilesLayout)
		case !check.HasAnyPrefix(field(1), "/ %"):
			r.Refuses(check.BadValue, words[1], "the path "+check.Show(words[1])+" is not absolute", tmpfilesLayout)
		case field(2) != "" && !check.IsOctalMode(strings.TrimLeft(field(2), "~:")):
			r.Refuses(check.BadValue, words[2], check.Show(words[2])+" is an invalid mode", tmpfilesLayout)
		case strings.ContainsAny(field(3), "/") || strings.Contains(strings.TrimPrefix(field(3), ":"), ":"):
			r.Refuses(check.BadValue, words[3], check.Show(words[3])+" is in the place of the user", tmpfilesLayout)
		case strings.ContainsAny(field(4), "/"):
			r.Refuses(check.BadValue, words[4], check.Show(words[4])+" is in the place of the group", tmpfilesLayout)
		case field(5) != "" && !isAge(field(5)):
			r.Refuses(check.BadValue, words[5], check.Show(words[5])+" is an invalid age", tmpfilesLayout)
		case strings.Contains("wcbtThHaA", kind[:1]) && field(6) == "":
			r.Refuses(check.Missing, line, "a line of type "+kind+" needs an argument as its seventh field", tmpfilesLayout)
		}
	}
}

func isAge(s string) bool {
	s = strings.TrimPrefix(s, "~")
	if by, age, found := strings.Cut(s, ":"); found && strings.Trim(by, "abcmABCM") == "" {
		s = age
	}
	return check.IsTimeSpan(s)
}

func readSysusers(r *check.Reading) {
	const layout = `write TYPE NAME ID "GECOS" HOME SHELL, with - for a field that is not needed`
	for line := range r.Lines("#") {
		switch words := check.Split(line, `"'`); {
		case !check.OneOf(r.Refuses, check.Syntax, words[0], "u u! g m r", "a line type"):
		case len(words) < 2 || len(words) > 6 || words[0].String() == "m" && len(words) < 3:
			r.Refuses(check.Syntax, line, check.Show(line)+" has the wrong number of fields", layout)
		case len(words) > 4 && !isPathOrDash(words[4]):
			r.Refuses(check.BadValue, words[4], "the home "+check.Show(words[4])+" is not an absolute path", layout)
		}
	}
}

func isPathOrDash(word source.Span) bool {
	text := strings.Trim(word.String(), `"'`)
	return text == "" || check.HasAnyPrefix(text, "- / %")
}
