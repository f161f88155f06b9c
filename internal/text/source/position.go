package source

import (
	"iter"
	"sort"
	"strings"
	"unicode/utf8"
)

// cursor remembers the last column worked out, so that many findings on one
// long line do not each count it from its start.
type cursor struct{ line, offset, column int }

func (t *Text) lineStarts() []int32 {
	if t.lines == nil {
		breaks, lineEnd := strings.Count(t.Data, "\n"), byte('\n')
		// Editors and YAML alike take a file with only carriage returns for many lines.
		if breaks == 0 && t.Parent.IsZero() {
			lineEnd = '\r'
		}
		t.lines = append(make([]int32, 0, breaks+1), 0)
		for at := 0; ; {
			next := strings.IndexByte(t.Data[at:], lineEnd)
			if next < 0 {
				break
			}
			at += next + 1
			t.lines = append(t.lines, int32(at))
		}
	}
	return t.lines
}

// LineOf returns the line that holds the offset, counting from 1.
func (t *Text) LineOf(offset int) int {
	starts := t.lineStarts()
	return sort.Search(len(starts), func(i int) bool { return int(starts[i]) > offset })
}

// Position returns the line and column of the offset. Both start at 1, and a
// column counts characters.
func (t *Text) Position(offset int) (line, column int) {
	line = t.LineOf(offset)
	c := &t.cursor
	if c.line != line {
		*c = cursor{line: line, offset: int(t.lines[line-1]), column: 1}
	}
	for offset > int(t.lines[line-1]) && offset < len(t.Data) && !utf8.RuneStart(t.Data[offset]) {
		offset--
	}
	if offset >= c.offset {
		c.column += utf8.RuneCountInString(t.Data[c.offset:offset])
	} else {
		c.column -= utf8.RuneCountInString(t.Data[offset:c.offset])
	}
	c.offset = offset
	return line, c.column
}

// LineCount returns the number of lines. A final newline starts an empty one.
func (t *Text) LineCount() int { return len(t.lineStarts()) }

// Line returns a line by its number, without its line end.
func (t *Text) Line(number int) Span {
	starts := t.lineStarts()
	number = min(max(number, 1), len(starts))
	start, end := int(starts[number-1]), len(t.Data)
	if number < len(starts) {
		end = int(starts[number]) - 1
	}
	return t.Span(start, start+len(strings.TrimSuffix(t.Data[start:end], "\r")))
}

// LineAt returns the line that holds the offset, without its line end.
func (t *Text) LineAt(offset int) Span { return t.Line(t.LineOf(offset)) }

// Lines yields each line without its "\n". A "\r" stays, because most programs
// on a node do not drop it.
func (t *Text) Lines() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		at := 0
		for line := range strings.Lines(t.Data) {
			if !yield(Span{Text: t, Start: at, End: at + len(strings.TrimSuffix(line, "\n"))}) {
				return
			}
			at += len(line)
		}
	}
}

// Trim returns the span without white space at either end.
func (s Span) Trim() Span {
	text := s.String()
	start := len(text) - len(strings.TrimLeft(text, whitespace))
	return s.Slice(start, start+len(strings.Trim(text, whitespace)))
}

const whitespace = " \t\r\n"

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }
