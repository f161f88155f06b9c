package render

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Fit returns output as a text whose holes do not keep it from parsing as YAML or JSON. It reports
// whether a hole stood for lines, which may have keys and items that the text then lacks.
func Fit(o Output, template source.Span) (text *source.Text, partial bool) {
	if !o.HasHole() {
		return o.Text(template), false
	}
	f := fitter{lines: o.lines(), block: -1}
	if f.isINI() {
		return o.Text(template), false
	}
	for i := range f.lines {
		f.fit(i)
	}
	return slices.Concat(f.lines...).Text(template), f.partial
}

// lines parts the output after each line end.
func (o Output) lines() []Output {
	lines := []Output{nil}
	for piece := range o.ByLine() {
		last := len(lines) - 1
		lines[last] = append(lines[last], piece)
		if piece.EndsLine() {
			lines = append(lines, nil)
		}
	}
	return lines
}

const blanks = " \t\r\n"

// fitter goes through the lines with as much of YAML's state as a hole depends on.
type fitter struct {
	lines   []Output
	partial bool
	// previous is the last line of YAML's own that has content.
	previous string
	// block is the indentation of the key whose block scalar is open, or -1, and content that of its first line.
	block, content int
	// depth counts the open brackets, and quote is the open quote.
	depth int
	quote byte
}

func (f *fitter) isINI() bool {
	for _, line := range f.lines {
		if text := strings.Trim(line.String(), blanks); text != "" && text[0] != '#' && text[0] != ';' && !isHolesAndBlanks(line) {
			return text[0] == '[' && strings.HasSuffix(text, "]") && !strings.ContainsAny(text, `{",`)
		}
	}
	return false
}

