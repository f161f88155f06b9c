package check

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// LexSystemd returns the file's lines as the target's newest systemd reads them.
func LexSystemd(r *Reading) []systemd.Line {
	lines, _ := systemd.Lex(r.Text, systemd.BuildOf(r.Node.Target().NewestSystemd()))
	return lines
}

// SystemdLines checks a file in systemd's INI syntax against its sections.
func SystemdLines(r *Reading, lines []systemd.Line, root *schema.Type, judge verdict) {
	lookup := Lookup{Keys: root}
	var header source.Span
	// isChecked is set while the lines are in a section whose keys are known.
	isChecked := false
	for _, line := range lines {
		at := line.Text.Span()
		switch {
		case r.HasTooManyFaults():
			return
		case line.Kind == systemd.BadHeader:
			r.Refuses(Syntax, at, Show(at)+" is an invalid section header", "write [Section] alone on its line")
			return
		case line.Kind == systemd.Header:
			header = at.Slice(1, 1+len(line.Section))
			isChecked = !strings.HasPrefix(line.Section, "X-") && lookup.Section(r, r.Skips, header)
		case line.Kind == systemd.Stray:
			judge(Syntax, at, "the line is missing its =", `write Key=Value; to continue a value, end the line above with \`)
		case line.Kind != systemd.Assignment:
		case header.IsZero():
			hint := "put a [Section] line above it"
			if homes := schema.Homes(root, line.Key); len(homes) > 0 {
				hint = "put [" + homes[0] + "] above it"
			}
			judge(Syntax, at, say.Quote(line.Key)+" is an assignment outside of any section", hint)
			return
		case isChecked && !strings.HasPrefix(line.Key, "X-"):
			want := lookup.Key(r, judge, header.String(), line.KeyAt())
			if want != nil && line.Value.Value != "" {
				checkSystemdValue(r, line, want)
			}
		}
	}
}

func checkSystemdValue(r *Reading, line systemd.Line, want *schema.Type) {
	if want.Syntax == schema.ObsoleteSyntax {
		r.Skips(Obsolete, line.KeyAt(), line.Key+"= is deprecated and has been removed", "remove the line")
		return
	}
	value := line.Value.Value
	valid, hint := judgeSystemdValue(value, want)
	switch {
	case valid:
		return
	case strings.Contains(value, " #"):
		hint = "put the comment on a line of its own"
	case IsQuoted(value):
		hint = "remove the quotes"
	}
	r.Skips(BadValue, line.Value.Span(), say.Quote(value)+" is not a valid value of "+line.Key+"=", hint)
}

// judgeSystemdValue reports whether a value is of its type, and what to write if it is not.
func judgeSystemdValue(value string, want *schema.Type) (valid bool, hint string) {
	_, isBool := systemd.ParseBool(value)
	switch want.Syntax {
	case "bool":
		return isBool, "write yes or no"
	case "int":
		_, ok := systemd.ParseInt(value)
		return ok, "write a whole number"
	case "time":
		return IsTimeSpan(value), "write a time span such as 30s, 5min or 1month"
	case "size":
		_, ok := systemd.ParseSize(value)
		return ok || value == "infinity", "write a size such as 500M or 8G"
	case "address":
		return isSubnet(value), "write one address on each line, as in 192.0.2.10/24"
	case "gateway":
		// Names such as _dhcp4 stand for a gateway that is learnt.
		return IsAddress(value) || value[0] == '_', "write one address, with no prefix length"
	case "servers":
		return !strings.ContainsAny(value, ",;"), "separate the servers with spaces"
	}
	choices := want.Choices()
	if choices == "" || choices.Has(value) || isBool && choices.Has("yes") {
		return true, ""
	}
	return false, Suggest(choices, value)
}

// LastAssignment returns the last line that sets a key in a section, or nil.
func LastAssignment(lines []systemd.Line, section, key string) *systemd.Line {
	for i := len(lines) - 1; i >= 0; i-- {
		line := &lines[i]
		if line.Kind == systemd.Assignment && line.Section == section && line.Key == key {
			return line
		}
	}
	return nil
}
