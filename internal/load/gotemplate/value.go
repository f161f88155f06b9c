package gotemplate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

type kind uint8

const (
	null kind = iota
	boolean
	integer
	float
	text
	list
	dict
	// files is a chart's .Files, or what its Glob gives. It is also a dict of their contents.
	files
	unknown
)

// value is what an expression gives.
type value struct {
	kind kind
	// name says how it follows from the data, as .Values.role does. A constant has none.
	name string
	at   source.Span
	// output is a string's content. It may have holes.
	output render.Output
	// number is that of an integer or a float, and 1 for true.
	number float64
	// whole is an integer's, which may have more digits than a float holds.
	whole  int64
	items  []*value
	fields map[string]field
	// unread is the map or list that items and fields are made from when they are first needed.
	unread *source.Node
	// open is set for a dict to which the user may add keys.
	open bool
	// absent is set for an unknown that is empty as the values stand.
	absent bool
	// isKey is set for the key in a loop over what is unknown. If that is a list, it is zero.
	isKey bool
}

type field struct{ key, value *value }

func (e *evaluator) unknown(name string) *value { return &value{kind: unknown, name: name, at: e.at} }

func (e *evaluator) null() *value { return &value{at: e.at} }

func (e *evaluator) boolean(truth bool) *value {
	v := &value{kind: boolean, at: e.at}
	if truth {
		v.number = 1
	}
	return v
}

func (e *evaluator) integer(n int64) *value {
	return &value{kind: integer, whole: n, number: float64(n), at: e.at}
}

func (e *evaluator) text(output render.Output) *value {
	e.spend(output.Size())
	v := &value{kind: text, output: output, at: e.at}
	if len(output) > 0 {
		v.at = output[0].From
	}
	return v
}

// textAt returns a string that was worked out from what is at a place.
func (e *evaluator) textAt(s string, at source.Span) *value { return e.text(render.Value(s, at)) }

func (e *evaluator) list(items []*value) *value {
	e.spend(render.PieceSize * len(items))
	return &value{kind: list, items: items, at: e.at}
}

func (e *evaluator) dict() *value { return &value{kind: dict, fields: map[string]field{}, at: e.at} }

func (e *evaluator) put(into *value, key string, v *value) {
	e.spend(render.PieceSize)
	into.fields[key] = field{e.textAt(key, v.at), v}
}

// fromNode returns a value of a values file. Helm reads those through JSON, so every number is a float.
func fromNode(n *source.Node, name string) *value {
	v := &value{name: render.Shorten(name), at: n.Span()}
	switch {
	case !n.IsSet():
	case n.Kind == source.Map:
		v.kind, v.unread, v.open = dict, n, name != ""
	case n.Kind == source.List:
		v.kind, v.unread = list, n
	case n.Kind == source.String:
		v.kind, v.output = text, render.Copy(n.Text().All())
	case n.Kind == source.Bool:
		v.kind = boolean
		if n.IsTrue() {
			v.number = 1
		}
	default:
		v.kind = float
		v.number, _ = strconv.ParseFloat(n.Value, 64)
	}
	return v
}

// read makes a value's items and fields ready. Each run has its own, since set and merge change them.
func (e *evaluator) read(v *value) *value {
	n := v.unread
	if n == nil {
		return v
	}
	e.spend(render.PieceSize * (len(n.Items) + len(n.Fields)))
	below := func(step string) string {
		if v.name == "" {
			return ""
		}
		return v.name + "." + step
	}
	v.unread, v.fields = nil, make(map[string]field, len(n.Fields))
	for i, item := range n.Items {
		v.items = append(v.items, fromNode(item, below(strconv.Itoa(i))))
	}
	for _, f := range n.Fields {
		key := &value{kind: text, output: render.Value(f.Key.Value, f.Key.Span()), at: f.Key.Span()}
		v.fields[f.Key.Value] = field{key, fromNode(f.Value, below(f.Key.Value))}
	}
	return v
}

