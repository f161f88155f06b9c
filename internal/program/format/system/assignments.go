package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// assignments is a file of NAME=VALUE lines that no shell reads.
func assignments() check.Format {
	return check.Format{Read: func(r *check.Reading) {
		for line := range r.Lines("#;") {
			key, value, found := check.Cut(line, "=")
			switch {
			case !found && !check.HasAnySuffix(line.String(), `\ " '`):
				r.Skips(check.Syntax, line, "the line "+check.Show(line)+" is not an assignment", "write NAME=VALUE, as in LANG=C.UTF-8 or KEYMAP=us")
			case found && strings.Contains(value.String(), "$"+key.String()):
				r.Suspects(check.BadValue, value, "no shell reads this file, so $"+key.String()+" is not expanded", "the value holds it as literal text", "write the whole value out")
			}
		}
	}}
}
