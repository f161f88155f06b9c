package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// shape is a type on its way to the text form of internal/knowledge/schema.
type shape struct {
	// name is a scalar, a line of the table, or any finished text. It is empty for the others.
	name string
	// bracket is "[" or "map[" for a collection of elem.
	bracket string
	elem    *shape
	fields  map[string]*member
	open    bool
	limits  []string
	// choices are the values of a string in one release, before releases are merged.
	choices []string
}

type member struct {
	*shape
	required bool
	// versions are the ranges of releases that have the field, if not all that have its parent.
	versions string
}

func named(name string) *shape { return &shape{name: name} }

func newStruct() *shape { return &shape{fields: map[string]*member{}} }

// limit adds a constraint, in place of an earlier one with its name.
func (s *shape) limit(name string, values ...string) {
	s.drop(name)
	if len(values) > 0 {
		words := make([]string, len(values))
		for i, value := range values {
			words[i] = word(value)
		}
		name += "=" + strings.Join(words, "|")
	}
	s.limits = append(s.limits, name)
}

func (s *shape) drop(name string) {
	s.limits = slices.DeleteFunc(s.limits, func(l string) bool { return l == name || strings.HasPrefix(l, name+"=") })
}

func word(s string) string {
	if s == "" || strings.ContainsAny(s, " \t\n!:=|()[]{}\"'`\\") || strings.HasPrefix(s, "...") {
		return strconv.Quote(s)
	}
	return s
}

// table holds the named types, and which of them are kinds.
type table struct {
	types map[string]*shape
	kinds map[string]bool
	lines map[string]string
}

func newTable() *table {
	return &table{types: map[string]*shape{}, kinds: map[string]bool{}, lines: map[string]string{}}
}

// String writes the kinds and all that they refer to, sorted by name.
func (t *table) String() string {
	for kind := range t.kinds {
		t.write(kind)
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.lines)) {
		out.WriteString(name + "\t" + t.lines[name] + "\n")
	}
	return out.String()
}

func (t *table) write(name string) {
	if _, done := t.lines[name]; !done && t.types[name] != nil {
		t.lines[name] = ""
		t.lines[name] = t.text(t.types[name])
	}
}

// longestInline is the length past which a nested type gets a line of its own,
// named by its hash, so that it is stored once and parsed only when reached.
const longestInline = 120

func (t *table) nested(s *shape) string {
	text := t.text(s)
	if len(text) <= longestInline {
		return text
	}
	name := fmt.Sprintf("#%.4x", sha256.Sum256([]byte(text)))
	if old, taken := t.lines[name]; taken && old != text {
		return text
	}
	t.lines[name] = text
	return name
}

func (t *table) text(s *shape) string {
	text := s.name
	switch {
	case s.elem != nil:
		text = s.bracket + t.nested(s.elem) + "]"
	case s.fields != nil:
		text = t.structText(s)
	default:
		t.write(strings.Trim(s.name, "[]"))
	}
	if len(s.limits) > 0 {
		text += "(" + strings.Join(s.limits, " ") + ")"
	}
	return text
}

func (t *table) structText(s *shape) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(s.fields)) {
		colon := ":"
		if s.fields[name].required {
			colon = "!:"
		}
		if versions := s.fields[name].versions; versions != "" {
			colon = "@" + versions + colon
		}
		entries = append(entries, word(name)+colon+t.nested(s.fields[name].shape))
	}
	if s.open {
		entries = append(entries, "...")
	}
	return "{" + strings.Join(entries, " ") + "}"
}
