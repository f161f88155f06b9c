package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

func crypttab() check.Format {
	return check.Format{Program: "systemd-cryptsetup-generator", Read: readCrypttab}
}

func readCrypttab(r *check.Reading) {
	const layout = "write NAME DEVICE KEYFILE OPTIONS"
	for line := range r.Lines("#") {
		words := check.Fields(line)
		switch {
		case len(words) < 2:
			r.Skips(check.Syntax, line, "the line has no device", layout)
		case strings.HasPrefix(words[0].String(), "/"):
			r.Suspects(check.BadValue, words[0], check.Show(words[0])+" is a path, where the volume's name belongs",
				"the volume is not opened", layout)
		}
	}
}
