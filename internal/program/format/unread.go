package format

import (
	_ "embed"
	"slices"
	"sync"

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
	return r.NeverRead("the operating system does not ship "+r.Program,
		"use the OS's own means for this, or install "+r.Program, reach)
}

// foreignPath is a path that another distribution reads, or that people guess. foreign.tsv describes the fields.
type foreignPath struct {
	systems       table.Words
	unless        []string
	what, instead string
}

//go:embed foreign.tsv
var foreignTable string

var foreignPaths = sync.OnceValue(func() patterns[foreignPath] {
	paths := patterns[foreignPath]{}
	for row := range table.Rows(foreignTable) {
		foreign := foreignPath{
			systems: table.Words(row.Get("os")),
			unless:  row.List("unless"),
			what:    row.Get("what"),
			instead: row.Get("instead"),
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
		reach := check.Everywhere
		if foreign.systems != "" {
			reach = r.OnlyOn(foreign.systems)
		}
		if r.NeverRead(foreign.what, foreign.instead, reach) {
			return true
		}
	}
	return false
}
