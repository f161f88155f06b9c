// Package table reads the tab-separated tables that hold bootvet's knowledge
// of versions. They are embedded, so a malformed one is a bug, and panics.
package table

import (
	"iter"
	"slices"
	"strings"
)

// Row is one line of a table.
type Row struct {
	header, cells []string
}

// Rows yields the lines below the header, less blank lines and # comments.
// A Row is valid only until the next one is yielded.
func Rows(tsv string) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var row Row
		for line := range strings.Lines(tsv) {
			line = strings.TrimRight(line, "\r\n")
			if line == "" || line[0] == '#' {
				continue
			}
			if row.header == nil {
				row.header = strings.Split(line, "\t")
				continue
			}
			row.cells = slices.AppendSeq(row.cells[:0], strings.SplitSeq(line, "\t"))
			if !yield(row) {
				return
			}
		}
	}
}

// Get returns the cell in the named column. A missing cell or "-" is empty.
func (r Row) Get(column string) string {
	i := slices.Index(r.header, column)
	if i < 0 {
		panic("table has no column " + column)
	}
	if i >= len(r.cells) || r.cells[i] == "-" {
		return ""
	}
	return r.cells[i]
}

// Columns returns the names of the table's columns.
func (r Row) Columns() []string { return r.header }

// List returns the space-separated words of a cell.
func (r Row) List(column string) []string { return strings.Fields(r.Get(column)) }

// Must returns a parsed cell, and panics if it did not parse.
func Must[T any](value T, err error) T {
	if err != nil {
		panic("malformed table: " + err.Error())
	}
	return value
}
