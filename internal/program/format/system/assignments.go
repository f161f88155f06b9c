package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// assignments is a file of NAME=VALUE lines that no shell reads. The table of places names its program.
func assignments() check.Format {
	return check.Format{Read: readAssignments}
}

func readAssignments(r *check.Reading) {
	for line := range r.Lines("#;") {
		key, value, found := check.Cut(line, "=")
		// A line that ends in a backslash or a quote may be a part of the value above it.
		if !found && !check.HasAnySuffix(line.String(), `\ " '`) {
			r.Skips(check.Syntax, line, "the line "+check.Show(line)+" is not an assignment",
				"write NAME=VALUE, as in LANG=C.UTF-8 or KEYMAP=us")
		}
		reference := "$" + key.String()
		if found && strings.Contains(value.String(), reference) {
			r.Suspects(check.BadValue, value, "no shell reads this file, so "+reference+" is not expanded",
				"the value holds it as literal text", "write the whole value out")
		}
	}
}
