package format

import (
	_ "embed"
	"slices"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// lacksProgram reports a file whose program the OS does not ship, unless the configs may bring it.
func lacksProgram(r *check.Reading, absent table.Words) bool {
	if absent == "" {
		return false
	}
	reach := r.OnlyOn(absent)
	if reach.Extent == target.Nowhere || r.Node.MayBring(r.Program, r.Path) {
		return false
	}
	return r.NeverReadOn(reach, "the operating system does not ship "+r.Program,
		"use the OS's own means for this, or install "+r.Program)
}

// foreignPath is a path that another distribution reads, or that people guess. foreign.tsv describes the fields.
type foreignPath struct {
	systems       table.Words
	unless        []string
	message, hint string
}

//go:embed foreign.tsv
var foreignTable string

var foreignPaths = table.Lazy(func() patterns[foreignPath] {
	paths := patterns[foreignPath]{}
	for row := range table.Rows(foreignTable) {
		foreign := foreignPath{
			systems: table.Words(row.Get("os")),
			unless:  row.List("unless"),
			message: row.Get("message"),
			hint:    row.Get("hint"),
		}
		for _, pattern := range row.List("path") {
			paths.add(pattern, foreign)
		}
	}
	return paths
})

// isForeign reports a path that the target's OS does not read.
func isForeign(r *check.Reading) bool {
	isUsed := func(name string) bool { return r.Node.Uses(name, r.Path) }
	for foreign := range foreignPaths().matching(r.Path) {
		if isHidden(r) || slices.ContainsFunc(foreign.unless, isUsed) {
			return false
		}
		if foreign.report(r) {
			return true
		}
	}
	return false
}

// report records that the file is never read, if that holds on the target.
func (foreign foreignPath) report(r *check.Reading) bool {
	if foreign.systems == "" {
		return r.NeverRead(foreign.message, foreign.hint)
	}
	return r.NeverReadOn(r.OnlyOn(foreign.systems), foreign.message, foreign.hint)
}
