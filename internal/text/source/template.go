package source

import (
	"path"
	"slices"
	"strings"
)

// AwaitsRendering reports whether the span is on a line with ${name} or {NAME},
// in a file whose name says that it is a template. In any other file those may
// be meant for systemd or a shell.
func (s Span) AwaitsRendering() bool {
	if !isTemplateName(s.File()) {
		return false
	}
	const reach = 200
	line := s.Text.Line(s.Text.LineOf(s.Start))
	near := s.Text.Span(max(line.Start, s.Start-reach), min(line.End, s.End+reach)).String()
	for {
		before, rest, found := strings.Cut(near, "{")
		name, _, closed := strings.Cut(rest, "}")
		if !found || !closed {
			return false
		}
		if strings.HasSuffix(before, "$") || IsMarker(name) {
			return true
		}
		near = rest
	}
}

// isTemplateName knows the endings of templates that take ${name}, as in a.yaml.tmpl or a.tmpl.yaml.
func isTemplateName(file string) bool {
	endings := strings.Split(path.Base(file), ".")[1:]
	return slices.ContainsFunc(endings, func(ending string) bool {
		return slices.Contains([]string{"in", "tmpl", "tpl", "tftpl", "template", "envsubst"}, ending)
	})
}

// IsMarker reports whether a word is a NAME_IN_CAPITALS, such as a script replaces.
func IsMarker(word string) bool {
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.ContainsAny(word, capitals) && strings.Contains(word, "_") && strings.Trim(word, capitals+"0123456789_") == ""
}
