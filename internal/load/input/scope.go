package input

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/settings"
)

// Scope is what the config file and the flags say of each path. It is for one goroutine.
type Scope struct {
	*settings.File
	// Given is what the flags say, which wins over the file.
	Given settings.Assumption
	// As, if set, returns the name by which the config file knows a path.
	As func(name string) string
	// Used has the index of each entry of Targets that matched something.
	Used map[int]bool

	sets map[target.Flags]*target.Set
}

// ReadScope reads the config file, unless its name is empty. With no rules, any rule id passes.
func ReadScope(fsys fs.FS, name string, flags target.Flags, complete bool, rules []string) (*Scope, error) {
	given := settings.Assumption{Flags: flags, Complete: complete}
	s := &Scope{File: &settings.File{}, Given: given, Used: map[int]bool{}, sets: map[target.Flags]*target.Set{}}
	var err error
	s.sets[given.Flags], err = target.New(given.Flags)
	if err != nil || name == "" {
		return s, err
	}
	text, err := ReadText(fsys, name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	in, err := folder.At(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	s.File, err = settings.Parse(text, in, rules)
	return s, err
}

func (s *Scope) known(name string) string {
	if s.As == nil {
		return name
	}
	return s.As(name)
}

// LeavesOut says why a file or folder is not to be read, if it is not.
func (s *Scope) LeavesOut(name string) string {
	if s.Excludes(s.known(name)) {
		return "excluded by " + s.Name
	}
	return ""
}

// Find is FindExcept for a command that only shows, to which an excluded path may be named.
func (s *Scope) Find(ctx context.Context, fsys fs.FS, paths []string) ([]*Group, error) {
	named := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return s.LeavesOut(name) == "" })
	return FindExcept(ctx, fsys, paths, func(name string) string {
		if slices.ContainsFunc(named, func(outer string) bool { return folder.Holds(outer, name) }) {
			return ""
		}
		return s.LeavesOut(name)
	})
}

// Job is a group of files, and how to load it.
type Job struct {
	*Group
	Options Options
}

// Clusters reads the job's files.
func (j Job) Clusters() []*Cluster { return j.Open(j.Options) }

// Jobs gives each group its target. Files of one folder that have different targets become separate groups.
func (s *Scope) Jobs(groups []*Group, load Options) ([]Job, error) {
	var jobs []Job
	for _, group := range groups {
		parts, assumed := []*Group{group}, []settings.Assumption{s.Given}
		if len(s.Targets) > 0 {
			parts, assumed = split(group, s.assume)
		}
		for i, part := range parts {
			job, err := s.job(part, assumed[i], load)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

func (s *Scope) assume(name string) settings.Assumption {
	assumed, entries := s.Assume(s.known(name), s.Given)
	for _, i := range entries {
		s.Used[i] = true
	}
	return assumed
}

func (s *Scope) job(g *Group, assumed settings.Assumption, load Options) (Job, error) {
	if s.sets[assumed.Flags] == nil {
		set, err := target.New(assumed.Flags)
		if err != nil {
			return Job{}, fmt.Errorf("%s, for %s: %w", s.Name, g.Name, err)
		}
		s.sets[assumed.Flags] = set
	}
	load.Target, load.Complete = s.sets[assumed.Flags], assumed.Complete
	// It is not among the paths that the user named, so it ends at the boundary.
	load.FilesDir = cmp.Or(load.FilesDir, s.FilesDir)
	return Job{g, load}, nil
}

// Joined takes the groups as one cluster. A base with the general target may be given beside
// a site with its own, so each entry that matches a part counts. An Ignition file keeps its own.
func (s *Scope) Joined(groups []*Group, load Options) (Job, error) {
	joined, entries := Join(groups), map[int]bool{}
	if len(s.Targets) == 0 {
		return s.job(joined, s.Given, load)
	}
	load.machines = map[string]*target.Set{}
	releaseFrom := map[string]string{}
	for _, g := range groups {
		for _, name := range g.targetNames() {
			assumed, matched := s.Assume(s.known(name), s.Given)
			own, err := s.job(g, assumed, load)
			if err != nil {
				return Job{}, err
			}
			load.machines[name] = own.Options.Target
			for _, i := range matched {
				entries[i] = true
				if s.Targets[i].NamesRelease() {
					releaseFrom[assumed.OpenShift] = g.Name
				}
			}
		}
	}
	if releases := slices.Sorted(maps.Keys(releaseFrom)); len(releases) > 1 {
		return Job{}, fmt.Errorf("%s and %s cannot be one cluster: %s gives them OpenShift %s and %s; name one, or give --openshift",
			releaseFrom[releases[0]], releaseFrom[releases[1]], s.Name, releases[0], releases[1])
	}
	return s.job(joined, s.Combine(slices.Sorted(maps.Keys(entries)), s.Given), load)
}
