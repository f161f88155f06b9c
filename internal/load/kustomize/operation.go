package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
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
		if !b.mayChange(operation, []*Resource{r}, 0) {
			return
		}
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
		pointer := operation.Get("path").Str()
		if b.Whole && !r.Partial && !template.Holds(pointer) {
			op, object := operation.Get("op").Str(), r.id()
			message := fmt.Sprintf("%s at %s does not apply to %s %s: %v", op, pointer, object.kind, object.name, err)
			hint := "give a path that the object has; add makes only the last step"
			b.note(failure(BadPatch, operation.Nearest("path"), message, hint))
		}
		r.Partial = true
	}
}

const pastCopyLimit = "copied values expand past the limit that aliases have"

// withinLimit reports whether an object is still of a sane size, after a copy that may have doubled it.
func withinLimit(root *source.Node) bool {
	count := 0
	for range root.Walk() {
		count++
		if count > source.MaxAliased {
			return false
		}
	}
	return true
}

func operate(root, operation *source.Node) (*source.Node, error) {
	to, from := steps(operation.Get("path").Str()), steps(operation.Get("from").Str())
	at := operation.Nearest("path")
	value := operation.Get("value")
	if value == nil {
		value = source.New(source.Null, "", at)
	}
	switch op := operation.Get("op").Str(); op {
	case "add", "replace":
		return change(root, to, at, value, op == "add")
	case "remove":
		return change(root, to, at, nil, false)
	case "move", "copy":
		value = valueAt(root, from)
		if value == nil {
			return nil, errors.New("there is nothing at from")
		}
		if op == "copy" {
			return change(root, to, at, value, true)
		}
		without, err := change(root, from, at, nil, false)
		if err != nil {
			return nil, err
		}
		return change(without, to, at, value, true)
	case "test":
		// Maps are equal in any order, which their JSON does not show, so only scalars are compared.
		old := valueAt(root, to)
		isScalar := !old.Is(source.Map) && !old.Is(source.List)
		if isScalar && !bytes.Equal(old.AppendJSON(nil), value.AppendJSON(nil)) {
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
	step := path[0]
	if len(path) == 1 {
		return changeEntry(n, step, at, value, insert)
	}
	inner := valueAt(n, path[:1])
	if !inner.Is(source.Map) && !inner.Is(source.List) {
		return nil, lacks(step)
	}
	changed, err := change(inner, path[1:], at, value, insert)
	if err != nil {
		return nil, err
	}
	return changeEntry(n, step, at, changed, false)
}

// changeEntry is change for a path of one step.
func changeEntry(n *source.Node, step string, at source.Span, value *source.Node, insert bool) (*source.Node, error) {
	out := *n
	switch i, found := indexIn(step, len(n.Items)); {
	case n.Get(step) != nil:
		return n.With(step, value), nil
	case n.Kind == source.Map && value != nil:
		out.Fields = append(slices.Clip(n.Fields), source.Field{Key: source.New(source.String, step, at), Value: value})
	case n.Kind == source.List && insert && step == "-":
		out.Items = append(slices.Clip(n.Items), value)
	case n.Kind == source.List && insert:
		// An item may also go after the last.
		place, fits := indexIn(step, len(n.Items)+1)
		if !fits {
			return nil, lacks(step)
		}
		out.Items = slices.Insert(slices.Clone(n.Items), place, value)
	case !found:
		return nil, lacks(step)
	case value == nil:
		out.Items = slices.Delete(slices.Clone(n.Items), i, i+1)
	default:
		out.Items = slices.Clone(n.Items)
		out.Items[i] = value
	}
	return &out, nil
}

func lacks(step string) error { return errors.New("it has no " + say.Quote(step)) }
