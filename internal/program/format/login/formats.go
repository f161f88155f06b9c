// Package login knows the files that decide who may log in, and what they may then do.
package login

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
		"authorized-keys": authorizedKeys(),
		"limits":          limits(),
		"pam":             pam(),
		"polkit":          polkit(),
		"ssh-private-key": sshPrivateKey(),
		"sshd":            sshd(),
		"sssd":            sssd(),
		"subordinate-ids": subordinateIDs(),
		"sudoers":         sudoers(),
	}
}
