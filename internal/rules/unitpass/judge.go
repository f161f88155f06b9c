// Package unitpass runs a check on every way in which the target's builds of
// systemd read each unit, and turns what it finds into one finding that says
// where it holds.
package unitpass

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Fault is a finding about one reading of a unit. Its severity is what it
// would be if that were the only one.
type Fault struct {
	fault.Fault
	// EvenIfOld is set for what is reported although the newest systemd is free
	// of it and no version is known. Anything else is then merely too new.
	EvenIfOld bool
	// BreaksKubelet is set if it spoils the kubelet's arguments.
	BreaksKubelet bool
}

// View is one reading of a unit, for a check to look at.
type View struct {
	*systemd.Unit
	Node   *node.Node
	faults *[]found
}

type found struct {
	Fault
	builds systemd.Builds
}

// Report adds a fault of this reading. One without a place is none.
func (v View) Report(f Fault) {
	if !f.At.IsZero() {
		*v.faults = append(*v.faults, found{f, v.Builds})
	}
}

// Warn adds a warning.
func (v View) Warn(f fault.Fault) {
	f.Outcome = fault.Unintended
	v.Report(Fault{Fault: f})
}

// subject is a unit with every reading of it that matters.
type subject struct {
	node     *node.Node
	variants []*systemd.Unit
	// early is set if the systemd of RHEL 8.1 is among the builds.
	early bool
}

// lastEarlyRelease is the last OpenShift whose nodes may run RHEL 8.1.
const lastEarlyRelease target.Release = 404

var subjects = rule.Shared(func(p *rule.Pass) []subject {
	type identity struct {
		newest   *systemd.Unit
		target   *target.Set
		complete bool
	}
	var all []subject
	seen := map[identity]bool{}
	for _, n := range p.Nodes {
		t := n.Target
		versions := withNeighbours(slices.Concat(t.Workers, t.Systemd))
		early := slices.Contains(t.Systemd, 239) &&
			(t.Known.Release && t.Releases[0] <= lastEarlyRelease || t.Named.Systemd && !t.Known.Release)
		for _, u := range slices.Concat(n.Units(), n.SharedDropIns()) {
			if id := (identity{u.Newest(), t, n.Complete}); !seen[id] {
				seen[id] = true
				all = append(all, subject{n, variantsOf(u, versions, early), early})
			}
		}
	}
	return all
})

// variantsOf returns the readings, the newest last.
func variantsOf(u *node.Unit, versions []target.Systemd, early bool) []*systemd.Unit {
	if slices.ContainsFunc(u.Newest().Commands, RunsKubelet) {
		versions = slices.Concat(u.Node.Target.KubeletOnly, versions)
	}
	variants := u.Variants(versions)
	if early && !slices.Contains(variants, u.OnBuild(systemd.Early239)) {
		variants = slices.Insert(variants, 0, u.OnBuild(systemd.Early239))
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
			index[place], groups = len(groups), append(groups, nil)
		}
		groups[index[place]] = append(groups[index[place]], f)
	}
	return groups
}

// judge gives the faults at one place the severity that the target calls for.
func (s subject) judge(same []found) fault.Fault {
	t := s.node.Target
	onNewest := slices.ContainsFunc(same, func(f found) bool { return f.builds.Has(t.NewestSystemd()) })
	if !t.Known.Systemd && !onNewest && !slices.ContainsFunc(same, func(f found) bool { return f.EvenIfOld }) {
		return fault.Fault{}
	}
	for severity := fault.Fails; severity > fault.Nothing; severity-- {
		var builds systemd.Builds
		var worst *found
		for i := range same {
			if same[i].Outcome >= severity {
				builds |= same[i].builds
			}
			if same[i].Outcome == severity && (worst == nil || worst.builds != same[i].builds) {
				worst = &same[i]
			}
		}
		if worst == nil {
			continue
		}
		if worst.builds.Has(t.NewestSystemd()) {
			builds |= s.refusing()
		}
		if reach := s.reach(builds, worst.BreaksKubelet); reach.Extent != target.Nowhere {
			return worded(worst.Fault.Fault, reach)
		}
	}
	return fault.Fault{}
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

func (s subject) reach(builds systemd.Builds, breaksKubelet bool) target.Reach {
	// Between two measured versions, only what holds on both is known.
	holds := func(version target.Systemd) bool { return builds.Has(version) && builds.Has(nextMeasured(version)) }
	on := s.node.Target.OnSystemd
	if breaksKubelet {
		on = s.node.Target.OnSystemdOfKubelet
	}
	reach := on(holds).AsBadValue()
	if reach.Extent == target.Nowhere && s.early && builds&systemd.Early239 != 0 {
		return target.Reach{Extent: target.Somewhere, Where: " on the systemd 239 of RHEL 8.1 (OpenShift 4.4 and earlier)"}
	}
	if !slices.ContainsFunc(target.MeasuredSystemd()[1:], func(version target.Systemd) bool { return !builds.Has(version) }) {
		reach.Where = ""
	}
	return reach
}

func worded(f fault.Fault, reach target.Reach) fault.Fault {
	if f.Outcome = min(f.Outcome, rule.Failure(reach)); f.Effect == "" {
		f.Message += reach.Where
	} else {
		f.Effect += reach.Where
	}
	return f
}
