package jinja

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

type kind uint8

const (
	unknown kind = iota
	undefined
	none
	boolean
	integer
	// float is a literal that is printed, and not computed with.
	float
	text
	list
	dict
	function
	// position is the variable loop.
	position
)

// value is what an expression gives. A text may have holes, and a list or a dict items that are not known.
type value struct {
	kind   kind
	at     source.Span
	number int
	text   render.Output
	// keys are a dict's, in the order of its items.
	keys, items []*value
	isTuple     bool
	macro       *macro
	// name tells one unknown value from another.
	name string
}

func hole(name string, at source.Span) *value { return &value{name: render.Shorten(name), at: at} }

func textValue(out render.Output, at source.Span) *value {
	return &value{kind: text, text: out, at: at}
}

func str(s string, at source.Span) *value { return textValue(render.Value(s, at), at) }

func number(n int, at source.Span) *value { return &value{kind: integer, number: n, at: at} }

func listOf(items []*value, at source.Span) *value { return &value{kind: list, items: items, at: at} }

func flag(is bool, at source.Span) *value {
	if is {
		return &value{kind: boolean, number: 1, at: at}
	}
	return &value{kind: boolean, at: at}
}

func (v *value) isNumber() bool { return v.kind == integer || v.kind == boolean }

// isPlain reports whether a value is a text with no hole.
func (v *value) isPlain() bool { return v != nil && v.kind == text && !v.text.HasHole() }

// isScalar reports whether a value is wholly known, and can be compared.
func (v *value) isScalar() bool { return v.isNumber() || v.isPlain() || v.kind == none }

// isTrue is Python's truth of a value that is known.
func (v *value) isTrue() bool {
	switch v.kind {
	case text:
		return v.text.Len() > 0
	case float:
		return strings.Trim(v.text.String(), "0.") != ""
	case list, dict:
		return len(v.items) > 0
	}
	return v.number != 0 || v.kind == function || v.kind == position
}

// order compares two scalars, if they are of kinds that have an order.
func order(a, b *value) (sign int, ok bool) {
	switch {
	case a.isNumber() && b.isNumber():
		return cmp.Compare(a.number, b.number), true
	case a.isPlain() && b.isPlain():
		return strings.Compare(a.text.String(), b.text.String()), true
	}
	return 0, false
}

func equal(a, b *value) bool {
	sign, ok := order(a, b)
	return ok && sign == 0 || a.kind == none && b.kind == none
}

// opaque returns the unknown result of an operation.
func (e *evaluator) opaque(operation string, at source.Span, operands ...*value) *value {
	names := make([]string, len(operands))
	for i, v := range operands {
		names[i] = e.describe(v)
	}
	return hole(strings.Join(slices.Insert(names, min(1, len(names)), operation), " "), at)
}

func (e *evaluator) describe(v *value) string {
	if v.name != "" {
		return v.name
	}
	return render.Shorten(e.dump(v, python).String())
}

// text returns a value as Python's str does.
func (e *evaluator) text(v *value) render.Output {
	switch v.kind {
	case text, float:
		return v.text
	case integer:
		return render.Value(strconv.Itoa(v.number), v.at)
	case boolean, none, list, dict:
		return e.dump(v, python)
	}
	return render.Hole(v.name, v.at)
}

// join returns outputs end to end, and pays for them first.
func (e *evaluator) join(at source.Span, parts ...render.Output) render.Output {
	for _, part := range parts {
		e.spend(at, part.Size())
	}
	return slices.Concat(parts...)
}

// items returns what a loop over a value goes through, if that is known.
func (e *evaluator) items(v *value) (items []*value, isKnown bool) {
	switch {
	case v.kind == list:
		items = v.items
	case v.kind == dict:
		items = v.keys
	case v.isPlain():
		e.spend(v.at, v.text.Len()*render.PieceSize)
		for _, r := range v.text.String() {
			items = append(items, str(string(r), v.at))
		}
	default:
		return nil, false
	}
	e.spend(v.at, len(items)*render.PieceSize)
	return items, true
}

// find returns the place of a key in a dict, or -1.
func (e *evaluator) find(owner, key *value) int {
	return slices.IndexFunc(owner.keys, func(other *value) bool {
		e.spend(key.at, other.text.Len())
		return equal(key, other)
	})
}

func (e *evaluator) put(owner, key, item *value) {
	i := e.find(owner, key)
	if i >= 0 {
		owner.items[i] = item
		return
	}
	owner.keys, owner.items = append(owner.keys, key), append(owner.items, item)
}

// item returns owner[key], which to Jinja is owner.key too.
func (e *evaluator) item(owner, key *value) *value {
	switch {
	case owner.kind == position && key.isPlain():
		return e.progress(owner, key)
	case owner.kind == dict && key.isScalar():
		i := e.find(owner, key)
		if i >= 0 {
			return owner.items[i]
		}
		if !slices.ContainsFunc(owner.keys, func(key *value) bool { return !key.isScalar() }) {
			return &value{kind: undefined, name: e.describe(key), at: key.at}
		}
	case owner.kind != dict && key.kind == integer:
		items, _ := e.items(owner)
		if key.number >= -len(items) && key.number < len(items) {
			return items[(key.number+len(items))%len(items)]
		}
	}
	if key.isPlain() {
		return hole(e.describe(owner)+"."+key.text.String(), owner.at)
	}
	return hole(e.describe(owner)+"["+e.describe(key)+"]", owner.at)
}

// progress returns an attribute of the variable loop.
func (e *evaluator) progress(loop, key *value) *value {
	i, length, at := loop.number, len(loop.items), key.at
	switch name := key.text.String(); name {
	case "index":
		return number(i+1, at)
	case "index0":
		return number(i, at)
	case "revindex":
		return number(length-i, at)
	case "revindex0":
		return number(length-i-1, at)
	case "length":
		return number(length, at)
	case "first":
		return flag(i == 0, at)
	case "last":
		return flag(i == length-1, at)
	default:
		return hole(fmt.Sprint("loop.", name, " ", i), at)
	}
}
