package kubelet

import (
	"iter"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/text/source"
)

// coverage is how much of what the kubelet reads is in the input.
type coverage uint8

const (
	complete coverage = iota
	// withoutFlags is for a config file whose command line is not there.
	withoutFlags
	// incomplete is for when anything at all may be set elsewhere.
	incomplete
)

// settings are one kubelet's effective settings on each platform, and the faults found in them.
type settings struct {
	platforms
	// openShift is set for OpenShift's build, which takes more labels and gates than upstream's.
	openShift bool
	// newer is set when the real kubelet is newer than the tables, and may know more names.
	newer bool
	// throughOperator is set for settings that the Machine Config Operator passes on.
	throughOperator bool
	// cgroupV1 and partial are as in DryRun.
	cgroupV1, partial bool
	input             coverage

	// program stands for the command, which is blamed for a flag that it lacks.
	program value
	// given holds the layers of each field or flag-only setting, the winner last.
	given map[string][]value
	// paths are the keys of given, in the order met.
	paths []string
	// stock is what OpenShift sets below them.
	stock stockSettings
	// mistyped are the values that do not decode.
	mistyped map[*source.Node]bool
	// autoSized is where the node works out its own systemReserved.
	autoSized subset
	// read holds the config files that were judged.
	read []*source.Text

	faults []*draft
	seen   map[draftKey]*draft
}

func (s *settings) set(path string, v value) {
	if s.given == nil {
		s.given = map[string][]value{}
	}
	if s.given[path] == nil {
		s.paths = append(s.paths, path)
	}
	// A layer that is wholly covered is let go, so that the stack stays short.
	isCovered := func(old value) bool { return old.on&s.all()&^v.on == 0 }
	s.given[path] = append(slices.DeleteFunc(s.given[path], isCovered), v)
}

// last returns the layer of a setting that was given last, or the zero value.
func (s *settings) last(path string) value {
	if layers := s.given[path]; len(layers) > 0 {
		return layers[len(layers)-1]
	}
	return value{}
}

// each yields the effective values of a setting, each with the platforms on
// which it holds. Where the value cannot be known, it yields nothing.
func (s *settings) each(path string) iter.Seq[value] {
	return func(yield func(value) bool) {
		left := s.all()
		for _, layers := range [...][]value{s.given[path], s.stockValues(s.stock, path)} {
			for _, v := range slices.Backward(layers) {
				v.on &= left
				left &^= v.on
				if v.on != 0 && !v.unknown && !yield(v) {
					return
				}
			}
		}
		if left != 0 && s.input != incomplete {
			yield(defaultOf(path).only(left))
		}
	}
}

// written yields those of the effective values that a user wrote.
func (s *settings) written(path string) iter.Seq[value] {
	return func(yield func(value) bool) {
		if s.given[path] == nil {
			return
		}
		for v := range s.each(path) {
			byUser := v.origin == fromFile || v.origin == fromFlag
			if byUser && v.Node != nil && !yield(v) {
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

// where returns the platforms on which a setting is known to read as the text. Unset reads as "".
func (s *settings) where(path, text string) (on subset) {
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
		v.key = f.Key
		v.name += separator + say.Name(f.Key.Value)
		v.unknown = v.unknown || f.Key.Unknown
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
	v.Node = nil
	v.name += "." + key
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
