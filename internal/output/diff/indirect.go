package diff

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file follows changes that reach the nodes through another folder: Argo CD's and Flux's objects, and Helm values.

// hints are the changes of a folder that matter only if they lead to config for nodes.
type hints struct {
	pointers []pointer
	// strays are changed files of values that lie outside any chart.
	strays []stray
	// chartKeys are the top keys of the default values, if the folder is a chart for nodes.
	chartKeys []string
	// isQuiet is set for a cluster that is new, gone or moved, all of whose files differ to no effect.
	isQuiet bool
}

// pointer is a map whose path says what is applied, as an Application's source is.
type pointer struct {
	NotCompared
	path, content string
}

type stray struct {
	file string
	keys []string
}

func pointersIn(root *source.Node, beside string) (all []pointer) {
	if root == nil {
		return nil
	}
	for n := range root.Walk() {
		if to := n.Get("path"); to.Is(source.String) && !path.IsAbs(to.Value) {
			at := notCompared(input.Unseen{File: to.Span().File(), At: to.Span()}, false)
			all = append(all, pointer{at, strings.Clone(path.Clean(to.Value)), canonical(n) + beside})
		}
	}
	return all
}

func isDeployer(o *input.Object) bool {
	return o.Group == "argoproj.io" || o.Group == "kustomize.toolkit.fluxcd.io"
}

// readHints notes a folder's hints, and returns its charts' other files of values that have changed.
func (p *plan) readHints(pair *folderPair, clusters [2][]*found) (extraValues []string) {
	var pointers [2][]pointer
	var values [2]map[string]*source.Node
	files := map[string]input.ValuesFile{}
	for i, v := range p.versions {
		values[i] = map[string]*source.Node{}
		for _, job := range v.jobs[pair.name] {
			for _, file := range job.ValuesFiles() {
				files[v.root.below(file.Name)], values[i][v.root.below(file.Name)] = file, job.Values(file)
			}
		}
		for _, f := range clusters[i] {
			for _, o := range f.Objects {
				if spec := o.Root.Get("spec"); isDeployer(o) {
					reach := canonical(spec.Get("destination")) + canonical(spec.Get("generators"))
					pointers[i] = append(pointers[i], pointersIn(spec, reach)...)
				}
			}
		}
	}
	isForNodes := slices.ContainsFunc(slices.Concat(clusters[:]...), func(f *found) bool { return f.HasChartForNodes })
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, before, after := files[name], values[0][name], values[1][name]
		if file.IsDefault && isForNodes {
			pair.chartKeys = append(pair.chartKeys, differingKeys(nil, cmp.Or(after, before))...)
		}
		if source.Equal(before, after) {
			continue
		}
		pointers[0], pointers[1] = append(pointers[0], pointersIn(before, "")...), append(pointers[1], pointersIn(after, "")...)
		isGiven := slices.ContainsFunc(p.versions[1].load.Values, func(given string) bool { return path.Clean(given) == file.Name })
		switch {
		case file.IsDefault || isGiven:
		case !file.InChart:
			pair.strays = append(pair.strays, stray{file.Name, differingKeys(before, after)})
		case isForNodes && p.versions[1].root.isFolder:
			extraValues = append(extraValues, name)
		}
	}
	pair.pointers = changedPointers(pointers)
	return extraValues
}

func differingKeys(a, b *source.Node) (keys []string) {
	for _, f := range slices.Concat(a.Entries(), b.Entries()) {
		if a == nil || !source.Equal(a.Get(f.Key.Value), b.Get(f.Key.Value)) {
			keys = append(keys, strings.Clone(f.Key.Value))
		}
	}
	return keys
}

// changedPointers returns the new ones that differ, and the old ones whose path is no longer named.
func changedPointers(pointers [2][]pointer) (changed []pointer) {
	had, named := map[string]bool{}, map[string]bool{}
	for _, each := range pointers[0] {
		had[each.content] = true
	}
	for _, each := range pointers[1] {
		named[each.path] = true
		if !had[each.content] {
			changed = append(changed, each)
		}
	}
	return append(changed, slices.DeleteFunc(pointers[0], func(each pointer) bool { return named[each.path] })...)
}

// indirect returns the hints that do lead to config for nodes.
func (p *plan) indirect() (all []NotCompared) {
	// A pointer's path starts at the top of its repository, so each ending of a folder's name may be it.
	homes, seen, charts := map[string]bool{}, map[string]bool{}, map[string]string{}
	hasPointers := slices.ContainsFunc(p.folders, func(f *folderPair) bool { return len(f.pointers) > 0 })
	for _, pair := range p.folders {
		for _, home := range slices.Concat(pair.surveys[0].homes, pair.surveys[1].homes) {
			// What is new or gone is shown for what it does.
			if !hasPointers || seen[home] || !p.versions[0].has(home) || !p.versions[1].has(home) {
				continue
			}
			seen[home] = true
			whole := boundary.Of(p.versions[1].load.FS).Real(p.versions[1].root.at(home))
			for name := whole; name != ""; _, name, _ = strings.Cut(name, "/") {
				homes[name] = true
			}
		}
		for _, key := range pair.chartKeys {
			charts[key] = pair.name
		}
	}
	for _, pair := range p.folders {
		if pair.isQuiet {
			continue
		}
		for _, each := range pair.pointers {
			if homes[each.path] && each.path != "." {
				each.Reason = "it changes whether or how " + each.path + " is applied, which has config for nodes"
				all = append(all, each.NotCompared)
			}
		}
		for _, s := range pair.strays {
			if i := slices.IndexFunc(s.keys, func(key string) bool { return charts[key] != "" }); i >= 0 {
				reason := "these may be values for the chart " + charts[s.keys[i]] + ", which has config for nodes: give them with --values"
				all = append(all, NotCompared{File: s.file, Reason: reason})
			}
		}
	}
	return all
}
