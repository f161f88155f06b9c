package system

import (
	"github.com/bootvet/bootvet/internal/program/format/check"
)

var systemdKeys = check.LazyShape(tables, "systemd")

// systemdConf is the format of /etc/systemd/DAEMON.conf and its drop-ins.
func systemdConf(daemon string) check.Format {
	program, sectionName := "systemd-"+daemon, ""
	switch daemon {
	case "system", "user":
		program, sectionName = "systemd", "Manager"
	case "journald":
		sectionName = "Journal"
	case "logind":
		sectionName = "Login"
	case "resolved":
		sectionName = "Resolve"
	case "timesyncd":
		sectionName = "Time"
	case "coredump":
		sectionName = "Coredump"
	}
	return check.Format{Program: program, Refusal: program + " ignores the rest of the file", SkipsBOM: true, Read: func(r *check.Reading) {
		root := &check.Shape{Keys: map[string]*check.Shape{sectionName: systemdKeys().Get(sectionName)}}
		check.SystemdLines(r, check.LexSystemd(r), root, r.Skips)
	}}
}
