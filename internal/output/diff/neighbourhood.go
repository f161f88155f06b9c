package diff

import (
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
)

// This file decides whether a folder that has come or gone is a cluster, or a part of a running one.

// neighbourhood is what the version that lacks a cluster has around its place.
type neighbourhood struct {
	*version
	surveys map[string]survey
	bases   map[string]bool
	// below has, for each folder, what lies in or under each of its own.
	below map[string]map[string]*kin
	all   tally
	// isCluster says, for the top of each tree that the version lacks, whether that is a cluster.
	isCluster map[string]bool
}

type kin struct {
	survey
	known map[string]bool
}

// tally counts folders of manifests.
type tally struct{ all, withNodes, withUnseen int }

func (t *tally) count(s survey) {
	if !s.hasManifests {
		return
	}
	t.all++
	if s.hasNodes {
		t.withNodes++
	}
	if s.hasNodes || s.hasUnseen {
		t.withUnseen++
	}
}

// areMostlyLike reports whether half or more have config for nodes. Beside one that has only a remote base, so may those.
func (t tally) areMostlyLike(f *found) bool {
	if f.hasNodes() {
		return 2*t.withNodes >= t.all
	}
	return 2*t.withUnseen >= t.all
}

func (p *plan) neighbourhood(side int) *neighbourhood {
	n := &neighbourhood{version: p.versions[side], surveys: map[string]survey{},
		bases: map[string]bool{}, below: map[string]map[string]*kin{}}
	if !slices.ContainsFunc(p.folders, func(f *folderPair) bool { return len(f.leftovers[1-side]) > 0 }) {
		return n
	}
	for _, pair := range p.folders {
		s := pair.surveys[side]
		n.surveys[pair.name] = s
		n.all.count(s)
		for _, base := range s.bases {
			n.bases[base] = true
		}
		for name := pair.name; s.hasManifests && name != path.Dir(name); name = path.Dir(name) {
			n.kinAt(name).join(s)
		}
	}
	return n
}

func (n *neighbourhood) kinAt(name string) *kin {
	if n.below[path.Dir(name)] == nil {
		n.below[path.Dir(name)] = map[string]*kin{}
	}
	siblings := n.below[path.Dir(name)]
	if siblings[name] == nil {
		siblings[name] = &kin{known: map[string]bool{}}
	}
	return siblings[name]
}

func (k *kin) join(s survey) {
	k.hasManifests, k.hasNodes, k.hasUnseen = true, k.hasNodes || s.hasNodes, k.hasUnseen || s.hasUnseen
	for _, name := range s.names {
		k.known[name] = true
	}
}

// judge says whether a cluster that only one version has is without running nodes, and why.
func (n *neighbourhood) judge(f *found, isNew bool) (idle bool, note string) {
	words := func(ifNew, ifGone string) string {
		if isNew {
			return ifNew
		}
		return ifGone
	}
	switch {
	case f.Install:
		return true, "this install directory is on one side only, so no running node changes"
	case n.bases[f.folder] && f.Kustomized:
		return true, words("no kustomization pulls this one in any more", "another kustomization now pulls this one in") +
			", and any effect is shown there"
	case n.isJoined || n.has(f.folder) || isSentElsewhere(f.Wrapper):
		return false, ""
	case n.isCluster[n.topOf(f.folder)]:
		return true, words("this cluster is new, so it has no running nodes; if the folder adds to a running one, give --one-cluster",
			"this cluster is gone, so it has no running nodes; if the folder was part of a running one, give --one-cluster")
	}
	return false, "the folder is " + words("new", "gone") + ", and by its neighbours it is a part of a running cluster, not a cluster"
}

// isSentElsewhere reports whether a wrapper's own placement, and not its folder, says which clusters get what it holds.
func isSentElsewhere(wrapper *input.Object) bool {
	return wrapper != nil && wrapper.Kind != "ConfigMap" && wrapper.Kind != "Template"
}

// topOf returns the outermost folder that the version lacks, of those that hold one.
func (n *neighbourhood) topOf(name string) string {
	for !n.has(path.Dir(name)) && path.Dir(name) != name {
		name = path.Dir(name)
	}
	return name
}

// findClusters judges each tree as a whole, since a cluster may have a folder for each topic.
func (n *neighbourhood) findClusters(leftovers []*found) {
	n.isCluster = map[string]bool{}
	for _, f := range leftovers {
		if top := n.topOf(f.folder); !n.isCluster[top] && !n.has(f.folder) {
			n.isCluster[top] = n.looksLikeCluster(f, top)
		}
	}
}

// looksLikeCluster tells a site of a fleet from a topic of one cluster, such as components/chrony among operators and applications.
func (n *neighbourhood) looksLikeCluster(f *found, top string) bool {
	for above := path.Dir(top); above != path.Dir(above); above = path.Dir(above) {
		if n.surveys[above].hasNodes {
			return false
		}
	}
	var siblings tally
	names, resembles := f.names(), false
	for _, k := range n.below[path.Dir(top)] {
		siblings.count(k.survey)
		resembles = resembles || slices.ContainsFunc(names, func(name string) bool { return k.known[name] })
	}
	return siblings.areMostlyLike(f) && (resembles || n.all.areMostlyLike(f))
}