// entries returns the fields of a dict, by key.
func (e *evaluator) entries(v *value) []field {
	e.spend(len(e.read(v).fields))
	var sorted []field
	for _, key := range slices.Sorted(maps.Keys(v.fields)) {
		sorted = append(sorted, v.fields[key])
	}
	return sorted
}

// get returns the value at a key. What the values lack or leave empty is unknown, since someone will give it.
func (e *evaluator) get(from *value, key string) *value {
	found := e.read(from).fields[key].value
	switch {
	case found != nil && (!from.open || found.name == "" || !e.isEmpty(found) || found.isScalar() && found.kind != text):
	case found != nil && found.kind == unknown:
	case from.open || from.kind == unknown:
		return e.lacking(from, key, found)
	default:
		return e.null()
	}
	if assumed := e.assumed[found.name]; assumed != nil {
		return assumed
	}
	return found
}

// lacking returns the unknown at a key. empty is what the values have there, if anything.
func (e *evaluator) lacking(from *value, key string, empty *value) *value {
	name := render.Shorten(from.name + "." + key)
	if assumed := e.assumed[name]; assumed != nil {
		return assumed
	}
	v := e.unknown(name)
	v.absent = from.open || from.absent
	if empty != nil && empty.kind == dict {
		// A template may fill it with set.
		v.fields = empty.fields
	}
	return v
}

func (v *value) isScalar() bool { return v.kind >= boolean && v.kind <= text }

func (v *value) isNumber() bool { return v.kind == integer || v.kind == float }

// isKnown reports whether no part of a scalar is a hole.
func (v *value) isKnown() bool { return v.kind != unknown && !v.output.HasHole() }

// isBlank reports whether a value is nil or an empty string.
func (v *value) isBlank() bool { return v.kind == null || v.kind == text && v.output.Len() == 0 }

func (v *value) String() string { return v.output.String() }

// isEmpty is the opposite of text/template's truth, as the values stand.
func (e *evaluator) isEmpty(v *value) bool {
	switch v.kind {
	case unknown:
		return v.absent && len(v.fields) == 0 || v.isKey
	case text:
		return v.output.Len() == 0
	case list, dict, files:
		return len(e.read(v).items)+len(v.fields) == 0
	}
	return v.number == 0
}

// label names a value among the arguments of a call.
func (v *value) label() string {
	switch {
	case v.name != "":
		return v.name
	case v.kind == text:
		return strconv.Quote(render.Shorten(v.String()))
	}
	return fmt.Sprint(v.number)
}

// native returns a scalar as Go has it, for fmt.
func (v *value) native() any {
	switch v.kind {
	case boolean:
		return v.number != 0
	case integer:
		return int(v.whole)
	case float:
		return v.number
	case text:
		return v.String()
	}
	return nil
}

// print returns a value as fmt's %v gives it.
func (e *evaluator) print(v *value) render.Output {
	switch v.kind {
	case unknown:
		return render.Hole(v.name, e.at)
	case text:
		return v.output
	case list, dict, files:
		defer e.descend()()
		var parts []render.Output
		for _, item := range e.read(v).items {
			parts = append(parts, e.print(item))
		}
		for _, f := range e.entries(v) {
			parts = append(parts, slices.Concat(f.key.output, sign(":", f.key.at), e.print(f.value)))
		}
		opening := "map["
		if v.kind == list {
			opening = "["
		}
		return slices.Concat(sign(opening, v.at), e.join(parts, sign(" ", v.at)), sign("]", v.at))
	}
	return render.Value(fmt.Sprint(v.native()), v.at)
}

// sign returns punctuation that belongs to the start of a value.
func sign(s string, of source.Span) render.Output {
	return render.Output{{Text: s, From: of.Slice(0, 0), Kind: render.Computed}}
}

func (e *evaluator) join(parts []render.Output, separator render.Output) render.Output {
	var joined render.Output
	for i, part := range parts {
		if i > 0 {
			joined = e.add(joined, separator)
		}
		joined = e.add(joined, part)
	}
	return joined
}

// add is append, within the limits.
func (e *evaluator) add(to, more render.Output) render.Output {
	e.spend(more.Size())
	return append(to, more...)
}
