package updates

import (
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func flatcarUpdate() check.Format {
	return check.Format{Program: "Flatcar's update service", Refusal: "locksmithd fails, and the node does not reboot into updates", Read: readFlatcarUpdate}
}

const updateKeys table.Words = "GROUP SERVER MACHINE_ALIAS PCR_POLICY_SERVER DOWNLOAD_USER DOWNLOAD_PASSWORD REBOOT_STRATEGY REBOOT_WINDOW_START " +
	"REBOOT_WINDOW_LENGTH LOCKSMITHD_REBOOT_WINDOW_START LOCKSMITHD_REBOOT_WINDOW_LENGTH LOCKSMITHD_GROUP LOCKSMITHD_ENDPOINT"

func readFlatcarUpdate(r *check.Reading) {
	var start, length check.Setting
	for line := range r.Lines("#;") {
		key, value, found := check.Cut(line, "=")
		switch name, text := key.String(), strings.Trim(value.String(), `"'`); {
		case !found:
			r.Skips(check.Syntax, line, "the line is not KEY=VALUE", "write KEY=VALUE")
		case !updateKeys.Has(name):
			if instead := check.Suggest(updateKeys, name); strings.HasSuffix(instead, "?") || strings.HasPrefix(name, "LOCKSMITH_") {
				r.Skips(check.UnknownKey, key, check.Show(key)+" is an unknown key", instead)
			}
		case name == "REBOOT_STRATEGY" && text != "" && !table.Words("reboot etcd-lock off best-effort").Has(text):
			r.Refuses(check.BadValue, value, check.Show(value)+" is an unknown REBOOT_STRATEGY", "write reboot, etcd-lock or off")
		case strings.HasSuffix(name, "WINDOW_START"):
			start = check.Setting{Key: key, Value: value}
			if !isWindowStart(text) {
				r.Refuses(check.BadValue, value, check.Show(value)+" is not a time for "+name, `write it as in "04:00" or "Thu 04:00"`)
			}
		case strings.HasSuffix(name, "WINDOW_LENGTH"):
			length = check.Setting{Key: key, Value: value}
			if _, err := time.ParseDuration(text); err != nil {
				r.Refuses(check.BadValue, value, check.Show(value)+" is not a duration for "+name, "write it as in 1h30m")
			}
		}
	}
	if start.Key.IsZero() != length.Key.IsZero() && len(r.Problems) == 0 && !r.Appended {
		r.Refuses(check.Missing, start.Key.Or(length.Key), "a reboot window needs both a start and a length", "set LOCKSMITHD_REBOOT_WINDOW_START and LOCKSMITHD_REBOOT_WINDOW_LENGTH")
	}
}

func isWindowStart(text string) bool {
	if day, rest, found := strings.Cut(text, " "); found && len(day) == len("Thu") && weekdays.HasFold(day) {
		text = rest
	}
	_, err := time.Parse("15:4", text)
	return err == nil
}
