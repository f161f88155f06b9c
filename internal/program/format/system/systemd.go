package system

import (
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

var systemdKeys = check.LazyKeys(tables, "systemd")

// systemdConf is the format of /etc/systemd/DAEMON.conf and its drop-ins, which have one section.
func systemdConf(program, section string) check.Format {
	read := func(r *check.Reading) {
		root := schema.NewStruct([]schema.Key{*systemdKeys().Key(section)})
		root.Component = systemdKeys().Component
		check.SystemdLines(r, check.LexSystemd(r), root, r.Skips)
	}
	return check.Format{
		Program:  program,
		Refusal:  program + " ignores the rest of the file",
		SkipsBOM: true,
		Read:     read,
	}
}
