package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// step is one part of a field's path: a key, or else an index.
type step struct {
	key   string
	index int
}

type fieldPath []step

func (p fieldPath) String() string {
	var out strings.Builder
	for _, s := range p {
		switch {
		case s.key == "":
			out.WriteString("[" + strconv.Itoa(s.index) + "]")
		case out.Len() > 0:
			out.WriteString("." + s.key)
		default:
			out.WriteString(s.key)
		}
	}
	return out.String()
}

// cleaner takes from a tree what Ignition's JSON decoder would, and notes the rest.
type cleaner struct {
	config *Config
	spec   target.Spec
	path   fieldPath
}

// clean returns the value itself if nothing is left out of it, and nil if all is.
func (c *cleaner) clean(f source.Field, want *shape) *source.Node {
	n := f.Value
	_, fits := n.Int()
	switch {
	case n.Kind == source.Null:
		return nil
	case n.Kind != want.kind && template.MarkValue(n):
		return nil
	case n.Kind != want.kind || n.Kind == source.Int && !fits:
		at := n.Span()
		if f.Key != nil && (n.Kind == source.Map || n.Kind == source.List) {
			at = f.Key.Span()
		}
		c.wrongType(f, at, want.kind)
		if want.kind == source.String {
			// A marker keeps its place, so that the value is not missed as well.
			return template.AsString(n)
		}
		return nil
	case n.Kind == source.List:
		return c.cleanList(n, want.element)
	case n.Kind == source.Map:
		return c.cleanMap(n, want)
	}
	return n
}

func (c *cleaner) cleanList(n *source.Node, want *shape) *source.Node {
	items := make([]*source.Node, 0, len(n.Items))
	for i, item := range n.Items {
		c.path = append(c.path, step{index: i})
		if item.Kind == source.Null {
			// A null in a list decodes as the zero value, which may be invalid.
			items = append(items, source.New(want.kind, "", item.Span()))
		} else if cleaned := c.clean(source.Field{Value: item}, want); cleaned != nil {
			items = append(items, cleaned)
		}
		c.path = c.path[:len(c.path)-1]
	}
	if slices.Equal(items, n.Items) {
		return n
	}
	out := *n
	out.Items = items
	return &out
}

func (c *cleaner) cleanMap(n *source.Node, want *shape) *source.Node {
	written := n.Fields
	if shadowed := n.Shadowed(); len(shadowed) > 0 {
		for _, f := range shadowed {
			c.repeatedKey(f)
		}
		// YAML loses the earlier value before Ignition sees it. JSON does not.
		if n.JSON {
			written = slices.Concat(shadowed, written)
		}
	}
	fields := make([]source.Field, 0, len(written))
	for _, f := range written {
		known := want.field(f.Key.Value, c.spec)
		if known == nil {
			if !template.Holds(f.Key.Value) {
				c.unusedKey(f, want)
			}
			continue
		}
		if known.name != f.Key.Value {
			c.wrongCase(f, known.name)
			f.Key = source.New(source.String, known.name, f.Key.Span())
		}
		c.path = append(c.path, step{key: known.name})
		f.Value = c.clean(f, known.shape)
		c.path = c.path[:len(c.path)-1]
		if f.Value != nil {
			fields = decodeOver(fields, f)
		}
	}
	if slices.Equal(fields, n.Fields) {
		return n
	}
	out := *n
	out.Fields = fields
	return &out
}

// decodeOver adds an entry as encoding/json does: a repeated object is read into the first.
func decodeOver(fields []source.Field, f source.Field) []source.Field {
	i := slices.IndexFunc(fields, func(old source.Field) bool { return old.Key.Value == f.Key.Value })
	if i < 0 {
		return append(fields, f)
	}
	if f.Value.Kind == source.Map {
		merged := *fields[i].Value
		merged.Fields = slices.Clone(merged.Fields)
		for _, inner := range f.Value.Fields {
			merged.Fields = decodeOver(merged.Fields, inner)
		}
		f.Value = &merged
	}
	fields[i] = f
	return fields
}
