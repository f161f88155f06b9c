package secret

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Builder makes a text for showing out of values of the input. What is secret where a value is written is marked
// in the new text, which has lost the surroundings that tell.
type Builder struct {
	// Masker is nil for a text that will not be shown.
	Masker *Masker

	data    strings.Builder
	secrets []extent
}

// WriteString adds text of bootvet's own.
func (b *Builder) WriteString(text string) { b.data.WriteString(text) }

// WriteValue adds a scalar, with \n for each of its line ends.
func (b *Builder) WriteValue(n *source.Node) {
	write := func(text string) { b.data.WriteString(strings.ReplaceAll(text, "\n", `\n`)) }
	at := 0
	for _, e := range b.secretsOf(n) {
		write(n.Value[at:e.start])
		start := b.data.Len()
		write(e.of(n.Value))
		b.secrets, at = append(b.secrets, extent{start, b.data.Len()}), e.end
	}
	write(n.Value[at:])
}

func (b *Builder) secretsOf(n *source.Node) []extent {
	switch {
	case b.Masker == nil || n.Span().IsZero():
		return nil
	case n.Span().IsSecret():
		return []extent{{0, len(n.Value)}}
	case n.Kind == source.String && n.Text().Data == n.Value:
		return b.Masker.extents(n.Text().All())
	}
	return nil
}

// Text returns all that was added.
func (b *Builder) Text() *source.Text {
	text := source.Builtin("", b.data.String())
	for _, e := range b.secrets {
		text.Span(e.start, e.end).Conceal()
	}
	return text
}
