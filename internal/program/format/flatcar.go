package format

import (
	"strings"
	"time"
)

func flatcarUpdate() format {
	return format{program: "Flatcar's update service", refusal: "locksmithd fails, and the node does not reboot into updates", read: readFlatcarUpdate}
}

const updateKeys names = "GROUP SERVER MACHINE_ALIAS PCR_POLICY_SERVER DOWNLOAD_USER DOWNLOAD_PASSWORD REBOOT_STRATEGY REBOOT_WINDOW_START " +
	"REBOOT_WINDOW_LENGTH LOCKSMITHD_REBOOT_WINDOW_START LOCKSMITHD_REBOOT_WINDOW_LENGTH LOCKSMITHD_GROUP LOCKSMITHD_ENDPOINT"

func readFlatcarUpdate(r *reading) {
	var start, length setting
	for line := range r.lines("#;") {
		key, value, found := cut(line, "=")
		switch name, text := key.String(), strings.Trim(value.String(), `"'`); {
		case !found:
			r.skips(Syntax, line, "the line is not KEY=VALUE", "write KEY=VALUE")
		case name == "DOWNLOAD_PASSWORD":
			value.Conceal()
		case !updateKeys.has(name):
			if instead := updateKeys.suggest(name); strings.HasSuffix(instead, "?") || strings.HasPrefix(name, "LOCKSMITH_") {
				r.skips(UnknownKey, key, show(key)+" is an unknown key", instead)
			}
		case name == "REBOOT_STRATEGY" && text != "" && !names("reboot etcd-lock off best-effort").has(text):
			r.refuses(BadValue, value, show(value)+" is an unknown REBOOT_STRATEGY", "write reboot, etcd-lock or off")
		case strings.HasSuffix(name, "WINDOW_START"):
			start = setting{key, value}
			if !isWindowStart(text) {
				r.refuses(BadValue, value, show(value)+" is not a time for "+name, `write it as in "04:00" or "Thu 04:00"`)
			}
		case strings.HasSuffix(name, "WINDOW_LENGTH"):
			length = setting{key, value}
			if _, err := time.ParseDuration(text); err != nil {
				r.refuses(BadValue, value, show(value)+" is not a duration for "+name, "write it as in 1h30m")
			}
		}
	}
	if start.key.IsZero() != length.key.IsZero() && len(r.problems) == 0 && !r.Appended {
		r.refuses(Missing, start.key.Or(length.key), "a reboot window needs both a start and a length", "set LOCKSMITHD_REBOOT_WINDOW_START and LOCKSMITHD_REBOOT_WINDOW_LENGTH")
	}
}

func isWindowStart(text string) bool {
	if day, rest, found := strings.Cut(text, " "); found && len(day) == len("Thu") && weekdays.hasFold(day) {
		text = rest
	}
	_, err := time.Parse("15:4", text)
	return err == nil
}
