// Package kustomize builds what a kustomization stands for, as kustomize build
// does, on trees whose values keep their places in the bases and the patches.
// It fetches nothing, and runs no generator or plugin.
package kustomize

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Input is where a build gets its files.
type Input struct {
	FS fs.FS
	// Parse returns the documents of a file, and whether that is all of them.
	Parse func(name string) (documents []*source.Node, whole bool)
}

// Result is what a kustomization builds.
type Result struct {
	Resources []*Resource
	// Unapplied are the patches whose targets may be among what was left out.
	Unapplied []*Resource
	// Generators are the configs of the plugins that were not run.
	Generators []*Resource
	// Stray are the JSON patches whose targets may be there.
	Stray []StrayPatch
	// Unrun has the plugins and charts that were left out, by the place of their fault.
	Unrun map[source.Span]Unrun
	// Whole is set when nothing was left out, and nothing failed.
	Whole bool
	// Faults are what fails the build, and what was left out of it.
	Faults []fault.Fault
}

// StrayPatch is a JSON patch that matched nothing in a build that is not whole.
type StrayPatch struct{ Target, Operations *source.Node }

// Unrun is what a plugin or a chart would be given.
type Unrun struct {
	Configs []*source.Node
	// Values are a chart's files of values, and Chart the folder in which kustomize looks for it.
	Values []string
	Chart  string
}

type builder struct {
	Input
	Result
	// open are the folders that are being built, outermost first.
	open []string
	budget
	// unlisted has the files that a kustomization does not name, in each folder where a path of it is missing.
	unlisted map[neighbourhood]*spelling.Index
	// generatesData is set once a kustomization makes ConfigMaps or Secrets, which are not here.
	generatesData bool
	// customSchema is set once a kustomization says how the lists of other kinds merge.
	customSchema bool
	variables    []string
}

// Build builds the kustomization in a file.
func Build(in Input, file string) *Result {
	b := &builder{Input: in, Result: Result{Whole: true, Unrun: map[source.Span]Unrun{}}}
	b.seen, b.checked = map[position]bool{}, map[string]bool{}
	k := b.read(file)
	// A component patches what its users bring.
	b.Whole = b.Whole && !k.isComponent()
	b.Resources = slices.DeleteFunc(b.build(k, nil), func(r *Resource) bool {
		local := r.Root.Get("metadata", "annotations", "config.kubernetes.io/local-config")
		return local != nil && local.Value != "false"
	})
	if b.isSpent {
		// What was built so far is neither whole nor right.
		b.Resources, b.Unapplied, b.Generators = nil, nil, nil
	}
	for _, r := range b.Resources {
		template.MarkDeclared(r.Root, b.variables...)
	}
	return &b.Result
}

func (b *builder) read(file string) kustomization {
	k := kustomization{folder: path.Dir(file)}
	if documents := b.parse(file); len(documents) > 0 {
		k.Node = documents[0]
	}
	if b.checked[file] {
		return k
	}
	b.checked[file] = true
	b.checkKeys(k)
	return k
}

func (b *builder) parse(name string) []*source.Node {
	documents, whole := b.Parse(name)
	b.Whole = b.Whole && whole
	return documents
}

// build adds a kustomization's resources to those that it is given, and transforms them all.
func (b *builder) build(k kustomization, resources []*Resource) []*Resource {
	b.open = append(b.open, k.folder)
	defer func() { b.open = b.open[:len(b.open)-1] }()
	b.customSchema = b.customSchema || k.Get("openapi").IsSet()
	b.generatesData = b.generatesData || k.Get("configMapGenerator").IsSet() || k.Get("secretGenerator").IsSet()
	for _, entry := range k.resources() {
		resources = append(resources, b.accumulate(k, entry)...)
	}
	for _, entry := range k.Get("generators").List() {
		plugins := b.plugins(k, entry)
		b.Generators = append(b.Generators, plugins...)
		b.noteUnrun(entry, plugins)
		b.leaveOut(LeftOut, entry.Span(), firstLine(entry), "is a generator, which is not run")
	}
	for _, chart := range slices.Concat(k.Get("helmCharts").List(), k.Get("helmChartInflationGenerator").List()) {
		b.Unrun[chart.Span()] = k.chartInput(chart)
		b.leaveOut(LeftOut, chart.Span(), chart.Get("name").Str(), "is a Helm chart, which is not rendered")
	}
	for _, entry := range k.Get("components").List() {
		if component, found := b.enter(k, entry, b.locate(k, entry)); found {
			if !component.isComponent() {
				b.note(unusable(entry, "is under components, but is not of kind Component"))
			}
			resources = b.build(component, resources)
		} else {
			markPartial(resources)
		}
	}
	for _, variable := range k.Get("vars").List() {
		b.variables = append(b.variables, "$("+variable.Get("name").Str()+")")
	}
	return b.transform(k, resources)
}

