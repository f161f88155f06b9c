package config

import (
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// LooseEntry returns the entry of a file that no config delivers, as if it were at a path on a node.
// Whatever installs it sets its mode, which is so unknown.
func LooseEntry(name string, text *source.Text, mode int) *Entry {
	at := text.Span(0, 0)
	template.Mark(text, contextOf(name, text.Data))
	secret.MarkFile(name, text, at)
	unknown := source.New(source.Int, "", source.Span{})
	unknown.MarkUnknown()
	return &Entry{Path: name, Node: source.New(source.Map, "", at).With("mode", unknown), At: at, Text: text, Mode: mode}
}
