package ignore

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// scopes works out what the comments of one text cover, in their order. It goes
// by indentation and not by the tree, so that it holds in a file that does not parse.
type scopes struct {
	// last is the scope of the latest comment on a line of its own, and until is
	// where the content after it starts. The comments up to there share it.
	last  source.Span
	until int
}

// of returns what a comment covers. At the end of a line, that is the line and
// all that is indented below it. On a line of its own it is the same for the
// next line, or the whole document if the comment comes before its first line.
func (s *scopes) of(comment source.Span) source.Span {
	text, number := comment.Text, comment.Text.LineOf(comment.Start)
	if hasContent(text, number) {
		return block(text, number)
	}
	if comment.Start < s.until {
		return s.last
	}
	previous, next := number, number
	for previous > 0 && !hasContent(text, previous) {
		previous--
	}
	for next < text.LineCount() && !hasContent(text, next) {
		next++
	}
	s.last = block(text, next)
	s.until = text.Line(next).Start
	if previous == 0 || isSeparator(text.Line(previous).String()) {
		s.last = document(text, next)
		s.last.Start = text.Line(previous + 1).Start
	}
	return s.last
}

func hasContent(text *source.Text, number int) bool {
	line := text.Line(number).Trim().String()
	return line != "" && line[0] != '#'
}

func isSeparator(line string) bool { return line == "---" || strings.HasPrefix(line, "--- ") }

// document returns the text from a line to the end of the document that starts there.
func document(text *source.Text, first int) source.Span {
	return extend(text, first, func(line string) bool { return !isSeparator(line) })
}

// block returns a line with all that YAML puts below it. In a unit, that is the lines that continue it, or its section.
func block(text *source.Text, first int) source.Span {
	head := text.Line(first).String()
	if isSeparator(head) {
		return document(text, first)
	}
	if isSectionHeader(head) {
		return extend(text, first, func(line string) bool { return !isSectionHeader(line) })
	}
	indent, isItem := shape(head)
	previous := head
	return extend(text, first, func(line string) bool {
		depth, item := shape(line)
		isContinued := strings.HasSuffix(strings.TrimSpace(previous), `\`)
		previous = line
		// A list may stand at the depth of its key.
		return isContinued || depth > indent || depth == indent && item && !isItem
	})
}

func isSectionHeader(line string) bool {
	return strings.HasPrefix(line, "[") && strings.HasSuffix(strings.TrimSpace(line), "]")
}

func shape(line string) (indent int, isItem bool) {
	content := strings.TrimLeft(line, " ")
	return len(line) - len(content), content == "-" || strings.HasPrefix(content, "- ")
}

func extend(text *source.Text, first int, belongs func(line string) bool) source.Span {
	for number := first + 1; number <= text.LineCount(); number++ {
		if line := text.Line(number); hasContent(text, number) && !belongs(line.String()) {
			return text.Span(text.Line(first).Start, line.Start)
		}
	}
	return source.Span{Text: text, Start: text.Line(first).Start, End: len(text.Data) + 1}
}
