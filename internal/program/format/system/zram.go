package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

func zramGenerator() check.Format {
	return check.Format{Program: "zram-generator", Read: func(r *check.Reading) {
		for line := range r.Lines("#;") {
			if name, isHeader := strings.CutPrefix(line.String(), "["); isHeader && !check.IsDigits(strings.TrimSuffix(strings.TrimPrefix(name, "zram"), "]")) {
				r.Skips(check.UnknownKey, line, "the section "+check.Show(line)+" names no zram device", "write [zram0]")
			}
		}
	}}
}
