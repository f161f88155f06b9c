package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Resource is one object of a build.
type Resource struct {
	Root *source.Node
	// File is where it was first written, and Written what it was there.
	File    string
	Written *source.Node
	// Partial is set when kustomize may add to it in a way that is not modelled.
	Partial bool
	// ids are all that it has been called, oldest first. A patch may use any.
	ids []id
}

type id struct{ apiVersion, kind, namespace, name string }

func idOf(root *source.Node) id {
	metadata := root.Get("metadata")
	return id{
		apiVersion: root.Get("apiVersion").Str(),
		kind:       root.Get("kind").Str(),
		namespace:  cmp.Or(metadata.Get("namespace").Str(), "default"),
		name:       metadata.Get("name").Str(),
	}
}

func newResource(file string, root *source.Node) *Resource {
	return &Resource{Root: root, File: file, Written: root, ids: []id{idOf(root)}}
}

func (r *Resource) id() id { return r.ids[len(r.ids)-1] }

func (r *Resource) become(root *source.Node) {
	r.Root = root
	if root != nil && idOf(root) != r.id() {
		r.ids = append(r.ids, idOf(root))
	}
}

// isBuiltIn reports whether kustomize has the schema of the kind, and so merges some of its lists by key.
func (i id) isBuiltIn() bool {
	group := discovery.Group(i.apiVersion)
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

// isClusterScoped is what kustomize knows of the kind. To it every custom resource has a namespace.
func (i id) isClusterScoped() bool {
	if !i.isBuiltIn() {
		return false
	}
	kind := discovery.FindKind(i.apiVersion, i.kind)
	return len(kind) > 0 && !kind.Newest().Namespaced
}

func (r *Resource) wasCalled(want id) bool {
	return slices.ContainsFunc(r.ids, func(i id) bool {
		sameType := i.kind == want.kind && i.apiVersion == want.apiVersion
		return sameType && i.name == want.name && (i.namespace == want.namespace || i.isClusterScoped())
	})
}

// selected returns the resources that the target of a patch or a replacement picks.
func selected(resources []*Resource, target *source.Node) []*Resource {
	group, version, kind := pattern(target, "group"), pattern(target, "version"), pattern(target, "kind")
	name, namespace := pattern(target, "name"), pattern(target, "namespace")
	byLabel, byAnnotation := selector(target, "labelSelector", "labels"), selector(target, "annotationSelector", "annotations")
	var found []*Resource
	for _, r := range resources {
		first, now := r.ids[0], r.id()
		if !kind(now.kind) {
			continue
		}
		isNamed := (name(now.name) || name(first.name)) && (namespace(now.namespace) || namespace(first.namespace))
		isOfAPI := group(discovery.Group(now.apiVersion)) && version(now.apiVersion[strings.IndexByte(now.apiVersion, '/')+1:])
		if isNamed && isOfAPI && byLabel(r) && byAnnotation(r) {
			found = append(found, r)
		}
	}
	return found
}

// pattern returns the test for one field of a target, which is a regular expression for the whole value.
func pattern(target *source.Node, key string) func(string) bool {
	written := target.Get(key).Str()
	if !strings.ContainsAny(written, `*+?|()[]{}^$\`) {
		return func(value string) bool { return written == "" || value == written }
	}
	compiled, err := regexp.Compile("^(?:" + written + ")$")
	return func(value string) bool { return err == nil && compiled.MatchString(value) }
}

func selector(target *source.Node, key, field string) func(*Resource) bool {
	written := target.Get(key).Str()
	if written == "" {
		return func(*Resource) bool { return true }
	}
	matches, valid := label.ParseQuery(written)
	return func(r *Resource) bool { return valid && matches(label.SetOf(r.Root.Get("metadata", field))) }
}
