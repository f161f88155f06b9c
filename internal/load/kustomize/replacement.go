package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

// replace applies one entry of replacements. A value that cannot be worked out,
// such as one from a generated ConfigMap, makes its targets unknown.
func (b *builder) replace(k kustomization, entry *source.Node, resources []*Resource) {
	replacements := []*source.Node{entry}
	if file := entry.Get("path"); file != nil {
		replacements = nil
		if to := b.locate(k, file); to.name != "" {
			for _, document := range b.parse(to.name) {
				replacements = append(append(replacements, document), document.Items...)
			}
		}
	}
	for _, replacement := range replacements {
		if !b.mayChange(entry, nil, len(resources)) {
			return
		}
		value := cmp.Or(replacement.Get("sourceValue"), sourceValue(replacement.Get("source"), resources))
		for _, target := range replacement.Get("targets").List() {
			picked := b.pick(resources, target.Get("select"), target)
			for _, reject := range target.Get("reject").List() {
				rejected := map[*Resource]bool{}
				for _, r := range b.pick(picked, reject, target) {
					rejected[r] = true
				}
				picked = slices.DeleteFunc(picked, func(r *Resource) bool { return rejected[r] })
			}
			for _, r := range picked {
				b.replaceIn(r, target, value)
			}
		}
	}
}

const defaultFieldPath = "metadata.name"

func (b *builder) replaceIn(r *Resource, target, value *source.Node) {
	paths, options := target.Get("fieldPaths").List(), target.Get("options")
	if len(paths) == 0 {
		paths = []*source.Node{source.New(source.String, defaultFieldPath, target.Span())}
	}
	for _, path := range paths {
		if !b.mayChange(target, []*Resource{r}, 0) {
			return
		}
		reached := false
		root := update(r.Root, fieldSteps(path.Str()), options.Get("create").IsTrue(), func(old *source.Node) *source.Node {
			reached = true
			return replaced(old, value, options, path.Span())
		})
		if value != nil && len(value.Fields)+len(value.Items) > 0 && !withinLimit(root) {
			b.note(config.Limit(path.Span(), pastCopyLimit))
			return
		}
		r.become(root)
		r.Partial = r.Partial || !reached
	}
}

func sourceValue(from *source.Node, resources []*Resource) (value *source.Node) {
	found := selected(resources, from)
	if len(found) != 1 {
		return nil
	}
	update(found[0].Root, fieldSteps(cmp.Or(from.Get("fieldPath").Str(), defaultFieldPath)), false, func(old *source.Node) *source.Node {
		value = old
		return old
	})
	delimiter := from.Get("options", "delimiter").Str()
	if delimiter == "" || value == nil {
		return value
	}
	parts := strings.Split(value.Value, delimiter)
	if i, _ := from.Get("options", "index").Int(); i >= 0 && i < int64(len(parts)) {
		return source.New(source.String, parts[i], value.Span())
	}
	return nil
}

// longestJoined bounds a string that replacements build, each of which may double it.
const longestJoined = 1 << 20

// replaced returns what a target's value becomes. A scalar keeps its type.
func replaced(old, value, options *source.Node, at source.Span) *source.Node {
	delimiter := options.Get("delimiter").Str()
	switch {
	case value == nil || old != nil && len(old.Value)+len(value.Value) > longestJoined:
		unknown := source.New(source.String, "${replacement}", old.Span().Or(at))
		unknown.MarkUnknown()
		return unknown
	case old == nil || old.Kind == source.Map || old.Kind == source.List || old.Kind == value.Kind && delimiter == "":
		return value
	case delimiter == "":
		return source.New(cmp.Or(old.Kind, value.Kind), value.Value, value.Span())
	}
	parts := strings.Split(old.Value, delimiter)
	switch i, _ := options.Get("index").Int(); {
	case i < 0:
		parts = slices.Insert(parts, 0, value.Value)
	case i >= int64(len(parts)):
		parts = append(parts, value.Value)
	default:
		parts[i] = value.Value
	}
	return source.New(old.Kind, strings.Join(parts, delimiter), old.Span())
}

// fieldSteps splits a path such as spec.units.[name=a.service].contents at the dots outside brackets.
func fieldSteps(path string) []string {
	var steps []string
	for path = strings.TrimPrefix(strings.ReplaceAll(path, `\.`, "\x00"), "."); path != "" && len(steps) < source.MaxDepth; {
		var step string
		if inside, bracketed := strings.CutPrefix(path, "["); bracketed {
			step, path, _ = strings.Cut(inside, "]")
			path = strings.TrimPrefix(path, ".")
		} else {
			step, path, _ = strings.Cut(path, ".")
		}
		steps = append(steps, strings.ReplaceAll(step, "\x00", "."))
	}
	return steps
}

// update returns a copy of n in which each value at the path has passed through the function.
func update(n *source.Node, path []string, create bool, with func(*source.Node) *source.Node) *source.Node {
	switch {
	case n == nil && !create:
		return nil
	case len(path) == 0:
		return with(n)
	case n.Is(source.List):
		out := *n
		out.Items = slices.Clone(n.Items)
		key, want, byKey := strings.Cut(path[0], "=")
		only, _ := indexIn(path[0], len(n.Items))
		for i, item := range n.Items {
			if path[0] == "*" || byKey && cmp.Or(item.Get(key), item).Value == want || i == only && isIndex(path[0]) {
				out.Items[i] = update(item, path[1:], create, with)
			}
		}
		return &out
	case n.Is(source.Map) || !n.IsSet() && create && !isIndex(path[0]) && !strings.ContainsAny(path[0], "=*"):
		if value := update(n.Get(path[0]), path[1:], create, with); value != nil {
			return n.With(path[0], value)
		}
	}
	return n
}

func isIndex(step string) bool { return step != "" && strings.Trim(step, "0123456789") == "" }
