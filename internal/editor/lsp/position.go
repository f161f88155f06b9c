package lsp

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/validate"
)

// encoding says what the characters of a position count.
type encoding string

const (
	inUTF8  encoding = "utf-8"
	inUTF16 encoding = "utf-16"
	inUTF32 encoding = "utf-32"
)

// chooseEncoding returns the first of the editor's that is known. Every editor takes UTF-16.
func chooseEncoding(offered []encoding) encoding {
	for _, e := range offered {
		if e == inUTF8 || e == inUTF16 || e == inUTF32 {
			return e
		}
	}
	return inUTF16
}

// advance returns the bytes that some units take at the start of a line, less a character that they would cut.
func (e encoding) advance(line string, units int) int {
	for at, r := range line {
		if units -= e.units(r); units < 0 {
			return at
		}
	}
	return len(line)
}

func (e encoding) units(r rune) int {
	switch e {
	case inUTF8:
		return utf8.RuneLen(r)
	case inUTF32:
		return 1
	}
	return utf16.RuneLen(r)
}

// ruler converts between the byte offsets of a text and the protocol's positions.
type ruler struct {
	text     string
	encoding encoding
	// starts are those of the protocol's lines, which a carriage return ends by itself too.
	starts []int
	// isASCII spares the counting, which a config on one long line would repeat for each finding.
	isASCII bool
	// counted has the lines as findings count them. It is made on first use.
	counted *source.Text
}

func newRuler(text string, e encoding) *ruler {
	r := &ruler{text: text, encoding: e, starts: []int{0}, isASCII: true}
	for i := range len(text) {
		if c := text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			r.starts = append(r.starts, i+1)
		} else if c >= utf8.RuneSelf {
			r.isASCII = false
		}
	}
	return r
}

func (r *ruler) line(number int) string {
	end := len(r.text)
	if number+1 < len(r.starts) {
		end = r.starts[number+1]
	}
	return strings.TrimRight(r.text[r.starts[number]:end], "\r\n")
}

func (r *ruler) advance(e encoding, line string, units int) int {
	if r.isASCII {
		return min(max(units, 0), len(line))
	}
	return e.advance(line, units)
}

// offset takes a position beyond its line for the line's end, and one beyond the text for the text's.
func (r *ruler) offset(p position) int {
	switch {
	case p.Line < 0:
		return 0
	case p.Line >= len(r.starts):
		return len(r.text)
	}
	return r.starts[p.Line] + r.advance(r.encoding, r.line(p.Line), p.Character)
}

func (r *ruler) position(offset int) position {
	p := position{Line: sort.SearchInts(r.starts, offset+1) - 1}
	line := r.line(p.Line)
	line = line[:min(offset-r.starts[p.Line], len(line))]
	if r.isASCII {
		p.Character = len(line)
		return p
	}
	for _, c := range line {
		p.Character += r.encoding.units(c)
	}
	return p
}

func (r *ruler) rangeOf(start, end int) textRange {
	return textRange{r.position(start), r.position(end)}
}

// replace returns the text with a range changed.
func (r *ruler) replace(at textRange, text string) string {
	ends := []int{r.offset(at.Start), r.offset(at.End)}
	return r.text[:slices.Min(ends)] + text + r.text[slices.Max(ends):]
}

// extent returns the bytes that a finding is about.
func (r *ruler) extent(f validate.Finding) (start, end int) {
	start = r.offsetOf(f.Line, f.Column)
	return start, max(r.offsetOf(f.EndLine, f.EndLineColumn), start)
}

// offsetOf takes a finding's line and column, which start at 1 and after any byte-order mark.
func (r *ruler) offsetOf(line, column int) int {
	if r.counted == nil {
		r.counted = &source.Text{Data: strings.TrimPrefix(r.text, "\uFEFF")}
	}
	at := r.counted.Line(line)
	return len(r.text) - len(r.counted.Data) + at.Start + r.advance(inUTF32, at.String(), column-1)
}
