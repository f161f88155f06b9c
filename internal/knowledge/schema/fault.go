package schema

import (
	"cmp"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The ways in which a document departs from its type. A fault's Subject is the path of its
// Field, as in spec.containers[0].name. A Go decoder fails on WrongType, BadQuantity,
// BadDuration and BadBase64.
const (
	// UnknownKey has a near miss in Meant. It is TooNew if a later version of the document has it.
	// If nothing explains it, it is Unsure: the key may be newer than the type.
	UnknownKey fault.Code = "unknown-key"
	// KeyCase has the right spelling in Meant.
	KeyCase fault.Code = "key-case"
	// MisspeltRequired is either of those two, where it leaves the required key in Meant missing.
	MisspeltRequired fault.Code = "misspelt-required"
	// NotInVersion is a key that is too new for the target, or was withdrawn. It has a Reach and an Age.
	NotInVersion fault.Code = "not-in-version"
	// RepeatedKey is at the entry that lost.
	RepeatedKey fault.Code = "repeated-key"
	// Missing has the map as its Field, and the path of what that lacks as its Subject.
	Missing fault.Code = "missing-key"
	// Obsolete is a key that its table marks so.
	Obsolete fault.Code = "obsolete-key"

	// WrongType has a literal in Meant, if only the quotes are wrong.
	WrongType fault.Code = "wrong-type"
	// NotInEnum has a near miss in Meant.
	NotInEnum    fault.Code = "not-in-enum"
	OutOfBounds  fault.Code = "out-of-bounds"
	WrongLength  fault.Code = "wrong-length"
	NoMatch      fault.Code = "no-match"
	RepeatedItem fault.Code = "repeated-item"
	BadQuantity  fault.Code = "bad-quantity"
	BadDuration  fault.Code = "bad-duration"
	BadBase64    fault.Code = "bad-base64"
	BadFormat    fault.Code = "bad-format"
	// Placeholder stands where a string is wanted, and MistypedPlaceholder where something else is.
	Placeholder         fault.Code = "placeholder"
	MistypedPlaceholder fault.Code = "mistyped-placeholder"
)

func (w *walker) skips(code fault.Code) bool { return slices.Contains(w.Skip, code) }

func (w *walker) add(f fault.Fault) {
	if !w.skips(f.Code) {
		w.faults = append(w.faults, f)
	}
}

// keyFault starts a fault about a key of the map that the walker is in.
func (w *walker) keyFault(code fault.Code, f source.Field) fault.Fault {
	return fault.Fault{
		Code:    code,
		At:      f.Key.Span(),
		Field:   f,
		Subject: dotted(w.path.after(w.Path), say.Value(f.Key.Value)),
	}
}

// valueFault returns a fault about the value that the walker is at. The predicate goes on from its path.
func (w *walker) valueFault(code fault.Code, at source.Field, predicate, hint string) fault.Fault {
	path := w.path.after(w.Path)
	found := fault.Fault{
		Code:    code,
		At:      at.Value.Span(),
		Field:   at,
		Subject: path,
		Message: cmp.Or(path, "the document") + " " + predicate,
		Hint:    hint,
	}
	if at.Key != nil && !isScalar(at.Value) {
		found.At = at.Key.Span()
	}
	return found
}

func (w *walker) badValue(code fault.Code, at source.Field, predicate, hint string) {
	w.add(w.valueFault(code, at, predicate, hint))
}

func (w *walker) repeatedKey(f source.Field) {
	found := w.keyFault(RepeatedKey, f)
	found.Message = "duplicate key " + found.Subject + " is given again further on"
	found.Hint = "keep one of the two; only the last counts"
	w.add(found)
}

func (w *walker) missing(in source.Field, key *Key) {
	found := w.valueFault(Missing, in, "", "add "+key.Name)
	found.Subject = dotted(found.Subject, key.Name)
	found.Message = "the required field " + found.Subject + " is missing"
	w.add(found)
}

func (w *walker) repeatedItem(item *source.Node, list *Type) {
	hint := "remove one of the two"
	if len(list.keys) > 0 {
		hint = "give each item its own " + say.And(list.keys)
	}
	w.badValue(RepeatedItem, source.Field{Value: item}, "is a duplicate of an earlier item", hint)
}

func (w *walker) notInEnum(at source.Field, t *Type) {
	choices := slices.DeleteFunc(slices.Clone(t.enum), func(choice string) bool { return choice == "" })
	found := w.valueFault(NotInEnum, at, "has the unsupported value "+shown(at.Value), say.Choose(at.Value.Value, choices))
	found.Meant, _ = spelling.Nearest(at.Value.Value, slices.Values(choices))
	w.add(found)
}

func (w *walker) placeholder(at source.Field, t *Type) {
	code := MistypedPlaceholder
	if t.Form == String {
		code = Placeholder
	}
	predicate := "is the unrendered template placeholder " + say.Value(at.Value.Span().String())
	found := w.valueFault(code, at, predicate, "render the template first")
	found.At = at.Key.Span()
	w.add(found)
}

// shown returns a scalar as a message shows it: a number as it is written, since 1.10 is not 1.1.
func shown(n *source.Node) string {
	switch {
	case n.Span().IsSecret():
		return "(concealed)"
	case n.Kind == source.String:
		return say.Quote(n.Value)
	}
	return say.Value(cmp.Or(n.Span().String(), n.Value))
}
