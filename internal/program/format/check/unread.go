package check

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
)

// NeverRead records that nothing reads the file, unless something names it. It reports whether it did.
func (r *Reading) NeverRead(message, hint string) bool {
	return r.NeverReadOn(target.Reach{Extent: target.Surely}, message, hint)
}

// NeverReadOn is NeverRead for a part of the target.
func (r *Reading) NeverReadOn(reach target.Reach, message, hint string) bool {
	isBlank := r.Text != nil && strings.TrimSpace(r.Text.Data) == ""
	if reach.Extent == target.Nowhere || isBlank || r.Node.Names(r.Path) {
		return false
	}
	f := r.Suspects(NeverRead, r.PathAt, message, "the file is never read and has no effect", hint)
	f.Reach = new(reach)
	if input.IsSetAside(r.Path) {
		f.Outcome = fault.Harmless
	}
	return true
}

// RequireSuffix reports whether the name has one of the suffixes, and records a fault if not.
// An empty list allows any name.
func (r *Reading) RequireSuffix(suffixes table.Words) bool {
	if suffixes == "" || HasAnySuffix(r.Path, suffixes) {
		return true
	}
	folder := path.Dir(r.Path)
	suffix := path.Ext(r.Path)
	if suffix != "" && r.Node.Names(folder+"/*"+suffix) {
		// Something else on the node reads these files.
		return false
	}
	wanted, _, _ := strings.Cut(string(suffixes), " ")
	hint := "rename it to " + say.Quote(withSuffix(r.Name(), wanted)) + ", unless it is meant to be off"
	r.NeverRead(r.Program+" only reads names with the suffix "+wanted+" in this folder", hint)
	return false
}

// withSuffix replaces a name's suffix. A number or a long word after the last dot is a part of the name, and stays.
func withSuffix(name, wanted string) string {
	suffix := path.Ext(name)
	if len(suffix) <= len(".networks") && !IsDigits(strings.TrimPrefix(suffix, ".")) {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.TrimSuffix(name, wanted) + wanted
}
