// Package system knows the files of systemd's own daemons and of the other basic services: time,
// mounts, logs and scheduled jobs.
package system

import (
	"embed"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

//go:embed keys/*.tsv
var tables embed.FS

//go:embed lists.tsv
var listsTable string

var lists = table.Lists{Table: listsTable}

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
		"systemd-coredump":  systemdConf("systemd-coredump", "Coredump"),
		"systemd-journald":  systemdConf("systemd-journald", "Journal"),
		"systemd-logind":    systemdConf("systemd-logind", "Login"),
		"systemd-resolved":  systemdConf("systemd-resolved", "Resolve"),
		"systemd-manager":   systemdConf("systemd", "Manager"),
		"systemd-timesyncd": systemdConf("systemd-timesyncd", "Time"),
		"sysusers":          sysusers(),
		"tmpfiles":          tmpfiles(),
		"zram-generator":    zramGenerator(),
	}
}
