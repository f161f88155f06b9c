package schema

import (
	"math"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// FileMode is an integer that people write in octal.
var FileMode = &Type{Form: Int, limits: limits{is64Bit: true}}

func (w *walker) wrongType(at source.Field, t *Type) {
	value := at.Value
	found := w.valueFault(WrongType, at, "must be "+t.Form.String()+", but is "+described(value), w.typeHint(value, t.Form))
	found.Meant = literal(value, t)
	if found.Meant != "" {
		found.Hint = literalHint(value, found.Meant, t)
		found.Fix = value.Replace(found.Meant)
	}
	w.add(found)
}

func (t *Type) refusesStrings() bool {
	return t.Form == Struct || t.Form == Map || t.Form == List || t.Form == Bool || t.Form == Int || t.Form == Number
}

// filledString is for a hole that its quotes or its | make a string. The key is blamed, since no fault stands in a hole.
func (w *walker) filledString(at source.Field, t *Type) (converted *source.Node) {
	hint := "remove the quotes"
	if at.Value.IsBlock() {
		hint = "remove the " + at.Value.Span().Slice(0, 1).String() + " after the key"
	}
	found := w.valueFault(WrongType, at, "must be "+t.Form.String()+", but is a string whatever fills it in", hint)
	found.At = at.Key.Span().Or(at.Value.Span().Slice(0, 1))
	// Another tool may yet read the output and convert it.
	found.Doubt = fault.Unsure
	w.add(found)
	if w.Convert != nil {
		converted, _ = w.Convert(at.Value, t.Form)
	}
	return converted
}

// described says what a value is, as in: the string "true".
func described(n *source.Node) string {
	// A text of several lines is a file's content, and may hold a key.
	isText := strings.Contains(n.Value, "\n")
	switch {
	case !isScalar(n) || n.Kind == source.Null || isText || n.Span().IsSecret():
		return n.Kind.String()
	case n.Kind == source.String:
		return "the string " + shown(n)
	case n.Kind == source.Bool:
		return "the boolean " + shown(n)
	}
	return "the number " + shown(n)
}

// literal returns the scalar with its quotes put right, or "" if that is not all that is wrong.
func literal(value *source.Node, t *Type) string {
	text := value.Value
	switch {
	case !isScalar(value) || value.Kind == source.Null:
	case t.Form == String:
		// The text as written, since 1.10 and 0644 are no longer that as numbers.
		return strconv.Quote(value.Span().String())
	case value.Kind != source.String:
	case t.Form == Bool && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return strings.ToLower(text)
	case t == FileMode:
		// Without a leading zero, it cannot be told whether 420 is octal.
		mode, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0o"), 8, 12)
		if err == nil && text[0] == '0' {
			return value.ModeLiteral(int(mode))
		}
	case t.Form == Int:
		n, err := strconv.ParseInt(text, 10, 64)
		if err == nil && strconv.FormatInt(n, 10) == text {
			return text
		}
	case t.Form == Number:
		n, err := strconv.ParseFloat(text, 64)
		isFinite := !math.IsNaN(n) && !math.IsInf(n, 0)
		if err == nil && isFinite && strconv.FormatFloat(n, 'f', -1, 64) == text {
			return text
		}
	}
	return ""
}

func literalHint(value *source.Node, literal string, t *Type) string {
	advice := "remove the quotes"
	switch {
	case t == FileMode:
		return "write " + literal
	case t.Form == String:
		advice = "put it in quotes"
	}
	if value.Span().IsSecret() {
		return advice
	}
	return advice + ": " + say.Value(literal)
}

func (w *walker) typeHint(value *source.Node, want Form) string {
	// JSON and TOML have brackets where YAML has dashes.
	isYAML := !value.JSON && w.Notation != BySection
	switch {
	case value.Kind == source.Null:
		return "remove the empty item"
	case want == List && isYAML:
		return `write it as a list, with "- " before each item`
	case want == List && value.Kind == source.Map && !value.JSON:
		return "make it a list; in TOML, write [[" + w.path.after(w.Path) + "]]"
	case want == List:
		return "put it in square brackets"
	case want == Bool:
		return "write true or false"
	case want == Duration:
		return "write a number with a unit, such as 30s"
	case isYAML && value.Kind == source.List && want.kind() == source.Map:
		return `remove the "- ", and write key: value lines`
	case isYAML && value.Kind == source.Map && want == String:
		return "write a string: put it in quotes, or begin a block with |"
	}
	return "write " + want.String()
}
