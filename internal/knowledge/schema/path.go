package schema

import (
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
)

// Step is one part of a Path: a key of a map, or an item of a list.
type Step struct {
	Key    string
	IsItem bool
	Index  int

	// in is the type of the map that has the key.
	in *Type
}

// Item returns the step to an item of a list.
func Item(index int) Step { return Step{IsItem: true, Index: index} }

// Path leads to a value of a document.
type Path []Step

// String writes the path as in spec.containers[0].name.
func (p Path) String() string { return p.after("") }

func (p Path) after(start string) string {
	var out strings.Builder
	out.WriteString(start)
	for _, step := range p {
		if step.IsItem {
			out.WriteString("[" + strconv.Itoa(step.Index) + "]")
			continue
		}
		if out.Len() > 0 {
			out.WriteByte('.')
		}
		out.WriteString(say.Value(step.Key))
	}
	return out.String()
}

// pattern writes the path without its indexes, as in spec.containers[].name.
func (p Path) pattern() string {
	var pattern string
	for _, step := range p {
		if step.IsItem {
			pattern += "[]"
		} else {
			pattern = dotted(pattern, say.Value(step.Key))
		}
	}
	return pattern
}

func dotted(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
