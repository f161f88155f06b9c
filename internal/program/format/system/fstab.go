package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func fstab() check.Format {
	return check.Format{Program: "systemd", Refusal: "the filesystem is not mounted", Read: readFstab}
}

const commonMountOptions table.Words = "defaults noatime nodiratime relatime nofail noauto nosuid noexec _netdev discard prjquota " +
	"x-systemd.automount"

func readFstab(r *check.Reading) {
	const layout = `write DEVICE MOUNTPOINT TYPE OPTIONS DUMP PASS, with no space in the options, and \040 for a space in a path`
	for line := range r.Lines("#") {
		switch words := check.Fields(line); {
		case len(words) < 3:
			r.Refuses(check.Syntax, line, "the line has fewer than three fields", layout)
		case !strings.HasPrefix(words[1].String(), "/") && words[2].String() != "swap" && words[1].String() != "none":
			r.Refuses(check.BadValue, words[1], "the mount point "+check.Show(words[1])+" is not an absolute path", layout)
		case len(words) > 4 && !check.IsInteger(words[4].String()) && words[4].String()[0] != '#':
			r.Refuses(check.Syntax, words[4].Slice(0, 1), "a parse error: the fifth field is not a number", layout)
		case strings.Contains(words[2].String(), "defaults"):
			r.Refuses(check.Missing, words[2], check.Show(words[2])+" is in the place of the filesystem's type", layout)
		case len(words) > 3:
			checkMountOptions(r, words[3])
		}
	}
}

// checkMountOptions looks for slips in the common options. Each filesystem has others of its own.
func checkMountOptions(r *check.Reading, options source.Span) {
	for option := range check.Items(options, ",") {
		text := option.String()
		for known := range commonMountOptions.All() {
			if text != known && text != "default" && spelling.IsTypo(text, known) {
				r.Refuses(check.BadValue, option, check.Show(option)+" is not a mount option", "did you mean "+check.Quote(known)+"?")
			}
		}
	}
}
