package format

import (
	"iter"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// lines yields each trimmed line that is not blank and does not start with one
// of the comment characters.
func (r *reading) lines(comments string) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		for line := range r.Text.Lines() {
			line = line.Trim()
			if text := line.String(); r.isHopeless() || text != "" && strings.IndexByte(comments, text[0]) < 0 && !yield(line) {
				return
			}
		}
	}
}

// continuedLines is lines for a format with # comments, in which a final backslash
// joins the next line. The backslashes stay in the span, and fields passes over them.
func (r *reading) continuedLines() iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		var joined source.Span
		for line := range r.Text.Lines() {
			line = line.Trim()
			switch text := line.String(); {
			case !joined.IsZero() && text != "":
				joined.End = line.End
			case text != "" && text[0] != '#':
				joined = line
			}
			if !joined.IsZero() && !strings.HasSuffix(line.String(), `\`) {
				if r.isHopeless() || !yield(joined) {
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

// checkFinalNewline is for a program that drops a last line which has no newline.
func (r *reading) checkFinalNewline() {
	last := r.Text.Line(r.Text.LineCount())
	if text := last.Trim().String(); text != "" && text[0] != '#' {
		r.skips(Syntax, r.end(), "the last line has no newline at its end", "end the content with a newline").replace(r.Text.Span(last.End, last.End), "\n")
	}
}

// fields splits a line at white space.
func fields(line source.Span) []source.Span { return split(line, "") }

// split splits a line at white space that is not inside one of the quotes.
func split(line source.Span, quotes string) []source.Span {
	var words []source.Span
	text, start, open := line.String(), -1, byte(0)
	for i := 0; i <= len(text); i++ {
		if i == len(text) || open == 0 && isBlankAt(text, i) {
			if start >= 0 {
				words = append(words, line.Slice(start, i))
			}
			start = -1
			continue
		}
		if start < 0 {
			start = i
		}
		switch c := text[i]; {
		case open != 0 && c == '\\' && i+1 < len(text):
			i++
		case c == open:
			open = 0
		case open == 0 && strings.IndexByte(quotes, c) >= 0:
			open = c
		}
	}
	return words
}

func isBlankAt(text string, i int) bool {
	if text[i] == '\\' {
		return i+1 < len(text) && (text[i+1] == '\n' || text[i+1] == '\r')
	}
	return strings.IndexByte(" \t\r\n", text[i]) >= 0
}

// cut splits a span at the first separator, and trims both sides.
func cut(s source.Span, separator string) (before, after source.Span, found bool) {
	i := strings.Index(s.String(), separator)
	if i < 0 {
		return s.Trim(), s.Slice(s.End-s.Start, s.End-s.Start), false
	}
	return s.Slice(0, i).Trim(), s.Slice(i+len(separator), s.End-s.Start).Trim(), true
}

// items yields the parts of a span between any of the separators, less empty ones.
func items(s source.Span, separators string) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		for text, at := s.String(), 0; at < len(text); {
			length := strings.IndexAny(text[at:], separators)
			if length < 0 {
				length = len(text) - at
			}
			if item := s.Slice(at, at+length).Trim(); item.Start < item.End && !yield(item) {
				return
			}
			at += length + 1
		}
	}
}

// uncommented returns a line up to its first #.
func uncommented(line source.Span) source.Span {
	line, _, _ = cut(line, "#")
	return line
}

// names is a set of words, separated by single spaces. As a constant it costs
// nothing until it is searched.
type names string

func (n names) all() iter.Seq[string] { return strings.SplitSeq(string(n), " ") }

func (n names) has(word string) bool {
	if word == "" || strings.IndexByte(word, ' ') >= 0 {
		return false
	}
	for at := 0; ; at++ {
		i := strings.Index(string(n[at:]), word)
		if i < 0 {
			return false
		}
		at += i
		if end := at + len(word); (at == 0 || n[at-1] == ' ') && (end == len(n) || n[end] == ' ') {
			return true
		}
	}
}

func (n names) hasFold(word string) bool {
	for name := range n.all() {
		if strings.EqualFold(name, word) {
			return true
		}
	}
	return false
}

const renameOrRemove = "correct the name, or remove it"

// maxListed is how many names a hint spells out.
const maxListed = 12

// suggest returns a hint for a word that is not one of the names.
func (n names) suggest(word string) string {
	if nearest, found := spelling.Nearest(word, n.all()); found {
		return "did you mean " + quote(nearest) + "?"
	}
	all := slices.Collect(n.all())
	switch last := len(all) - 1; {
	case last == 0:
		return "write " + all[0]
	case last < maxListed:
		return "write " + strings.Join(all[:last], ", ") + " or " + all[last]
	}
	return renameOrRemove
}

// oneOf reports a word that is not among the names, as in `"x" is not a stage`.
func oneOf(judge verdict, kind Kind, word source.Span, known names, noun string) bool {
	if known.has(word.String()) {
		return true
	}
	judge(kind, word, show(word)+" is not "+noun, known.suggest(word.String()))
	return false
}

// maxQuoted is how many characters of a value a problem repeats.
const maxQuoted = 80

func quote(value string) string {
	if runes := []rune(value[:min(len(value), 4*maxQuoted+4)]); len(runes) > maxQuoted {
		value = string(runes[:maxQuoted]) + "…"
	}
	if strings.Contains(value, `"`) && strconv.CanBackquote(value) {
		return "`" + value + "`"
	}
	return strconv.Quote(value)
}

func show(s source.Span) string { return quote(s.String()) }

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func isInteger(s string) bool {
	_, err := strconv.ParseInt(s, 0, 64)
	return err == nil || isDigits(s)
}

func isNumber(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}

func isOctalMode(s string) bool {
	_, err := strconv.ParseUint(s, 8, 12)
	return err == nil
}

func isAddress(s string) bool {
	_, err := netip.ParseAddr(s)
	return err == nil
}

// isSubnet accepts an address with or without a prefix length.
func isSubnet(s string) bool {
	_, err := netip.ParsePrefix(s)
	return err == nil || isAddress(s)
}

func isQuoted(s string) bool {
	return len(s) > 1 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0]
}

func hasAnySuffix(s string, suffixes names) bool {
	for suffix := range suffixes.all() {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(s string, prefixes names) bool {
	for prefix := range prefixes.all() {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
