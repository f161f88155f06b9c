package apiserver

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// field is a place in an object, where there may be no value.
type field struct {
	*source.Node
	parent *field
	name   string
	index  int
	// key is the key that leads here, or else the nearest one above.
	key *source.Node
}

func (f field) get(name string) field {
	entry := f.Field(name)
	if entry.Key == nil {
		entry.Key = f.key
	}
	return field{Node: entry.Value, parent: &f, name: name, key: entry.Key}
}

func (f field) items() iter.Seq[field] {
	return func(yield func(field) bool) {
		for i, item := range f.List() {
			if !yield(field{Node: item, parent: &f, index: i, key: item}) {
				return
			}
		}
	}
}

// keyOf returns the place of one of a map's keys, which goes by the map's path.
func (f field) keyOf(entry source.Field) field {
	f.Node, f.key = entry.Key, entry.Key
	return f
}

func (f field) path() string {
	switch {
	case f.parent == nil:
		return ""
	case f.name == "":
		return fmt.Sprintf("%s[%d]", f.parent.path(), f.index)
	}
	return strings.TrimPrefix(f.parent.path()+"."+f.name, ".")
}

// at returns the place to blame. For an absent field that is a key which
// is a near miss of its name, if there is one, since that is then the cause.
func (f field) at() source.Span {
	if f.Node == nil && f.parent != nil {
		for _, entry := range f.parent.Entries() {
			if _, near := spelling.Nearest(entry.Key.Value, slices.Values([]string{f.name})); near {
				return entry.Key.Span()
			}
		}
	}
	if !f.IsSet() || f.Is(source.Map) || f.Is(source.List) {
		return f.key.Span()
	}
	return f.Span()
}

func (f field) unknown() bool {
	return f.Node != nil && f.Unknown || f.parent != nil && f.parent.unknown()
}

// inMap reports whether all that leads to the field is a map, a list of them, or absent.
func (f field) inMap() bool {
	p := f.parent
	return p == nil || (!p.IsSet() || p.Is(source.Map) || p.Is(source.List) && f.name == "") && p.inMap()
}

func (f field) empty() bool {
	switch {
	case !f.IsSet():
		return true
	case f.Is(source.Map), f.Is(source.List):
		return len(f.Fields)+len(f.Items) == 0
	}
	return f.Is(source.String) && f.Value == ""
}
