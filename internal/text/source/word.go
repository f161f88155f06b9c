package source

import (
	"sort"
	"strings"
)

// Word is a string put together from pieces of texts, such as an argument
// after unquoting and expansion. Each byte knows where it was written.
type Word struct {
	Value string
	// Unknown is set when a part of it can only be known on the node.
	Unknown bool

	first piece
	rest  []piece
}

// piece says where the bytes from at onward came from. They map one to one
// where exact is set, and otherwise all stand for the whole span.
type piece struct {
	at    int
	from  Span
	exact bool
}

// Word returns the bytes of the span as a word.
func (s Span) Word() Word { return Word{Value: s.String(), first: piece{from: s, exact: true}} }

// As returns a word whose value stands for the whole span.
func (s Span) As(value string) Word {
	return Word{Value: value, first: piece{from: s, exact: value == s.String()}}
}

func (w Word) piece(i int) piece {
	if i == 0 {
		return w.first
	}
	return w.rest[i-1]
}

func (w Word) pieceAt(offset int) int {
	return sort.Search(len(w.rest), func(i int) bool { return w.rest[i].at > offset })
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
	span := w.first.from
	for _, p := range w.rest {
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
	out := Word{Value: w.Value[start:end], Unknown: w.Unknown}
	first, last := w.pieceAt(start), w.pieceAt(max(end-1, start))
	for i := first; i <= last; i++ {
		p := w.piece(i)
		if p.exact {
			p.from = p.from.Slice(max(start-p.at, 0), end-p.at)
		}
		p.at = max(p.at-start, 0)
		if i == first {
			out.first = p
		} else {
			out.rest = append(out.rest, p)
		}
	}
	return out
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
	value   []byte
	pieces  []piece
	unknown bool
}

// Add appends a word.
func (b *WordBuilder) Add(w Word) {
	b.unknown = b.unknown || w.Unknown
	if w.Value == "" && len(b.pieces) > 0 {
		return
	}
	if len(b.value) == 0 {
		b.pieces = b.pieces[:0]
	}
	for i := range len(w.rest) + 1 {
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
	w := Word{Value: string(b.value), Unknown: b.unknown}
	if len(b.pieces) > 0 {
		w.first, w.rest = b.pieces[0], append([]piece(nil), b.pieces[1:]...)
	}
	b.value, b.pieces, b.unknown = b.value[:0], b.pieces[:0], false
	return w
}
