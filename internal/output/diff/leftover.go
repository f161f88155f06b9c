package diff

import (
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
)

// This file decides what became of a cluster that only one version has in its folder.

// names returns, in order, what the cluster's objects for nodes, its machines and its remote bases are called.
func (f *found) names() (names []string) {
	for _, o := range f.objects {
		names = append(names, o.String())
	}
	for _, machine := range f.Ignitions {
		names = append(names, path.Base(machine.Name))
	}
	for _, u := range f.unseen {
		if !u.isAlternative && !u.isPlacement {
			address, _, _ := strings.Cut(u.Reason, "?")
			names = append(names, strings.Clone(address))
		}
	}
	slices.Sort(names)
	return names
}

func (f *found) digest() string {
	var parts []string
	for _, o := range f.objects {
		parts = append(parts, o.Kind+canonical(mco.SettingsOf(f.Cluster, o)))
	}
	for _, machine := range f.Ignitions {
		parts = append(parts, canonical(machine.Config.Tree))
	}
	for _, u := range f.unseen {
		parts = append(parts, u.Content)
	}
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return string(sum[:])
}

// likeness is what a leftover is paired by.
type likeness struct{ folder, base, digest, names, wrapper string }

func (f *found) likeness() likeness {
	// A policy is the same wherever its file lies. Anything else is only the same in its folder.
	wrapper := f.place.namespace + "/" + f.place.within
	if !isSentElsewhere(f.Wrapper) {
		wrapper = f.folder + "\x00" + f.place.within
	}
	return likeness{f.folder, path.Base(f.folder), f.digest(), strings.Join(f.names(), "\n"), wrapper}
}

// pairings keep some of a likeness each, from the surest sign of being one cluster to the least.
var pairings = [...]func(likeness) likeness{
	func(l likeness) likeness { return likeness{wrapper: l.wrapper, digest: l.digest} },
	func(l likeness) likeness { return likeness{wrapper: l.wrapper, names: l.names} },
	func(l likeness) likeness { return likeness{wrapper: l.wrapper} },
	func(l likeness) likeness { return likeness{folder: l.folder, digest: l.digest} },
	func(l likeness) likeness { return likeness{base: l.base, digest: l.digest} },
	func(l likeness) likeness { return likeness{folder: l.folder, names: l.names} },
	func(l likeness) likeness { return likeness{base: l.base, names: l.names} },
	func(l likeness) likeness { return likeness{digest: l.digest} },
	func(l likeness) likeness { return likeness{names: l.names} },
}

// pairLeftovers returns a comparison for each: with what it was moved or renamed to, or else with nothing.
func (p *plan) pairLeftovers() (pairs []*comparison) {
	var left [2][]*found
	likenesses := map[*found]likeness{}
	for _, pair := range p.folders {
		for i, all := range pair.leftovers {
			left[i] = append(left[i], all...)
			for _, f := range all {
				likenesses[f] = f.likeness()
			}
		}
	}
	pairBy := func(key func(*found) likeness, fits func(before, after *found) bool) {
		waiting, taken := map[likeness][]*found{}, map[*found]bool{}
		for _, f := range left[0] {
			waiting[key(f)] = append(waiting[key(f)], f)
		}
		for _, f := range left[1] {
			if others := waiting[key(f)]; len(others) > 0 && p.mayBeMove(others[0], f) && fits(others[0], f) {
				pairs = append(pairs, p.newComparison(others[0], f))
				if others[0].folder != f.folder {
					others[0].pair.isQuiet, f.pair.isQuiet = true, true
				}
				waiting[key(f)], taken[others[0]], taken[f] = others[1:], true, true
			}
		}
		for i := range left {
			left[i] = slices.DeleteFunc(left[i], func(f *found) bool { return taken[f] })
		}
	}
	for _, keep := range pairings {
		pairBy(func(f *found) likeness { return keep(likenesses[f]) }, func(_, _ *found) bool { return true })
	}
	// A folder that has moved may have gained or lost an object too.
	pairBy(func(f *found) likeness { return likeness{base: path.Base(f.folder), names: f.place.within} }, sharesName)
	for i, all := range left {
		around := p.neighbourhood(1 - i)
		around.findClusters(all)
		for _, f := range all {
			var sides [2]*found
			sides[i] = f
			c := p.newComparison(sides[0], sides[1])
			c.idle, c.note = around.judge(f, i == 1)
			pairs = append(pairs, c)
			f.pair.isQuiet = f.pair.isQuiet || c.idle
		}
	}
	return pairs
}

func sharesName(a, b *found) bool {
	others := b.names()
	return slices.ContainsFunc(a.names(), func(name string) bool {
		_, has := slices.BinarySearch(others, name)
		return has
	})
}

// mayBeMove is false for objects that go from one lasting folder to another, and so from one cluster to another.
func (p *plan) mayBeMove(before, after *found) bool {
	isNested := folder.Holds(before.folder, after.folder) || folder.Holds(after.folder, before.folder)
	isSameWrapper := isSentElsewhere(before.Wrapper) && before.place.within == after.place.within
	return before.hasNodes() == after.hasNodes() &&
		(isNested || isSameWrapper || !p.versions[1].has(before.folder) || !p.versions[0].has(after.folder))
}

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
	words := func(ifNew, ifGone string) string { return map[bool]string{true: ifNew, false: ifGone}[isNew] }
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
