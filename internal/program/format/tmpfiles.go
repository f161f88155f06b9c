package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

func tmpfiles() format {
	return format{program: "systemd-tmpfiles", refusal: "systemd-tmpfiles ignores the line", read: readTmpfiles}
}

func sysusers() format {
	return format{program: "systemd-sysusers", refusal: "systemd-sysusers fails on the line, and the account is not made", read: readSysusers}
}

const tmpfilesLayout = "write TYPE PATH MODE USER GROUP AGE ARGUMENT, with - for a field that is not needed"

func readTmpfiles(r *reading) {
	for line := range r.lines("#") {
		words := split(line, `"'`)
		kind := words[0].String()
		field := func(i int) string {
			if i >= len(words) || words[i].String() == "-" {
				return ""
			}
			return strings.Trim(words[i].String(), `"'`)
		}
		switch {
		case !strings.Contains("fFwdDevqQpLcbCxXrRzZtThHaAm", kind[:1]) || strings.Trim(kind[1:], "+!-=~^$?") != "":
			r.refuses(Syntax, words[0], show(words[0])+" is an unknown line type", tmpfilesLayout)
		case len(words) < 2:
			r.refuses(Syntax, line, "the line has no path", tmpfilesLayout)
		case !hasAnyPrefix(field(1), "/ %"):
			r.refuses(BadValue, words[1], "the path "+show(words[1])+" is not absolute", tmpfilesLayout)
		case field(2) != "" && !isOctalMode(strings.TrimLeft(field(2), "~:")):
			r.refuses(BadValue, words[2], show(words[2])+" is an invalid mode", tmpfilesLayout)
		case strings.ContainsAny(field(3), "/") || strings.Contains(strings.TrimPrefix(field(3), ":"), ":"):
			r.refuses(BadValue, words[3], show(words[3])+" is in the place of the user", tmpfilesLayout)
		case strings.ContainsAny(field(4), "/"):
			r.refuses(BadValue, words[4], show(words[4])+" is in the place of the group", tmpfilesLayout)
		case field(5) != "" && !isAge(field(5)):
			r.refuses(BadValue, words[5], show(words[5])+" is an invalid age", tmpfilesLayout)
		case strings.Contains("wcbtThHaA", kind[:1]) && field(6) == "":
			r.refuses(Missing, line, "a line of type "+kind+" needs an argument as its seventh field", tmpfilesLayout)
		}
	}
}

func isAge(s string) bool {
	s = strings.TrimPrefix(s, "~")
	if by, age, found := strings.Cut(s, ":"); found && strings.Trim(by, "abcmABCM") == "" {
		s = age
	}
	return isTimeSpan(s)
}

func readSysusers(r *reading) {
	const layout = `write TYPE NAME ID "GECOS" HOME SHELL, with - for a field that is not needed`
	for line := range r.lines("#") {
		switch words := split(line, `"'`); {
		case !oneOf(r.refuses, Syntax, words[0], "u u! g m r", "a line type"):
		case len(words) < 2 || len(words) > 6 || words[0].String() == "m" && len(words) < 3:
			r.refuses(Syntax, line, show(line)+" has the wrong number of fields", layout)
		case len(words) > 4 && !isPathOrDash(words[4]):
			r.refuses(BadValue, words[4], "the home "+show(words[4])+" is not an absolute path", layout)
		}
	}
}

func isPathOrDash(word source.Span) bool {
	text := strings.Trim(word.String(), `"'`)
	return text == "" || hasAnyPrefix(text, "- / %")
}
