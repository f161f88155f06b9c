package format

import "strings"

func limits() format {
	return format{program: "pam_limits", refusal: "pam_limits skips the line", read: readLimits}
}

const limitItems = resourceLimits + " maxlogins maxsyslogins nonewprivs priority chroot"

func readLimits(r *reading) {
	for line := range r.lines("#") {
		words := fields(uncommented(line))
		switch {
		case len(words) == 2 && words[1].String() == "-":
		case len(words) < 4:
			r.refuses(Syntax, line, "the invalid line "+show(line)+" does not have four fields", "write DOMAIN TYPE ITEM VALUE, as in: * soft nofile 65536")
		case !names("soft hard -").hasFold(words[1].String()):
			r.refuses(BadValue, words[1], show(words[1])+" is an unknown limit type", "write soft, hard or -")
		case !limitItems.hasFold(words[2].String()):
			r.refuses(UnknownKey, words[2], show(words[2])+" is an unknown limit item", limitItems.suggest(words[2].String()))
		case !isInteger(words[3].String()) && !names("unlimited infinity").hasFold(words[3].String()) && !strings.HasPrefix(words[3].String(), "/"):
			r.suspects(BadValue, words[3], show(words[3])+" is not a limit", "the limit is not what was meant", "write a plain number, or unlimited")
		}
	}
}
