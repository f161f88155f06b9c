package systemd

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// LineKind is what a logical line is.
type LineKind uint8

// The kinds of line.
const (
	// Assignment is Key=Value. The key may be empty.
	Assignment LineKind = iota
	// Header is [Section].
	Header
	// BadHeader starts with "[" and is no header. systemd stops reading there.
	BadHeader
	// Stray has no "=".
	Stray
	// Comment is yielded only if a backslash makes it take in the next line.
	Comment
	// Unfinished ends in a backslash at the end of the file, on a build that then loses it.
	Unfinished
	// TooLong is past MaxLine. systemd stops reading there.
	TooLong
	// Control is a template's own line, such as "{{ end }}". The lines around it are read as if it were absent.
	Control
)

// MaxLine is the length in bytes from which systemd refuses a logical line.
const MaxLine = 1 << 20

const (
	whitespace = " \t\r\n"
	bom        = "\uFEFF"
)

// Line is a logical line: one or more physical ones, joined by backslashes.
type Line struct {
	Kind LineKind
	// Text is the whole line without the space around it.
	Text source.Word
	// Section is the name in the last header, this line included.
	Section string
	// Key and Value are set for an Assignment.
	Key   string
	Value source.Word
	// Parts are the physical lines of a continued line. All but the last end in the backslash.
	Parts []source.Span
	// Actions are those of a template, by their offsets in Text.
	Actions []template.Hole
	// Previous is the line before it in the file, if any.
	Previous *Line
}

// KeyAt returns where the key is written.
func (l *Line) KeyAt() source.Span { return l.Text.Slice(0, len(l.Key)).Span() }

// isUnknown reports whether a template has yet to say what the line is, and not only what its value is.
func (l *Line) isUnknown() bool {
	return l.Kind == Control || len(l.Actions) > 0 && (l.Kind != Assignment || l.Actions[0].Start < len(l.Key))
}

// Lex splits a file in systemd's INI syntax into logical lines, less blank ones
// and comments. It also returns every build that reads the file the same way.
func Lex(text *source.Text, build Builds) ([]Line, Builds) {
	b := behaviourOf(build)
	return lex(text, b), b.alike
}

// LexNewest is Lex on the newest build, for a file that no systemd loads as it is.
func LexNewest(text *source.Text) []Line {
	lines, _ := Lex(text, 1<<(len(measuredBuilds())-1))
	return lines
}

// HasSection reports whether a file in systemd's INI syntax has the header of a section.
func HasSection(text *source.Text, section string) bool {
	// The search saves lexing most files.
	return strings.Contains(text.Data, "["+section+"]") &&
		slices.ContainsFunc(LexNewest(text), func(line Line) bool { return line.Kind == Header && line.Section == section })
}

type lexer struct {
	*behaviour
	lines   []Line
	section string
	parts   []source.Span
}

func lex(text *source.Text, b *behaviour) []Line {
	data := text.Data
	x := lexer{behaviour: b, lines: make([]Line, 0, min(strings.Count(data, "\n")+1, 64))}
	ends := "\n"
	if strings.Contains(data, "\r") && b.has(carriageReturnEndsLine) {
		ends = "\n\r\x00"
	} else if strings.Contains(data, "\x00") {
		ends = "\n\x00"
	}
	for at := 0; at < len(data); {
		end, next := endOfLine(data, at, ends)
		x.physical(text.Span(at, end))
		at = next
	}
	if len(x.parts) > 0 {
		whole := len(x.lines)
		x.finish()
		if len(x.lines) > whole && !b.has(keepsUnfinishedLine) {
			x.lines[len(x.lines)-1].Kind = Unfinished
		}
	}
	return x.linked()
}

func (x *lexer) linked() []Line {
	for i := 1; i < len(x.lines); i++ {
		x.lines[i].Previous = &x.lines[i-1]
	}
	return x.lines
}

