// Package kernel knows the kernel's command line, and the files that configure its modules,
// devices, auditing and security.
package kernel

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
		"audit-rules":  auditRules(),
		"auditd-conf":  auditdConf(),
		"kdump":        kdump(),
		"modprobe":     modprobe(),
		"modules-load": modulesLoad(),
		"selinux":      selinux(),
		"sysctl":       sysctl(),
		"udev":         udev(),
		"usbguard":     usbguard(),
	}
}
