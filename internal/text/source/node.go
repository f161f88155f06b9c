package source

import (
	"iter"
	"slices"
	"strconv"
)

// Kind is the type of a value, as JSON would have it.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	Map
	List
)

// String names the kind as a message would, with its article.
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "an integer", "a number", "a string", "a map", "a list"}[k]
}

// Node is a YAML or JSON value. The methods that read it accept a nil Node,
// which stands for a value that is absent. The nodes of one tree may come from
// several texts, and may be shared between trees, so copy one to change it.
type Node struct {
	Kind Kind
	// JSON is set when the value was read as JSON.
	JSON bool
	// Unknown is set when a template has yet to fill the value in.
	Unknown bool
	// style is how a scalar is written. It is Computed for any value that was not parsed.
	style Encoding
	// respelled is set for a map whose keys are not all written as they read here.
	respelled bool
	// Value is a scalar's content: "true" or "false" for a Bool, decimal for an Int.
	Value string
	// Fields are a map's entries. Of a repeated key, only the last is here.
	Fields []Field
	// Items are a list's entries.
	Items []*Node

	in         *Text
	start, end int32
	more       *extras
}

// extras are what few nodes need.
type extras struct {
	text     *Text
	shadowed []Field
}

// Field is an entry of a map.
type Field struct {
	Key, Value *Node
}

// New returns a value that was not parsed but worked out, and that stands for the span.
func New(kind Kind, value string, at Span) *Node {
	return &Node{Kind: kind, Value: value, style: Computed, in: at.Text, start: int32(at.Start), end: int32(at.End)}
}

// NewString returns a string value whose content is the text.
func NewString(text *Text, at Span) *Node {
	n := New(String, text.Data, at)
	n.more = &extras{text: text}
	return n
}

// Span returns where the value is written, quotes included.
func (n *Node) Span() Span {
	if n == nil || n.in == nil {
		return Span{}
	}
	return Span{Text: n.in, Start: int(n.start), End: int(n.end)}
}

// Text returns the content of a string as a text of its own, the same on every call.
func (n *Node) Text() *Text {
	if n.more == nil {
		n.more = &extras{}
	}
	if n.more.text == nil {
		n.more.text = n.Span().Decoded(n.style, n.Value)
	}
	return n.more.text
}

// Word returns a scalar's content as a word.
func (n *Node) Word() Word {
	if n == nil {
		return Word{}
	}
	w := n.Span().As(n.Value)
	w.Unknown = n.Unknown
	return w
}

// Quoted reports whether the value is written in quotes.
func (n *Node) Quoted() bool {
	return n != nil && (n.style == SingleQuoted || n.style == DoubleQuoted || n.style == JSONString)
}

// IsBlock reports whether the value is a block scalar, written after | or >.
func (n *Node) IsBlock() bool { return n != nil && (n.style == Literal || n.style == Folded) }

// IsComputed reports whether the value was worked out, and is not written in any file.
func (n *Node) IsComputed() bool { return n != nil && n.style == Computed }

// Is reports whether the value is present and of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsSet reports whether the value is present and not null.
func (n *Node) IsSet() bool { return n != nil && n.Kind != Null }

// Str returns the content of a string, and "" for anything else.
func (n *Node) Str() string {
	if n.Is(String) {
		return n.Value
	}
	return ""
}

// IsTrue reports whether the value is the boolean true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && n.Value == "true" }

// IsFalse reports whether the value is the boolean false.
func (n *Node) IsFalse() bool { return n.Is(Bool) && n.Value == "false" }

// Int returns the value of an integer that fits 64 bits.
func (n *Node) Int() (int64, bool) {
	if !n.Is(Int) {
		return 0, false
	}
	value, err := strconv.ParseInt(n.Value, 10, 64)
	return value, err == nil
}

// List returns the entries of a list, and none for anything else.
func (n *Node) List() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Entries returns the entries of a map, and none for anything else.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Shadowed returns the entries of a map that a later one with the same key replaced.
func (n *Node) Shadowed() []Field {
	if n == nil || n.more == nil {
		return nil
	}
	return n.more.shadowed
}

