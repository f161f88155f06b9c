package quadlet

import (
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// document is one file, parsed.
type document struct {
	File
	unitFile
	kind string
	// isBroken is set if it does not parse, and isTemplated if a template has yet to choose its lines.
	isBroken, isTemplated        bool
	hasRefusedKey, hasUnknownKey bool
	// hasOwner is set for a drop-in that amends some file.
	hasOwner bool
	typos    []typo
}

func (d *document) isRead() bool { return d.Text != nil && !d.isBroken }

// end is the place to blame for something that the whole file lacks.
func (d *document) end() source.Span {
	end := d.Text.All().Trim().End
	if strings.TrimSpace(d.Text.Data) == "" {
		return d.At
	}
	return d.Text.Span(end-1, end)
}

// parser reads the syntax, which differs from systemd's: white space may follow the backslash that continues
// a line, nothing is put in its place, and a line that is no setting loses the whole file.
type parser struct {
	*run
	*document
	isDropIn bool
	section  *section
	// isChecked is set while the lines are in a section whose keys are known.
	isChecked bool
	// parts are the lines so far of one that is continued.
	parts []source.Span
}

func (r *run) read(file File, kind string, isDropIn bool) *document {
	p := parser{run: r, document: &document{File: file, kind: kind}, isDropIn: isDropIn}
	if file.Text == nil {
		return p.document
	}
	p.hasRefusedKey = !keys().Key(kind).Versions.Has(r.version)
	before := len(r.faults)
	for line := range file.Text.Lines() {
		if len(r.faults) >= before+check.MaxFaults {
			break
		}
		p.physical(line, line.End+1 >= len(file.Text.Data))
	}
	if len(p.parts) > 0 {
		p.unfinished()
	}
	return p.document
}

func (p *parser) physical(whole source.Span, isLast bool) {
	line := trimSpace(whole)
	text := line.String()
	continuing := len(p.parts) > 0
	switch {
	case template.StandsForLines(whole):
		p.isTemplated = true
		return
	case text == "":
		return
	case continuing && (text[0] == '#' || text[0] == ';') && !p.does(joinsLines):
		p.suspect(check.Syntax, line, "a comment in a continued line becomes a part of the value", "",
			"move it above the key"+joinsLines.upgradeHint())
	case text[0] == '#', text[0] == ';' && p.does(takesSemicolons), text[0] == ':' && !continuing && !p.does(takesSemicolons):
		return
	}
	// The indentation stays in the part, since it shows what was meant.
	p.parts = append(p.parts, whole.Text.Span(whole.Start, line.End))
	if !strings.HasSuffix(text, `\`) || isLast {
		p.logical(p.joined())
		p.parts = nil
	}
}

// unfinished is for a backslash that only comments and blank lines follow.
func (p *parser) unfinished() {
	last := p.parts[len(p.parts)-1]
	backslash := last.Text.Span(last.End-1, last.End)
	f := p.suspect(check.Syntax, backslash, "the file ends in a line that a backslash continues", "Quadlet drops that line",
		"remove the backslash")
	f.Fix = check.Replace(backslash, "")
}

func trimSpace(line source.Span) source.Span {
	text := line.String()
	start := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	return line.Slice(start, start+len(strings.TrimSpace(text)))
}

func (p *parser) joined() source.Word {
	var b source.WordBuilder
	for i, part := range p.parts {
		if i == 0 || p.writes(trimsLines) {
			part = trimSpace(part)
		}
		b.Add(part.Slice(0, len(strings.TrimSuffix(part.String(), `\`))).Word())
	}
	return b.Take()
}

func (p *parser) logical(line source.Word) {
	text := line.Value
	key, value, assigns := line.Cut("=")
	name, rest, isClosed := strings.Cut(strings.TrimPrefix(text, "["), "]")
	switch {
	case text == "":
	case text[0] == '[' && isClosed && strings.Trim(rest, " \t") == "" && isSectionName(name):
		p.header(line.Slice(1, 1+len(name)))
	case len(template.Actions(key.Value)) > 0:
		p.isTemplated = true
	case text[0] == '[' && !assigns:
		p.broken(line, check.Show(line.Span())+" is an invalid section header", "write [Section] alone on its line")
		// Its keys are not outside of any section.
		p.section, p.isChecked = &section{}, false
	case text[0] == ';' && (!assigns || p.section == nil):
		p.broken(line, "Quadlet does not take ; for the start of a comment", "write #"+takesSemicolons.upgradeHint())
	case !assigns || key.Value == "":
		p.broken(line, "the line is missing its =", `write Key=Value; to continue a value, end the line above with \`)
	case p.section == nil:
		p.outsideSection(line, strings.TrimSpace(key.Value))
	default:
		p.assign(entry{
			key:   key.Slice(0, len(strings.TrimRightFunc(key.Value, unicode.IsSpace))),
			value: value.From(len(value.Value) - len(strings.TrimLeftFunc(value.Value, unicode.IsSpace))),
		})
	}
}

func isSectionName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool { return c == '[' || unicode.IsControl(c) })
}

func (p *parser) outsideSection(line source.Word, key string) {
	hint := "put a [Section] line above it"
	if homes := schema.Homes(sectionsOf(p.kind), key); len(homes) > 0 {
		hint = "put [" + homes[0] + "] above it"
	}
	p.broken(line, say.Quote(key)+" is an assignment outside of any section", hint)
	p.section = &section{}
}

func (p *parser) broken(line source.Word, message, hint string) {
	if template.Within(line.Span().Slice(0, 1)) >= template.Likely {
		p.isTemplated = true
		return
	}
	p.isBroken = true
	if strings.Contains(line.Value, "\r") {
		message, hint = "lines end in a carriage return alone, so Quadlet reads them as one", "save it with Unix (LF) line endings"
	}
	effect := Refusal + ", nor from any other in its folder"
	if p.isDropIn {
		effect = "Quadlet fails to load the drop-in"
	}
	p.suspect(check.Syntax, line.Span(), message, effect, hint).Outcome = fault.Fails
}

func (p *parser) assign(e entry) {
	if len(p.parts) > 1 {
		e.parts = p.parts
		p.checkContinuation(e)
	}
	if p.isChecked {
		e.isJudged = !p.checkKey(e.key)
	}
	// The rules on units see the sections that are copied.
	if f, found := systemd.RepeatedKey(e.key.Value, e.value); found && p.section.name.Value == p.kind {
		f.Code = check.BadValue
		p.report(p.Text, f)
	}
	p.section.entries = append(p.section.entries, e)
}

// checkContinuation looks for a backslash that takes in the next key, or that runs two words together.
func (p *parser) checkContinuation(e entry) {
	isOwn := p.section.name.Value == p.kind
	for i, part := range p.parts[1:] {
		before, next := p.parts[i], trimSpace(part)
		backslash := before.Text.Span(before.End-1, before.End)
		last := strings.TrimSuffix(before.String(), `\`)
		isGlued := !strings.HasSuffix(last, "=") && last == strings.TrimRightFunc(last, unicode.IsSpace)
		switch {
		case isOwn && p.startsSetting(part):
			f := p.suspect(check.Syntax, backslash, "a stray backslash makes "+say.Quote(next.String())+" part of "+e.key.Value+"=",
				"that line has no effect of its own", "remove the backslash")
			f.Cause = part.Text.Span(next.Start, p.parts[len(p.parts)-1].End)
			f.Fix = check.Replace(backslash, "")
			return
		case isGlued && strings.HasPrefix(next.String(), "--") && (isOwn && p.does(trimsLines) || p.does(joinsLines)):
			f := p.suspect(check.Syntax, backslash, "Quadlet joins continued lines with no space between them",
				"the next line's option becomes a part of the word before it", "put a space before the backslash")
			f.Fix = check.Replace(backslash, ` \`)
		}
	}
}

// startsSetting reports whether a continued line's part is a key or a header, and not indented as a value would be.
func (p *parser) startsSetting(part source.Span) bool {
	indent := func(line source.Span) int { return trimSpace(line).Start - line.Start }
	text := trimSpace(part).String()
	if name, isHeader := strings.CutPrefix(text, "["); isHeader {
		return sectionsOf(p.kind).Key(strings.TrimSuffix(name, "]")) != nil
	}
	key, _, assigns := strings.Cut(text, "=")
	// A variable may well be called DNS or IP.
	mayBeVariable := key == strings.ToUpper(key)
	return assigns && !mayBeVariable && indent(part) <= indent(p.parts[0]) && keys().Key(p.kind).Type.Key(key) != nil
}
