package source

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// LooksLikeJSON reports whether the text starts as a JSON object does.
func (t *Text) LooksLikeJSON() bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(t.Data, whitespace), "{")
	rest = strings.TrimLeft(rest, whitespace)
	return found && (rest == "" || rest[0] == '"' || rest[0] == '}')
}

// Parse reads the documents of a text that may be JSON or YAML, as Kubernetes
// tells them apart. It returns those before an error too.
func Parse(t *Text) ([]*Node, *Error) {
	if !t.LooksLikeJSON() {
		return ParseYAML(t)
	}
	documents, err := parseJSON(t, true)
	if err != nil && !err.Limit {
		if asYAML, yamlErr := ParseYAML(t); yamlErr == nil {
			return asYAML, nil
		}
	}
	return documents, err
}

// ParseJSON reads a text that must be exactly one JSON value.
func ParseJSON(t *Text) (*Node, *Error) {
	values, err := parseJSON(t, false)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

type jsonParser struct {
	text    *Text
	decoder *jsontext.Decoder
	arena
}

func parseJSON(t *Text, stream bool) ([]*Node, *Error) {
	p := jsonParser{text: t, decoder: jsontext.NewDecoder(strings.NewReader(t.Data),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	var values []*Node
	for {
		value, err := p.value(0)
		if err != nil {
			return values, err
		}
		values = append(values, value)
		rest := t.Span(int(value.end), len(t.Data)).Trim()
		if rest.Start == rest.End {
			return values, nil
		}
		if !stream {
			return values, &Error{At: rest.Slice(0, 1), Reason: "more text follows the end of the JSON value"}
		}
	}
}

func (p *jsonParser) value(depth int) (*Node, *Error) {
	n := p.node()
	n.JSON, n.in = true, p.text
	if p.used > MaxValues {
		return nil, tooManyValues(p.here())
	}
	kind := p.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		return n, p.collection(n, kind, depth+1)
	}
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return nil, p.failure(err)
	}
	n.end = int32(p.decoder.InputOffset())
	n.start = n.end - int32(len(raw))
	n.Value = p.text.Data[n.start:n.end]
	switch kind {
	case '"':
		n.Kind, n.style, n.Value = String, JSONString, n.Value[1:len(n.Value)-1]
		if strings.Contains(n.Value, `\`) {
			// The decoder has checked the escapes; invalid UTF-8 is replaced.
			unquoted, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
			n.Value = string(unquoted)
		}
	case 't', 'f':
		n.Kind = Bool
	case 'n':
		n.Value = ""
	default:
		n.Kind = Int
		if strings.ContainsAny(n.Value, ".eE") {
			n.Kind = Float
		}
	}
	return n, nil
}

func (p *jsonParser) collection(n *Node, open jsontext.Kind, depth int) *Error {
	if _, err := p.decoder.ReadToken(); err != nil {
		return p.failure(err)
	}
	n.start = int32(p.decoder.InputOffset()) - 1
	if depth > MaxDepth {
		return tooDeep(p.text.Span(int(n.start), int(n.start)+1))
	}
	n.Kind = List
	if open == '{' {
		n.Kind = Map
	}
	builder := mapBuilder{node: n}
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		first, err := p.value(depth)
		if err != nil {
			return err
		}
		if n.Kind == List {
			n.Items = append(n.Items, first)
			continue
		}
		value, err := p.value(depth)
		if err != nil {
			return err
		}
		if replaced := builder.add(Field{first, value}); replaced.Key != nil {
			builder.shadow(replaced)
		}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return p.failure(err)
	}
	n.end = int32(p.decoder.InputOffset())
	return nil
}

func (p *jsonParser) here() Span {
	at := int(p.decoder.InputOffset())
	return p.text.Span(at, at+1)
}

func (p *jsonParser) failure(err error) *Error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		end := len(strings.TrimRight(p.text.Data, whitespace))
		if end == 0 {
			return &Error{At: p.text.Span(0, 0), Reason: "it is empty"}
		}
		return &Error{At: p.text.Span(end-1, end), Reason: "the text ends before the JSON value does"}
	}
	failure := &Error{At: p.here(), Reason: err.Error()}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		failure.At = p.text.Span(int(syntax.ByteOffset), int(syntax.ByteOffset)+1)
		failure.Reason = syntax.Err.Error()
	}
	rest := strings.TrimLeft(p.text.Data[failure.At.End:], whitespace)
	switch {
	case failure.At.String() == "," && (strings.HasPrefix(rest, "}") || strings.HasPrefix(rest, "]")):
		failure.Reason = "a comma follows the last entry"
	case failure.At.String() == "#" || failure.At.String() == "/":
		failure.Reason = "JSON has no comments"
	case strings.Contains(failure.Reason, "expecting ','"):
		failure.Reason += ": a comma or a closing bracket is missing before it"
	}
	return failure
}

func tooDeep(at Span) *Error {
	return &Error{At: at, Limit: true, Reason: fmt.Sprintf("values are nested past the limit of %d levels", MaxDepth)}
}

func tooManyValues(at Span) *Error {
	return &Error{At: at, Limit: true, Reason: fmt.Sprintf("it has more than the limit of %d keys and values", MaxValues)}
}