// Field returns the entry of a map with the key, or the zero Field.
func (n *Node) Field(key string) Field {
	for _, f := range n.Entries() {
		if f.Key.Value == key {
			return f
		}
	}
	return Field{}
}

// Get returns the value at a path of keys, or nil.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		n = n.Field(key).Value
	}
	return n
}

// Nearest returns the place to blame for the value at a path of keys: the
// value, or else the key of its nearest parent that is present.
func (n *Node) Nearest(path ...string) Span {
	at := n.Span()
	for _, key := range path {
		f := n.Field(key)
		if f.Key == nil {
			return at
		}
		n, at = f.Value, f.Key.Span()
	}
	if n.Is(Map) || n.Is(List) || n.Is(Null) {
		return at
	}
	return n.Span()
}

// With returns a copy of a map in which the key has the value. A nil value removes the key.
func (n *Node) With(key string, value *Node) *Node {
	out := New(Map, "", value.Span())
	if n.Is(Map) {
		*out = *n
		out.Fields = slices.Clone(n.Fields)
	}
	i := slices.IndexFunc(out.Fields, func(f Field) bool { return f.Key.Value == key })
	switch {
	case i >= 0 && value == nil:
		out.Fields = slices.Delete(out.Fields, i, i+1)
	case i >= 0:
		out.Fields[i].Value = value
	case value != nil:
		out.Fields = append(out.Fields, Field{New(String, key, value.Span()), value})
	}
	return out
}

// Respelled returns an empty copy of a map, to be filled with keys in another
// spelling than the file's. Set adds no key to it that the file would spell otherwise.
func (n *Node) Respelled() *Node {
	out := *n
	out.Fields = nil
	out.more = nil
	out.respelled = true
	return &out
}

// HasUnknown reports whether a template has yet to fill in any part of the value, its keys included.
func (n *Node) HasUnknown() bool {
	for below := range n.Walk() {
		if below.Unknown || slices.ContainsFunc(below.Fields, func(f Field) bool { return f.Key.Unknown }) {
			return true
		}
	}
	return false
}

// Walk yields the value and every value below it, parents first.
func (n *Node) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, f := range n.Fields {
		if !f.Value.walk(yield) {
			return false
		}
	}
	for _, item := range n.Items {
		if !item.walk(yield) {
			return false
		}
	}
	return true
}

// mapBuilder adds entries to a map so that the last of a repeated key wins.
type mapBuilder struct {
	node  *Node
	index map[string]int
}

// indexFrom is the size from which a map is worth an index.
const indexFrom = 16

// add returns the entry that f replaced, if any.
func (b *mapBuilder) add(f Field) (replaced Field) {
	fields := b.node.Fields
	if b.index == nil && len(fields) == indexFrom {
		b.index = map[string]int{}
		for i, old := range fields {
			b.index[old.Key.Value] = i
		}
	}
	i, found := b.index[f.Key.Value]
	if b.index == nil {
		i = slices.IndexFunc(fields, func(old Field) bool { return old.Key.Value == f.Key.Value })
		found = i >= 0
	}
	if found {
		replaced, fields[i] = fields[i], f
		return replaced
	}
	if b.index != nil {
		b.index[f.Key.Value] = len(fields)
	}
	b.node.Fields = append(fields, f)
	return Field{}
}

func (b *mapBuilder) shadow(f Field) {
	if b.node.more == nil {
		b.node.more = &extras{}
	}
	b.node.more.shadowed = append(b.node.more.shadowed, f)
}

// arena hands out nodes from blocks, which saves most of a parser's allocations.
type arena struct {
	free []Node
	used int
}

// reserve makes room for so many nodes and no more.
func (a *arena) reserve(count int) { a.free = make([]Node, count) }

func (a *arena) node() *Node {
	if len(a.free) == 0 {
		a.free = make([]Node, min(max(a.used/2, 16), 1024))
	}
	n := &a.free[0]
	a.free = a.free[1:]
	a.used++
	return n
}

// HoldsNothing reports whether a tree has no scalar with any text, as null, "", [] and {a: {}} have none.
func (n *Node) HoldsNothing() bool {
	for value := range n.Walk() {
		if value.Value != "" {
			return false
		}
	}
	return true
}
