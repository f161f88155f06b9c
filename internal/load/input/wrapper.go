package input

import (
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// payload is what a wrapper holds at a path.
type payload string

const (
	// wholeObject is applied as it stands.
	wholeObject payload = "whole-object"
	// nestedWrapper stays with the object that holds it.
	nestedWrapper payload = "nested-wrapper"
	// objectTemplate has a complianceType and an objectDefinition, which may be partial.
	objectTemplate payload = "object-template"
	// rawTemplates is a list of those, as the text of a Go template.
	rawTemplates payload = "raw-templates"
	// manifestText is YAML that may hold objects for nodes, or anything else.
	manifestText payload = "manifest-text"
	// ignitionText is JSON that is merged over a config which the installer makes.
	ignitionText payload = "ignition-text"
	// hivePatch names an object, and has a patch for it as text.
	hivePatch payload = "hive-patch"
	// generatorManifest names a file, and has patches for it.
	generatorManifest payload = "generator-manifest"
	// sourceFile names a file of the source-crs folder, and is itself a patch for it.
	sourceFile payload = "source-file"
)

// wrapping is one place where a kind carries something for nodes.
type wrapping struct {
	// path has its steps parted by spaces.
	path    string
	payload payload
}

type groupKind struct{ group, kind string }

const (
	policyGroup      = "policy.open-cluster-management.io"
	performanceGroup = "performance.openshift.io"
)

var wrappings = sync.OnceValue(func() map[groupKind][]wrapping {
	byKind := map[groupKind][]wrapping{}
	for row := range table.Rows(wrappersTable) {
		kind := groupKind{row.Get("group"), row.Get("kind")}
		byKind[kind] = append(byKind[kind], wrapping{row.Get("path"), payload(row.Get("payload"))})
	}
	return byKind
})

// opening is one wrapper that is being opened.
type opening struct {
	*loader
	outer   *Cluster
	wrapper *Object
	// inner is made when the first thing is found for it.
	inner *Cluster
	// absent are the files that a generator names, and that are not here.
	absent []*source.Node
	// absentEntries are their entries, with the patches.
	absentEntries []*source.Node
	// entry is the part of a policy or a generator that is being read, or nil.
	entry *source.Node
}

// openWrapper reads what an object carries to other machines than its own cluster's.
func (l *loader) openWrapper(c *Cluster, o *Object) {
	w := opening{loader: l, outer: c, wrapper: o}
	for _, row := range wrappings()[groupKind{o.Group, o.Kind}] {
		if row.payload == manifestText && c.Install {
			continue
		}
		if w.inner == nil && row.payload != manifestText {
			markDeclared(o)
		}
		for _, f := range fieldsAt(source.Field{Value: o.Root}, row.path) {
			w.open(f, row.payload)
		}
	}
	w.noteAbsent()
}

// markDeclared marks the values that are filled in before a wrapper's payload is used.
func markDeclared(o *Object) {
	switch {
	case o.Group == policyGroup || o.Kind == "PolicyGenTemplate":
		template.MarkActions(o.Root)
	case o.Kind == "Template":
		var openers []string
		for _, parameter := range o.Root.Get("parameters").List() {
			openers = append(openers, "{"+parameter.Get("name").Str()+"}")
		}
		template.MarkDeclared(o.Root, openers...)
	}
}

func fieldsAt(f source.Field, path string) []source.Field {
	step, rest, _ := strings.Cut(path, " ")
	switch {
	case !f.Value.IsSet():
		return nil
	case step == "":
		return []source.Field{f}
	case step != "*":
		return fieldsAt(f.Value.Field(step), rest)
	}
	var found []source.Field
	for _, item := range f.Value.Items {
		found = append(found, fieldsAt(source.Field{Value: item}, rest)...)
	}
	for _, entry := range f.Value.Fields {
		found = append(found, fieldsAt(entry, rest)...)
	}
	return found
}

func (w *opening) open(f source.Field, holds payload) {
	value := f.Value
	w.entry = nil
	switch holds {
	case wholeObject:
		w.add(value, w.wrapper.File, false)
	case nestedWrapper:
		w.addDocument(w.outer, &Object{Root: value, File: w.wrapper.File, Document: w.wrapper.Document, Wrapper: w.wrapper, Partial: true})
	case objectTemplate:
		w.openTemplate(value, w.wrapper.File)
	case rawTemplates:
		w.openRaw(value, w.wrapper.File)
	case manifestText:
		w.openManifests(f)
	case ignitionText:
		w.openIgnition(f)
	case hivePatch:
		w.openHivePatch(value)
	case generatorManifest:
		w.openGenerated(value, value.Get("path"), value.Get("patches").List())
	case sourceFile:
		w.openGenerated(value, value.Get("fileName"), []*source.Node{overlayOf(value)})
	}
}

// cluster returns where the payloads go. Two wrappers may be for different
// clusters, so each has its own, unless the user has said that all is one.
func (w *opening) cluster() *Cluster {
	if w.inner == nil && w.joined {
		w.inner = w.outer
	} else if w.inner == nil {
		w.inner = w.newCluster(w.outer.Name)
		w.inner.Wrapper = w.wrapper
		w.inner.Kustomized = w.outer.Kustomized
		w.inner.outer = w.outer
		w.inner.Files = []*File{w.wrapper.File}
	}
	return w.inner
}

func (w *opening) add(root *source.Node, file *File, partial bool) {
	if kind := root.Get("kind"); root.Unknown || kind != nil && kind.Unknown {
		w.cannotOpen(root.Span(), "an object is a placeholder")
	} else if root.Is(source.Map) {
		o := &Object{Root: root, File: file, Document: w.wrapper.Document, Wrapper: w.wrapper, Partial: partial, entry: w.entry}
		w.addDocument(w.cluster(), o)
	}
}

func (w *opening) cannotOpen(at source.Span, why string) {
	w.outer.noteGap(GapWrapper, at, w.wrapper.String()+" could not be opened: "+why)
}

// passesOver reports whether an entry names what must not exist. Only a comparison has a use for that.
func (w *opening) passesOver(entry *source.Node) bool {
	return !w.AsGiven && strings.EqualFold(entry.Get("complianceType").Str(), "mustnothave")
}

func (w *opening) openTemplate(entry *source.Node, file *File) {
	if definition := entry.Get("objectDefinition"); definition != nil && !w.passesOver(entry) {
		if w.wrapper.Kind == "ConfigurationPolicy" {
			w.entry = entry
		}
		w.add(definition, file, true)
	}
}
