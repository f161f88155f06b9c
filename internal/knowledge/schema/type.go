// Package schema describes the keys that a document may have, and holds the one
// look-up and the one walker that judge a document by such a description.
//
// A Type is made from a CRD (FromCRD), a key table (FromTable), a Go type (FromGo),
// or a small text form, which the generated table and Declare use:
//
//	{name!:string(longest=63) mode@4.16..:string(enum="a"|"b") ports:[uint16] labels:map[string] pod:v1.PodSpec ...}
//
// A field marked ! is required, one with @ exists only in those versions, and ...
// allows fields that are not listed. The scalars are string, bool, number, int,
// int32 and the other sized integers, intOrString, quantity, duration, time, base64
// and any. Another name refers to a line of the table. The limits in parentheses are
// enum, min, max, shortest, longest, pattern, format, unique, keys and nullable.
// The root's component says whose the versions are, if not OpenShift's.
package schema

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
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

// kind returns the kind of value that the form takes, or the usual one if it takes several.
func (f Form) kind() source.Kind {
	switch f {
	case Bool:
		return source.Bool
	case Int:
		return source.Int
	case Number:
		return source.Float
	case Struct, Map:
		return source.Map
	case List:
		return source.List
	}
	return source.String
}

// Type describes the values that a field takes. It is not changed once made, so
// goroutines may share it. A nil Type takes anything.
type Type struct {
	Form Form
	// Syntax is what a key table calls the type. A format whose values are all text reads them by it.
	Syntax string
	// Component is the program whose versions the keys give. That of the root counts.
	Component target.Component

	// custom is set on the root of a kind whose schema comes from a CRD and not from Go types.
	custom bool
	// ref names the line of the table that stands in for this type.
	ref func() *Type
	// fields are sorted by name.
	fields []Key
	// index is set where there are many.
	index func() *keyIndex
	// elem is the type of a list's items, and of a map's values whose keys are not among the fields.
	elem *Type
	limits
}

// Key is a key that a map may have.
type Key struct {
	Name     string
	Type     *Type
	Required bool
	// Versions are those that have the key. Nil is all.
	Versions target.Ranges[target.Version]
	// Index leads to the field of the Go struct that the key was made from.
	Index []int
}

// anything is the type of the keys that an open struct does not list.
var anything = &Type{}

// NewStruct returns the type of a map that has the keys. It sorts them in place.
func NewStruct(keys []Key) *Type {
	t := &Type{Form: Struct, fields: keys}
	t.sortFields()
	return t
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
	// is64Bit is set for a Go integer, to which a larger number is of another type.
	is64Bit bool
}

func (t *Type) resolve() *Type {
	for t != nil && t.ref != nil {
		t = t.ref()
	}
	return t
}

func (t *Type) sortFields() {
	slices.SortFunc(t.fields, func(a, b Key) int { return strings.Compare(a.Name, b.Name) })
	t.indexKeys()
}

// Key returns the listed key that has exactly the name, or nil.
func (t *Type) Key(name string) *Key {
	// Most maps have few keys, and most of those differ in length, which is quicker to see than their order.
	const few = 24
	if len(t.fields) <= few {
		for i := range t.fields {
			if t.fields[i].Name == name {
				return &t.fields[i]
			}
		}
		return nil
	}
	i, found := slices.BinarySearchFunc(t.fields, name, func(k Key, name string) int { return strings.Compare(k.Name, name) })
	if !found {
		return nil
	}
	return &t.fields[i]
}

// KeyFold returns the listed key that has the name in any letter case, or nil.
func (t *Type) KeyFold(name string) *Key {
	if exact := t.Key(name); exact != nil {
		return exact
	}
	if t.index != nil {
		return t.index().byLower[strings.ToLower(name)]
	}
	for i := range t.fields {
		if strings.EqualFold(t.fields[i].Name, name) {
			return &t.fields[i]
		}
	}
	return nil
}

// Elem returns the type of a list's items or a map's values.
func (t *Type) Elem() *Type { return t.elem.resolve() }

// Field returns the type at a path of field names, or nil. It looks through lists and maps.
func (t *Type) Field(path ...string) *Type {
	for _, name := range path {
		t = t.inner()
		if t == nil {
			return nil
		}
		key := t.Key(name)
		if key == nil {
			return nil
		}
		t = key.Type
	}
	return t.resolve()
}

// inner returns the type that a list or map finally holds.
func (t *Type) inner() *Type {
	t = t.resolve()
	for t != nil && (t.Form == List || t.Form == Map) {
		t = t.Elem()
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
			if !yield(f.Name) {
				return
			}
		}
	}
}
