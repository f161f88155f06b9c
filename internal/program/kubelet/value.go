package kubelet

import (
	"strconv"
	"time"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/text/source"
)

type origin uint8

const (
	fromFile origin = iota
	fromFlag
	fromStock
	fromDefault
)

// value is what a setting is on some platforms. With no Node, it is unset.
type value struct {
	*source.Node
	// key is the name as it was written, and name as a message gives it.
	key     *source.Node
	name    string
	on      subset
	origin  origin
	unknown bool
}

// unknownValue is for a setting that is given, but not in the input.
var unknownValue = value{on: everywhere, unknown: true}

// subjectAt returns something to blame that is no setting, such as a file or the command.
func subjectAt(span source.Span, name string) value {
	return value{key: source.New(source.String, "", span), name: name, on: everywhere}
}

func defaultOf(path string) value {
	v := value{name: path, on: everywhere, origin: fromDefault}
	if field := fieldTable()[path]; field != nil && field.defaultValue != nil {
		v.Node = field.defaultValue()
	}
	return v
}

func (v value) only(on subset) value {
	v.on &= on
	return v
}

func (v value) except(on subset) value { return v.only(^on) }

// named returns the name alone, for a fault that points at it and does not quote the value.
func (v value) named() value {
	v.Node = nil
	return v
}

// part returns a flag's value with the blame on a part of its argument.
func (v value) part(word source.Word) value {
	v.Node = stringNode(word)
	return v
}

func (v value) isScalar() bool { return isScalar(v.Node) }

func isScalar(n *source.Node) bool { return n != nil && n.Kind != source.Map && n.Kind != source.List }

// span returns the place to blame: a scalar itself, and otherwise its name.
func (v value) span() source.Span {
	if v.key != nil && (!v.isScalar() || v.Kind == source.Null) {
		return v.key.Span()
	}
	// The value of a flag may come from a stock environment file.
	return v.Span().Or(v.key.Span())
}

// written reports whether the value is in a user's file.
func (v value) written() bool { return v.span().File() != "" }

func (v value) text() string {
	if v.Node == nil {
		return ""
	}
	return v.Value
}

func (v value) isEmpty() bool { return v.text() == "" && len(v.List())+len(v.Entries()) == 0 }

// number returns an integer or a fraction, or a duration in nanoseconds.
func (v value) number() float64 { return parseNumber(v.text()) }

func parseNumber(text string) float64 {
	if duration, err := time.ParseDuration(text); err == nil {
		return float64(duration)
	}
	number, _ := strconv.ParseFloat(text, 64)
	return number
}

// quoted begins a message: it is the name, and the value if that is a scalar.
func (v value) quoted() string {
	switch {
	case !v.isScalar():
		return v.name
	case v.Is(source.Int) || v.Is(source.Bool):
		return v.name + " " + v.Value
	}
	return v.name + " " + say.Quote(v.Value)
}

// describe names a number, boolean or duration beside another, with its origin if nobody wrote it.
func (v value) describe() string {
	text := v.name + " " + say.Name(v.text())
	switch {
	case v.Node == nil:
		return v.name + " (unset)"
	case v.origin == fromDefault:
		return text + " (the default)"
	case v.origin == fromStock:
		return text + " (OpenShift's stock value)"
	}
	return text
}

func entry(key string, n *source.Node) source.Field {
	return source.Field{Key: source.New(source.String, key, n.Span()), Value: n}
}

func mapNode(at source.Span, fields ...source.Field) *source.Node {
	n := source.New(source.Map, "", at)
	n.Fields = fields
	return n
}
