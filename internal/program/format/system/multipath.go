package system

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var multipathKeys = check.LazyKeys(tables, "multipath")

func multipath() check.Format {
	return check.Format{
		Program: "multipathd",
		Refusal: "multipathd does not apply the settings as they were meant",
		Read:    readMultipath,
	}
}

// multipathSection is a section that is open.
type multipathSection struct {
	name source.Span
	// keys is nil in an unknown section, which is blamed once and not for each of its lines.
	keys  *schema.Type
	given map[string]bool
	// hasFault is set once one of its lines is blamed.
	hasFault bool
}

// multipathReading follows libmpathutil/parser.c, which takes one keyword from each line.
type multipathReading struct {
	*check.Reading
	// open starts with the top level.
	open []multipathSection
}

func readMultipath(r *check.Reading) {
	m := multipathReading{r, []multipathSection{{keys: multipathKeys(), given: map[string]bool{}}}}
	// awaited is set after the name of a section whose brace has yet to come.
	awaited := false
	for line := range r.Lines("#!") {
		words := multipathWords(line)
		if len(words) == 0 {
			continue
		}
		section, before := len(m.open)-1, len(r.Faults)
		switch {
		case words[0].String() == "{" && awaited:
		case words[0].String() == "{":
			r.Skips(check.Syntax, line, "this { opens nothing", "remove it")
		case words[0].String() == "}":
			m.close(line, words)
		default:
			m.readLine(line, words)
		}
		awaited = len(m.open)-1 > section && len(words) == 1
		if len(m.open) > section && len(r.Faults) > before {
			m.open[section].hasFault = true
		}
	}
	if last := m.open[len(m.open)-1]; len(m.open) > 1 {
		r.Refuses(check.Syntax, last.name, "the section "+check.Show(last.name)+" has no closing }", "add a line with }")
	}
}

// multipathWords splits a line up to its comment. A brace is a word, and so is a string with its quotes.
func multipathWords(line source.Span) []source.Span {
	var words []source.Span
	text := line.String()
	endsWord := func(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune(`!#{}"`, c) }
	for at := 0; at < len(text) && text[at] != '#' && text[at] != '!'; {
		end := at + 1
		switch c := text[at]; {
		case c <= ' ' || c > '~':
			at++
			continue
		case c == '"':
			end = at + quotedLength(text[at:])
		case c != '{' && c != '}':
			for end < len(text) && !endsWord(rune(text[end])) {
				end++
			}
		}
		words = append(words, line.Slice(at, end))
		at = end
	}
	return words
}

// quotedLength returns the length of the string that a text starts with. Two quotes in it stand for one.
func quotedLength(text string) int {
	for at := 1; at < len(text); at++ {
		if strings.HasPrefix(text[at:], `""`) {
			at++
		} else if text[at] == '"' {
			return at + 1
		}
	}
	return len(text)
}

func (m *multipathReading) close(line source.Span, words []source.Span) {
	if len(m.open) == 1 {
		m.Refuses(check.Syntax, line, "this } closes nothing", "remove it")
		return
	}
	m.ignoreExtra(words[1:], "put it on a line of its own")
	closed := m.open[len(m.open)-1]
	m.open = m.open[:len(m.open)-1]
	var needs []string
	switch {
	case closed.keys == nil || closed.hasFault:
	case closed.name.String() == "multipath":
		needs = []string{"wwid"}
	case m.open[len(m.open)-1].name.String() == "devices":
		needs = []string{"vendor", "product"}
	}
	if i := slices.IndexFunc(needs, func(key string) bool { return !closed.given[key] }); i >= 0 {
		m.Skips(check.Missing, closed.name, "this "+closed.name.String()+" section has no "+needs[i], "add it")
	}
}

func (m *multipathReading) ignoreExtra(words []source.Span, hint string) {
	if len(words) > 0 {
		m.Skips(check.Syntax, words[0], "the line has extra data, from "+check.Show(words[0])+" on", hint)
	}
}

