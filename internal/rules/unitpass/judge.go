// Package unitpass runs a check on every way in which the target's builds of
// systemd read each unit, and turns what it finds into one finding that says
// where it holds.
package unitpass

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// View is one reading of a unit, for a check to look at.
type View struct {
	*systemd.Unit
	Node   *node.Node
	faults *[]found
}

// found is a fault of one reading.
type found struct {
	fault.Fault
	builds systemd.Builds
	// forKubelet is set if it spoils the kubelet's arguments.
	forKubelet bool
}

// Report adds a fault of this reading, and Check works out its Reach. One without a place is none.
//
// While no version is known, a fault that the newest systemd is free of counts
// as too new and is dropped, unless its Age is Invalid.
func (v View) Report(f fault.Fault) { v.add(found{Fault: f}) }

// ReportForKubelet is Report for a fault that spoils the kubelet's arguments.
// That counts on any systemd that a kubelet may run under, RHEL 7's included.
func (v View) ReportForKubelet(f fault.Fault) {
	f.Age = fault.Invalid
	v.add(found{Fault: f, forKubelet: true})
}

func (v View) add(f found) {
	if !f.At.IsZero() {
		f.builds = v.Builds
		*v.faults = append(*v.faults, f)
	}
}

// subject is a unit with every reading of it that matters.
type subject struct {
	node     *node.Node
	variants []*systemd.Unit
	// early is set if systemd's early build is among the readings.
	early bool
}

var subjects = rule.Shared(func(p *rule.Pass) []subject {
	type identity struct {
		newest   *systemd.Unit
		target   *target.Set
		complete bool
	}
	var all []subject
	seen := map[identity]bool{}
	for _, n := range node.Managers(p.Nodes) {
		t := n.Target
		versions := withNeighbours(slices.Concat(t.Workers, t.Systemd))
		early := mayRunEarlyBuild(t)
		for _, u := range slices.Concat(n.Units(), n.SharedDropIns()) {
			if id := (identity{u.Newest(), t, n.Complete}); !seen[id] {
				seen[id] = true
				all = append(all, subject{n, variantsOf(u, versions, early), early})
			}
		}
	}
	return all
})

func mayRunEarlyBuild(t *target.Set) bool {
	early := systemd.Early()
	if !slices.Contains(t.Systemd, early.Version) {
		return false
	}
	if t.Known.Release {
		return early.Releases.Has(t.Releases[0])
	}
	return t.Named.Systemd
}

// variantsOf returns the readings, the newest last.
func variantsOf(u *node.Unit, versions []target.Systemd, early bool) []*systemd.Unit {
	if slices.ContainsFunc(u.Newest().Commands, RunsKubelet) {
		versions = slices.Concat(u.Node.Target.KubeletOnly, versions)
	}
	variants := u.Variants(versions)
	if early && !slices.Contains(variants, u.OnBuild(systemd.Early().Builds)) {
		variants = slices.Insert(variants, 0, u.OnBuild(systemd.Early().Builds))
	}
	return variants
}

// nextMeasured returns the version itself if it was measured, and otherwise the next one that was.
func nextMeasured(version target.Systemd) target.Systemd {
	if version == version.Measured() {
		return version
	}
	measured := target.MeasuredSystemd()
	i, _ := slices.BinarySearch(measured, version)
	return measured[min(i, len(measured)-1)]
}

// withNeighbours adds the next measured version, if the newest lies between two.
func withNeighbours(versions []target.Systemd) []target.Systemd {
	if last := versions[len(versions)-1]; last != nextMeasured(last) {
		return append(versions, nextMeasured(last))
	}
	return versions
}

// Check turns a check of one reading into a rule's function.
func Check(check func(View)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		var faults []found
		for _, s := range subjects(p) {
			faults = faults[:0]
			for _, u := range s.variants {
				check(View{u, s.node, &faults})
			}
			for _, same := range byPlace(faults) {
				p.Report(s.judge(same))
			}
		}
	}
}

func byPlace(faults []found) (groups [][]found) {
	if len(faults) == 0 {
		return nil
	}
	index := map[source.Span]int{}
	for _, f := range faults {
		place := f.At.Slice(0, 0)
		if _, seen := index[place]; !seen {
			index[place] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[place]] = append(groups[index[place]], f)
	}
	return groups
}

// judge makes one fault of those at one place: the worst that reaches the target.
func (s subject) judge(same []found) fault.Fault {
	newest := s.node.Target.NewestSystemd()
	counts := func(f found) bool { return f.Age == fault.Invalid || f.builds.Has(newest) }
	if !s.node.Target.Known.Systemd && !slices.ContainsFunc(same, counts) {
		return fault.Fault{}
	}
	for severity := fault.Error; severity > fault.None; severity-- {
		worst, builds := atSeverity(same, severity)
		if worst == nil {
			continue
		}
		if worst.builds.Has(newest) {
			builds |= s.refusing()
		}
		f := worst.Fault
		f.Reach = new(s.reach(builds, worst.forKubelet))
		// What is merely too new is gone by now, so an old systemd that takes the unit only fails to check it.
		f.Age = fault.Invalid
		if f.Severity() != fault.None {
			return withWhere(f)
		}
	}
	return fault.Fault{}
}

// atSeverity returns the first fault of a severity in the newest reading that
// has one, or nil, and the builds on which something is at least as bad.
func atSeverity(same []found, severity fault.Severity) (first *found, builds systemd.Builds) {
	for i := range same {
		f := &same[i]
		if f.Severity() >= severity {
			builds |= f.builds
		}
		if f.Severity() == severity && (first == nil || first.builds != f.builds) {
			first = f
		}
	}
	return first, builds
}

// refusing returns the builds that do not load the unit, and so never get as far as a later fault.
func (s subject) refusing() (builds systemd.Builds) {
	for _, u := range s.variants {
		if u.Refused() {
			builds |= u.Builds
		}
	}
	return builds
}

func (s subject) reach(builds systemd.Builds, forKubelet bool) target.Reach {
	// Between two measured versions, only what holds on both is known.
	holds := func(version target.Systemd) bool { return builds.Has(version) && builds.Has(nextMeasured(version)) }
	on := s.node.Target.OnSystemd
	if forKubelet {
		on = s.node.Target.OnSystemdOfKubelet
	}
	reach := on(holds)
	if early := systemd.Early(); reach.Extent == target.Nowhere && s.early && builds&early.Builds != 0 {
		const where = " on the systemd %s of RHEL %s (OpenShift %s and earlier)"
		return target.Reach{
			Extent: target.Somewhere,
			Where:  fmt.Sprintf(where, early.Version, early.RHEL, early.Releases.Last),
		}
	}
	if holdsAfterOldest(builds) {
		reach.Where = ""
	}
	return reach
}

// holdsAfterOldest reports whether the builds are all but that of RHEL 7, which is not worth a word.
func holdsAfterOldest(builds systemd.Builds) bool {
	lacks := func(version target.Systemd) bool { return !builds.Has(version) }
	return !slices.ContainsFunc(target.MeasuredSystemd()[1:], lacks)
}

// withWhere ends the fault's last sentence with the versions on which it holds.
func withWhere(f fault.Fault) fault.Fault {
	if f.Effect == "" {
		f.Message += f.Where()
	} else {
		f.Effect += f.Where()
	}
	return f
}