// endOfLine finds the line's end, which takes in each kind of terminator at most once.
func endOfLine(data string, at int, ends string) (end, next int) {
	n := strings.IndexAny(data[at:], ends)
	if n < 0 {
		return len(data), len(data)
	}
	end = at + n
	for next = end + 1; next < len(data) && data[next-1] != 0; next++ {
		if strings.IndexByte(ends, data[next]) < 0 || strings.IndexByte(data[end:next], data[next]) >= 0 {
			break
		}
	}
	return end, next
}

func (x *lexer) physical(line source.Span) {
	text := line.String()
	content := strings.TrimLeft(text, whitespace)
	if template.StandsForLines(line) {
		x.lines = append(x.lines, Line{Kind: Control, Text: line.Trim().Word(), Section: x.section})
		return
	}
	if x.skips(text, content) {
		return
	}
	if strings.HasPrefix(text, bom) && line.Start == 0 {
		line.Start += len(bom)
	}
	x.parts = append(x.parts, line)
	if !continues(text) {
		x.finish()
	}
}

// skips reports whether the line is passed over before continuations are looked at.
func (x *lexer) skips(text, content string) bool {
	continuing := len(x.parts) > 0
	switch {
	case text == "":
		return !continuing || x.has(skipsEmptyLine)
	case content == "":
		return !continuing || x.has(skipsBlankLine)
	case !isComment(content):
		return false
	case !continuing && !continues(text):
		return len(content) == len(text) || !x.has(missesIndentedComment)
	case len(content) == len(text):
		return x.has(skipsComment)
	}
	return x.has(skipsIndentedComment)
}

func isComment(text string) bool { return text != "" && (text[0] == '#' || text[0] == ';') }

func continues(text string) bool { return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 }

func (x *lexer) finish() {
	line := Line{Text: trim(join(x.parts))}
	if len(x.parts) > 1 || continues(x.parts[0].String()) {
		line.Parts = x.parts
		x.parts = nil
	}
	x.parts = x.parts[:0]
	x.add(line)
}

// add works out what kind of line it is.
func (x *lexer) add(line Line) {
	text := line.Text.Value
	equals := strings.IndexByte(text, '=')
	switch {
	case text == "":
		return
	case len(text) >= MaxLine:
		line.Kind = TooLong
	case isComment(text) && !x.has(skipsComment):
		line.Kind = Comment
	case text[0] == '[':
		line.Kind = BadHeader
		if name, closed := strings.CutSuffix(text[1:], "]"); closed && (isSafe(name) || !x.has(checksHeaderCharacters)) {
			line.Kind = Header
			x.section = name
		}
	case equals < 0:
		line.Kind = Stray
	default:
		line.Key = strings.TrimRight(text[:equals], whitespace)
		line.Value = trim(line.Text.Slice(equals+1, len(text)))
	}
	line.Section = x.section
	line.Actions = template.Actions(text)
	x.lines = append(x.lines, line)
}

// join puts physical lines together, with a space for each backslash that continues one.
func join(parts []source.Span) source.Word {
	if len(parts) == 1 && !continues(parts[0].String()) {
		return parts[0].Word()
	}
	var joined source.WordBuilder
	for _, part := range parts {
		if n := part.End - part.Start; continues(part.String()) {
			joined.Add(part.Slice(0, n-1).Word())
			joined.Add(part.Slice(n-1, n).As(" "))
		} else {
			joined.Add(part.Word())
		}
	}
	return joined.Take()
}

func trim(w source.Word) source.Word {
	rest := strings.TrimLeft(w.Value, whitespace)
	start := len(w.Value) - len(rest)
	if end := start + len(strings.TrimRight(rest, whitespace)); end-start < len(w.Value) {
		return w.Slice(start, end)
	}
	return w
}

// isSafe reports whether the text is free of quotes, backslashes and control characters.
func isSafe(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return isControlRune(r) || r == '"' || r == '\'' || r == '\\' })
}

func isControlRune(r rune) bool { return r < ' ' || r == 0x7f }
