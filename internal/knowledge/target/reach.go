package target

import (
	"fmt"
	"slices"
	"strings"
)

// Extent is how much of a Set a fault reaches.
type Extent uint8

// The extents. Surely means everywhere that is left, or on a version that the user named.
const (
	Nowhere Extent = iota
	Somewhere
	Surely
)

// Reach says where in a Set a fault holds.
type Reach struct {
	Extent Extent
	// Where ends a sentence, as " on systemd 240 to 242" does. It is empty if
	// the fault holds everywhere and no version is known.
	Where string
	// onlyOld and onlyNew are set when no version is known, and the fault
	// holds on the oldest ones alone, or on the newest ones alone.
	onlyOld, onlyNew bool
}

// UnlessTooNew is for a name or form that old versions lack: with no version
// known, being too new for those is no fault.
func (r Reach) UnlessTooNew() Reach {
	if r.onlyOld {
		return Reach{}
	}
	return r
}

// AsBadValue is for a value that old versions merely failed to check: with no
// version known, it counts as wrong everywhere.
func (r Reach) AsBadValue() Reach {
	if r.onlyNew {
		r.Extent = Surely
	}
	return r
}

// And returns where a fault holds that needs a further condition, on another part of the Set.
func (r Reach) And(other Reach) Reach {
	if r.Where != "" && other.Where != "" {
		r.Where += " and"
	}
	r.Where += other.Where
	r.Extent = min(r.Extent, other.Extent)
	r.onlyNew = r.onlyNew && other.Extent == Surely
	return r
}

// axis is one part of a Set, with what is needed to put a fault on it into words.
type axis[V interface {
	comparable
	fmt.Stringer
}] struct {
	noun         string
	versions     []V
	named, known bool
}

func (a axis[V]) reach(fails func(V) bool) Reach {
	var runs [][2]V
	failing, previous := 0, false
	for _, version := range a.versions {
		failed := fails(version)
		if failed && previous {
			runs[len(runs)-1][1] = version
		} else if failed {
			runs = append(runs, [2]V{version, version})
		}
		previous = failed
		if failed {
			failing++
		}
	}
	if failing == 0 {
		return Reach{}
	}
	all := failing == len(a.versions)
	if all && !a.known {
		return Reach{Extent: Surely}
	}
	oldest, newest := a.versions[0], a.versions[len(a.versions)-1]
	phrases := make([]string, len(runs))
	for i, run := range runs {
		switch {
		case !a.known && run[1] == newest:
			phrases[i] = run[0].String() + " and later"
		case run[0] == run[1]:
			phrases[i] = run[0].String()
		default:
			phrases[i] = run[0].String() + " to " + run[1].String()
		}
	}
	r := Reach{Extent: Somewhere, Where: " on " + a.noun + " " + strings.Join(phrases, ", ")}
	if all || a.named {
		r.Extent = Surely
	}
	if !all && !a.known && len(runs) == 1 {
		r.onlyOld, r.onlyNew = runs[0][0] == oldest, runs[0][1] == newest
	}
	return r
}

// OnRelease returns where a fault holds that depends on the OpenShift release.
func (s *Set) OnRelease(fails func(Release) bool) Reach {
	return axis[Release]{"OpenShift", s.Releases, s.Named.Release, s.Known.Release}.reach(fails)
}

// OnCluster returns where a fault holds that depends on the release and the stage.
func (s *Set) OnCluster(fails func(Release, Stage) bool) Reach {
	reaches := make([]Reach, len(s.Stages))
	for i, stage := range s.Stages {
		reaches[i] = s.OnRelease(func(r Release) bool { return fails(r, stage) })
	}
	if len(reaches) == 1 || reaches[0] == reaches[1] {
		return reaches[0]
	}
	install, day2 := reaches[0], reaches[1]
	var places []string
	if install.Extent != Nowhere {
		places = append(places, " at install"+install.Where)
	}
	if day2.Extent != Nowhere {
		places = append(places, " on a running cluster"+day2.Where)
	}
	return Reach{
		Extent:  max(min(install.Extent, day2.Extent), Somewhere),
		Where:   strings.Join(places, " and"),
		onlyOld: (install.onlyOld || install.Extent == Nowhere) && (day2.onlyOld || day2.Extent == Nowhere),
		onlyNew: (install.onlyNew || install.Extent == Surely) && (day2.onlyNew || day2.Extent == Surely),
	}
}

