// Package updates knows the files that decide how the operating system is updated.
package updates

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
		"flatcar-update": flatcarUpdate(),
		"yum-repo":       yumRepo(),
		"zincati":        zincati(),
	}
}
