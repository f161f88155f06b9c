package check

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/knowledge/fault"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
)

// RenameOrRemove is the hint for a name that is close to no known one.
const RenameOrRemove = "correct the name, or remove it"

// maxListed is how many names a hint spells out.
const maxListed = 12

// Suggest returns a hint for a word that is not one of the names.
func Suggest(known table.Words, word string) string {
	if nearest, found := spelling.Nearest(word, known.All()); found {
		return "did you mean " + Quote(nearest) + "?"
	}
	all := slices.Collect(known.All())
	last := len(all) - 1
	switch {
	case last == 0:
		return "write " + all[0]
	case last < maxListed:
		return "write " + strings.Join(all[:last], ", ") + " or " + all[last]
	}
	return RenameOrRemove
}

// OneOf reports a word that is not among the names, as in `"x" is not a stage`.
func OneOf(judge verdict, kind fault.Code, word source.Span, known table.Words, noun string) bool {
	if known.Has(word.String()) {
		return true
	}
	judge(kind, word, Show(word)+" is not "+noun, Suggest(known, word.String()))
	return false
}

// maxQuoted is how many characters of a value a problem repeats.
const maxQuoted = 80

// Quote quotes a value for a message, and cuts a long one short.
func Quote(value string) string {
	// Only the start of a huge value is decoded.
	runes := []rune(value[:min(len(value), utf8.UTFMax*(maxQuoted+1))])
	if len(runes) > maxQuoted {
		value = string(runes[:maxQuoted]) + "…"
	}
	if strings.Contains(value, `"`) && strconv.CanBackquote(value) {
		return "`" + value + "`"
	}
	return strconv.Quote(value)
}

// Show quotes the text of a span.
func Show(s source.Span) string { return Quote(s.String()) }
