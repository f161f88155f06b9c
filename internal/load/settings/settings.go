// Package settings reads .bootvet.yaml, and says what it holds for a path or a finding.
package settings

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Name is what the file is called where it is found and not named.
const Name = ".bootvet.yaml"

// File is a config file. The zero File says nothing.
type File struct {
	Name string
	// Severity gives some rules another severity: error, warning or info.
	Severity map[string]string
	Ignores  []Ignore
	Targets  []Target
	// FailOnGap makes a gap fail the run.
	FailOnGap bool
	// FailOn is the least severity that fails the run, or never.
	FailOn string
	// Baseline and FilesDir are named as the file itself is: from the working folder, unless Name is absolute.
	Baseline, FilesDir string

	folder  folder.Folder
	exclude patterns

	indexOnce sync.Once
	indexes   indexes
}

// Assumption is what may be assumed of a cluster.
type Assumption struct {
	target.Flags
	Complete bool
}

// Target is an entry of targets.
type Target struct {
	// Line is where it is written.
	Line     int
	paths    patterns
	flags    target.Flags
	complete *bool
}

// Ignore is an entry of ignore.
type Ignore struct {
	Rule string
	// At is where the rule is written.
	At     source.Span
	paths  patterns
	within string
}

// patterns are globs from the file's folder. One that matches a folder matches all that is in it.
type patterns []string

func (p patterns) match(relative string) bool {
	return folder.Holds(".", relative) && p.matchAnywhere(relative)
}

func (p patterns) matchAnywhere(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}

// allow is match for a list that limits an entry, where none means no limit.
func (p patterns) allow(relative string) bool { return p == nil || p.match(relative) }

// Excludes reports whether a file or folder is to be left out.
func (f *File) Excludes(name string) bool {
	if f.exclude == nil {
		return false
	}
	relative := f.folder.Relative(name)
	return slices.ContainsFunc(f.index().exclude.Candidates(relative), func(i int) bool { return f.exclude[i : i+1].match(relative) })
}

// Assume returns what holds for a file or folder, and the entries of Targets that say so.
// Part by part, a later entry wins over an earlier one, and what was given wins over all.
func (f *File) Assume(name string, given Assumption) (all Assumption, entries []int) {
	relative := f.folder.Relative(name)
	for _, i := range f.index().targets.candidates(relative, nil) {
		if f.Targets[i].paths.allow(relative) {
			entries = append(entries, i)
		}
	}
	return f.Combine(entries, given), entries
}

// Combine returns what some entries of Targets say together, under what was given.
func (f *File) Combine(entries []int, given Assumption) (all Assumption) {
	for _, i := range entries {
		t := f.Targets[i]
		all.Flags = override(all.Flags, t.flags)
		if t.complete != nil {
			all.Complete = *t.complete
		}
	}
	return Assumption{override(all.Flags, given.Flags), all.Complete || given.Complete}
}

// NamesRelease reports whether the entry gives some paths an OpenShift release of their own.
func (t Target) NamesRelease() bool { return t.paths != nil && t.flags.OpenShift != "" }

func override(old, with target.Flags) target.Flags {
	return target.Flags{OpenShift: cmp.Or(with.OpenShift, old.OpenShift), OS: cmp.Or(with.OS, old.OS),
		Systemd: cmp.Or(with.Systemd, old.Systemd), Kubelet: cmp.Or(with.Kubelet, old.Kubelet), Stage: cmp.Or(with.Stage, old.Stage)}
}

// NewIgnore returns an ignore that is in no file.
func NewIgnore(rule string, paths []string, within string) (Ignore, error) {
	ignore := Ignore{Rule: rule, within: within}
	for _, pattern := range paths {
		if !doublestar.ValidatePattern(pattern) {
			return Ignore{}, fmt.Errorf("%q is not a valid glob", pattern)
		}
		ignore.paths = append(ignore.paths, path.Clean(pattern))
	}
	return ignore, nil
}

// HasPaths reports whether the ignore is limited to some paths.
func (ignore Ignore) HasPaths() bool { return ignore.paths != nil }

// Matches reports whether the ignore covers a finding, in a file that is named as its paths are.
func (ignore Ignore) Matches(rule, file string, trail []source.Step) bool {
	isWithin := func(step source.Step) bool { return step.Name == ignore.within }
	return ignore.Rule == rule &&
		(ignore.within == "" || slices.ContainsFunc(trail, isWithin)) &&
		(ignore.paths == nil || ignore.paths.matchAnywhere(file))
}

// Ignoring returns the entries of Ignores that match a finding.
func (f *File) Ignoring(rule, file string, trail []source.Step) (entries []int) {
	relative := f.folder.Relative(file)
	for _, i := range f.index().ignores.candidates(relative, trail) {
		ignore := f.Ignores[i]
		if ignore.Matches(rule, relative, trail) && ignore.paths.allow(relative) {
			entries = append(entries, i)
		}
	}
	return entries
}

// CoversIgnore reports whether a check of the paths sees all that the entry could match.
func (f *File) CoversIgnore(paths []string, entry Ignore) bool { return f.covers(paths, entry.paths) }

// CoversTarget reports whether a check of the paths sees all that the entry could match.
func (f *File) CoversTarget(paths []string, entry Target) bool { return f.covers(paths, entry.paths) }

func (f *File) covers(paths []string, p patterns) bool {
	if p == nil {
		p = patterns{"**"}
	}
	return !slices.ContainsFunc(p, func(pattern string) bool {
		if strings.ContainsAny(pattern, `*?[{\`) {
			pattern, _ = doublestar.SplitPattern(pattern)
		}
		return !slices.ContainsFunc(paths, func(name string) bool { return folder.Holds(f.folder.Relative(name), pattern) })
	})
}
