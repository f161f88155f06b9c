// Package format knows which program reads each path on a node, and what that
// program makes of a file: whether it sees it at all, and which parts it
// refuses or passes over. places.tsv maps paths to formats. The formats are in
// the packages below this one, in groups, and package check has what they share.
package format

import (
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/format/script"
)

// Read returns what the program that reads the file will make of it.
func Read(file check.File, node check.Node, scripts *script.Cache) []check.Problem {
	r := check.Reading{File: file, Node: node}
	if !locate(&r, scripts) {
		return r.Problems
	}
	if r.Access != nil && !r.ModeUnknown {
		r.Access(&r)
	}
	if r.Read != nil && r.Text != nil && r.Text.Data != "" && decodable(&r) {
		r.Read(&r)
		dropTemplated(&r)
	}
	return r.Problems
}
