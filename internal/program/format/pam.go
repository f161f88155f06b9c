package format

import "strings"

func pam() format {
	return format{program: "PAM", refusal: "PAM denies every login to this service", keepsCR: true, read: readPAM}
}

const (
	pamTypes    names = "account auth password session"
	pamControls names = "include optional required requisite substack sufficient"
)

func readPAM(r *reading) {
	for line := range r.continuedLines() {
		words := fields(uncommented(line))
		if len(words) == 0 {
			continue
		}
		switch kind := strings.TrimPrefix(words[0].String(), "-"); {
		case !pamTypes.hasFold(kind):
			r.refuses(Syntax, words[0], show(words[0])+" is an illegal module type", pamTypes.suggest(kind))
		case len(words) < 3:
			r.refuses(Syntax, line, show(line)+" names no module", "write TYPE CONTROL MODULE ARGUMENTS")
		case words[1].String()[0] != '[' && !pamControls.hasFold(words[1].String()):
			r.refuses(BadValue, words[1], show(words[1])+" is not a control", pamControls.suggest(words[1].String()))
		}
	}
}
