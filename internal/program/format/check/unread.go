package check

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// NeverRead records that nothing reads the file, unless something names it.
func (r *Reading) NeverRead(what, instead string, reach target.Reach) bool {
	isBlank := r.Text != nil && strings.TrimSpace(r.Text.Data) == ""
	if reach.Extent == target.Nowhere || isBlank || r.Node.Names(r.Path) {
		return false
	}
	r.Suspects(NeverRead, r.PathAt, what, "the file is never read and has no effect", instead).Reach = &reach
	return true
}

// Everywhere is the reach of a problem that holds on every target.
var Everywhere = target.Reach{Extent: target.Surely}

// OnlyOn returns a reach that is nowhere unless every OS that is left is in the list.
func (r *Reading) OnlyOn(systems table.Words) target.Reach {
	reach := r.Node.Target().OnOS(func(os target.OS) bool { return systems.Has(string(os)) })
	if reach.Extent != target.Surely {
		return target.Reach{}
	}
	return reach
}

// OnRHEL8 returns how far the target is an RHCOS that is built from RHEL 8.
func (r *Reading) OnRHEL8() target.Reach {
	set := r.Node.Target()
	if set.OpenShift && slices.Contains(set.OS, target.RHCOS) {
		return set.OnRelease(func(release target.Release) bool { return release.Facts().RHEL < 9 })
	}
	return target.Reach{}
}

// RequireSuffix reports whether the name has one of the suffixes, and records a problem if not.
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
	instead := "rename it to " + Quote(withSuffix(r.Name(), wanted))
	if folder == "/etc/containers/registries.d" && suffix == ".conf" {
		instead = "move it to /etc/containers/registries.conf.d/; registries.d holds signature settings in YAML"
	}
	r.NeverRead(r.Program+" only reads names with the suffix "+wanted+" in this folder", instead, Everywhere)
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
