package render

import (
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Markers renders a file for envsubst, or for a script that replaces markers such as %NAME%. No value is known.
// Only the holes that YAML cannot read are replaced: the others are judged where they stand, as in any file.
// It gives no variant for a file that has none of those, or that has the actions of a template language.
func Markers(t *source.Text) Result {
	var out Output
	at := 0
	for _, hole := range template.Unreadable(t) {
		out = append(out, Copy(t.Span(at, hole.Start))...)
		out = append(out, Hole(t.Data[hole.Start:hole.End], t.Span(hole.Start, hole.End))...)
		at = hole.End
	}
	if at == 0 {
		return Result{}
	}
	return Result{Variants: []Variant{{Output: append(out, Copy(t.Span(at, len(t.Data)))...)}}}
}
