package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Fault is a way in which a value departs from its type.
type Fault uint8

// The faults. A Go decoder fails on WrongType, BadQuantity, BadDuration and BadBase64.
const (
	WrongType Fault = iota + 1
	UnknownKey
	KeyCase
	RepeatedKey
	Missing
	NotInEnum
	OutOfBounds
	WrongLength
	NoMatch
	RepeatedItem
	BadQuantity
	BadDuration
	BadBase64
	BadFormat
	Placeholder
)

// Problem is one fault at one place.
type Problem struct {
	Fault Fault
	// Path leads to the value, as spec.containers[0].name does. For Missing it leads to the map.
	Path string
	// Field is the entry at fault; an item of a list has no Key. For RepeatedKey
	// it is the entry that lost, and for Missing the map.
	source.Field
	// Type is that of the value, or for a fault of a key that of its map.
	Type *Type
	// Want is the field's name for Missing and KeyCase, the key beside which an UnknownKey
	// would be known, and otherwise the bound, pattern or format.
	Want string
	// Required is set on an UnknownKey or KeyCase that leaves a required field missing.
	Required bool
}

func (p Problem) aboutKey() bool {
	return p.Fault == UnknownKey || p.Fault == KeyCase || p.Fault == RepeatedKey
}

// At returns the place to blame.
func (p Problem) At() source.Span {
	if p.Key != nil && (p.aboutKey() || p.Fault == Placeholder || p.Value.Kind == source.Map || p.Value.Kind == source.List) {
		return p.Key.Span()
	}
	return p.Value.Span()
}

// Meant returns the field name or allowed value that was probably meant, or "".
func (p Problem) Meant() (name string) {
	switch p.Fault {
	case KeyCase:
		name = p.Want
	case UnknownKey:
		name, _ = spelling.Nearest(p.Key.Value, p.Type.Names())
	case NotInEnum:
		name, _ = spelling.Nearest(p.Value.Value, slices.Values(p.Type.enum))
	}
	return name
}

// Describe says what is wrong, as a clause that a rule can go on from. It never shows a concealed value.
func (p Problem) Describe() string {
	path := p.Path
	if path == "" {
		path = "the document"
	}
	switch p.Fault {
	case WrongType:
		return fmt.Sprintf("%s must be %s, but is %s", path, p.Type.Form, p.found())
	case UnknownKey:
		return "unknown field " + path
	case KeyCase:
		return fmt.Sprintf("%s has the wrong letter case for the field %s", path, p.Want)
	case RepeatedKey:
		return fmt.Sprintf("duplicate key %s is given again further on", path)
	case Missing:
		return fmt.Sprintf("the required field %s is missing", strings.TrimPrefix(p.Path+"."+p.Want, "."))
	case NotInEnum:
		return fmt.Sprintf("%s has the unsupported value %s", path, p.shown())
	case OutOfBounds:
		return fmt.Sprintf("%s is %s, but must be %s", path, p.shown(), p.Want)
	case WrongLength:
		if p.Value.Kind == source.String && p.Value.Value == "" {
			return path + " must not be empty"
		}
		return fmt.Sprintf("%s must have %s", path, p.Want)
	case NoMatch:
		return fmt.Sprintf("%s has the invalid value %s", path, p.shown())
	case RepeatedItem:
		return fmt.Sprintf("%s is a duplicate of an earlier item", path)
	case BadQuantity:
		return fmt.Sprintf("%s is %s, which is not a quantity", path, p.shown())
	case BadDuration:
		return fmt.Sprintf("%s is %s, which is not a duration", path, p.shown())
	case BadBase64:
		return path + " is not valid base64"
	case Placeholder:
		return fmt.Sprintf("%s is the unrendered template placeholder %s", path, p.unlessSecret(p.Value.Span().String()))
	}
	return fmt.Sprintf("%s is %s, which is not %s", path, p.shown(), p.Want)
}

// Hint says what to write instead.
func (p Problem) Hint() string {
	if meant := p.Meant(); meant != "" {
		return "write " + meant
	}
	switch p.Fault {
	case WrongType:
		return p.typeHint()
	case UnknownKey:
		return p.keyHint()
	case RepeatedKey:
		return "keep one of the two; only the last counts"
	case Missing:
		return "add " + p.Want
	case NotInEnum:
		return "use one of: " + listed(slices.DeleteFunc(slices.Clone(p.Type.enum), func(s string) bool { return s == "" }))
	case NoMatch:
		return "it must match " + p.Want
	case RepeatedItem:
		if p.Want != "" {
			return "give each item its own " + p.Want
		}
		return "remove one of the two"
	case BadQuantity:
		return "write a number with a suffix such as m, Mi, Gi or G, and no B: 500m, 2Gi"
	case BadDuration:
		return "write a number with a unit of ms, s, m or h: 30s, 1h30m"
	case BadBase64:
		return "encode the value with base64 -w0, padding included"
	case Placeholder:
		return "render the template first"
	case OutOfBounds, WrongLength:
		return "make it " + p.Want
	}
	return "write " + p.Want
}

