package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

func fstab() format {
	return format{program: "systemd", refusal: "the filesystem is not mounted", read: readFstab}
}

const commonMountOptions names = "defaults noatime nodiratime relatime nofail noauto nosuid noexec _netdev discard prjquota " +
	"x-systemd.automount"

func readFstab(r *reading) {
	const layout = `write DEVICE MOUNTPOINT TYPE OPTIONS DUMP PASS, with no space in the options, and \040 for a space in a path`
	for line := range r.lines("#") {
		switch words := fields(line); {
		case len(words) < 3:
			r.refuses(Syntax, line, "the line has fewer than three fields", layout)
		case !strings.HasPrefix(words[1].String(), "/") && words[2].String() != "swap" && words[1].String() != "none":
			r.refuses(BadValue, words[1], "the mount point "+show(words[1])+" is not an absolute path", layout)
		case len(words) > 4 && !isInteger(words[4].String()) && words[4].String()[0] != '#':
			r.refuses(Syntax, words[4].Slice(0, 1), "a parse error: the fifth field is not a number", layout)
		case strings.Contains(words[2].String(), "defaults"):
			r.refuses(Missing, words[2], show(words[2])+" is in the place of the filesystem's type", layout)
		case len(words) > 3:
			checkMountOptions(r, words[3])
		}
	}
}

// checkMountOptions looks for slips in the common options. Each filesystem has others of its own.
func checkMountOptions(r *reading, options source.Span) {
	for option := range items(options, ",") {
		text := option.String()
		if strings.HasPrefix(text, "password=") {
			option.Conceal()
		}
		for known := range commonMountOptions.all() {
			if text != known && text != "default" && isOneSlip(text, known) {
				r.refuses(BadValue, option, show(option)+" is not a mount option", "did you mean "+quote(known)+"?")
			}
		}
	}
}
