package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

func zramGenerator() check.Format {
	return check.Format{Program: "zram-generator", Read: readZramGenerator}
}

func readZramGenerator(r *check.Reading) {
	for line := range r.Lines("#;") {
		header, isHeader := strings.CutPrefix(line.String(), "[")
		number := strings.TrimSuffix(strings.TrimPrefix(header, "zram"), "]")
		if isHeader && !check.IsDigits(number) {
			r.Skips(check.UnknownKey, line, "the section "+check.Show(line)+" names no zram device", "write [zram0]")
		}
	}
}