func (p Problem) keyHint() string {
	if p.Want != "" {
		return fmt.Sprintf("move %s out, to the same depth as %s", p.Key.Value, p.Want)
	}
	for _, f := range p.Type.fields {
		if inner := f.of.resolve(); inner.Form == Struct && f.name != "status" && inner.field(p.Key.Value) != nil {
			return fmt.Sprintf("indent %s under %s", p.Key.Value, f.name)
		}
	}
	if len(p.Type.fields) == 0 {
		return "remove it"
	}
	return "remove it, or check its indentation; the fields here are " + listed(slices.Collect(p.Type.Names()))
}

func (p Problem) typeHint() string {
	literal := p.literal()
	switch {
	case literal != "":
		advice := "put it in quotes"
		if p.Value.Kind == source.String {
			advice = "remove the quotes"
		}
		if p.Value.Span().IsSecret() {
			return advice
		}
		return advice + ": " + shorten(literal)
	case p.Value.Kind == source.Null:
		return "remove the empty item"
	case p.Type.Form == List:
		return `write it as a list, with "- " before each item`
	case p.Type.Form == Bool:
		return "write true or false"
	case p.Type.Form == Duration:
		return "write a number with a unit, such as 30s"
	case p.Value.Kind == source.List && (p.Type.Form == Struct || p.Type.Form == Map):
		return `remove the "- ", and write key: value lines`
	case p.Value.Kind == source.Map && p.Type.Form == String:
		return "write a string: put it in quotes, or begin a block with |"
	}
	return "write " + p.Type.Form.String()
}

// Fix returns the edits for a problem that has one right answer.
func (p Problem) Fix() []source.Edit {
	if p.Fault == KeyCase {
		return p.Rename(p.Want)
	}
	if literal := p.literal(); p.Fault == WrongType && literal != "" {
		return p.Value.Replace(literal)
	}
	return nil
}

// literal returns the scalar with its quotes put right, or "" if that is not all that is wrong.
func (p Problem) literal() string {
	value, form := p.Value, p.Type.Form
	switch {
	case value.Kind == source.Map || value.Kind == source.List || value.Kind == source.Null:
		return ""
	case form == String:
		// The text as written, since 1.10 and 0644 are no longer that as numbers.
		return strconv.Quote(value.Span().String())
	case !value.Quoted():
		return ""
	case form == Bool && (strings.EqualFold(value.Value, "true") || strings.EqualFold(value.Value, "false")):
		return strings.ToLower(value.Value)
	case form == Int:
		if n, err := strconv.ParseInt(value.Value, 10, 64); err == nil && strconv.FormatInt(n, 10) == value.Value {
			return value.Value
		}
	case form == Number:
		if n, err := strconv.ParseFloat(value.Value, 64); err == nil && strconv.FormatFloat(n, 'f', -1, 64) == value.Value && n-n == 0 {
			return value.Value
		}
	}
	return ""
}

func (p Problem) found() string {
	switch kind := p.Value.Kind; {
	case kind == source.Map || kind == source.List || kind == source.Null || p.Value.Span().IsSecret():
		return kind.String()
	case kind == source.String:
		return "the string " + p.shown()
	case kind == source.Bool:
		return "the boolean " + p.shown()
	}
	return "the number " + p.shown()
}

func (p Problem) shown() string {
	if p.Value.Kind == source.String {
		return p.unlessSecret(strconv.Quote(shorten(p.Value.Value)))
	}
	if written := p.Value.Span().String(); written != "" {
		return p.unlessSecret(written)
	}
	return p.unlessSecret(p.Value.Value)
}

func (p Problem) unlessSecret(text string) string {
	if p.Value.Span().IsSecret() {
		return "(concealed)"
	}
	return shorten(text)
}

const (
	longestShown = 80
	mostListed   = 16
)

func shorten(s string) string {
	if len(s) > longestShown+len(`"…"`) {
		return strings.ToValidUTF8(s[:longestShown], "") + "…"
	}
	return s
}

func listed(names []string) string {
	if len(names) > mostListed {
		names = append(names[:mostListed:mostListed], "…")
	}
	return strings.Join(names, ", ")
}
