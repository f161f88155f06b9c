package kubelet

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/text/source"
)

type origin uint8

const (
	fromFile origin = iota
	fromFlag
	fromStock
	fromDefault
)

// value is what a setting is on some versions. With no Node, it is unset.
type value struct {
	*source.Node
	// key is the name as it was written, and name as a message gives it.
	key     *source.Node
	name    string
	on      Versions
	origin  origin
	unknown bool
}

func (v value) only(on Versions) value { v.on &= on; return v }

// named returns the value with the blame on its name.
func (v value) named() value { v.Node = nil; return v }

func (v value) isScalar() bool {
	return v.Node != nil && v.Kind != source.Map && v.Kind != source.List
}

func (v value) span() source.Span {
	if v.key != nil && (!v.isScalar() || v.Kind == source.Null) {
		return v.key.Span()
	}
	// The value of a flag may come from a stock environment file.
	return v.Span().Or(v.key.Span())
}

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

// describe names a number, boolean or duration beside another, with its origin if nobody wrote it.
func (v value) describe() string {
	text := v.name + " " + shown(v.text())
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

// shown makes a user's key or short value fit to stand in a sentence.
func shown(text string) string {
	const longest = 80
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// sight is how much of what the kubelet reads is in the input.
type sight uint8

const (
	seesAll sight = iota
	// seesFile is for a config file whose command line is not there.
	seesFile
	// seesPart is for when anything at all may be set elsewhere.
	seesPart
)

// settings are one kubelet's effective settings, and the faults found in them.
type settings struct {
	Platform
	sight sight
	// program stands for the command, which is blamed for a flag that it lacks.
	program value
	// given holds the layers of each field or flag-only setting, the winner last.
	given map[string][]value
	// paths are the keys of given, in the order met.
	paths []string
	// stock is what OpenShift sets below them.
	stock map[string][]value
	// mistyped are the values that do not decode.
	mistyped map[*source.Node]bool
	// autoSized is where the node works out its own systemReserved.
	autoSized Versions

	faults []*Fault
	seen   map[faultKey]*Fault
}

func (s *settings) set(path string, v value) {
	if s.given == nil {
		s.given = map[string][]value{}
	}
	if s.given[path] == nil {
		s.paths = append(s.paths, path)
	}
	// A layer that is wholly covered is let go, so that the stack stays short.
	s.given[path] = append(slices.DeleteFunc(s.given[path], func(old value) bool { return old.on&^v.on == 0 }), v)
}

// last returns the layer of a setting that was given last, or the zero value.
func (s *settings) last(path string) value {
	if layers := s.given[path]; len(layers) > 0 {
		return layers[len(layers)-1]
	}
	return value{}
}

// each yields the effective values of a setting, each with the versions on
// which it holds. Where the value cannot be known, it yields nothing.
func (s *settings) each(path string) iter.Seq[value] {
	return func(yield func(value) bool) {
		left := s.Versions
		for _, layers := range [...][]value{s.given[path], s.stock[path]} {
			for _, v := range slices.Backward(layers) {
				v.on &= left
				if left &^= v.on; v.on != 0 && !v.unknown && !yield(v) {
					return
				}
			}
		}
		if left != 0 && s.sight != seesPart {
			yield(defaultOf(path).only(left))
		}
	}
}

func defaultOf(path string) value {
	v := value{name: path, on: everyVersion, origin: fromDefault}
	if field := fieldTable()[path]; field != nil {
		v.Node = field.fallback
	}
	return v
}

// written yields those of the effective values that a user wrote.
func (s *settings) written(path string) iter.Seq[value] {
	return func(yield func(value) bool) {
		if s.given[path] == nil {
			return
		}
		for v := range s.each(path) {
			if v.origin <= fromFlag && v.Node != nil && !yield(v) {
				return
			}
		}
	}
}

// pairs yields the effective values of two settings that hold together, if a user wrote either.
func (s *settings) pairs(pathA, pathB string) iter.Seq2[value, value] {
	return func(yield func(value, value) bool) {
		if s.given[pathA] == nil && s.given[pathB] == nil {
			return
		}
		for a := range s.each(pathA) {
			for b := range s.each(pathB) {
				if on := a.on & b.on; on != 0 && !yield(a.only(on), b.only(on)) {
					return
				}
			}
		}
	}
}

// where returns the versions on which a setting is known to read as the text. Unset reads as "".
func (s *settings) where(path, text string) (on Versions) {
	for v := range s.each(path) {
		if v.text() == text {
			on |= v.on
		}
	}
	return on
}

// child returns an entry of a map, or with no key an item of a list.
func (s *settings) child(v value, f source.Field) value {
	v.Node = f.Value
	v.unknown = f.Value != nil && (f.Value.Unknown || s.mistyped[f.Value])
	if f.Key != nil {
		separator := "."
		if v.origin == fromFlag {
			separator = " "
		}
		v.key, v.name, v.unknown = f.Key, v.name+separator+shown(f.Key.Value), v.unknown || f.Key.Unknown
	}
	return v
}

// member returns the entry of a map with the key, which is unset if there is none.
func (s *settings) member(v value, key string) value {
	if f := v.Field(key); f.Key != nil {
		return s.child(v, f)
	}
	if v.key == nil {
		v.key = v.Node
	}
	v.Node, v.name = nil, v.name+"."+key
	return v
}

// entries yields the known entries of a map that a user wrote, by key.
func (s *settings) entries(path string) iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for v := range s.written(path) {
			for _, f := range v.Entries() {
				if entry := s.child(v, f); !entry.unknown && !yield(f.Key.Value, entry) {
					return
				}
			}
		}
	}
}

// items returns the known items of a list, and whether that is all of them.
func (s *settings) items(list value) (items []value, all bool) {
	for _, item := range list.List() {
		if v := s.child(list, source.Field{Value: item}); !v.unknown {
			items = append(items, v)
		}
	}
	return items, len(items) == len(list.List())
}

// listed yields the known items of a list that a user wrote.
func (s *settings) listed(path string) iter.Seq[value] {
	return func(yield func(value) bool) {
		for list := range s.written(path) {
			items, _ := s.items(list)
			for _, item := range items {
				if !yield(item) {
					return
				}
			}
		}
	}
}
