package login

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func limits() check.Format {
	return check.Format{Program: "pam_limits", Refusal: "pam_limits skips the line", Read: readLimits}
}

func readLimits(r *check.Reading) {
	for line := range r.Lines("#") {
		words := check.Fields(check.Uncommented(line))
		switch {
		case len(words) == 2 && words[1].String() == "-":
			// The domain has no limits at all.
		case len(words) < 4:
			r.Refuses(check.Syntax, line, "the invalid line "+check.Show(line)+" does not have four fields",
				"write DOMAIN TYPE ITEM VALUE, as in: * soft nofile 65536")
		default:
			checkLimit(r, words[1], words[2], words[3])
		}
	}
}

func checkLimit(r *check.Reading, kind, item, value source.Span) {
	items := lists.Get("limits.items")
	switch {
	case !lists.Get("limits.types").HasFold(kind.String()):
		r.Refuses(check.BadValue, kind, check.Show(kind)+" is an unknown limit type", "write soft, hard or -")
	case !items.HasFold(item.String()):
		r.Refuses(check.UnknownKey, item, check.Show(item)+" is an unknown limit item", check.Suggest(items, item.String()))
	case !isLimit(value.String()):
		r.Suspects(check.BadValue, value, check.Show(value)+" is not a limit", "the limit is not what was meant",
			"write a plain number, or unlimited")
	}
}

// isLimit accepts a path too, which is what the item chroot takes.
func isLimit(value string) bool {
	return check.IsInteger(value) || table.Words("unlimited infinity").HasFold(value) || strings.HasPrefix(value, "/")
}
