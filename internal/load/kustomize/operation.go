package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// applyOperations applies a JSON patch (RFC 6902).
func (b *builder) applyOperations(r *Resource, operations *source.Node) {
	// kustomize keeps notes of its own in the annotations, so to a patch they are always there.
	if !r.Root.Get("metadata", "annotations").IsSet() {
		setMetadata(r, "annotations", source.New(source.Map, "", operations.Span()))
	}
	defer func() {
		if len(r.Root.Get("metadata", "annotations").Entries()) == 0 {
			setMetadata(r, "annotations", nil)
		}
	}()
	for _, operation := range operations.Items {
		root, err := operate(r.Root, operation)
		if err == nil && operation.Get("op").Str() == "copy" && !withinLimit(root) {
			b.note(config.Limit(operation.Span(), pastCopyLimit))
			return
		}
		if err == nil {
			r.become(root)
			continue
		}
		// What the operation needs may be in the part that is not modelled.
		if pointer := operation.Get("path").Str(); b.Whole && !r.Partial && !template.Holds(pointer) {
			message := fmt.Sprintf("%s at %s does not apply to %s %s: %v", operation.Get("op").Str(), pointer, r.id().kind, r.id().name, err)
			b.note(failure(BadPatch, operation.Nearest("path"), message, "give a path that the object has; add makes only the last step"))
		}
		r.Partial = true
	}
}

const pastCopyLimit = "copied values expand past the limit that aliases have"

// withinLimit reports whether an object is still of a sane size, after a copy that may have doubled it.
func withinLimit(root *source.Node) bool {
	count := 0
	for range root.Walk() {
		if count++; count > source.MaxAliased {
			return false
		}
	}
	return true
}

func operate(root, operation *source.Node) (*source.Node, error) {
	to, from := steps(operation.Get("path").Str()), steps(operation.Get("from").Str())
	value, at := operation.Get("value"), operation.Nearest("path")
	if value == nil {
		value = source.New(source.Null, "", at)
	}
	var err error
	switch op := operation.Get("op").Str(); op {
	case "add", "replace":
		return change(root, to, at, value, op == "add")
	case "remove":
		return change(root, to, at, nil, false)
	case "move", "copy":
		if value = valueAt(root, from); value == nil {
			return nil, errors.New("there is nothing at from")
		}
		if op == "move" {
			if root, err = change(root, from, at, nil, false); err != nil {
				return nil, err
			}
		}
		return change(root, to, at, value, true)
	case "test":
		// Maps are equal in any order, which their JSON does not show.
		if old := valueAt(root, to); !old.Is(source.Map) && !old.Is(source.List) && !bytes.Equal(old.AppendJSON(nil), value.AppendJSON(nil)) {
			return nil, errors.New("the value there is another")
		}
		return root, nil
	}
	return nil, errors.New("op must be add, remove, replace, move, copy or test")
}

// steps splits a JSON pointer. As in kustomize, whatever stands before the first slash is dropped.
func steps(pointer string) []string {
	parts := strings.Split(pointer, "/")[1:]
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(part, "~1", "/"), "~0", "~")
	}
	return parts
}

// indexIn reads a step into a list of the length. A negative one counts from the end.
func indexIn(step string, length int) (int, bool) {
	i, err := strconv.Atoi(step)
	if i < 0 {
		i += length
	}
	return i, err == nil && i >= 0 && i < length
}

func valueAt(n *source.Node, path []string) *source.Node {
	for _, step := range path {
		if i, found := indexIn(step, len(n.List())); found {
			n = n.Items[i]
		} else {
			n = n.Get(step)
		}
	}
	return n
}

// change returns a copy of n with the value at a path, or without one if it is
// nil. A new key is placed at the span. In a list, insert moves the later items up.
func change(n *source.Node, path []string, at source.Span, value *source.Node, insert bool) (*source.Node, error) {
	if len(path) == 0 {
		if !value.Is(source.Map) {
			return nil, errors.New("the path is empty")
		}
		return value, nil
	}
	step, old := path[0], valueAt(n, path[:1])
	missing := func() error { return fmt.Errorf("it has no %q", step) }
	if len(path) > 1 {
		if !old.Is(source.Map) && !old.Is(source.List) {
			return nil, missing()
		}
		var err error
		if value, err = change(old, path[1:], at, value, insert); err != nil {
			return nil, err
		}
		insert = false
	}
	out := *n
	switch i, found := indexIn(step, len(n.Items)); {
	case n.Kind == source.Map && old == nil && value != nil:
		out.Fields = append(slices.Clip(n.Fields), source.Field{Key: source.New(source.String, step, at), Value: value})
	case n.Kind == source.Map && old != nil:
		return n.With(step, value), nil
	case n.Kind == source.List && insert:
		if i, found = indexIn(step, len(n.Items)+1); step == "-" {
			i = len(n.Items)
		} else if !found {
			return nil, missing()
		}
		out.Items = slices.Insert(slices.Clone(n.Items), i, value)
	case !found:
		return nil, missing()
	case value == nil:
		out.Items = slices.Delete(slices.Clone(n.Items), i, i+1)
	default:
		out.Items = slices.Clone(n.Items)
		out.Items[i] = value
	}
	return &out, nil
}
