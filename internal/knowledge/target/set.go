package target

import (
	"fmt"
	"slices"
	"strings"
)

// Flags is what the user said of the target. An empty string says nothing.
type Flags struct {
	OpenShift, OS, Systemd, Kubelet, Stage string
}

// Set holds all that an input may run on. Each list is sorted and, apart from OSReleases and
// those of RHEL workers, never empty. A Set is not changed once it is made:
// the methods that narrow it return another.
type Set struct {
	// OpenShift is set when the input is surely for OpenShift. If it is not,
	// Releases says nothing.
	OpenShift bool
	Releases  []Release
	OS        []OS
	Systemd   []Systemd
	Kubelet   []Kubelet
	Stages    []Stage
	// OSReleases are those of Fedora CoreOS or Flatcar that the user named, if any.
	OSReleases []OSRelease
	// Workers are the other systemd versions of the RHEL workers that a known
	// release allows. What breaks only there is a warning.
	Workers []Systemd
	// KubeletOnly are systemd versions that count only where they break the
	// kubelet's arguments: RHEL 7's, while no release is known.
	KubeletOnly []Systemd

	// Named says which parts the user gave. A fault on any version named is an error.
	Named Parts
	// Known says which parts the user gave, the input showed, or a known release implies.
	Known Parts
	// Newer says which parts were newer than the tables. An unknown name is then a warning at most.
	Newer Parts
	// Because says what in the input narrowed the set, as "from manifests/cvo-overrides.yaml".
	Because string
	// Notes are for the user, such as that a version was newer than the tables.
	Notes []string

	noWorkers, ownRuntimes bool
}

// Parts has a flag for each part of a Set.
type Parts struct {
	Release, OS, Systemd, Kubelet, Stage bool
}

// New returns the set that the flags leave.
func New(flags Flags) (*Set, error) {
	s := &Set{Releases: Releases(), OS: []OS{RHCOS, FCOS, Flatcar}, Stages: []Stage{Install, Day2}}
	if flags.OpenShift != "" {
		if err := s.nameReleases(flags.OpenShift); err != nil {
			return nil, err
		}
	}
	if flags.OS != "" {
		if err := s.nameOS(flags.OS); err != nil {
			return nil, err
		}
	}
	if stage := Stage(strings.ToLower(flags.Stage)); stage != "" {
		if !slices.Contains(s.Stages, stage) {
			return nil, fmt.Errorf("%q is not a stage: use install or day2", flags.Stage)
		}
		s.Stages, s.Named.Stage = []Stage{stage}, true
	}
	if flags.Systemd != "" {
		version, err := ParseSystemd(flags.Systemd)
		if err != nil {
			return nil, err
		}
		version, s.Newer.Systemd = atMost(s, "systemd", version, slices.Max(MeasuredSystemd()))
		s.Systemd, s.Named.Systemd = []Systemd{version}, true
	}
	if flags.Kubelet != "" {
		version, err := ParseKubelet(flags.Kubelet)
		if err != nil {
			return nil, err
		}
		version, s.Newer.Kubelet = atMost(s, "kubelet", version, NewestKubelet)
		s.Kubelet, s.Named.Kubelet = []Kubelet{version}, true
	}
	s.Known = s.Named
	return s.derive(), nil
}

func atMost[V interface {
	~int
	fmt.Stringer
}](s *Set, what string, version, newest V) (V, bool) {
	if version <= newest {
		return version, false
	}
	s.Notes = append(slices.Clip(s.Notes),
		fmt.Sprintf("%s %s is newer than bootvet's tables, and is taken as %s", what, version, newest))
	return newest, true
}

func (s *Set) nameReleases(text string) error {
	releases, err := ParseRange(text, ParseRelease)
	if err != nil {
		return err
	}
	if releases.First == 0 || releases.Last == 0 {
		return fmt.Errorf("the range %q lacks an end: name both, as in 4.14..4.16", text)
	}
	s.pin(releases.First, releases.Last)
	s.Named.Release = true
	return nil
}

func (s *Set) pin(first, last Release) {
	known := Range[Release]{first.Facts().Release, last.Facts().Release}
	_, s.Newer.Release = atMost(s, "OpenShift", last, known.Last)
	s.Releases = slices.DeleteFunc(Releases(), func(r Release) bool { return !known.Has(r) })
	s.OpenShift, s.Known.Release = true, true
}

