package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Options say how the consumer reads the value.
type Options struct {
	// Partial is for a patch: it is not asked for what it leaves out, and its $ directives pass.
	Partial bool
	// AnyCase is for a decoder that ignores the case of keys, as encoding/json
	// does. Such a key is still reported as KeyCase, and its value is checked too.
	AnyCase bool
	// Strict is for a decoder that objects to a repeated key even if both values are the same.
	Strict bool
	// Rendered is for a consumer that fills in no template, so that a placeholder is a fault.
	Rendered bool
	// Path names the value itself, and starts the path of every problem.
	Path string
}

// Check returns what is wrong with a value, in document order. Null stands for
// an absent field, and a value that a template has yet to fill in passes.
func Check(value *source.Node, t *Type, options Options) []Problem {
	var steps [12]step
	c := checker{Options: options, path: steps[:0], custom: t != nil && t.Custom}
	if value != nil {
		c.value(source.Field{Value: value}, t)
	}
	return c.problems
}

type checker struct {
	Options
	custom   bool
	path     []step
	problems []Problem
}

// step is a key, or with no key an index.
type step struct {
	key   *source.Node
	index int
	// in is the type of the map that has the key.
	in *Type
}

func (c *checker) report(fault Fault, at source.Field, t *Type, want string) {
	var path strings.Builder
	path.WriteString(c.Path)
	for _, s := range c.path {
		if s.key == nil {
			path.WriteString("[" + strconv.Itoa(s.index) + "]")
			continue
		}
		if path.Len() > 0 {
			path.WriteByte('.')
		}
		path.WriteString(shorten(s.key.Value))
	}
	c.problems = append(c.problems, Problem{Fault: fault, Path: path.String(), Field: at, Type: t, Want: want})
}

func (c *checker) enter(s step) { c.path = append(c.path, s) }
func (c *checker) leave()       { c.path = c.path[:len(c.path)-1] }

func (c *checker) value(at source.Field, t *Type) {
	n := at.Value
	if t = t.resolve(); t == nil || t.Form == Any || n.Kind == source.Null && !n.Unknown {
		return
	}
	if n.Unknown {
		if c.Rendered && at.Key != nil {
			c.report(Placeholder, at, t, "")
		}
		return
	}
	if !takes(t.Form, n.Kind) {
		c.report(WrongType, at, t, "")
		return
	}
	switch t.Form {
	case Struct, Map:
		c.entries(at, t)
	case List:
		c.items(at, t)
	default:
		if fault, want := t.scalarFault(n); fault != 0 {
			c.report(fault, at, t, want)
		}
	}
}

func takes(form Form, kind source.Kind) bool {
	switch form {
	case Bool:
		return kind == source.Bool
	case Int:
		return kind == source.Int
	case Number:
		return kind == source.Int || kind == source.Float
	case IntOrString:
		return kind == source.Int || kind == source.String
	case Quantity:
		return kind == source.Int || kind == source.Float || kind == source.String
	case Struct, Map:
		return kind == source.Map
	case List:
		return kind == source.List
	}
	return kind == source.String
}

func (c *checker) entries(at source.Field, t *Type) {
	n := at.Value
	c.repeats(n, t)
	before, complete := len(c.problems), !c.Partial
	for _, f := range n.Fields {
		if f.Key.Unknown || c.Partial && strings.HasPrefix(f.Key.Value, "$") {
			complete = false
			continue
		}
		c.enter(step{key: f.Key, in: t})
		c.entry(f, t)
		c.leave()
	}
	if complete {
		c.required(at, t, before)
		c.count(at, t, len(n.Fields), "entries")
	}
}

// repeats reports the entries that lost to a later one, unless that has the same scalar.
func (c *checker) repeats(n *source.Node, t *Type) {
	if len(n.Shadowed()) == 0 {
		return
	}
	winners := make(map[string]*source.Node, len(n.Fields))
	for _, f := range n.Fields {
		winners[f.Key.Value] = f.Value
	}
	for _, f := range n.Shadowed() {
		if winner := winners[f.Key.Value]; c.Strict || winner == nil || f.Value.Kind >= source.Map || winner.Kind != f.Value.Kind || winner.Value != f.Value.Value {
			c.enter(step{key: f.Key})
			c.report(RepeatedKey, f, t, "")
			c.leave()
		}
	}
}

func (c *checker) entry(f source.Field, t *Type) {
	if t.Form == Map {
		c.value(f, t.elem)
		return
	}
	if known := t.field(f.Key.Value); known != nil {
		c.value(f, known.of)
		return
	}
	if t.open {
		return
	}
	i := slices.IndexFunc(t.fields, func(known field) bool { return strings.EqualFold(known.name, f.Key.Value) })
	if i < 0 {
		c.report(UnknownKey, f, t, c.outerHome(f.Key.Value))
		return
	}
	c.report(KeyCase, f, t, t.fields[i].name)
	if c.AnyCase {
		c.value(f, t.fields[i].of)
	}
}

// outerHome returns the nearest key above the current one that has a field of the name beside it, or "".
func (c *checker) outerHome(name string) string {
	for _, s := range slices.Backward(c.path[:len(c.path)-1]) {
		if s.in != nil && s.key.Value != name && s.in.field(name) != nil {
			return s.key.Value
		}
	}
	return ""
}

// required reports the missing fields. Where one was only misspelt, the problem
// about that key, among those from the index on, says so instead.
func (c *checker) required(at source.Field, t *Type, from int) {
	for _, f := range t.fields {
		value := at.Value
		if !f.required {
			continue
		}
		if value = value.Get(f.name); value.IsSet() || value != nil && (value.Unknown || f.of.resolve().nullable) {
			continue
		}
		i := slices.IndexFunc(c.problems[from:], func(p Problem) bool { return p.Type == t && p.Meant() == f.name })
		if i < 0 {
			c.report(Missing, at, t, f.name)
		} else if p := &c.problems[from+i]; p.Fault != KeyCase || !c.AnyCase {
			p.Required = true
		}
	}
}

func (c *checker) count(at source.Field, t *Type, count int, unit string) {
	if want := beyond(float64(count), t.shortest, t.longest); want != "" {
		c.report(WrongLength, at, t, want+" "+unit)
	}
}

func (c *checker) items(at source.Field, t *Type) {
	var seen map[string]bool
	if t.unique && len(at.Value.Items) > 1 {
		seen = map[string]bool{}
	}
	for i, item := range at.Value.Items {
		c.enter(step{index: i})
		entry := source.Field{Value: item}
		if c.custom && item.Kind == source.Null && !item.Unknown {
			// A null field is pruned from a custom resource, but a null item stays and is refused.
			if elem := t.elem.resolve(); elem.Form != Any && !elem.nullable {
				c.report(WrongType, entry, elem, "")
			}
		}
		c.value(entry, t.elem)
		if seen != nil {
			if id, known := identity(item, t.keys); known && seen[id] {
				c.report(RepeatedItem, entry, t, strings.Join(t.keys, " and "))
			} else {
				seen[id] = known
			}
		}
		c.leave()
	}
	if !c.Partial {
		c.count(at, t, len(at.Value.Items), "items")
	}
}

// identity returns what tells an item from the others of its list.
func identity(item *source.Node, keys []string) (id string, known bool) {
	if len(keys) == 0 {
		return string(item.AppendJSON(nil)), !item.Unknown
	}
	var text []byte
	for _, key := range keys {
		value := item.Get(key)
		if value != nil && value.Unknown {
			return "", false
		}
		known = known || value.IsSet()
		text = append(value.AppendJSON(text), ',')
	}
	return string(text), known
}
