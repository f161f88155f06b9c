package template

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Context is what kind of text a hole stands in. It decides who else may read a $.
type Context uint8

// The contexts.
const (
	// Fields is a YAML or JSON file. MarkValue marks the sure holes in its values.
	Fields Context = iota
	// UnitText is a unit or a drop-in.
	UnitText
	// ShellText is a script.
	ShellText
	// FileText is any other file on a node.
	FileText
)

// mark is what is known of a text. All but the first two fields are worked out on the first question.
type mark struct {
	context Context
	// variableInField is set for a file with ${name} in a field, where only a template can mean it.
	variableInField bool

	text     *source.Text
	actions  lazy[[]Hole]
	blocks   lazy[bool]
	assigned lazy[map[string]bool]
	signs    lazy[bool]
	form     lazy[bool]
}

// lazy is a value that is computed once.
type lazy[T any] struct {
	value T
	done  bool
}

func (l *lazy[T]) get(compute func() T) T {
	if !l.done {
		l.value, l.done = compute(), true
	}
	return l.value
}

// Text returns the text that was marked.
func (m *mark) Text() *source.Text { return m.text }

// Mark records what kind of text it is, without reading it. A text that is
// decoded from it, and not marked itself, is of the same kind.
func Mark(t *source.Text, in Context) { t.MarkHoles(&mark{context: in, text: t}) }

// markOf returns the mark of a text. One that inherits its context gets a mark that is not kept.
func markOf(t *source.Text) *mark {
	for outer := t; outer != nil; outer = outer.Parent.InPart().Text {
		if m, marked := outer.Holes().(*mark); marked && outer == t {
			return m
		} else if marked {
			return &mark{context: m.context, text: t}
		}
	}
	return &mark{text: t}
}

// MarkValue marks a string as unknown if it holds an action or a variable, and reports whether it does.
func MarkValue(n *source.Node) bool {
	if !Holds(n.Str()) {
		return false
	}
	n.MarkUnknown()
	if !isOnlyVariables(n.Value) {
		return true
	}
	if file := writtenIn(n.Span()); file != nil {
		markOf(file).variableInField = true
	}
	return true
}

// isOnlyVariables reports whether a value has ${name}, and is one word. A command line may be for a container's shell.
func isOnlyVariables(value string) bool {
	return strings.Contains(value, "${") && (strings.HasPrefix(value, "${") || !strings.ContainsAny(value, whitespace))
}

// MarkField is MarkValue for a field that may also hold a file in its own
// right, as text of several lines or as JSON. Such a file may have a $ of its own.
func MarkField(n *source.Node) bool {
	value := n.Str()
	if strings.HasPrefix(value, `{"`) || strings.HasPrefix(value, `{ "`) || strings.Contains(strings.TrimSpace(value), "\n") {
		return false
	}
	return MarkValue(n)
}

// AsString returns {NAME}, which YAML takes for a map, as the string that stands in its place. It is nil for any other value.
func AsString(n *source.Node) *source.Node {
	written := n.Span().String()
	if !n.Is(source.Map) || len(n.Fields) != 1 || byteAt(written, 0) != '{' || !isBraced(written, 0) {
		return nil
	}
	return source.NewString(n.Span().Decoded(source.Verbatim, written), n.Span())
}

// MarkDeclared marks the holes that a kustomization or a wrapper says it will
// fill in, given how each starts. In the value and all below it, a string of
// one line becomes unknown as a whole, and a longer one line by line.
func MarkDeclared(n *source.Node, openers ...string) {
	if len(openers) == 0 {
		return
	}
	holdsOne := func(s string) bool {
		return slices.ContainsFunc(openers, func(opener string) bool { return strings.Contains(s, opener) })
	}
	for value := range n.Walk() {
		switch {
		case !strings.ContainsAny(value.Str(), "{(") || !holdsOne(value.Value):
		case !strings.Contains(strings.TrimSpace(value.Value), "\n"):
			value.MarkUnknown()
		default:
			for line := range value.Text().Lines() {
				if holdsOne(line.String()) {
					line.MarkUnknown()
				}
			}
		}
	}
}

// MarkActions is MarkDeclared for a wrapper that renders Go templates.
func MarkActions(n *source.Node) { MarkDeclared(n, "{{") }
