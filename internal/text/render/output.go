// Package render has what the template languages share: output that remembers where
// each part came from, holes for what is not known, the walk through every branch, and the limits.
package render

import (
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Output is text that a template or a part of one produces. Join two with append or slices.Concat.
type Output []Piece

// Piece is a run of output that has one origin.
type Piece struct {
	Text string
	// From is where a finding in it points.
	From source.Span
	Kind Kind
}

// Kind says how a piece follows from its origin.
type Kind uint8

// The kinds.
const (
	// Copied is its origin byte for byte.
	Copied Kind = iota
	// Computed was worked out from its origin.
	Computed
	// Unknown stands in for a value that is not known.
	Unknown
)

// Copy returns text of the template, or of a value, as it stands.
func Copy(from source.Span) Output { return Output{{from.String(), from, Copied}} }

// Value returns text that was worked out. from is the value that it was made of, or else the expression.
func Value(text string, from source.Span) Output {
	if text == from.String() {
		return Copy(from)
	}
	return Output{{text, from, Computed}}
}

// Hole returns a value that is not known. One name gives one text, so give the expression.
func Hole(name string, at source.Span) Output { return Output{{template.StandIn(name), at, Unknown}} }

// Shorten keeps the name of a value that is not known from growing with each operation on it.
func Shorten(name string) string {
	const longest = 120
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s %08x", name[:longest/2], crc32.ChecksumIEEE([]byte(name)))
}

func (o Output) String() string {
	if len(o) == 1 {
		return o[0].Text
	}
	var text strings.Builder
	for _, piece := range o {
		text.WriteString(piece.Text)
	}
	return text.String()
}

// Len returns the number of bytes.
func (o Output) Len() (size int) {
	for _, piece := range o {
		size += len(piece.Text)
	}
	return size
}

// PieceSize is about the memory that a piece of output, or an item of a list, takes beside its text.
const PieceSize = 64

// Size returns what it counts for against MaxOutput.
func (o Output) Size() int { return o.Len() + PieceSize*len(o) }

// HasHole reports whether a part of it is not known.
func (o Output) HasHole() bool {
	return slices.ContainsFunc(o, func(piece Piece) bool { return piece.Kind == Unknown })
}

// IsOnlyHoles reports whether it has holes and nothing else, so that it may turn out empty.
func (o Output) IsOnlyHoles() bool {
	return o.HasHole() && !slices.ContainsFunc(o, func(piece Piece) bool { return piece.Kind != Unknown && piece.Text != "" })
}

// Slice returns a part of a piece, by its own offsets.
func (p Piece) Slice(start, end int) Piece {
	p.Text = p.Text[start:end]
	if p.Kind == Copied {
		p.From = p.From.Slice(start, end)
	}
	return p
}

// Slice returns the bytes from start up to end. A hole is kept whole.
func (o Output) Slice(start, end int) (kept Output) {
	for _, piece := range o {
		from, to := max(start, 0), min(end, len(piece.Text))
		start, end = start-len(piece.Text), end-len(piece.Text)
		if from >= to {
			continue
		}
		if piece.Kind != Unknown {
			piece = piece.Slice(from, to)
		}
		kept = append(kept, piece)
	}
	return kept
}

// ByLine yields the pieces, each parted after its line ends.
func (o Output) ByLine() iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for _, piece := range o {
			start := 0
			for line := range strings.Lines(piece.Text) {
				if !yield(piece.Slice(start, start+len(line))) {
					return
				}
				start += len(line)
			}
		}
	}
}

// EndsLine reports whether the last byte is a line end.
func (p Piece) EndsLine() bool { return strings.HasSuffix(p.Text, "\n") }

// Space is white space, as far as ASCII goes.
const Space = " \t\n\v\f\r"

// Trim returns the output without the characters at either end.
func (o Output) Trim(characters string) Output { return o.TrimLeft(characters).TrimRight(characters) }

// TrimLeft returns the output without the characters at its start.
func (o Output) TrimLeft(characters string) Output {
	for i, piece := range o {
		if kept := strings.TrimLeft(piece.Text, characters); kept != "" {
			return slices.Concat(Output{piece.Slice(len(piece.Text)-len(kept), len(piece.Text))}, o[i+1:])
		}
	}
	return nil
}

// TrimRight returns the output without the characters at its end.
func (o Output) TrimRight(characters string) Output {
	for i, piece := range slices.Backward(o) {
		if kept := strings.TrimRight(piece.Text, characters); kept != "" {
			return slices.Concat(o[:i], Output{piece.Slice(0, len(kept))})
		}
	}
	return nil
}

// Indent returns the output with a prefix after each line end. The first line gets none.
func (o Output) Indent(prefix string) (out Output) {
	for piece := range o.ByLine() {
		out = append(out, piece)
		if end := len(piece.Text); piece.EndsLine() && prefix != "" {
			out = append(out, Piece{prefix, piece.Slice(end, end).From, Computed})
		}
	}
	return out
}

// Text returns the output as a text of the template, with its holes marked. An engine needs it
// only for output that it encodes, as b64encode does, or that it parses again.
func (o Output) Text(of source.Span) *source.Text {
	origins := make([]source.Origin, 0, len(o))
	size := 0
	for _, piece := range o {
		if piece.Text != "" {
			origins = append(origins, source.Origin{Start: size, From: piece.From.Or(of), Copied: piece.Kind == Copied})
			size += len(piece.Text)
		}
	}
	text := source.Render(of, o.String(), origins)
	size = 0
	for _, piece := range o {
		if piece.Kind == Unknown {
			text.Span(size, size+len(piece.Text)).MarkUnknown()
		}
		size += len(piece.Text)
	}
	return text
}
