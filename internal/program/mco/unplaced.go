package mco

import (
	"cmp"
	_ "embed"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed kinds.tsv
var kindsTSV string

type nodeKind struct {
	group  string
	fields []string
	reason string
}

var nodeKinds = sync.OnceValue(func() map[string]nodeKind {
	kinds := map[string]nodeKind{}
	for row := range table.Rows(kindsTSV) {
		kinds[row.Get("kind")] = nodeKind{row.Get("group"), row.List("fields"), row.Get("reason")}
	}
	return kinds
})

// IsNodeKind reports whether some group has a kind of that name which reaches running nodes.
func IsNodeKind(kind string) bool { return nodeKinds()[kind].group != "" }

// ReachesNodes reports whether an object is of a kind that reaches running nodes.
func ReachesNodes(o *input.Object) bool {
	return IsNodeKind(o.Kind) && nodeKinds()[o.Kind].group == o.Identity().Group
}

// Unplaced is an object that may reach nodes, and that no pool accounts for.
type Unplaced struct {
	*input.Object
	// Part is what of it matters.
	Part   *source.Node
	Reason string
}

// FindUnplaced returns the patches whose bases are not here, what is for no known pool, and the kinds that are not modelled.
func FindUnplaced(c *input.Cluster, pools []*Pool) (all []Unplaced) {
	placed := map[*input.Object]bool{}
	for _, p := range pools {
		for _, list := range [...][]*input.Object{p.MachineConfigs, p.KubeletConfigs, p.RuntimeConfigs} {
			for _, o := range list {
				placed[cmp.Or(o.MadeFrom(), o)] = true
			}
		}
		for o := range p.Settings() {
			placed[o] = true
		}
	}
	_, unusedTuneds := Tunings(c, pools)
	for _, o := range unusedTuneds {
		all = append(all, Unplaced{o, o.Root.Get("spec"), "the input does not show which nodes get its profiles"})
	}
	for _, o := range c.Objects {
		kind, spec := nodeKinds()[o.Kind], o.Root.Get("spec")
		switch {
		case placed[o] || !ReachesNodes(o):
		case kind.reason != "":
			if o.Kind == "ScanSetting" {
				// It has no spec.
				spec = o.Root
			}
			if kind.fields[0] != "*" {
				spec = only(spec, kind.fields...)
			}
			if spec != nil {
				all = append(all, Unplaced{o, spec, kind.reason})
			}
		case !o.IsMCO("MachineConfig") && !selectsPools(o) && !tuning.IsProfile(o):
		case o.Partial:
			all = append(all, Unplaced{o, spec, "it is only a part of the object, and does not show its pool"})
		case o.Kind != "MachineConfig" && !c.Complete:
			all = append(all, Unplaced{o, spec, "it selects no pool that the input shows"})
		}
	}
	return all
}
