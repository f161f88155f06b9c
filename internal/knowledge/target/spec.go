package target

import (
	_ "embed"
	"slices"
)

//go:embed specs.tsv
var specsTSV string

var specReaders = Behaviours{Table: specsTSV, Of: Ignition}

// FirstIgnition returns the oldest Ignition that reads a version of spec 3.
func (s Spec) FirstIgnition() Version { return specReaders.Get(s.String()).Since() }

// Reading leaves out the versions of systemd that Fedora CoreOS or Flatcar had only before its Ignition read a spec.
func (s *Set) Reading(spec Spec) *Set {
	if spec.Major() != 3 || len(s.OS) != 1 || s.Named.Systemd || len(s.OSReleases) > 0 {
		return s
	}
	os, since := s.OS[0], spec.FirstIgnition()
	first := slices.IndexFunc(os.Releases(), func(r OSRelease) bool { return slices.Max(os.versionsIn(r, Ignition)) >= since })
	if first < 0 {
		return s
	}
	oldest := Systemd(os.versionsIn(os.Releases()[first], SystemdComponent)[0] / 100).Measured()
	if oldest <= s.Systemd[0] {
		return s
	}
	out := *s
	out.Systemd = slices.DeleteFunc(slices.Clone(s.Systemd), func(v Systemd) bool { return v < oldest })
	return &out
}