func (m *multipathReading) readLine(line source.Span, words []source.Span) {
	in := m.open[len(m.open)-1]
	name := words[0]
	hasBrace := len(words) > 1 && words[1].String() == "{"
	if in.keys == nil {
		if hasBrace && words[len(words)-1].String() != "}" {
			m.open = append(m.open, multipathSection{name: name})
		}
		return
	}
	if strings.Contains(name.String(), "=") || len(words) > 1 && words[1].String() == "=" {
		m.Skips(check.Syntax, line, check.Show(line)+" has an =", "write the keyword, a space and the value")
		return
	}
	key := in.keys.Key(name.String())
	switch {
	case key == nil:
		m.unknownKeyword(name)
		if hasBrace && words[len(words)-1].String() != "}" || len(words) == 1 && len(m.open) == 1 {
			m.open = append(m.open, multipathSection{name: name})
		}
	case key.Type.Form == schema.Struct:
		m.openSection(words, key.Type)
	default:
		m.readSetting(line, words, key.Type)
	}
}

func (m *multipathReading) unknownKeyword(name source.Span) {
	var sections []string
	for _, section := range m.open[1:] {
		sections = append(sections, section.name.String())
	}
	_, found := check.Lookup{Keys: multipathKeys()}.Find(m.Reading, name.Word(), sections...)
	found.Message = check.Show(name) + " is not a section of multipath.conf"
	if len(sections) > 0 {
		found.Message = check.Show(name) + " is an invalid keyword in the " + sections[len(sections)-1] + " section"
	}
	if len(sections) > 0 && multipathKeys().Key(name.String()) != nil {
		found.Hint = "close the section above with a line that has only }"
	}
	found.Fix = nil
	check.Record(m.Skips, check.UnknownKey, *found)
}

func (m *multipathReading) openSection(words []source.Span, keys *schema.Type) {
	name := words[0]
	switch {
	case len(words) == 1:
		m.Suspects(check.Syntax, name, "the { of "+check.Show(name)+" is missing from its line",
			"multipathd logs that, each time that it starts", "put the { on this line")
	case words[1].String() != "{":
		m.Skips(check.Syntax, words[1], check.Show(words[1])+" is in the place of the {", "write "+name.String()+" {")
	case len(words) > 2:
		// The section stays open, but to blame each later line for that would be an echo.
		m.Refuses(check.Syntax, words[2], "what follows the { on this line is ignored, and the section stays open",
			"give each setting, and the }, a line of its own")
		if words[len(words)-1].String() == "}" {
			return
		}
	}
	if len(m.open) == 1 {
		m.checkRepeat(name, fault.Harmless)
	}
	m.open = append(m.open, multipathSection{name: name, keys: keys, given: map[string]bool{}, hasFault: len(words) > 2})
}

// checkRepeat notes a keyword, and reports one that its section has had.
func (m *multipathReading) checkRepeat(name source.Span, outcome fault.Outcome) {
	given := m.open[len(m.open)-1].given
	if given[name.String()] {
		f := m.Suspects(check.NoEffect, name, check.Show(name)+" is a duplicate keyword",
			"multipathd logs that, and the last value wins", "keep one")
		f.Outcome = outcome
	}
	given[name.String()] = true
}

func (m *multipathReading) readSetting(line source.Span, words []source.Span, kind *schema.Type) {
	name := words[0]
	if len(words) == 1 {
		m.Skips(check.Missing, name, say.Quote(name.String())+" has no value", "write the value on the same line")
		return
	}
	value := words[1]
	text, isQuoted := strings.CutPrefix(value.String(), `"`)
	switch {
	case isQuoted && strings.Count(text, `"`)%2 == 0:
		m.Refuses(check.Syntax, line, check.Show(line)+" has no closing quote", "close the quote")
		return
	case len(words) > 2 && words[2].String() == "}":
		m.ignoreExtra(words[2:], "put it on a line of its own")
	case len(words) > 2:
		m.ignoreExtra(words[2:], "put a value of several words in double quotes")
		if kind.Syntax != "regexp" && kind.Syntax != "reservation_key" {
			return
		}
	}
	if isQuoted {
		text = strings.ReplaceAll(strings.TrimSuffix(text, `"`), `""`, `"`)
	}
	// A list of what to leave out has many entries.
	if kind.Syntax != "regexp" || len(m.open) > 2 {
		m.checkRepeat(name, fault.Unintended)
	}
	m.checkValue(name, value.As(text), kind.Syntax)
}
