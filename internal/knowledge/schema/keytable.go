package schema

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// ObsoleteSyntax is the type, in a key table, of a key that the program knows and no longer acts on.
const ObsoleteSyntax = "obsolete"

// FromTable returns the type that a key table describes. docs/extending.md gives its form.
// The table is part of the program, so a malformed one is a bug, and panics.
func FromTable(tsv string) *Type {
	root := &draft{}
	var component target.Component
	for row := range table.Rows(tsv) {
		var versions target.Ranges[target.Version]
		// A fourth column has the name of the component, and the versions of a whole row.
		for _, column := range row.Columns()[3:] {
			component = table.Must(target.ParseComponent(column))
			versions = table.Must(target.ParseRanges(row.Get(column), target.ParseVersion))
		}
		section := root.section(row.Get("section"))
		for _, text := range row.List("keys") {
			text, required := strings.CutSuffix(text, "!")
			key := table.Must(parseKey(text))
			if key.Versions == nil {
				key.Versions = versions
			} else if component == "" {
				panic("malformed table: it names no component for " + text)
			}
			key.Required = required
			d := section.child(key.Name)
			d.key = key
			d.syntax = row.Get("type")
		}
	}
	return root.finish(component)
}

// draft is a key of a table that is being read. Rows may give it a type and keys of its own in any order.
type draft struct {
	key      Key
	syntax   string
	isList   bool
	children map[string]*draft
}

func (d *draft) child(name string) *draft {
	if d.children == nil {
		d.children = map[string]*draft{}
	}
	if d.children[name] == nil {
		d.children[name] = &draft{key: Key{Name: name}}
	}
	return d.children[name]
}

// section returns the draft at a dotted path such as registry[].mirror[].
func (d *draft) section(path string) *draft {
	for part := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		name, isList := strings.CutSuffix(part, "[]")
		d = d.child(name)
		d.isList = isList
	}
	return d
}

func (d *draft) finish(component target.Component) *Type {
	if d.children == nil {
		return typeNamed(d.syntax)
	}
	t := &Type{Form: Struct, Component: component}
	for name, child := range d.children {
		key := child.key
		key.Type = child.finish(component)
		// These programs ask only that a required key be there.
		key.Type.nullable = key.Required
		if name == "*" {
			t.elem = key.Type
		} else {
			t.fields = append(t.fields, key)
		}
	}
	t.sortFields()
	if d.isList {
		return &Type{Form: List, elem: t}
	}
	return t
}

// typeNamed returns the type for a word of the type column. One that only its format knows is a string.
func typeNamed(syntax string) *Type {
	t := &Type{Form: String, Syntax: syntax}
	switch syntax {
	case "any", ObsoleteSyntax:
		t.Form = Any
	case "bool":
		t.Form = Bool
	case "int":
		t.Form = Int
	case "number":
		t.Form = Number
	case "map":
		t.Form = Map
		t.elem = anything
	case "list":
		t.Form = List
		t.elem = anything
	case "strings":
		t.Form = List
		t.elem = &Type{Form: String}
	}
	if choices := t.Choices(); choices != "" {
		// An empty value stands for the default.
		t.enum = append(slices.Collect(choices.All()), "")
	}
	return t
}

// Choices returns the values that a key table lists for the type, or "" if it lists none.
func (t *Type) Choices() table.Words {
	if !strings.Contains(t.Syntax, "|") {
		return ""
	}
	return table.Words(strings.TrimSpace(strings.ReplaceAll(t.Syntax, "|", " ")))
}
