package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// patch applies one entry of patches, patchesStrategicMerge or patchesJson6902.
func (b *builder) patch(k kustomization, entry *source.Node, resources []*Resource) []*Resource {
	var documents []*source.Node
	if text := cmp.Or(entry.Get("patch"), entry); text != entry || isInline(entry) {
		documents = b.inline(text)
	} else if to := b.locate(k, cmp.Or(entry.Get("path"), entry)); to.name != "" {
		documents = b.parse(to.name)
	} else {
		markPartial(resources)
	}
	target := entry.Get("target")
	for _, document := range documents {
		switch {
		case document.Is(source.List) && !target.IsSet():
			b.note(failure(BadPatch, entry.Span(), "this JSON patch has no target", "add target, with the kind and name to patch"))
		case document.Is(source.List):
			targets := b.pick(resources, target, entry)
			for _, r := range targets {
				b.applyOperations(r, document)
			}
			if len(targets) == 0 && !b.Whole {
				b.Stray = append(b.Stray, StrayPatch{target, document})
			}
		case document.Is(source.Map):
			for _, patch := range b.resourcesIn(document.Span().File(), []*source.Node{document}) {
				b.applyMerge(patch, entry, resources)
			}
		}
		resources = slices.DeleteFunc(resources, func(r *Resource) bool { return r.Root == nil })
	}
	return resources
}

// inline reads the documents in a string of a kustomization.
func (b *builder) inline(value *source.Node) []*source.Node {
	if !value.Is(source.String) {
		return nil
	}
	documents, err := source.Parse(value.Text())
	switch {
	case err == nil:
	case template.Holds(value.Value):
		b.leaveOut(Unrendered, value.Span(), "", "a patch that does not parse until it is rendered")
	default:
		b.note(failure(BadPatch, err.At, "this patch is not valid YAML: "+err.Reason, "check the indentation and quotes"))
	}
	return documents
}

func (b *builder) applyMerge(patch *Resource, entry *source.Node, resources []*Resource) {
	want, target := patch.id(), entry.Get("target")
	var targets []*Resource
	if target.IsSet() {
		targets = b.pick(resources, target, entry)
	} else if !b.mayChange(entry, nil, len(resources)) {
		return
	} else if i := slices.IndexFunc(resources, func(r *Resource) bool { return r.wasCalled(want) }); i >= 0 {
		targets = resources[i : i+1]
	}
	generated := b.generatesData && (want.kind == "ConfigMap" || want.kind == "Secret")
	switch {
	case len(targets) > 0 || generated:
	case !b.Whole || template.Holds(want.name+want.namespace):
		patch.Partial = true
		b.Unapplied = append(b.Unapplied, patch)
	case !target.IsSet():
		message := fmt.Sprintf("no resource matches this patch of %s %s", want.kind, want.name)
		b.note(failure(BadPatch, patch.Root.Nearest("metadata", "name"), message, otherID(want, resources)))
	}
	for _, r := range targets {
		merged := Merge(r.Root, patch.Root)
		if merged != nil {
			merged = keepIdentity(merged, r.Root, entry.Get("options"))
			patch.Root.Span().Name("patch of " + r.ids[0].kind)
		}
		r.become(merged)
		r.Partial = r.Partial || (r.id().isBuiltIn() || b.customSchema) && hasList(patch.Root)
	}
}

// otherID says how the resource of the same kind and name differs from what a patch asks for.
func otherID(want id, resources []*Resource) string {
	for _, r := range resources {
		if now := r.id(); now.kind == want.kind && now.name == want.name {
			return fmt.Sprintf("the resource has apiVersion %s and namespace %s, and the patch must agree", now.apiVersion, now.namespace)
		}
	}
	return "give the kind and name of an object under resources, or remove the patch"
}

func keepIdentity(merged, old, options *source.Node) *source.Node {
	if !options.Get("allowKindChange").IsTrue() {
		merged = merged.With("apiVersion", old.Get("apiVersion")).With("kind", old.Get("kind"))
	}
	metadata := merged.Get("metadata").With("namespace", old.Get("metadata", "namespace"))
	if !options.Get("allowNameChange").IsTrue() {
		metadata = metadata.With("name", old.Get("metadata", "name"))
	}
	return merged.With("metadata", metadata)
}

func hasList(n *source.Node) bool {
	for value := range n.Walk() {
		if value.Kind == source.List {
			return true
		}
	}
	return false
}

// Merge lays a strategic merge patch over a value, as for a kind whose schema
// kustomize lacks: a list replaces the whole list. It returns nil for a deletion.
func Merge(base, patch *source.Node) *source.Node {
	directive := patch.Get("$patch").Str()
	switch {
	case !patch.IsSet() || directive == "delete":
		return nil
	case patch.Kind != source.Map:
		return patch
	}
	out := *patch
	out.Fields = nil
	if base.Is(source.Map) && directive != "replace" {
		out = *base
		out.Fields = slices.Clone(base.Fields)
	}
	index := make(map[string]int, len(out.Fields))
	for i, f := range out.Fields {
		index[f.Key.Value] = i
	}
	for _, f := range patch.Fields {
		key := f.Key.Value
		if key == "$patch" || key == "$retainKeys" || strings.HasPrefix(key, "$setElementOrder/") {
			continue
		}
		i, found := index[key]
		if !found {
			i = len(out.Fields)
			out.Fields = append(out.Fields, source.Field{})
		}
		old := out.Fields[i]
		if old.Value.Is(source.Map) && f.Value.Is(source.Map) {
			f.Key = old.Key
		}
		out.Fields[i] = source.Field{Key: f.Key, Value: Merge(old.Value, f.Value)}
	}
	out.Fields = slices.DeleteFunc(out.Fields, func(f source.Field) bool { return f.Value == nil })
	return &out
}
