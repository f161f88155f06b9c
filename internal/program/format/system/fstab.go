package system

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func fstab() check.Format {
	return check.Format{Program: "systemd", Refusal: "the filesystem is not mounted", Read: readFstab}
}

const fstabLayout = "write DEVICE MOUNTPOINT TYPE OPTIONS DUMP PASS, " +
	`with no space in the options, and \040 for a space in a path`

func readFstab(r *check.Reading) {
	for line := range r.Lines("#") {
		words := check.Fields(line)
		if len(words) < 3 {
			r.Refuses(check.Syntax, line, "the line has fewer than three fields", fstabLayout)
			continue
		}
		checkMount(r, words)
	}
}

func checkMount(r *check.Reading, words []source.Span) {
	const options, dump = 3, 4
	mountPoint := words[1]
	kind := words[2]
	needsPath := kind.String() != "swap" && mountPoint.String() != "none"
	hasDump := len(words) > dump && !strings.HasPrefix(words[dump].String(), "#")
	switch {
	case needsPath && !strings.HasPrefix(mountPoint.String(), "/"):
		r.Refuses(check.BadValue, mountPoint, "the mount point "+check.Show(mountPoint)+" is not an absolute path", fstabLayout)
	case hasDump && !check.IsInteger(words[dump].String()):
		r.Refuses(check.Syntax, words[dump].Slice(0, 1), "a parse error: the fifth field is not a number", fstabLayout)
	case slices.Contains(strings.Split(kind.String(), ","), "defaults"):
		r.Refuses(check.Missing, kind, check.Show(kind)+" is in the place of the filesystem's type", fstabLayout)
	case len(words) > options:
		checkMountOptions(r, words[options])
	}
}

// checkMountOptions looks for typos of the common options. Each filesystem has others of its own.
func checkMountOptions(r *check.Reading, options source.Span) {
	for option := range check.Items(options, ",") {
		text := option.String()
		for known := range lists.Get("fstab.common-options").All() {
			if text != known && text != "default" && spelling.IsTypo(text, known) {
				r.Refuses(check.BadValue, option, check.Show(option)+" is not a mount option",
					say.Correct(text, known))
			}
		}
	}
}
