package login

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func pam() check.Format {
	return check.Format{Program: "PAM", Refusal: "PAM denies every login to this service", KeepsCR: true, Read: readPAM}
}

const (
	pamTypes    table.Words = "account auth password session"
	pamControls table.Words = "include optional required requisite substack sufficient"
)

func readPAM(r *check.Reading) {
	for line := range r.ContinuedLines() {
		words := check.Fields(check.Uncommented(line))
		if len(words) == 0 {
			continue
		}
		switch kind := strings.TrimPrefix(words[0].String(), "-"); {
		case !pamTypes.HasFold(kind):
			r.Refuses(check.Syntax, words[0], check.Show(words[0])+" is an illegal module type", check.Suggest(pamTypes, kind))
		case len(words) < 3:
			r.Refuses(check.Syntax, line, check.Show(line)+" names no module", "write TYPE CONTROL MODULE ARGUMENTS")
		case words[1].String()[0] != '[' && !pamControls.HasFold(words[1].String()):
			r.Refuses(check.BadValue, words[1], check.Show(words[1])+" is not a control", check.Suggest(pamControls, words[1].String()))
		}
	}
}
