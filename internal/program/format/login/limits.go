package login

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func limits() check.Format {
	return check.Format{Program: "pam_limits", Refusal: "pam_limits skips the line", Read: readLimits}
}

const limitItems table.Words = "as core cpu data fsize locks memlock msgqueue nice nofile nproc rss rtprio rttime sigpending stack " +
	"maxlogins maxsyslogins nonewprivs priority chroot"

func readLimits(r *check.Reading) {
	for line := range r.Lines("#") {
		words := check.Fields(check.Uncommented(line))
		switch {
		case len(words) == 2 && words[1].String() == "-":
		case len(words) < 4:
			r.Refuses(check.Syntax, line, "the invalid line "+check.Show(line)+" does not have four fields", "write DOMAIN TYPE ITEM VALUE, as in: * soft nofile 65536")
		case !table.Words("soft hard -").HasFold(words[1].String()):
			r.Refuses(check.BadValue, words[1], check.Show(words[1])+" is an unknown limit type", "write soft, hard or -")
		case !limitItems.HasFold(words[2].String()):
			r.Refuses(check.UnknownKey, words[2], check.Show(words[2])+" is an unknown limit item", check.Suggest(limitItems, words[2].String()))
		case !check.IsInteger(words[3].String()) && !table.Words("unlimited infinity").HasFold(words[3].String()) && !strings.HasPrefix(words[3].String(), "/"):
			r.Suspects(check.BadValue, words[3], check.Show(words[3])+" is not a limit", "the limit is not what was meant", "write a plain number, or unlimited")
		}
	}
}