func (b *builder) noteUnrun(entry *source.Node, plugins []*Resource) {
	var unrun Unrun
	for _, plugin := range plugins {
		unrun.Configs = append(unrun.Configs, plugin.Root)
	}
	b.Unrun[entry.Span()] = unrun
}

func (k kustomization) chartInput(chart *source.Node) Unrun {
	home := cmp.Or(k.Get("helmGlobals", "chartHome").Str(), "charts")
	unrun := Unrun{Configs: []*source.Node{chart}, Chart: path.Join(k.folder, home, chart.Get("name").Str())}
	for _, name := range append([]*source.Node{chart.Get("valuesFile")}, chart.Get("additionalValuesFiles").List()...) {
		if name.Str() != "" {
			unrun.Values = append(unrun.Values, path.Join(k.folder, name.Value))
		}
	}
	return unrun
}

// accumulate returns the objects of a file, or of a base.
func (b *builder) accumulate(k kustomization, entry *source.Node) []*Resource {
	place := b.locate(k, entry)
	if place.name != "" && !place.isFolder {
		return b.resourcesIn(place.name, b.parse(place.name))
	}
	base, found := b.enter(k, entry, place)
	if !found {
		return nil
	}
	if base.isComponent() {
		b.note(unusable(entry, "is of kind Component, but is not under components"))
	}
	return b.build(base, nil)
}

// plugins returns the configs that an entry of generators or transformers names, or holds.
func (b *builder) plugins(k kustomization, entry *source.Node) []*Resource {
	if isInline(entry) {
		return b.resourcesIn(entry.Span().File(), b.inline(entry))
	}
	return b.accumulate(k, entry)
}

func (b *builder) resourcesIn(file string, documents []*source.Node) []*Resource {
	var resources []*Resource
	for _, document := range documents {
		if items := document.Get("items"); items != nil && strings.HasSuffix(document.Get("kind").Str(), "List") {
			resources = append(resources, b.resourcesIn(file, items.Items)...)
		} else if document.Is(source.Map) {
			if b.meet(document) {
				b.objects++
			}
			resources = append(resources, newResource(file, document))
		}
	}
	return resources
}

// enter reads the kustomization in the folder that an entry leads to.
func (b *builder) enter(k kustomization, entry *source.Node, to place) (kustomization, bool) {
	switch {
	case to.name == "":
	case slices.Contains(b.open, to.name) || len(b.open) > source.MaxDepth:
		b.note(cycle(entry, slices.Concat(b.open[max(slices.Index(b.open, to.name), 0):], []string{to.name})))
	case !to.isFolder:
		b.note(unusable(entry, "is a file, where a folder is needed"))
	default:
		if file := FileIn(b.FS, to.name); file != "" {
			return b.read(file), true
		}
		b.note(unusable(entry, "is a folder without a kustomization.yaml"))
	}
	return k, false
}

// locate follows a path in a kustomization. If it leads nowhere, it notes why.
func (b *builder) locate(k kustomization, entry *source.Node) place {
	if !b.mayFollow(entry) {
		return place{}
	}
	to, err := k.follow(b.FS, entry.Str())
	switch {
	case err == nil:
	case !entry.IsSet():
	case isRemote(entry.Value):
		b.leaveOut(Remote, entry.Span(), firstLine(entry), "is remote, and is not fetched")
	case template.Holds(entry.Value):
		b.leaveOut(Unrendered, entry.Span(), firstLine(entry), "is a placeholder")
	case errors.Is(err, boundary.ErrOutside):
		b.leaveOut(Outside, entry.Span(), firstLine(entry), boundary.Beyond)
	case errors.Is(err, fs.ErrNotExist):
		b.note(absent(entry, b.nearMiss(k, entry.Value)))
	default:
		b.leaveOut(OutOfReach, entry.Span(), firstLine(entry), "lies where it cannot be read")
	}
	return to
}
