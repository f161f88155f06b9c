package diff

import (
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/program/mco"
)

// This file pairs the clusters that only one version has in their folder.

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
