package kubelet

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// anyCommandLine is for a fault that does not depend on how systemd makes the command line.
var anyCommandLine = target.Reach{Extent: target.Surely}

// results returns the faults of a dry run, as they hold in the target.
func (s *settings) results(t *target.Set) (faults []fault.Fault) {
	for _, d := range s.faults {
		if f, holds := s.finish(d, t, anyCommandLine); holds {
			faults = append(faults, f)
		}
	}
	return faults
}

// finish says where in the target a fault holds, and what comes of it there.
// The last argument is where systemd makes a command line that has the fault.
func (s *settings) finish(d *draft, t *target.Set, commandLine target.Reach) (f fault.Fault, holds bool) {
	f = d.Fault
	if f.Age == fault.TooNew && !t.Known.Kubelet {
		// With no version known, what counts is whether the newest still refuses it.
		failing := s.versionsOn(d.on)
		if !failing.has(slices.Max(t.Kubelet)) {
			return f, false
		}
		if !failing.has(slices.Min(t.Kubelet)) {
			f.Age = fault.Invalid
		}
	}
	f.Reach = new(s.reach(d, t).And(commandLine))
	f.Effect = s.effect(f, d.byOperator)
	return f, f.Extent() != target.Nowhere
}

// reach names a fault's platforms by their kubelets, or by their releases if those decide.
func (s *settings) reach(d *draft, t *target.Set) target.Reach {
	failing := s.versionsOn(d.on)
	partsOneKubelet := s.running(failing) != d.on
	onlyKubeletKnown := t.Named.Kubelet && !t.Known.Release
	switch {
	case partsOneKubelet, d.byOperator && !onlyKubeletKnown:
		return t.OnRelease(func(release target.Release) bool { return s.hasRelease(d.on, release) })
	case d.Outcome == fault.Fails && !d.byOperator:
		return t.OnKubeletVersion(failing.has)
	}
	return t.OnKubelet(failing.has)
}

func (s *settings) effect(f fault.Fault, byOperator bool) string {
	unsure := f.Doubt != fault.Sure
	if f.Outcome != fault.Fails {
		if f.Where() != "" && (unsure || f.Extent() == target.Somewhere) {
			return "this holds" + f.Where()
		}
		return ""
	}
	will := " will "
	if unsure {
		will = " may "
	}
	if byOperator {
		return "the operator" + will + "refuse the object" + f.Where() + ", and no node gets its settings"
	}
	fails := "the kubelet" + will + "fail to start" + f.Where()
	if s.throughOperator {
		return "the operator reports success, and then " + fails + ", which stalls the pool"
	}
	return fails
}
