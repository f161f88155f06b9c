package tuned

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// document is a profile's text, as Python's ConfigParser reads it for TuneD.
type document struct {
	sections ordered[*section]
	// replaced are the settings that a later one of the same key took the place of.
	replaced []replacement
	// crowded are the settings that stand on the line of a header.
	crowded []source.Span
	// open is set when a template has yet to fill in whole lines.
	open bool
	// faults are the lines for which the whole text is refused.
	faults faults
}

type section struct {
	name     source.Span
	settings ordered[*setting]
}

type setting struct {
	key source.Span
	// value has a newline before each line that continues it.
	value source.Word
	// further are those lines.
	further []source.Span
}

type replacement struct {
	in             *section
	earlier, later *setting
}

// at returns the place to blame for the value, which may be empty.
func (s *setting) at() source.Span {
	if s.value.Value == "" {
		return s.key
	}
	return s.value.Span()
}

// get returns the setting with the key, or nil. The section may be nil too.
func (s *section) get(key string) *setting {
	if s == nil {
		return nil
	}
	return s.settings.byKey[key]
}

// ordered is a Python dict: a key keeps the place where it first came.
type ordered[V any] struct {
	keys  []string
	byKey map[string]V
}

func (o *ordered[V]) set(key string, value V) {
	if o.byKey == nil {
		o.byKey = map[string]V{}
	}
	if _, has := o.byKey[key]; !has {
		o.keys = append(o.keys, key)
	}
	o.byKey[key] = value
}

func (o *ordered[V]) all() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range o.keys {
			if !yield(key, o.byKey[key]) {
				return
			}
		}
	}
}

// mostRefusals is how many lines are refused before the text is taken for something else altogether.
const mostRefusals = 10

type parser struct {
	document
	defaults section
	section  *section
	// setting is the one that a line deeper than indent continues.
	setting *setting
	indent  int
	value   source.WordBuilder
	// blanks is how many empty lines have followed the value so far.
	blanks int
}

func parse(text *source.Text) *document {
	var p parser
	for line := range lines(text) {
		if len(p.faults) == mostRefusals {
			break
		}
		p.read(line)
	}
	p.endSetting()
	for _, s := range p.sections.all() {
		for key, inherited := range p.defaults.settings.all() {
			if s.get(key) == nil {
				s.settings.set(key, inherited)
			}
		}
	}
	return &p.document
}

// lines splits as Python's text files do, for which a carriage return ends a line too.
func lines(text *source.Text) iter.Seq[source.Span] {
	return func(yield func(source.Span) bool) {
		for line := range text.Lines() {
			start := line.Start
			for part := range strings.SplitSeq(strings.TrimSuffix(line.String(), "\r"), "\r") {
				if !yield(text.Span(start, start+len(part))) {
					return
				}
				start += len(part) + 1
			}
		}
	}
}

func (p *parser) read(line source.Span) {
	content := trim(line)
	if content.String() == "" {
		p.blanks++
		return
	}
	if strings.ContainsAny(content.String()[:1], "#;") {
		return
	}
	content = withoutComment(content)
	indent := utf8.RuneCountInString(line.Text.Data[line.Start:content.Start])
	if p.setting != nil && indent > p.indent {
		p.value.Add(content.Slice(0, 0).As(strings.Repeat("\n", p.blanks+1)))
		p.value.Add(content.Word())
		p.setting.further = append(p.setting.further, content)
		p.blanks = 0
		return
	}
	p.endSetting()
	p.indent = indent
	p.begin(content)
}

// trim is Python's strip, which takes a no-break space for white space too.
func trim(s source.Span) source.Span {
	start := len(s.String()) - len(strings.TrimLeftFunc(s.String(), unicode.IsSpace))
	return s.Slice(start, start+len(strings.TrimSpace(s.String())))
}

func withoutComment(content source.Span) source.Span {
	afterSpace := false
	for i, r := range content.String() {
		if r == '#' && afterSpace {
			return trim(content.Slice(0, i))
		}
		afterSpace = unicode.IsSpace(r)
	}
	return content
}

// begin reads a line that continues nothing.
func (p *parser) begin(content source.Span) {
	text := content.String()
	end, equals := strings.LastIndexByte(text, ']'), strings.IndexByte(text, '=')
	switch {
	case text[0] == '[' && end > 1:
		p.beginSection(content.Slice(1, end))
		if first := strings.IndexByte(text, ']'); equals > first {
			p.crowded = append(p.crowded, trim(content.Slice(first+1, len(text))))
		}
	case template.StandsForLines(content), equals < 0 && hasHole(content):
		// It may begin a section, so what follows is in none that is known.
		p.open = true
		p.section = &section{}
	case text[0] == '[' && equals < 0:
		p.refuse(content, say.Quote(text)+" is not a section's header", "write the name between [ and ]")
		p.section = &section{}
	case strings.HasPrefix(text, "\ufeff"):
		p.refuse(content, "the line starts with a byte-order mark", "remove that invisible character")
		p.section = &section{}
	case p.section == nil:
		p.refuse(content, say.Quote(text)+" stands before the first section", "begin the profile with [main]")
		p.section = &section{}
	case equals <= 0:
		p.refuseSetting(content)
	default:
		p.beginSetting(trim(content.Slice(0, equals)), trim(content.Slice(equals+1, len(text))))
	}
}

func (p *parser) beginSection(name source.Span) {
	if name.String() == "DEFAULT" {
		p.section = &p.defaults
		return
	}
	p.section = p.sections.byKey[name.String()]
	if p.section == nil {
		p.section = &section{name: name}
		p.sections.set(name.String(), p.section)
	}
}

func (p *parser) beginSetting(key, value source.Span) {
	p.setting = &setting{key: key}
	if earlier := p.section.get(key.String()); earlier != nil {
		p.replaced = append(p.replaced, replacement{p.section, earlier, p.setting})
	}
	p.section.settings.set(key.String(), p.setting)
	p.value.Add(value.Word())
	p.blanks = 0
}

func (p *parser) endSetting() {
	if p.setting != nil {
		p.setting.value = p.value.Take()
		p.setting = nil
	}
}

func (p *parser) refuse(line source.Span, message, hint string) {
	p.faults.fail(Syntax, line, message, loadsNothing, hint)
}

func (p *parser) refuseSetting(line source.Span) {
	text := line.String()
	f := p.faults.fail(Syntax, line, "the line "+say.Quote(text)+" is not KEY=VALUE", loadsNothing,
		"write KEY=VALUE, indent the line if it continues a value, or start a comment with #")
	if key, _, found := strings.Cut(text, ": "); found && !strings.ContainsAny(key, " \t=") {
		f.Hint = `write "=" in place of the colon`
		f.Fix = []source.Edit{{At: line.Slice(len(key), len(key)+len(": ")), New: "="}}
	}
}

// hasHole reports whether a template may have yet to fill in a part of the span.
func hasHole(at source.Span) bool {
	return template.Within(at) != template.None || strings.Contains(at.String(), "$") || strings.Contains(at.String(), "{{")
}
