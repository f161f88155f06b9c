package schema

import (
	"reflect"
	"strings"
)

// GoDialect says how a document departs from the Go types that it is read into. It returns
// the keys of a struct, given those that its json tags name. It may change those in place.
type GoDialect func(in reflect.Type, keys []Key) []Key

var (
	goBool   = &Type{Form: Bool}
	goInt    = &Type{Form: Int, limits: limits{is64Bit: true}}
	goString = &Type{Form: String}
)

// FromGo returns the type of what decodes into a Go type, which must not contain itself.
func FromGo(t reflect.Type, dialect GoDialect) *Type {
	switch t.Kind() {
	case reflect.Pointer:
		return FromGo(t.Elem(), dialect)
	case reflect.Bool:
		return goBool
	case reflect.Int:
		return goInt
	case reflect.String:
		return goString
	case reflect.Interface:
		return anything
	case reflect.Slice:
		return &Type{Form: List, elem: FromGo(t.Elem(), dialect)}
	case reflect.Map:
		return &Type{Form: Map, elem: FromGo(t.Elem(), dialect)}
	}
	var keys []Key
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			keys = append(keys, Key{Name: name, Type: FromGo(f.Type, dialect), Index: f.Index})
		}
	}
	return NewStruct(dialect(t, keys))
}
