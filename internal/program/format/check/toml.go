package check

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/bootvet/bootvet/internal/text/source"
)

// parseTOML reads a text as the same kind of tree as YAML and JSON.
func parseTOML(text *source.Text) (*source.Node, *source.Error) {
	data := []byte(text.Data)
	// Only the decoder finds keys and tables that are defined twice, and only
	// the parser gives positions.
	if len(data) <= maxDecodedTOML {
		if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
			return nil, tomlError(text, err)
		}
	}
	tree := tomlTree{text: text, index: map[tomlKey]*source.Node{}}
	root := source.New(source.Map, "", text.Line(1))
	var parser unstable.Parser
	parser.Reset(data)
	for section := root; parser.NextExpression(); {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			tree.assign(section, expression)
		} else {
			section = tree.open(root, expression)
		}
	}
	if failure, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		// Highlight is a slice of data, so the capacities differ by its offset.
		at := cap(data) - cap(failure.Highlight)
		return nil, &source.Error{At: text.Span(at, at+1), Reason: failure.Message}
	}
	return root, nil
}

// maxDecodedTOML bounds what the decoder is given, since its time grows with the square of the keys in a table.
const maxDecodedTOML = 32 << 10

func tomlError(text *source.Text, err error) *source.Error {
	failure := &source.Error{At: text.Line(1), Reason: strings.TrimPrefix(err.Error(), "toml: ")}
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return failure
	}
	number, column := decode.Position()
	line := text.Line(number)
	failure.At = line.Slice(column-1, line.End-line.Start)
	_, value, _ := Cut(line, "=")
	isBareWord := value.String() != "" && !strings.ContainsAny(value.String()[:1], `"'[{`)
	if isBareWord && failure.At.Start >= value.Start {
		failure.Reason += "; a string needs quotes, and a boolean is true or false"
	}
	return failure
}

type tomlKey struct {
	parent *source.Node
	name   string
}

type tomlTree struct {
	text  *source.Text
	index map[tomlKey]*source.Node
}

func (t *tomlTree) span(n *unstable.Node) source.Span {
	return t.text.Span(int(n.Raw.Offset), int(n.Raw.Offset+n.Raw.Length))
}

// child returns a key's value, and first sets it to a new one of the kind if it is absent.
func (t *tomlTree) child(parent *source.Node, key *unstable.Node, kind source.Kind) *source.Node {
	id := tomlKey{parent, string(key.Data)}
	if t.index[id] == nil {
		t.index[id] = source.New(kind, "", t.span(key))
		name := source.New(source.String, id.name, t.span(key))
		parent.Fields = append(parent.Fields, source.Field{Key: name, Value: t.index[id]})
	}
	return t.index[id]
}

// descend follows all but the last part of a dotted key.
func (t *tomlTree) descend(section *source.Node, expression *unstable.Node) (*source.Node, *unstable.Node) {
	parts := expression.Key()
	for parts.Next() && !parts.IsLast() {
		section = t.child(section, parts.Node(), source.Map)
		// The name of a list of tables stands for its last table.
		if len(section.Items) > 0 {
			section = section.Items[len(section.Items)-1]
		}
	}
	return section, parts.Node()
}

// open returns the table that a [header] or [[header]] starts.
func (t *tomlTree) open(root *source.Node, header *unstable.Node) *source.Node {
	parent, key := t.descend(root, header)
	if header.Kind == unstable.Table {
		return t.child(parent, key, source.Map)
	}
	list := t.child(parent, key, source.List)
	section := source.New(source.Map, "", t.span(key))
	list.Items = append(list.Items, section)
	return section
}

func (t *tomlTree) assign(section *source.Node, pair *unstable.Node) {
	parent, key := t.descend(section, pair)
	*t.child(parent, key, source.Null) = *t.value(pair.Value(), t.span(key))
}

// value converts a value. One that the parser gives no place stands at its key.
func (t *tomlTree) value(v *unstable.Node, at source.Span) *source.Node {
	if v.Raw.Length > 0 {
		at = t.span(v)
	}
	n := source.New(source.String, string(v.Data), at)
	switch v.Kind {
	case unstable.Bool:
		n.Kind = source.Bool
	case unstable.Integer:
		n.Kind = source.Int
		n.Value = strings.ReplaceAll(n.Value, "_", "")
	case unstable.Float:
		n.Kind = source.Float
	case unstable.Array:
		n.Kind = source.List
		for children := v.Children(); children.Next(); {
			n.Items = append(n.Items, t.value(children.Node(), at))
		}
	case unstable.InlineTable:
		n.Kind = source.Map
		for children := v.Children(); children.Next(); {
			t.assign(n, children.Node())
		}
	}
	return n
}
