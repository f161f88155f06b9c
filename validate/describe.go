package validate

import (
	"strings"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/redact"
	"github.com/bootvet/bootvet/internal/text/source"
)

// describe turns a finding into plain data that holds no secret, and no
// reference to the cluster's texts, so that those can be let go.
func (t trees) describe(r rule.Reported) Finding {
	at := r.At.InFile()
	f := Finding{
		Rule:     r.Rule.ID,
		Severity: [...]Severity{rule.Info: Info, rule.Warning: Warning, rule.Error: Error}[r.Severity],
		Message:  scrub(r.Message, r.At),
		Effect:   scrub(r.Effect, r.At),
		Hint:     scrub(r.Hint, r.At),
		File:     at.Text.File,
		Within:   []string{},
		Excerpt:  excerpt(r.At),
	}
	if f.Effect != "" {
		f.Message += "; " + f.Effect
	}
	for _, step := range r.At.Trail() {
		f.Within = append(f.Within, strings.Clone(step))
	}
	f.Excerpt.Label = scrub(r.Label, r.At)
	f.Line, f.Column = at.Text.Position(at.Start)
	end := min(at.End, at.Text.Line(f.Line).End, at.Start+longestLine)
	f.EndColumn = f.Column + max(utf8.RuneCountInString(at.Text.Span(at.Start, end).String()), 1)
	f.Fingerprint = t.fingerprint(&f, r.At)
	return f
}

// shortestSecret is the length below which a word in a secret file is taken for a key's name.
const shortestSecret = 20

func scrub(sentence string, at source.Span) string {
	if value := strings.Trim(at.String(), `"'`); len(value) >= shortestSecret && at.IsSecret() {
		sentence = strings.ReplaceAll(sentence, rule.Quote(value), `"***"`)
	}
	return strings.Clone(redact.Sentence(sentence))
}

// longestLine is the most bytes of a line that an excerpt shows.
const longestLine = 160

func excerpt(at source.Span) Excerpt {
	if at.IsSecret() || inPrivateKey(at) {
		return Excerpt{}
	}
	at = mostReadable(at)
	number := at.Text.LineOf(at.Start)
	line := at.Text.Line(number)
	if line.Start == line.End && at.Text.Data == "" {
		return Excerpt{}
	}
	e := Excerpt{First: number, Decoded: at.Text.File == ""}
	shown, start := window(line, at.Start)
	e.Lines, e.Start = []string{shown}, start
	e.Width = utf8.RuneCountInString(at.Text.Span(at.Start, min(at.End, line.End, at.Start+longestLine)).String())
	e.Width = max(min(e.Width, utf8.RuneCountInString(shown)-start), 1)
	// What a backslash does shows only with the line after it.
	if strings.HasSuffix(line.String(), `\`) && at.End >= line.End && number < at.Text.LineCount() {
		next := at.Text.Line(number + 1)
		shown, _ = window(next, next.Start)
		e.Lines = append(e.Lines, shown)
	}
	return e
}

// mostReadable returns the place in the outermost text where its line still reads as a line.
func mostReadable(at source.Span) source.Span {
	for at = at.InPart(); ; {
		parent, exact := at.Up()
		if !exact {
			return at
		}
		parent = parent.InPart()
		line := parent.Text.Line(parent.Text.LineOf(parent.Start))
		escaped := at.Text.Encoding != source.Literal && (at.Text.LineCount() > 1 || at.Text.Encoding == source.Percent)
		if at.Text.Label != "" && (escaped || line.End-line.Start > longestLine) {
			return at
		}
		at = parent
	}
}

// window returns the part of a line around an offset with its secrets hidden,
// and how many characters of that come before the offset.
func window(line source.Span, offset int) (shown string, before int) {
	text := line.Text
	start := max(min(offset-longestLine/3, line.End-longestLine), line.Start)
	end := min(start+longestLine, line.End)
	// A secret may begin before the window, so look for it in a wider one.
	wide := text.Span(max(start-4*longestLine, line.Start), min(end+longestLine, line.End))
	var masked strings.Builder
	at := wide.Start
	for _, secret := range wide.Secrets() {
		if secret.End > at {
			masked.WriteString(text.Data[at:max(secret.Start, at)] + redact.Stars(text.Data[max(secret.Start, at):secret.End]))
			at = secret.End
		}
	}
	characters := []rune(redact.Line(masked.String() + text.Data[at:wide.End]))
	count := func(to int) int { return min(utf8.RuneCountInString(text.Data[wide.Start:to]), len(characters)) }
	shown, before = string(characters[count(start):count(end)]), count(min(offset, end))-count(start)
	if start > line.Start {
		shown, before = "…"+shown, before+1
	}
	if end < line.End {
		shown += "…"
	}
	return shown, before
}

// longestKey bounds the search for the start of a private key.
const longestKey = 8 << 10

func inPrivateKey(at source.Span) bool {
	before := at.Text.Span(at.Start-longestKey, at.Start).String()
	marker := strings.LastIndex(before, "PRIVATE KEY")
	return marker >= 0 && strings.LastIndex(before[:marker], "BEGIN") > strings.LastIndex(before[:marker], "END")
}
