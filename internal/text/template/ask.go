package template

import (
	"slices"
	"sort"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Certainty is how sure it is that something will be replaced before it is used.
type Certainty uint8

// The certainties.
const (
	// None is for text that is meant as it stands.
	None Certainty = iota
	// Possible is for what may as well be a mistake: a <name> from a manual, or a $X that nothing expands.
	Possible
	// Likely is for a ${name} in a file that shows itself to be a template.
	Likely
	// Sure is for what has no other reading.
	Sure
)

// longestAsked is how much of a span is read for one question.
const longestAsked = 4 << 10

// In returns the certainty of the surest hole in a value.
func In(n *source.Node) Certainty {
	if n != nil && n.Unknown {
		return Sure
	}
	return Within(n.Span())
}

// Within returns the certainty of the surest hole that shares a byte with the span.
func Within(s source.Span) Certainty {
	if s.IsZero() {
		return None
	}
	if s.IsUnknown() {
		return Sure
	}
	s = s.InPart().Slice(0, longestAsked)
	m, surest := markOf(s.Text), None
	for _, hole := range touching(s) {
		surest = max(surest, m.certainty(hole, s))
	}
	return surest
}

// At returns the certainty that a fault which is blamed on the span is only a
// hole's doing. A long span starts with what is at fault, so only its start counts.
func At(s source.Span) Certainty {
	if s.IsZero() {
		return None
	}
	s = s.InPart()
	if value := s.End + len(": "); strings.HasPrefix(s.Text.Data[s.End:], ": {") && isBraced(s.Text.Data, value) {
		// YAML takes {NAME} for a map, and a key is blamed for its map.
		return Within(s.Text.Span(value, value+1))
	}
	switch markOf(s.Text).context {
	case Fields:
		return Within(startOfValue(s))
	case UnitText:
		return Within(startOfSetting(s))
	case ShellText:
		if byteAt(s.Text.Data, s.Start-1) == '>' {
			// A shell takes what follows a <name> for the target of a redirection.
			s.Start--
		}
		return Within(upTo(s, endsWord))
	}
	return Within(upTo(s, "\n"))
}

const endsWord = whitespace + "="

// upTo returns the start of a span, before any of the stops.
func upTo(s source.Span, stops string) source.Span {
	s = s.Slice(0, longestName)
	if end := strings.IndexAny(s.String(), stops); end >= 0 {
		return s.Slice(0, end)
	}
	return s
}

// startOfValue returns the first line of a value in YAML or JSON.
func startOfValue(s source.Span) source.Span {
	if header := upTo(s, "\n"); header.End < s.End && strings.IndexAny(header.String(), "|>") == 0 {
		s.Start = header.End + 1
	} else if key, _, isMap := strings.Cut(header.String(), ": "); s.Text.Encoding == source.Rendered {
		// The template has made it a list or a map, whatever its holes are filled with.
		if strings.HasPrefix(key, "- ") || isMap && nameEnd(key, 0) == len(key) {
			return s.Slice(0, 1)
		}
	}
	// In quotes, the second line follows a backslash.
	return upTo(s, "\n\\")
}

// startOfSetting returns the word of a unit in which a hole would explain a fault.
func startOfSetting(s source.Span) source.Span {
	text := s.Slice(0, longestName).String()
	before := strings.TrimRight(s.Text.Span(s.Start-longestName, s.Start).String(), " \t")
	startsLine := byteAt(before, len(before)-1) == '\n'
	switch key := nameEnd(text, 0); {
	case strings.IndexAny(text, `"'`) == 0:
		// The quote is at fault, whatever it encloses.
		return s.Slice(0, 1)
	case startsLine && key > 0 && byteAt(text, key) == '=':
		return upTo(s.Slice(key+1, longestName), endsWord)
	case startsLine:
		// A line that is no setting stays so, unless a hole is what it starts with.
		return s.Slice(0, 1)
	}
	return upTo(s, endsWord)
}

func isBraced(data string, at int) bool {
	_, found := braced(data, at)
	return found
}

// IsPlainSample reports whether a span has a hole that nobody writes by mistake: CHANGEME, __name__ or @@NAME@@.
func IsPlainSample(s source.Span) bool {
	return hasHole(s, longestName, func(h Hole, written string) bool {
		isDoubled := len(written) > 1 && written[0] == written[1] && strings.IndexAny(written, "_@%#") == 0
		return h.Dialect == Sample || h.Dialect == Marker && isDoubled
	})
}

// HasMarker reports whether a span has a hole that no program on a node expands: a <name>, a SOME_NAME or a sample.
func HasMarker(s source.Span) bool {
	return hasHole(s, longestName, func(h Hole, _ string) bool { return h.Dialect >= Marker })
}

// hasHole reports whether a hole that passes a test shares a byte with the first so many of a span.
func hasHole(s source.Span, longest int, fits func(h Hole, written string) bool) bool {
	if s.IsZero() {
		return false
	}
	s = s.InPart().Slice(0, longest)
	return slices.ContainsFunc(touching(s), func(h Hole) bool { return fits(h, s.Text.Data[h.Start:h.End]) })
}

// touching returns the holes that share a byte with the span. It reads no more
// than the span and its margins, so that a question costs the same in any size of text.
func touching(s source.Span) []Hole {
	around := s.Text.Span(s.Start-longestName, s.End+longestName)
	actions := Actions(around.String())
	if len(actions) == 0 {
		// Only an action spans lines.
		around.Start += strings.LastIndexByte(s.Text.Data[around.Start:s.Start], '\n') + 1
		around.End = upTo(s.Text.Span(s.End, around.End), "\n").End
	}
	var found []Hole
	for _, hole := range withNames(around.String(), actions) {
		hole.Start += around.Start
		hole.End += around.Start
		if hole.Start < max(s.End, s.Start+1) && hole.End > s.Start {
			found = append(found, hole)
		}
	}
	return found
}

// certainty judges a hole that touches the span.
func (m *mark) certainty(hole Hole, asked source.Span) Certainty {
	at := m.text.Span(hole.Start, hole.End)
	switch written := at.String(); {
	case hole.isAction() && m.context == Fields && asked.Start < hole.Start:
		// A value that was not marked is a unit or a file, whose own mark decides.
		return Possible
	case hole.isAction(), hole.isExpression() && m.context == UnitText:
		return Sure
	case hole.Dialect == Sample:
		return Possible
	case writtenIn(at) == nil:
		// No template can get at what is encoded.
		return None
	case hole.Dialect != Marker:
		return m.variableCertainty(hole, at)
	case written[0] == '$' && m.context != Fields && !isCapitals(strings.Trim(written, "$()")):
		// It is a shell's $(command).
		return None
	case written[0] == '{' && hasTemplateName(m.text):
		return Likely
	}
	return Possible
}

// inherited are the variables that people expect a service to have, so that one which is not expanded is a mistake.
var inherited = []string{"HOME", "HOSTNAME", "MAINPID", "PATH", "PWD", "SHELL", "USER"}

func (m *mark) variableCertainty(hole Hole, at source.Span) Certainty {
	name, hasBraces := variableName(at.String()), strings.HasPrefix(at.String(), "${")
	mayBeFilledIn := hasBraces || hole.Role == Escape
	switch {
	case hasBraces && m.context != Fields && at.IsRendered() && m.assigns(name):
		// The template is done with it, and the file has a variable of that name.
		return None
	case mayBeFilledIn && hasTemplateName(m.text):
		return Likely
	case m.context == Fields && hasBraces:
		return Possible
	case m.context == Fields:
		// Its loader left the value unmarked, so it has a $ by right, as a password's hash has.
		return None
	case mayBeFilledIn && showsTemplate(writtenIn(at), hole.Dialect, name):
		return Likely
	case hole.isExpression():
		return Possible
	case hole.Role == Escape, name == "", isDigit(name[0]), slices.Contains(inherited, name), m.assigns(name):
		return None
	case m.context == UnitText && m.assigns("EnvironmentFile"):
		return None
	}
	return Possible
}

func (m *mark) assigns(name string) bool {
	return m.assigned.get(func() map[string]bool { return assignedNames(m.text.Data) })[name]
}

func (m *mark) allActions() []Hole {
	return m.actions.get(func() []Hole { return Actions(m.text.Data) })
}

// HasAction reports whether an action shares a byte with the span, however long that is.
func HasAction(s source.Span) bool {
	if s.IsZero() {
		return false
	}
	s = s.InPart()
	actions := markOf(s.Text).allActions()
	i := sort.Search(len(actions), func(i int) bool { return actions[i].End > s.Start })
	return i < len(actions) && actions[i].Start < s.End
}

// HasVariable reports whether a ${…} shares a byte with the span, whoever is to expand it.
func HasVariable(s source.Span) bool {
	return hasHole(s, longestAsked, func(_ Hole, written string) bool { return isBracedVariable(written) })
}

func isBracedVariable(written string) bool {
	return strings.HasPrefix(written, "${") || strings.HasPrefix(written, "$${")
}

// HasAnyVariable is HasVariable for a $NAME too.
func HasAnyVariable(s source.Span) bool {
	return hasHole(s, longestAsked, func(h Hole, written string) bool { return h.Dialect == Envsubst || isBracedVariable(written) })
}

// IsGuessed reports whether a span was rendered from a template with conditions or loops, whose branches may have been guessed.
func IsGuessed(at source.Span) bool {
	if at.Text == nil || at.Text.Encoding != source.Rendered {
		return false
	}
	written := at.Text.Parent.Text
	return Basis(written.Span(0, 0)) == written.All()
}

// Basis returns the text on which it depends how a place in a file is read: its
// line, or all of the text if conditions or loops have yet to choose the lines.
func Basis(s source.Span) source.Span {
	if s.IsZero() {
		return s
	}
	s = s.InPart()
	m := markOf(s.Text)
	isBlock := func(h Hole) bool { return h.Role == Branch || h.Role == Loop }
	if m.blocks.get(func() bool { return slices.ContainsFunc(m.allActions(), isBlock) }) {
		return s.Text.All()
	}
	return s.Text.LineAt(s.Start)
}

// StandsForLines reports whether a line starts and ends with an action, and so
// may become any number of lines, or none. That leaves out {{.ID}}, which is podman's own.
func StandsForLines(line source.Span) bool {
	text := strings.TrimSpace(line.String())
	if strings.IndexByte("{%<", byteAt(text, 0)) < 0 || strings.HasPrefix(text, "{{.") {
		return false
	}
	actions := Actions(text)
	return len(actions) > 0 && actions[0].Start == 0 && (actions[len(actions)-1].End == len(text) || actions[0].Dialect == Terraform)
}

// IsWhole reports whether a text is one line that starts with an action or a variable, so that none of it is known.
func IsWhole(data string) bool {
	data = strings.TrimSpace(data)
	if strings.IndexByte("${%<", byteAt(data, 0)) < 0 || strings.Contains(data, "\n") {
		return false
	}
	holes := Scan(data[:min(len(data), longestAsked)])
	return len(holes) > 0 && holes[0].Start == 0 && holes[0].Dialect < Marker
}

// IsReplaceable reports whether a line has anything that a script would look for, given that one rewrites the file.
func IsReplaceable(line source.Span) bool {
	text := line.Slice(0, longestAsked).String()
	// What comes before an = is a key, which may well be in capitals.
	value := text[strings.IndexByte(text, '=')+1:]
	return len(Scan(text)) > 0 || slices.ContainsFunc(strings.Fields(value), func(word string) bool {
		return word != strings.ToLower(word) && word == strings.ToUpper(word)
	})
}
