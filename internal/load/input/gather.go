package input

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// This file finds the objects for nodes in what `oc adm must-gather` or `oc adm inspect` wrote.

const clusterScoped = "cluster-scoped-resources"

// gatheredAt returns where in a gathered tree a folder lies, if it is the top of one or a part that the user named.
func (w *walker) gatheredAt(folder string, entries []fs.DirEntry) (place string, isGathered bool) {
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && e.Name() == clusterScoped }) {
		return ".", true
	}
	if !w.given[folder] {
		return "", false
	}
	_, below, found := strings.Cut("/"+folder+"/", "/"+clusterScoped+"/")
	return path.Join(clusterScoped, below), found
}

// gather returns the group of a gathered tree. One must-gather has a tree for each of its images, and its own files above them.
func (w *walker) gather(folder string) *Group {
	if above := path.Dir(folder); !w.given[folder] {
		for name := range lists.Get("gather.records").All() {
			if _, err := fs.Stat(w.fsys, path.Join(above, name)); err == nil {
				folder = above
			}
		}
	}
	if w.gathers[folder] == nil {
		w.gathers[folder] = &Group{Name: folder, gathered: true}
		w.groups = append(w.groups, w.gathers[folder])
	}
	return w.gathers[folder]
}

// walkGathered passes over most of the tree, which may have gigabytes of pods and logs.
func (w *walker) walkGathered(g *Group, folder, place string) {
	for _, entry := range w.list(folder) {
		name, below := path.Join(folder, entry.Name()), path.Join(place, entry.Name())
		reason := w.skipReason(name, entry, false)
		if reason == "" && !leadsToNodeObjects(below) {
			reason = "a part of a must-gather that does not configure nodes"
		}
		switch {
		case reason != "":
			g.skipped = append(g.skipped, Skipped{name, reason})
		case entry.IsDir():
			w.walkGathered(g, name, below)
		default:
			w.add(g, member{name: name, dumped: true})
		}
	}
}

// leadsToNodeObjects reports whether a place is, holds or lies in one of those listed. A kind has a folder, or one file.
func leadsToNodeObjects(place string) bool {
	place = strings.TrimSuffix(place, ".yaml") + "/"
	for wanted := range lists.Get("gather.places").All() {
		if strings.HasPrefix(place, wanted+"/") || strings.HasPrefix(wanted+"/", place) {
			return true
		}
	}
	return false
}

// MarkDump says which of the group's files were read from a running cluster.
func (g *Group) MarkDump(isDump func(name string) bool) {
	for i, m := range g.members {
		g.members[i].dumped = isDump(m.name)
	}
}
