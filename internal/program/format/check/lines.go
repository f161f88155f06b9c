package check

import (
	"iter"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Lines yields each trimmed line that is not blank and does not start with one
// of the comment characters.
func (r *Reading) Lines(comments string) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		for line := range r.Text.Lines() {
			line = line.Trim()
			text := line.String()
			if text == "" || strings.IndexByte(comments, text[0]) >= 0 {
				continue
			}
			if r.HasTooManyFaults() || !yield(line) {
				return
			}
		}
	}
}

// ContinuedLines is Lines for a format with # comments, in which a final backslash
// joins the next line. The backslashes stay in the span, and Fields passes over them.
func (r *Reading) ContinuedLines() iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		var joined source.Span
		for line := range r.Text.Lines() {
			line = line.Trim()
			text := line.String()
			switch {
			case !joined.IsZero() && text != "":
				joined.End = line.End
			case text != "" && text[0] != '#':
				joined = line
			}
			if !joined.IsZero() && !strings.HasSuffix(text, `\`) {
				if r.HasTooManyFaults() || !yield(joined) {
					return
				}
				joined = source.Span{}
			}
		}
		if !joined.IsZero() {
			yield(joined)
		}
	}
}

// CheckFinalNewline is for a program that drops a last line which has no newline.
func (r *Reading) CheckFinalNewline() {
	last := r.Text.Line(r.Text.LineCount())
	text := last.Trim().String()
	if text != "" && text[0] != '#' {
		f := r.Skips(Syntax, r.End(), "the last line has no newline at its end", "end the content with a newline")
		f.Fix = Replace(r.Text.Span(last.End, last.End), "\n")
	}
}

// Fields splits a line at white space.
func Fields(line source.Span) []source.Span { return Split(line, "") }

// Split splits a line at white space that is not inside one of the quotes.
func Split(line source.Span, quotes string) []source.Span {
	var words []source.Span
	text := line.String()
	for start := 0; start < len(text); start++ {
		if !isBlankAt(text, start) {
			end := wordEnd(text, start, quotes)
			words = append(words, line.Slice(start, end))
			start = end
		}
	}
	return words
}

// wordEnd returns the offset of the next white space that is not inside one of the quotes.
func wordEnd(text string, start int, quotes string) int {
	var openQuote byte
	for i := start; i < len(text); i++ {
		c := text[i]
		switch {
		case openQuote == 0 && isBlankAt(text, i):
			return i
		case openQuote == 0 && strings.IndexByte(quotes, c) >= 0:
			openQuote = c
		case openQuote != 0 && c == '\\':
			i++
		case c == openQuote:
			openQuote = 0
		}
	}
	return len(text)
}

// isBlankAt reports white space, or the backslash that continues a line.
func isBlankAt(text string, i int) bool {
	if text[i] == '\\' {
		return i+1 < len(text) && (text[i+1] == '\n' || text[i+1] == '\r')
	}
	return strings.IndexByte(" \t\r\n", text[i]) >= 0
}

// Cut splits a span at the first separator, and trims both sides.
func Cut(s source.Span, separator string) (before, after source.Span, found bool) {
	i := strings.Index(s.String(), separator)
	if i < 0 {
		return s.Trim(), s.Slice(s.End-s.Start, s.End-s.Start), false
	}
	return s.Slice(0, i).Trim(), s.Slice(i+len(separator), s.End-s.Start).Trim(), true
}

// Items yields the parts of a span between any of the separators, less empty ones.
func Items(s source.Span, separators string) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		text := s.String()
		for at := 0; at < len(text); {
			length := strings.IndexAny(text[at:], separators)
			if length < 0 {
				length = len(text) - at
			}
			item := s.Slice(at, at+length).Trim()
			if item.Start < item.End && !yield(item) {
				return
			}
			at += length + 1
		}
	}
}

// Uncommented returns a line up to its first #.
func Uncommented(line source.Span) source.Span {
	line, _, _ = Cut(line, "#")
	return line
}
