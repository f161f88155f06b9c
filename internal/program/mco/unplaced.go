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

// ReachesNodes reports whether an object says anything that reaches running nodes.
func ReachesNodes(o *input.Object) bool {
	kind, isListed := nodeKinds()[o.Kind]
	return isListed && kind.group == o.Identity().Group && (len(kind.fields) == 0 || kind.partOf(o) != nil)
}

func (k nodeKind) partOf(o *input.Object) *source.Node {
	// A ScanSetting has no spec.
	spec := cmp.Or(o.Root.Get("spec"), o.Root)
	if len(k.fields) == 0 {
		return spec
	}
	return only(spec, k.fields...)
}

// SettingsOf returns the parts of such an object that decide what nodes get.
func SettingsOf(c *input.Cluster, o *input.Object) *source.Node {
	if profile := tuning.ProfileOf(c, o); profile != nil {
		return profile.Settings()
	}
	return nodeKinds()[o.Kind].partOf(o).With("labels", o.Labels())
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
	for _, u := range unusedTuneds {
		all = append(all, Unplaced{u.Object, u.Part, "the input does not show which nodes get its profiles"})
	}
	for _, o := range c.Objects {
		kind, spec := nodeKinds()[o.Kind], o.Root.Get("spec")
		switch {
		case !ReachesNodes(o):
		case o.Partial && o.IsKustomized() && spec == nil && o.IsMCO("MachineConfig"):
			all = append(all, Unplaced{o, o.Labels(), "it changes the labels of an object that is not here"})
		case placed[o]:
		case kind.reason != "":
			all = append(all, Unplaced{o, kind.partOf(o), kind.reason})
		case !o.IsMCO("MachineConfig") && !selectsPools(o) && !tuning.IsProfile(o):
		case tuning.IsProfile(o):
			all = append(all, Unplaced{o, SettingsOf(c, o), "the input does not show its pool"})
		case o.Partial:
			all = append(all, Unplaced{o, spec, "it is only a part of the object, and does not show its pool"})
		case o.Kind != "MachineConfig" && !c.Complete:
			all = append(all, Unplaced{o, spec, "it selects no pool that the input shows"})
		}
	}
	return all
}
