package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Values are the secrets that a sentence about a place may repeat.
type Values []value

type value struct {
	text string
	// loose is set for a word of a document that is secret as a whole, which may be as common as a port or BEGIN.
	loose bool
}

// reach is how far from a place, on its own line, a secret still counts as near.
const reach = 1 << 10

// Near returns the secrets on the lines of the places, in each text that holds them, and those of the variables
// that these lines expand.
func (m *Masker) Near(places ...source.Span) Values {
	var values Values
	for _, at := range places {
		if at.IsZero() {
			continue
		}
		at = at.InPart()
		if at.IsSecret() || len(m.inherited(at)) > 0 {
			values = append(values, valuesAt(at)...)
		}
		values = append(values, m.expanded(surroundings(at))...)
		for exact := true; exact; at, exact = at.Up() {
			at = at.InPart()
			values = append(values, m.valuesIn(surroundings(at))...)
			// Beyond a unit or a file, the line holds its neighbours.
			if at.Text.Label != "" {
				break
			}
		}
	}
	distinct := map[value]bool{}
	for _, v := range values {
		unescaped, _ := decode(v.text, unescape)
		decoded, _ := decode(v.text, unpercent)
		for _, text := range [...]string{v.text, unescaped, decoded} {
			distinct[value{text, v.loose}] = true
		}
	}
	return slices.Collect(maps.Keys(distinct))
}

// surroundings returns the lines of a place, with those that a backslash joins to them.
func surroundings(at source.Span) source.Span {
	wide := at.Text.Span(at.Start-reach, min(at.End, at.Start+reach)+reach)
	text := wide.String()
	endsLine := func(i int) bool {
		return text[i] == '\n' && !strings.HasSuffix(strings.TrimRight(text[:i], " \t\r"), `\`)
	}
	start, end := at.Start-wide.Start, min(at.End-wide.Start, len(text))
	for start > 0 && !endsLine(start-1) {
		start--
	}
	for end < len(text) && !endsLine(end) {
		end++
	}
	return wide.Slice(start, end)
}

func (m *Masker) valuesIn(s source.Span) (values Values) {
	for _, e := range m.scanned(s) {
		text := e.of(s.Text.Data)
		if opensCollection(text) {
			values = append(values, wordsAt(text, extent{0, len(text)})...)
		} else {
			values = append(values, value{text: text})
		}
	}
	return values
}

// valuesAt returns the words at a place in a text that is secret as a whole.
func valuesAt(at source.Span) Values {
	around := surroundings(at)
	// Below a secret field, these keys only name a file or a header.
	before := strings.TrimRight(at.Text.Span(around.Start, at.Start).String(), blanks+quotes+":")
	key := before[runStart(before, len(before), isNameByte):]
	if key == "local" || key == "name" {
		return nil
	}
	return wordsAt(around.String(), extent{at.Start, max(at.End, at.Start+1)}.moved(-around.Start))
}

// wordsAt returns the words that touch a part of a secret document. A key is none of them: a message must be able
// to name the entry of a Secret, or the registry in a pull secret.
func wordsAt(text string, part extent) (values Values) {
	for word := range runs(text, func(c byte) bool { return !isSpace(c) && !isOneOf(c, quotes+",{}[]") }) {
		isKey := text[word.end-1] == ':' || isQuote(byteAt(text, word.end)) && byteAt(text, word.end+1) == ':'
		if word.end > part.start && word.start < part.end && !isKey && word.of(text) != `\` {
			values = append(values, value{word.of(text), true})
		}
	}
	return values
}

// expanded returns the secrets in the variables that a text refers to.
func (m *Masker) expanded(s source.Span) (values Values) {
	text := s.String()
	if !strings.Contains(text, "$") {
		return nil
	}
	before := assignmentsIn(s.Text.Span(s.Start-margin, s.Start))
	seen := map[string]bool{"": true}
	for at := until(text, 0, "$"); at < len(text); at = until(text, at+1, "$") {
		rest := strings.TrimPrefix(text[at+1:], "{")
		name := rest[:runEnd(rest, 0, isWordByte)]
		if seen[name] {
			continue
		}
		seen[name] = true
		values = append(values, m.ofVariable(name)...)
		if assignment, found := before.last(name); found {
			values = append(values, m.valuesIn(surroundings(assignment))...)
		}
	}
	return values
}

// mostValues bounds the values of one variable that are looked for, where a great many units set it.
const mostValues = 64

func (m *Masker) ofVariable(name string) Values {
	values, done := m.variables[name]
	if done || m.Variable == nil {
		return values
	}
	for _, word := range m.Variable(name) {
		for _, e := range m.inWord(word) {
			v := value{text: e.of(word.Value)}
			if len(values) < mostValues && !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	if m.variables == nil {
		m.variables = map[string]Values{}
	}
	m.variables[name] = values
	return values
}

// assignments are the equals signs of a text, as a script has them before it uses a variable.
type assignments struct {
	in source.Span
	// signs has their offsets, by the bytes before each.
	signs map[string][]int
}

// nameEnd is how many of a name's last bytes are its key among assignments.
const nameEnd = 3

func assignmentsIn(s source.Span) assignments {
	a, text := assignments{s, map[string][]int{}}, s.String()
	for at := until(text, 0, "="); at < len(text); at = until(text, at+1, "=") {
		for start := max(at-nameEnd, 0); start < at; start++ {
			a.signs[text[start:at]] = append(a.signs[text[start:at]], at)
		}
	}
	return a
}

// last returns the start of the last assignment to a variable.
func (a assignments) last(name string) (source.Span, bool) {
	for _, at := range slices.Backward(a.signs[name[max(len(name)-nameEnd, 0):]]) {
		if strings.HasSuffix(a.in.String()[:at], name) {
			return a.in.Slice(at-len(name), at-len(name)), true
		}
	}
	return source.Span{}, false
}

// Sentence hides the secrets in one sentence about a place.
func Sentence(sentence string, about source.Span) string {
	return new(Masker).Near(about).Mask(sentence)
}
