package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func crypttab() check.Format {
	return check.Format{Program: "systemd-cryptsetup-generator", Read: func(r *check.Reading) {
		for line := range r.Lines("#") {
			checkCrypttabLine(r, line, check.Fields(line))
		}
	}}
}

func checkCrypttabLine(r *check.Reading, line source.Span, words []source.Span) {
	switch {
	case len(words) < 2:
		r.Skips(check.Syntax, line, "the line has no device", "write NAME DEVICE KEYFILE OPTIONS")
	case strings.HasPrefix(words[0].String(), "/"):
		r.Suspects(check.BadValue, words[0], check.Show(words[0])+" is a path, where the volume's name belongs", "the volume is not opened", "write NAME DEVICE KEYFILE OPTIONS")
	}
}
