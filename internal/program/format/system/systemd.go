package system

import "github.com/bootvet/bootvet/internal/program/format/check"

var systemdKeys = check.LazyShape(tables, "systemd")

// systemdConf is the format of /etc/systemd/DAEMON.conf and its drop-ins, which have one section.
func systemdConf(program, section string) check.Format {
	read := func(r *check.Reading) {
		root := &check.Shape{Keys: map[string]*check.Shape{section: systemdKeys().Get(section)}}
		check.SystemdLines(r, check.LexSystemd(r), root, r.Skips)
	}
	return check.Format{
		Program:  program,
		Refusal:  program + " ignores the rest of the file",
		SkipsBOM: true,
		Read:     read,
	}
}
