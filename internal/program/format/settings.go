package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// assignments is a file of NAME=VALUE lines that no shell reads.
func assignments(program string) format {
	return format{program: program, read: func(r *reading) {
		for line := range r.lines("#;") {
			key, value, found := cut(line, "=")
			switch {
			case !found && !hasAnySuffix(line.String(), `\ " '`):
				r.skips(Syntax, line, "the line "+show(line)+" is not an assignment", "write NAME=VALUE, as in LANG=C.UTF-8 or KEYMAP=us")
			case found && strings.Contains(value.String(), "$"+key.String()):
				r.suspects(BadValue, value, "no shell reads this file, so $"+key.String()+" is not expanded", "the value holds it as literal text", "write the whole value out")
			}
		}
	}}
}

func subordinateIDs() format {
	return format{program: "newuidmap", read: func(r *reading) {
		for line := range r.lines("#") {
			if parts := strings.Split(line.String(), ":"); len(parts) != 3 || !isDigits(parts[1]) || !isDigits(parts[2]) {
				r.skips(Syntax, line, show(line)+" is not a range of subordinate IDs", "write NAME:FIRST:COUNT")
			}
		}
	}}
}

func zramGenerator() format {
	return format{program: "zram-generator", read: func(r *reading) {
		for line := range r.lines("#;") {
			if name, isHeader := strings.CutPrefix(line.String(), "["); isHeader && !isDigits(strings.TrimSuffix(strings.TrimPrefix(name, "zram"), "]")) {
				r.skips(UnknownKey, line, "the section "+show(line)+" names no zram device", "write [zram0]")
			}
		}
	}}
}

func crypttab() format {
	return format{program: "systemd-cryptsetup-generator", read: func(r *reading) {
		for line := range r.lines("#") {
			checkCrypttabLine(r, line, fields(line))
		}
	}}
}

func checkCrypttabLine(r *reading, line source.Span, words []source.Span) {
	switch {
	case len(words) < 2:
		r.skips(Syntax, line, "the line has no device", "write NAME DEVICE KEYFILE OPTIONS")
	case strings.HasPrefix(words[0].String(), "/"):
		r.suspects(BadValue, words[0], show(words[0])+" is a path, where the volume's name belongs", "the volume is not opened", "write NAME DEVICE KEYFILE OPTIONS")
	}
}
