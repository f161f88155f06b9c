// Package schema holds the fields of the kinds that bootvet knows, and the one
// checker that walks a value against them.
//
// Types are written in a small text form, in the generated table and by callers
// that declare a shape of their own:
//
//	{name!:string(longest=63) mode:string(enum="a"|"b") ports:[uint16] labels:map[string] pod:v1.PodSpec ...}
//
// A field marked ! is required, and ... allows fields that are not listed. The
// scalars are string, bool, number, int, int32 and the other sized integers,
// intOrString, quantity, duration, time, base64 and any. Another name refers to
// a line of the table. The limits in parentheses are enum, min, max, shortest,
// longest, pattern, format, unique, keys and nullable.
package schema

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// Form is the sort of value that a Type takes.
type Form uint8

// The forms.
const (
	Any Form = iota
	Bool
	Int
	Number
	String
	IntOrString
	Quantity
	Duration
	Time
	Base64
	Struct
	Map
	List
)

// String names the form as a message would, with its article.
func (f Form) String() string {
	return [...]string{
		"any value", "a boolean", "an integer", "a number", "a string", "an integer or a string", "a quantity",
		"a duration in a string", "a time in a string", "a base64 string", "a map", "a map", "a list",
	}[f]
}

// Type describes the values that a field takes. It is not changed once made, so
// goroutines may share it. A nil Type takes anything.
type Type struct {
	Form Form
	// Custom is set on the root of a kind whose schema comes from a CRD and not from Go types.
	Custom bool

	// ref names the line of the table that stands in for this type.
	ref func() *Type
	// fields are sorted by name.
	fields []field
	open   bool
	elem   *Type
	limits
}

type field struct {
	name     string
	required bool
	of       *Type
}

type limits struct {
	enum []string
	// min and max bound a number; shortest and longest a string, list or map.
	min, max, shortest, longest *float64
	pattern                     func() *regexp.Regexp
	format                      string
	// unique is set for a list whose items must differ, in their keys if it has any.
	unique bool
	keys   []string
	// nullable is set where a CRD lets null through.
	nullable bool
}

func (t *Type) resolve() *Type {
	for t != nil && t.ref != nil {
		t = t.ref()
	}
	return t
}

func (t *Type) field(name string) *field {
	i, found := slices.BinarySearchFunc(t.fields, name, func(f field, name string) int { return strings.Compare(f.name, name) })
	if !found {
		return nil
	}
	return &t.fields[i]
}

func (t *Type) sortFields() {
	slices.SortFunc(t.fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
}

// Field returns the type at a path of field names, or nil. It looks through lists and maps.
func (t *Type) Field(path ...string) *Type {
	for _, name := range path {
		if t = t.inner(); t == nil {
			return nil
		}
		f := t.field(name)
		if f == nil {
			return nil
		}
		t = f.of
	}
	return t.resolve()
}

// inner returns the type that a list or map finally holds.
func (t *Type) inner() *Type {
	t = t.resolve()
	for t != nil && t.elem != nil {
		t = t.elem.resolve()
	}
	return t
}

// Names yields the names of a struct's fields, in byte order.
func (t *Type) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		if t == nil {
			return
		}
		for _, f := range t.fields {
			if !yield(f.name) {
				return
			}
		}
	}
}
