package source

import (
	"slices"
	"sort"
	"strings"
)

// Word is a string put together from pieces of texts, such as an argument
// after unquoting and expansion. Each byte knows where it was written.
//
// Words are copied more than any other value, so the first piece, which is all that most have, is packed into it.
type Word struct {
	Value string

	in         *Text
	rest       *[]piece
	start, end int32
	exact      bool

	// Unknown is set when a part of it can only be known on the node.
	Unknown bool
}

// piece says where the bytes from at onward came from. They map one to one
// where exact is set, and otherwise all stand for the whole span.
type piece struct {
	at    int
	from  Span
	exact bool
}

// Word returns the bytes of the span as a word.
func (s Span) Word() Word {
	return Word{Value: s.String(), in: s.Text, start: int32(s.Start), end: int32(s.End), exact: true}
}

// As returns a word whose value stands for the whole span.
func (s Span) As(value string) Word {
	return Word{Value: value, in: s.Text, start: int32(s.Start), end: int32(s.End), exact: value == s.String()}
}

// wordOf returns the word that has the pieces, of which there is at least one.
func wordOf(value string, unknown bool, pieces []piece) Word {
	first := pieces[0].from
	w := Word{Value: value, Unknown: unknown, in: first.Text, start: int32(first.Start), end: int32(first.End), exact: pieces[0].exact}
	if len(pieces) > 1 {
		w.rest = new(slices.Clone(pieces[1:]))
	}
	return w
}

func (w *Word) others() []piece {
	if w.rest == nil {
		return nil
	}
	return *w.rest
}

func (w *Word) piece(i int) piece {
	if i == 0 {
		return piece{from: Span{Text: w.in, Start: int(w.start), End: int(w.end)}, exact: w.exact}
	}
	return (*w.rest)[i-1]
}

func (w *Word) pieceAt(offset int) int {
	rest := w.others()
	return sort.Search(len(rest), func(i int) bool { return rest[i].at > offset })
}

// At returns where the byte at the offset was written.
func (w Word) At(offset int) Span {
	p := w.piece(w.pieceAt(offset))
	if p.exact {
		return p.from.Slice(offset-p.at, offset-p.at+1)
	}
	return p.from
}

// Span returns where the word was written: from its first byte to the last
// that follows on in the same text.
func (w Word) Span() Span {
	span := w.piece(0).from
	for _, p := range w.others() {
		if p.from.Text == span.Text && p.from.Start >= span.End && p.from.Start-span.End <= maxGap {
			span.End = p.from.End
		}
	}
	return span
}

// maxGap is how many bytes of quotes or of a variable's name may lie between
// two pieces that are still shown as one run.
const maxGap = 64

// Slice returns the bytes from start up to end as a word.
func (w Word) Slice(start, end int) Word {
	if w.rest != nil {
		return w.slicePieces(start, end)
	}
	w.Value = w.Value[start:end]
	if w.exact {
		w.start, w.end = min(w.start+int32(start), w.end), min(w.start+int32(end), w.end)
	}
	return w
}

func (w *Word) slicePieces(start, end int) Word {
	pieces := make([]piece, 0, 4)
	for i, last := w.pieceAt(start), w.pieceAt(max(end-1, start)); i <= last; i++ {
		p := w.piece(i)
		if p.exact {
			p.from = p.from.Slice(max(start-p.at, 0), end-p.at)
		}
		p.at = max(p.at-start, 0)
		pieces = append(pieces, p)
	}
	return wordOf(w.Value[start:end], w.Unknown, pieces)
}

// From returns the word from an offset on.
func (w Word) From(start int) Word { return w.Slice(start, len(w.Value)) }

// Cut is strings.Cut. Without the separator, after is the empty word at the end.
func (w Word) Cut(separator string) (before, after Word, found bool) {
	i := strings.Index(w.Value, separator)
	if i < 0 {
		return w, w.From(len(w.Value)), false
	}
	return w.Slice(0, i), w.From(i + len(separator)), true
}

// WordBuilder puts a word together. Its zero value is ready to use.
type WordBuilder struct {
	// only is the word while it is the only one with a value, which saves copying most.
	only    Word
	started bool
	value   []byte
	pieces  []piece
	unknown bool
}

// Add appends a word.
func (b *WordBuilder) Add(w Word) {
	b.unknown = b.unknown || w.Unknown
	switch {
	case w.Value == "" && b.started:
	case len(b.value) > 0:
		b.copy(&w)
	case b.only.Value == "":
		b.only, b.started = w, true
	default:
		b.copy(&b.only)
		b.copy(&w)
	}
}

func (b *WordBuilder) copy(w *Word) {
	for i := range len(w.others()) + 1 {
		p := w.piece(i)
		p.at += len(b.value)
		if n := len(b.pieces); n > 0 {
			last := &b.pieces[n-1]
			if last.exact && p.exact && last.from.Text == p.from.Text && last.from.End == p.from.Start {
				last.from.End = p.from.End
				continue
			}
		}
		b.pieces = append(b.pieces, p)
	}
	b.value = append(b.value, w.Value...)
}

// Take returns the word, and empties the builder.
func (b *WordBuilder) Take() Word {
	w := b.only
	if len(b.value) > 0 {
		w = wordOf(string(b.value), false, b.pieces)
	}
	w.Unknown = b.unknown
	*b = WordBuilder{value: b.value[:0], pieces: b.pieces[:0]}
	return w
}
