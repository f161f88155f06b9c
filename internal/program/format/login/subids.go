package login

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// subordinateIDs is the format of /etc/subuid and /etc/subgid.
func subordinateIDs() check.Format {
	return check.Format{Program: "newuidmap", Read: readSubordinateIDs}
}

func readSubordinateIDs(r *check.Reading) {
	for line := range r.Lines("#") {
		parts := strings.Split(line.String(), ":")
		if len(parts) != 3 || !check.IsDigits(parts[1]) || !check.IsDigits(parts[2]) {
			r.Skips(check.Syntax, line, check.Show(line)+" is not a range of subordinate IDs", "write NAME:FIRST:COUNT")
		}
	}
}
