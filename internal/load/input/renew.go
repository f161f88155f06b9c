package input

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/boundary"
)

// This file is for a caller that walks once and loads many times, while the files change.

// Renew returns groups of an earlier walk of the paths, which remember nothing of any file's content.
func Renew(groups []*Group, fsys fs.FS, paths []string) []*Group {
	if len(groups) == 0 {
		return nil
	}
	files := boundary.Of(fsys).Checking(paths...)
	build := &buildFiles{templates: groups[0].build.templates}
	var shared sharedFiles
	renewed := make([]*Group, len(groups))
	for i, old := range groups {
		if shared == nil && old.shared != nil && len(groups) > 1 {
			shared = sharedFiles{}
			for name := range old.shared {
				shared[name] = &sharedFile{}
			}
		}
		g := *old
		g.files, g.build, g.shared = files.From(g.Name), build, shared
		renewed[i] = &g
	}
	return renewed
}

// Members returns the files that the walk gave the group. Those may name others.
func (g *Group) Members() []string {
	names := slices.Clone(g.roots)
	for _, m := range g.members {
		if m.module == nil {
			names = append(names, m.name)
		}
	}
	return names
}

// Signature is the same for the groups of two walks that read the same files in the same way.
func (g *Group) Signature() string {
	var out strings.Builder
	fmt.Fprintln(&out, g.Name, g.install, g.gathered, g.roots)
	for _, m := range g.members {
		out.WriteString(m.name + "\x00")
		if m != (member{name: m.name}) {
			fmt.Fprintln(&out, m.named, m.installPath, m.unlisted, m.unused, m.partial, m.chart)
		}
		if m.module != nil {
			fmt.Fprintln(&out, m.module.files, m.module.asked, slices.Sorted(maps.Keys(m.module.templates)))
		}
	}
	return out.String()
}
