package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// program says where one program's commands are defined.
type program struct {
	name, repository string
	clone            clone.Clone
	// oldest is the first version that is read.
	oldest version
	// main is the folder of the main package, and folders are the others that are read, by how their paths end.
	main    string
	folders []string
	// unreleased is a file that has the version of HEAD, if that is to be read too.
	unreleased string
	// root returns the tree of commands, once the packages' init functions have run.
	root func(*machine, *pkg) *object
}

func podman(folder string) program {
	return program{
		name: "podman", repository: "containers/podman", clone: clone.Clone(folder), oldest: version{2, 0},
		main:       "cmd/podman",
		folders:    []string{"buildah/pkg/cli", "common/pkg/auth", "common/pkg/flag", "runtime-spec/specs-go"},
		unreleased: "version/rawversion/version.go",
		root: func(m *machine, main *pkg) *object {
			root, _ := m.global(main, "rootCmd").(*object)
			registered, _ := m.global(m.source.load("cmd/podman/registry"), "Commands").([]value)
			for _, item := range registered {
				entry := item.(*object)
				parent, _ := entry.fields["Parent"].(*object)
				cmp.Or(parent, root).addCommand(entry.fields["Command"])
			}
			return root
		},
	}
}

func docker(folder string) program {
	return program{
		name: "docker", repository: "docker/cli", clone: clone.Clone(folder), oldest: version{18, 9},
		main:    "cmd/docker",
		folders: []string{"cli", "internal/commands"},
		root: func(m *machine, main *pkg) *object {
			m.call(m.global(main, "newDockerCommand").(*function), nil)
			isRoot := func(c *object) bool { return c.name() == "docker" }
			if i := slices.IndexFunc(m.commands, isRoot); i >= 0 {
				return m.commands[i]
			}
			return nil
		},
	}
}

type version struct{ major, minor int }

func (v version) String() string { return fmt.Sprintf("%d.%d", v.major, v.minor) }

func (v version) compare(other version) int {
	return cmp.Or(v.major-other.major, v.minor-other.minor)
}

// release is the last revision of a minor version.
type release struct {
	version
	revision string
}

var (
	releaseTag  = regexp.MustCompile(`^v(\d+)\.(\d+)\.\d+$`)
	headVersion = regexp.MustCompile(`"(\d+)\.(\d+)\.\d+`)
)

func versionOf(match []string) version {
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return version{major, minor}
}

// releases returns them from the oldest.
func (p program) releases() ([]release, error) {
	last := map[version]string{}
	if p.unreleased != "" {
		file := p.clone.Show("HEAD", p.unreleased)
		if match := headVersion.FindStringSubmatch(file); match != nil {
			last[versionOf(match)] = "HEAD"
		}
	}
	for _, tag := range p.clone.Tags() {
		match := releaseTag.FindStringSubmatch(tag)
		if match != nil && versionOf(match).compare(p.oldest) >= 0 {
			last[versionOf(match)] = tag
		}
	}
	var all []release
	for _, v := range slices.SortedFunc(maps.Keys(last), version.compare) {
		all = append(all, release{v, last[v]})
	}
	if len(all) == 0 {
		return nil, errors.New("the clone has no tags")
	}
	return all, nil
}

// commandsOf returns the root command that a tree of sources builds.
func (p program) commandsOf(files map[string]string) (*object, error) {
	m := &machine{source: newSource(files)}
	main := m.source.load(p.main)
	m.initialise(main)
	root := p.root(m, main)
	switch {
	case m.source.err != nil:
		return nil, m.source.err
	case root == nil || len(root.children) == 0:
		return nil, errors.New("found no commands")
	case slices.ContainsFunc(root.children, hasNameless):
		return nil, errors.New("the name of a command could not be followed")
	}
	return root, nil
}

func hasNameless(c *object) bool {
	return c.name() == "" || slices.ContainsFunc(c.children, hasNameless)
}