// derive works out the parts that follow from the release and the OS.
func (s *Set) derive() *Set {
	if s.OpenShift && !s.Known.OS {
		s.OS = []OS{RHCOS}
	}
	var systemd, workers []Systemd
	var kubelets []Kubelet
	if s.OpenShift {
		for _, release := range s.Releases {
			facts := release.Facts()
			systemd, kubelets = append(systemd, facts.Systemd), append(kubelets, facts.Kubelet)
			workers = append(workers, facts.Workers...)
		}
	} else {
		systemd, workers = MeasuredSystemd()[1:], []Systemd{rhel7}
		for k := OldestKubelet; k <= NewestKubelet; k++ {
			kubelets = append(kubelets, k)
		}
	}
	rhcos := slices.Contains(s.OS, RHCOS)
	if len(s.OS) == 1 && (!s.OpenShift || !rhcos) {
		systemd = slices.Clone(systemdTable().byOS[s.OS[0]])
	}
	if !s.Named.Kubelet {
		s.Kubelet, s.Known.Kubelet, s.Newer.Kubelet = sorted(kubelets), s.Known.Release, s.Newer.Release
	}
	s.Workers, s.KubeletOnly = nil, nil
	if s.Named.Systemd {
		return s
	}
	if len(s.OSReleases) > 0 {
		s.Systemd, s.Known.Systemd = s.systemdOfOSReleases()
		return s
	}
	s.Systemd, s.Known.Systemd, s.Newer.Systemd = sorted(systemd), s.Known.Release && rhcos, s.Newer.Release
	if rhcos && !s.noWorkers && !s.Named.OS {
		workers = slices.DeleteFunc(sorted(workers), func(v Systemd) bool { return slices.Contains(s.Systemd, v) })
		if s.Known.Release {
			s.Workers = workers
		} else if slices.Contains(workers, rhel7) {
			s.KubeletOnly = []Systemd{rhel7}
		}
	}
	return s
}

func sorted[V ~int](values []V) []V {
	slices.Sort(values)
	return slices.Compact(values)
}

// ForOpenShift narrows the set to OpenShift.
func (s *Set) ForOpenShift() *Set {
	if s.OpenShift {
		return s
	}
	out := *s
	out.OpenShift = true
	return out.derive()
}

// WithRelease takes the release that the input shows, unless one is known already.
func (s *Set) WithRelease(release Release, because string) *Set {
	if s.Known.Release {
		return s
	}
	out := *s
	out.pin(release, release)
	out.Because = because
	return out.derive()
}

// Bounded keeps the releases that the input could be for. It changes nothing
// if the release is known, or if none would be left.
func (s *Set) Bounded(possible func(Release) bool) *Set {
	out := *s
	out.Releases = slices.DeleteFunc(slices.Clone(s.Releases), func(r Release) bool { return !possible(r) })
	if s.Known.Release || len(out.Releases) == 0 || len(out.Releases) == len(s.Releases) {
		return s
	}
	return out.derive()
}

// WithOS takes the OS that the input shows, unless one is known already.
func (s *Set) WithOS(os OS) *Set {
	if s.Known.OS {
		return s
	}
	return s.WithOtherOS(os)
}

// WithOtherOS takes an OS in place of the one that weaker evidence showed.
func (s *Set) WithOtherOS(os OS) *Set {
	out := *s
	out.OS, out.Known.OS = []OS{os}, true
	return out.derive()
}

// WithKubelet takes the version of the kubelet that the input shows, if the tables have it.
func (s *Set) WithKubelet(version Kubelet) *Set {
	if s.Known.Kubelet || !slices.Contains(s.Kubelet, version) {
		return s
	}
	out := *s
	out.Kubelet, out.Known.Kubelet = []Kubelet{version}, true
	return &out
}

// WithStage takes the stage that the input shows, unless one is known already.
func (s *Set) WithStage(stage Stage) *Set {
	if s.Known.Stage {
		return s
	}
	out := *s
	out.Stages, out.Known.Stage = []Stage{stage}, true
	return &out
}

// WithoutWorkers narrows the set to a machine that cannot be a RHEL worker.
func (s *Set) WithoutWorkers() *Set {
	out := *s
	out.noWorkers, out.Workers, out.KubeletOnly = true, nil, nil
	return &out
}

// NewestRelease returns the newest release that is left.
func (s *Set) NewestRelease() Release { return s.Releases[len(s.Releases)-1] }

// NewestSystemd returns the newest systemd that is left.
func (s *Set) NewestSystemd() Systemd { return s.Systemd[len(s.Systemd)-1] }

// EverySystemd returns Systemd, Workers and KubeletOnly together, oldest first.
func (s *Set) EverySystemd() []Systemd {
	return sorted(slices.Concat(s.Systemd, s.Workers, s.KubeletOnly))
}
