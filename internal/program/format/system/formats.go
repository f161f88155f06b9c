// Package system knows the files of systemd's own daemons and of the other basic services: time,
// mounts, logs and scheduled jobs.
package system

import (
	"embed"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

//go:embed keys/*.tsv
var tables embed.FS

// Formats returns the group's formats, by the names that the table of places gives them.
func Formats() map[string]check.Format {
	return map[string]check.Format{
		"assignments":       assignments(),
		"chrony":            chrony(),
		"crontab":           crontab(),
		"crypttab":          crypttab(),
		"fstab":             fstab(),
		"logrotate":         logrotate(),
		"multipath":         multipath(),
		"systemd-coredump":  systemdConf("coredump"),
		"systemd-journald":  systemdConf("journald"),
		"systemd-logind":    systemdConf("logind"),
		"systemd-resolved":  systemdConf("resolved"),
		"systemd-system":    systemdConf("system"),
		"systemd-timesyncd": systemdConf("timesyncd"),
		"systemd-user":      systemdConf("user"),
		"sysusers":          sysusers(),
		"tmpfiles":          tmpfiles(),
		"zram-generator":    zramGenerator(),
	}
}
