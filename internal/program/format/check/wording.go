package check

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// RenameOrRemove is the hint for a name that is close to no known one.
const RenameOrRemove = "correct the name, or remove it"

// Suggest is say.Choose for a list from a table.
func Suggest(known table.Words, word string) string {
	return say.Choose(word, slices.Collect(known.All()))
}

// Show is say.Quote for a span.
func Show(s source.Span) string { return say.Quote(s.String()) }

// OneOf reports whether a word is among the names. If not, it records a fault such as `"x" is not a stage`.
func OneOf(judge verdict, code fault.Code, word source.Span, known table.Words, noun string) bool {
	if known.Has(word.String()) {
		return true
	}
	judge(code, word, Show(word)+" is not "+noun, Suggest(known, word.String()))
	return false
}