func isHolesAndBlanks(line Output) bool {
	return line.HasHole() && !slices.ContainsFunc(line, func(p Piece) bool {
		return p.Kind != Unknown && strings.Trim(p.Text, blanks) != ""
	})
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func (f *fitter) fit(i int) {
	line := f.lines[i]
	text := line.String()
	if strings.Trim(text, blanks) == "" {
		return
	}
	if f.block >= 0 && f.fitInBlock(i, text) {
		return
	}
	if isHolesAndBlanks(line) && f.depth == 0 && f.quote == 0 {
		f.fitLines(i, text)
		return
	}
	if f.depth == 0 && f.quote == 0 && f.startsItem(i, text) {
		f.lines[i] = indented(Value("-\n", line[0].From), indentOf(text))
		f.partial = true
		return
	}
	f.lines[i] = f.quoteInBrackets(line)
	if content := withoutComment(text); content != "" {
		f.previous = content
		if opensBlock(content) && f.depth == 0 && f.quote == 0 {
			f.block, f.content = keyIndent(content), 0
		}
	}
}

// startsItem reports whether a line is a dash and a hole that stands for the first keys of an item which has more.
func (f *fitter) startsItem(i int, text string) bool {
	if !strings.HasPrefix(text[indentOf(text):], "- ") || !isHolesAndBlanks(f.lines[i].TrimLeft("- ")) {
		return false
	}
	next := f.nextLine(i)
	return indentOf(next) > indentOf(text) && strings.Contains(next, ":")
}

// fitInBlock reports whether a line is part of the open block scalar.
// A hole that a filter would indent is taken to go on with it.
func (f *fitter) fitInBlock(i int, text string) bool {
	indent := indentOf(text)
	if isHolesAndBlanks(f.lines[i]) && (f.content == 0 || indent == 0 || indent > f.block) {
		wanted := f.content
		if wanted == 0 {
			wanted = max(f.nextIndent(i), f.block+1)
		}
		if indent < wanted || f.content == 0 {
			f.lines[i] = indented(f.lines[i], wanted)
			indent = wanted
		}
	}
	if indent <= f.block {
		f.block = -1
		return false
	}
	if f.content == 0 {
		f.content = indent
	}
	return true
}

// fitLines deals with a hole that has a line to itself. It is the value of a key that has no other, or else is left out.
func (f *fitter) fitLines(i int, text string) {
	parent := keyIndent(f.previous)
	next := f.nextLine(i)
	hasSiblings := indentOf(next) > parent || indentOf(next) == parent && strings.HasPrefix(next[parent:], "- ")
	if !strings.HasSuffix(f.previous, ":") || hasSiblings {
		f.lines[i] = nil
		f.partial = true
		return
	}
	f.lines[i] = indented(f.lines[i], max(indentOf(text), parent+1))
	f.previous = ""
}

// longestLook bounds how far a hole looks for the next line of content.
const longestLook = 64

func (f *fitter) nextLine(i int) string {
	for _, line := range f.lines[i+1 : min(i+longestLook, len(f.lines))] {
		text := line.String()
		isComment := f.block < 0 && withoutComment(text) == ""
		if !isComment && !isHolesAndBlanks(line) && strings.Trim(text, blanks) != "" {
			return text
		}
	}
	return ""
}

func (f *fitter) nextIndent(i int) int { return indentOf(f.nextLine(i)) }

func indented(line Output, indent int) Output {
	line = line.TrimLeft(" \t")
	return slices.Concat(Value(strings.Repeat(" ", indent), line[0].From.Slice(0, 0)), line)
}

// keyIndent returns the column of a line's key, after the dashes of any lists. Without a key it is that of the last dash.
func keyIndent(line string) int {
	rest := strings.TrimLeft(line, " -")
	if strings.IndexAny(rest, "|>") == 0 {
		return max(strings.LastIndexByte(line[:len(line)-len(rest)], '-'), 0)
	}
	return len(line) - len(rest)
}

func withoutComment(line string) string {
	if strings.HasPrefix(strings.TrimLeft(line, blanks), "#") {
		return ""
	}
	line, _, _ = strings.Cut(line, " #")
	return strings.TrimRight(line, blanks)
}

func opensBlock(line string) bool {
	header := strings.TrimRight(line, "+-0123456789")
	before, found := strings.CutSuffix(header, "|")
	if !found {
		before, found = strings.CutSuffix(header, ">")
	}
	return found && (strings.HasSuffix(before, " ") || before == "")
}

// quoteInBrackets puts quotes round each hole that is a value between brackets, where its own braces would count.
func (f *fitter) quoteInBrackets(line Output) Output {
	var out Output
	// last is the last character that is no blank. A quote or a bracket opens only where a value starts.
	last := byte(':')
	isComment := false
	for _, piece := range line {
		if piece.Kind == Unknown && f.depth > 0 && f.quote == 0 && !isComment {
			piece.Text = `"` + piece.Text + `"`
		}
		out = append(out, piece)
		if piece.Kind == Unknown {
			last = '}'
			continue
		}
		for i := 0; i < len(piece.Text) && !isComment; i++ {
			c := piece.Text[i]
			startsValue := strings.IndexByte(":-[{,", last) >= 0
			switch {
			case f.quote == '"' && c == '\\':
				i++
			case f.quote == c:
				f.quote = 0
			case f.quote != 0:
			case c == '#' && (i == 0 || piece.Text[i-1] == ' '):
				isComment = true
			case (c == '"' || c == '\'') && startsValue && f.followsIndicator(piece.Text, i):
				f.quote = c
			case (c == '[' || c == '{') && startsValue && f.followsIndicator(piece.Text, i):
				f.depth++
			case (c == ']' || c == '}') && f.depth > 0:
				f.depth--
			}
			if c != ' ' {
				last = c
			}
		}
	}
	return out
}

// followsIndicator tells the start of a value from a character inside one, as in a:[b] or --"c".
func (f *fitter) followsIndicator(text string, i int) bool {
	return f.depth > 0 || i == 0 || text[i-1] == ' '
}
