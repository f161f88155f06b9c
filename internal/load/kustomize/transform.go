package kustomize

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// transform makes a kustomization's changes, in kustomize's order.
func (b *builder) transform(k kustomization, resources []*Resource) []*Resource {
	if !b.mayChange(k.Node, resources, 0) {
		return nil
	}
	for _, entry := range slices.Concat(k.Get("patchesStrategicMerge").List(), k.Get("patches").List()) {
		resources = b.patch(k, entry, resources)
	}
	if namespace := k.Get("namespace"); namespace.Str() != "" {
		setNamespace(resources, namespace)
	}
	if prefix, suffix := k.Get("namePrefix").Str(), k.Get("nameSuffix").Str(); prefix+suffix != "" {
		rename(resources, prefix, suffix)
	}
	for _, entry := range k.Get("labels").List() {
		if !b.mayChange(entry, resources, 0) {
			return nil
		}
		inSpec := entry.Get("includeSelectors").IsTrue() || entry.Get("includeTemplates").IsTrue()
		addMetadata(resources, "labels", entry.Get("pairs"), inSpec)
		b.labelFields(resources, entry.Get("pairs"), entry.Get("fields"))
	}
	addMetadata(resources, "labels", k.Get("commonLabels"), true)
	addMetadata(resources, "annotations", k.Get("commonAnnotations"), false)
	for _, entry := range k.Get("patchesJson6902").List() {
		resources = b.patch(k, entry, resources)
	}
	for _, entry := range k.Get("replacements").List() {
		b.replace(k, entry, resources)
	}
	// A configuration sends labels and names to fields of its own choosing.
	unsure := k.Get("configurations").IsSet()
	for _, entry := range k.Get("transformers").List() {
		plugins := b.plugins(k, entry)
		unsure = unsure || len(plugins) == 0
		for _, plugin := range plugins {
			switch config, is := plugin.Root, plugin.id(); is.apiVersion + "/" + is.kind {
			case "builtin/PatchTransformer":
				resources = b.patch(k, config, resources)
			case "builtin/LabelTransformer":
				b.labelFields(resources, config.Get("labels"), config.Get("fieldSpecs"))
			default:
				b.noteUnrun(entry, plugins)
				b.leaveOut(LeftOut, entry.Span(), firstLine(entry), "is a transformer, which is not run")
				unsure = true
			}
		}
	}
	if unsure {
		markPartial(resources)
	}
	return resources
}

// markPartial is for a change that cannot be seen, and may reach any resource.
func markPartial(resources []*Resource) {
	for _, r := range resources {
		r.Partial = true
	}
}

func setMetadata(r *Resource, key string, value *source.Node) {
	if metadata := r.Root.Get("metadata"); metadata.Is(source.Map) {
		r.become(r.Root.With("metadata", metadata.With(key, value)))
	}
}

func setNamespace(resources []*Resource, namespace *source.Node) {
	for _, r := range resources {
		switch now := r.id(); {
		case now.kind == "Namespace":
			setMetadata(r, "name", namespace)
		case !now.isClusterScoped():
			setMetadata(r, "namespace", namespace)
		}
		// kustomize also fills in the namespace of a binding's subjects, and of a webhook's service.
		r.Partial = r.Partial || r.Root.Get("subjects") != nil || r.Root.Get("webhooks") != nil
	}
}

func rename(resources []*Resource, prefix, suffix string) {
	for _, r := range resources {
		name := r.Root.Get("metadata", "name")
		if name.Str() != "" && !slices.Contains([]string{"Namespace", "CustomResourceDefinition", "APIService"}, r.id().kind) {
			setMetadata(r, "name", source.New(source.String, prefix+name.Value+suffix, name.Span()))
		}
	}
}

// addMetadata adds labels or annotations. With inSpec, kustomize also adds them to the selectors
// and templates of built-in kinds, which is not modelled.
func addMetadata(resources []*Resource, key string, pairs *source.Node, inSpec bool) {
	if len(pairs.Entries()) == 0 {
		return
	}
	for _, r := range resources {
		r.become(addPairs(r.Root, []string{"metadata", key}, pairs, true))
		r.Partial = r.Partial || inSpec && r.id().isBuiltIn() && r.Root.Get("spec") != nil
	}
}

// labelFields adds labels at the paths that each of the field specs gives for its kind.
func (b *builder) labelFields(resources []*Resource, pairs, specs *source.Node) {
	for _, spec := range specs.List() {
		for _, r := range b.pick(resources, spec, spec) {
			r.become(addPairs(r.Root, strings.Split(spec.Get("path").Str(), "/"), pairs, spec.Get("create").IsTrue()))
		}
	}
}

func addPairs(n *source.Node, path []string, pairs *source.Node, create bool) *source.Node {
	switch {
	case !pairs.Is(source.Map) || !n.IsSet() && !create:
		return n
	case n.Is(source.List):
		out := *n
		out.Items = make([]*source.Node, len(n.Items))
		for i, item := range n.Items {
			out.Items[i] = addPairs(item, path, pairs, create)
		}
		return &out
	case n.IsSet() && n.Kind != source.Map:
		return n
	case len(path) > 0:
		key := strings.TrimSuffix(path[0], "[]")
		return n.With(key, addPairs(n.Get(key), path[1:], pairs, create))
	}
	asStrings := *pairs
	asStrings.Fields = slices.Clone(pairs.Fields)
	for i, f := range pairs.Fields {
		if f.Value.Kind != source.String {
			asStrings.Fields[i].Value = source.New(source.String, f.Value.Value, f.Value.Span())
		}
	}
	return Merge(n, asStrings.With("$patch", nil))
}
