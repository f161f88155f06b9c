package updates

import (
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func flatcarUpdate() check.Format {
	return check.Format{
		Program: "Flatcar's update service",
		Refusal: "locksmithd fails, and the node does not reboot into updates",
		Read:    readFlatcarUpdate,
	}
}

func readFlatcarUpdate(r *check.Reading) {
	var startKey, lengthKey source.Span
	for line := range r.Lines("#;") {
		key, value, found := check.Cut(line, "=")
		name := key.String()
		text := strings.Trim(value.String(), `"'`)
		switch {
		case !found:
			r.Skips(check.Syntax, line, "the line is not KEY=VALUE", "write KEY=VALUE")
		case !lists.Get("flatcar.keys").Has(name):
			checkUnknownUpdateKey(r, key)
		case name == "REBOOT_STRATEGY" && text != "" && !lists.Get("flatcar.strategies").Has(text):
			r.Refuses(check.BadValue, value, check.Show(value)+" is an unknown REBOOT_STRATEGY", "write reboot, etcd-lock or off")
		case strings.HasSuffix(name, "WINDOW_START"):
			startKey = key
			if !isWindowStart(text) {
				r.Refuses(check.BadValue, value, check.Show(value)+" is not a time for "+name,
					`write it as in "04:00" or "Thu 04:00"`)
			}
		case strings.HasSuffix(name, "WINDOW_LENGTH"):
			lengthKey = key
			if !check.IsDuration(text) {
				r.Refuses(check.BadValue, value, check.Show(value)+" is not a duration for "+name, "write it as in 1h30m")
			}
		}
	}
	if startKey.IsZero() != lengthKey.IsZero() && len(r.Faults) == 0 && !r.Appended {
		r.Refuses(check.Missing, startKey.Or(lengthKey), "a reboot window needs both a start and a length",
			"set LOCKSMITHD_REBOOT_WINDOW_START and LOCKSMITHD_REBOOT_WINDOW_LENGTH")
	}
}

// checkUnknownUpdateKey reports only a key that is close to a known one, or that lacks the D of LOCKSMITHD_.
func checkUnknownUpdateKey(r *check.Reading, key source.Span) {
	known := lists.Get("flatcar.keys")
	_, isClose := spelling.Nearest(key.String(), known.All())
	if isClose || strings.HasPrefix(key.String(), "LOCKSMITH_") {
		r.Skips(check.UnknownKey, key, check.Show(key)+" is an unknown key",
			say.Nearest(key.String(), known.All(), check.RenameOrRemove))
	}
}

// isWindowStart accepts a time of day, which may follow a day of three letters.
func isWindowStart(text string) bool {
	day, rest, found := strings.Cut(text, " ")
	if found && len(day) == len("Thu") && lists.Get("weekdays").HasFold(day) {
		text = rest
	}
	return isTimeOfDay(text)
}

func isTimeOfDay(text string) bool {
	_, err := time.Parse("15:4", text)
	return err == nil
}
