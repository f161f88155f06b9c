package login

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func pam() check.Format {
	return check.Format{
		Program: "PAM",
		Refusal: "PAM denies every login to this service",
		KeepsCR: true,
		Read:    readPAM,
	}
}

func readPAM(r *check.Reading) {
	types := lists.Get("pam.types")
	for line := range r.ContinuedLines() {
		words := check.Fields(check.Uncommented(line))
		if len(words) == 0 {
			continue
		}
		kind := strings.TrimPrefix(words[0].String(), "-")
		switch {
		case !types.HasFold(kind):
			r.Refuses(check.Syntax, words[0], check.Show(words[0])+" is an illegal module type", check.Suggest(types, kind))
		case len(words) < 3:
			r.Refuses(check.Syntax, line, check.Show(line)+" names no module", "write TYPE CONTROL MODULE ARGUMENTS")
		default:
			checkPAMControl(r, words[1])
		}
	}
}

// checkPAMControl checks a control that is one word. One such as [success=1 default=ignore] is not checked.
func checkPAMControl(r *check.Reading, control source.Span) {
	controls := lists.Get("pam.controls")
	text := control.String()
	if !strings.HasPrefix(text, "[") && !controls.HasFold(text) {
		r.Refuses(check.BadValue, control, check.Show(control)+" is not a control", check.Suggest(controls, text))
	}
}
