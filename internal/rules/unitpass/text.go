package unitpass

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// RunsKubelet reports whether the command's own words go to a kubelet.
func RunsKubelet(c *systemd.Command) bool {
	return c.Line.Key == "ExecStart" && kubelet.IsRunBy(c.Argv)
}

// Swallowed is a line that a stray backslash made part of the one before.
type Swallowed struct {
	Backslash, Text source.Span
	// Section is set if the line is a header.
	Section string
	// LinesUp is set if the line is laid out as an argument would be.
	LinesUp bool
}

// Swallows returns the first directive or header that a continued line takes in.
func Swallows(line *systemd.Line) (Swallowed, bool) {
	if len(line.Parts) < 2 || line.Kind != systemd.Assignment {
		return Swallowed{}, false
	}
	var quotes quoteState
	for i, part := range line.Parts[1:] {
		before := line.Parts[i]
		quotes.scan(before.String())
		text := part.Trim()
		s := Swallowed{Backslash: before.Slice(before.End-before.Start-1, before.End-before.Start), Text: text}
		key, _, assigns := strings.Cut(text.String(), "=")
		switch {
		case quotes.open != 0 && line.Key != "Description":
		case !assigns && len(key) > 2 && key[0] == '[' && key[len(key)-1] == ']':
			s.Section = key[1 : len(key)-1]
			if isSection(s.Section) {
				return s, true
			}
		case assigns && systemd.FindDirective(line.Section, strings.TrimSpace(key)) != nil:
			isNextCommand := indent(part) <= indent(line.Parts[0]) && strings.HasPrefix(key, "Exec")
			s.LinesUp = indent(part) > indent(line.Parts[0]) || i > 0 && indent(part) == indent(before) && endsInOption(before)
			if isNextCommand || !takesProperties(line, before, part) {
				return s, true
			}
		}
	}
	return Swallowed{}, false
}

// isSection reports whether a unit of some type has the section.
func isSection(section string) bool {
	return systemd.Name("a."+strings.ToLower(section)).Section() == section || section == "Unit" || section == "Install"
}

// takesProperties reports whether a line that looks like a directive may be meant as an argument or a variable.
func takesProperties(line *systemd.Line, before, part source.Span) bool {
	indented := indent(part) > indent(line.Parts[0])
	if !indented && indent(before) > indent(part) {
		return false
	}
	words := strings.Fields(strings.TrimSuffix(before.String(), `\`))
	if len(words) > 0 && lists.Get("assigning-options").Has(words[len(words)-1]) {
		return true
	}
	if !strings.HasPrefix(line.Key, "Exec") {
		return indented && line.Key == "Environment"
	}
	head := line.Value.Slice(0, min(len(line.Value.Value), 512))
	return indented && shell.HasWord(head, "echo") || shell.HasWord(head, "set-property")
}

// endsInOption reports whether the last word of a continued line is an option that may yet lack its value.
func endsInOption(line source.Span) bool {
	words := strings.Fields(strings.TrimSuffix(line.String(), `\`))
	return len(words) > 0 && strings.HasPrefix(words[len(words)-1], "-") && !strings.Contains(words[len(words)-1], "=")
}

func indent(line source.Span) int { return line.Trim().Start - line.Start }

// quoteState follows the quotes of a line across its parts.
type quoteState struct{ open byte }

func (q *quoteState) scan(text string) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == q.open:
			q.open = 0
		case q.open == 0 && (c == '"' || c == '\''):
			q.open = c
		}
	}
}

// Fault points at the backslash, and offers to remove it.
func (s Swallowed) Fault(line *systemd.Line) fault.Fault {
	text := s.Backslash.Text
	physical := s.Backslash.Text.LineAt(s.Backslash.Start)
	kept := strings.TrimRight(text.Span(physical.Start, s.Backslash.Start).String(), " \t")
	return fault.Fault{
		At:      s.Backslash,
		Cause:   text.Span(s.Text.Start, line.Parts[len(line.Parts)-1].End),
		Message: "a stray backslash makes " + say.Quote(s.Text.String()) + " part of " + line.Key + "=",
		Hint:    "remove the backslash",
		Label:   "this continues the line",
		Fix:     []source.Edit{{At: text.Span(physical.Start+len(kept), s.Backslash.End)}},
	}
}

// Token widens a span to the run of its line that has no space or quote in it.
func Token(at source.Span) source.Span {
	const stops, reach = " \t\r\n\"'`;|", 256
	before := at.Text.Span(at.Start-reach, at.Start).String()
	after := at.Text.Span(at.End, at.End+reach).String()
	if n := strings.IndexAny(after, stops); n >= 0 {
		after = after[:n]
	}
	return at.Text.Span(at.Start-len(before)+strings.LastIndexAny(before, stops)+1, at.End+len(after))
}

// DoublePercents returns the edits that make each single "%" in the span stand for itself.
func DoublePercents(within source.Span) (edits []source.Edit) {
	text := within.String()
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "%%") {
			i++
		} else if text[i] == '%' {
			edits = append(edits, source.Edit{At: within.Slice(i, i+1), New: "%%"})
		}
	}
	return edits
}

// LostLine describes a Comment or Unfinished line, whose backslash costs the unit a setting.
func LostLine(line *systemd.Line) fault.Fault {
	part := line.Parts[len(line.Parts)-1]
	f := fault.Fault{Message: "the file ends in a backslash, so " + line.Key + "= is lost", Hint: "remove the backslash"}
	if line.Kind == systemd.Comment {
		isTaken := func(part source.Span) bool { return !strings.HasPrefix(part.Trim().String(), "#") }
		next := max(slices.IndexFunc(line.Parts, isTaken), 1)
		part = line.Parts[next-1]
		f.Message = "a backslash makes " + say.Quote(line.Parts[min(next, len(line.Parts)-1)].Trim().String()) +
			" part of this comment"
	}
	f.At = part.Slice(part.End-part.Start-1, part.End-part.Start)
	f.Fix = []source.Edit{{At: f.At}}
	return f
}

// IsPercentEncoding reports whether two hexadecimal digits follow the "%" that the span starts with.
func IsPercentEncoding(percent source.Span) bool {
	pair := percent.Text.Span(percent.Start+1, percent.Start+3).String()
	return len(pair) == 2 && strings.Trim(pair, "0123456789abcdefABCDEF") == ""
}
