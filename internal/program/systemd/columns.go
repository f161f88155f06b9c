package systemd

import (
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Columns is a line of tmpfiles.d or sysusers.d in its parts.
type Columns struct {
	// Words are without their quotes and escapes.
	Words []source.Word
	// Rest is what follows the last column, as it is written.
	Rest source.Word
	// OpenQuote or BadEscape is set where the line cannot be split.
	OpenQuote, BadEscape source.Word
}

// SplitColumns takes up to count words off a line. With escapes, C escapes in them are decoded.
func SplitColumns(line source.Word, count int, escapes bool, version target.Systemd) Columns {
	words := split(behaviourOf(BuildOf(version)), line, quoted)
	if escapes {
		words.syntax = escaped
	}
	var columns Columns
	for len(columns.Words) < count {
		arg, ok := words.next()
		if !ok || words.badEscape.Value != "" {
			columns.OpenQuote, columns.BadEscape = words.openQuote, words.badEscape
			return columns
		}
		columns.Words = append(columns.Words, arg.Word)
	}
	for words.at < len(line.Value) && isSpace(line.Value[words.at]) {
		words.at++
	}
	columns.Rest = line.From(words.at)
	return columns
}

// UnknownEscapeIn returns the first backslash in a text that starts no C escape, with what follows it.
func UnknownEscapeIn(text source.Word, version target.Systemd) (escape source.Word, found bool) {
	words := split(behaviourOf(BuildOf(version)), text, escaped)
	for words.at < len(text.Value) && words.badEscape.Value == "" {
		if text.Value[words.at] == '\\' {
			words.escape()
		} else {
			words.at++
		}
	}
	return words.badEscape, words.badEscape.Value != ""
}
