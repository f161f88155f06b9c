// Package format knows which program reads each path on a node, and what that
// program makes of a file: whether it sees it at all, and which parts it
// refuses or passes over. places.tsv maps paths to formats. The formats are in
// the packages below this one, in groups, and package check has what they share.
package format

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/format/script"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Result is what a program makes of a file.
type Result struct {
	Faults []fault.Fault
	// Network is the part of the host's network that the file sets up, or nil.
	Network *hostnet.Host
}

// Read returns what the program that reads the file will make of it.
func Read(file check.File, node check.Node, scripts *script.Cache) Result {
	r := check.Reading{File: file, Node: node}
	if !locate(&r, scripts) {
		return Result{Faults: r.Faults}
	}
	if r.Access != nil && !r.ModeUnknown {
		r.Access(&r)
	}
	if r.Read != nil && r.Text != nil && (r.Text.Data != "" || r.ReadsEmpty) && decodable(&r) {
		r.Read(&r)
		dropUnknown(&r)
	}
	return Result{Faults: r.Faults, Network: r.Network}
}

// dropUnknown forgets the faults of values that are settled on the node: by the program itself,
// since many expand ${NAME}, or by another delivered file that may rewrite this one.
func dropUnknown(r *check.Reading) {
	if len(r.Faults) == 0 || r.IsShell {
		return
	}
	rewritten := r.Node.Names(r.Path)
	r.Faults = slices.DeleteFunc(r.Faults, func(f fault.Fault) bool {
		if f.At.Text != r.Text {
			return false
		}
		return template.HasVariable(f.At) || rewritten && template.IsReplaceable(r.Text.LineAt(f.At.Start))
	})
}