// OnKubelet returns where a fault holds that depends on the kubelet's version.
func (s *Set) OnKubelet(fails func(Kubelet) bool) Reach { return s.onKubelet("kubelet", fails) }

// OnKubeletVersion is OnKubelet for a sentence that names the kubelet already: it says " on version 1.24".
func (s *Set) OnKubeletVersion(fails func(Kubelet) bool) Reach { return s.onKubelet("version", fails) }

func (s *Set) onKubelet(noun string, fails func(Kubelet) bool) Reach {
	r := axis[Kubelet]{noun, s.Kubelet, s.Named.Kubelet || s.Named.Release, s.Known.Kubelet}.reach(fails)
	if r.Extent != Nowhere && !s.Named.Kubelet {
		r.Where += s.firstRelease(func(facts *ReleaseFacts) bool { return fails(facts.Kubelet) })
	}
	return r
}

// OnSystemd returns where a fault holds that depends on systemd's version,
// counting the RHEL workers of a known release.
func (s *Set) OnSystemd(fails func(Systemd) bool) Reach { return s.onSystemd(s.Workers, fails) }

// OnSystemdOfKubelet is OnSystemd for a fault that breaks the kubelet's
// arguments, for which RHEL 7 counts even with no release known.
func (s *Set) OnSystemdOfKubelet(fails func(Systemd) bool) Reach {
	return s.onSystemd(slices.Concat(s.Workers, s.KubeletOnly), fails)
}

func (s *Set) onSystemd(workers []Systemd, fails func(Systemd) bool) Reach {
	named := s.Named.Systemd || s.Known.Systemd && (s.Named.Release || len(s.OSReleases) > 0)
	r := axis[Systemd]{"systemd", s.Systemd, named, s.Known.Systemd}.reach(fails)
	if r.Extent != Nowhere {
		switch {
		case s.Named.Systemd || !s.Known.Systemd:
		case len(s.OSReleases) > 0:
			failsIn := func(release OSRelease) bool {
				versions := s.OS[0].versionsIn(release, SystemdComponent)
				return slices.ContainsFunc(versions, func(v Version) bool { return fails(Systemd(v / 100)) })
			}
			r.Where += " (" + strings.TrimPrefix(s.OnOSRelease(failsIn).Where, " on ") + ")"
		default:
			r.Where += s.firstRelease(func(facts *ReleaseFacts) bool { return fails(facts.Systemd) })
		}
		return r
	}
	// A cluster need not have any RHEL workers.
	r = axis[Systemd]{noun: "RHEL workers with systemd", versions: workers, known: true}.reach(fails)
	r.Extent = min(r.Extent, Somewhere)
	return r
}

// firstRelease names the first release that breaks, where the user asked about a range.
func (s *Set) firstRelease(fails func(*ReleaseFacts) bool) string {
	if s.Named.Release && len(s.Releases) > 1 {
		for _, release := range s.Releases {
			if fails(release.Facts()) {
				return " (first in OpenShift " + release.String() + ")"
			}
		}
	}
	return ""
}

// OnOS returns where a fault holds that depends on the operating system.
func (s *Set) OnOS(fails func(OS) bool) Reach {
	var names []string
	for _, os := range s.OS {
		if fails(os) {
			names = append(names, os.String())
		}
	}
	switch {
	case len(names) == 0:
		return Reach{}
	case len(names) < len(s.OS):
		return Reach{Extent: Somewhere, Where: " on " + strings.Join(names, " and ")}
	case len(names) == 1:
		return Reach{Extent: Surely, Where: " on " + names[0]}
	}
	return Reach{Extent: Surely}
}
