package systemd

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// EnvEntry is one NAME=value of an environment file.
type EnvEntry struct {
	Name, Value source.Word
	// Written is all that follows the "=", quotes and continued lines included.
	Written source.Span
	// Valid is unset if systemd ignores the entry, as it does "export A=1".
	Valid bool
	// OpenQuote is a quote that is never closed, and so takes in the rest of the file.
	OpenQuote source.Span
	// EatenBy is the backslash at the end of a comment that makes this entry part of that comment.
	EatenBy source.Span
}

type envParser struct {
	*behaviour
	text  *source.Text
	data  string
	at    int
	value source.WordBuilder
}

func parseEnvFile(text *source.Text, b *behaviour) []EnvEntry {
	p := envParser{behaviour: b, text: text, data: text.Data}
	var entries []EnvEntry
	var eatenBy source.Span
	for p.skip(whitespace); p.at < len(p.data); p.skip(whitespace) {
		line := text.Span(p.at, p.lineEnd())
		name, _, assigns := strings.Cut(line.String(), "=")
		comment := isComment(line.String())
		switch {
		case comment || !eatenBy.IsZero():
			if assigns && !comment {
				entries = append(entries, EnvEntry{Name: line.Slice(0, len(name)).Word(), EatenBy: eatenBy})
			}
			p.at = line.End
			eatenBy = p.commentContinues(line)
		case assigns && name != "":
			p.at += len(name) + 1
			entries = append(entries, p.entry(line.Slice(0, len(name)).Trim().Word()))
		default:
			p.at = line.End
		}
	}
	return entries
}

// commentContinues returns the backslash by which a comment takes in the next line, if that holds anything.
func (p *envParser) commentContinues(line source.Span) source.Span {
	rest := p.data[line.End:]
	if !continues(line.String()) || !strings.HasPrefix(rest, "\n") || p.has(envFileCommentEndsAtLine) {
		return source.Span{}
	}
	if next := strings.TrimLeft(rest[1:], " \t"); next == "" || isSpace(next[0]) {
		return source.Span{}
	}
	return p.text.Span(line.End-1, line.End)
}

func (p *envParser) skip(set string) {
	p.at = len(p.data) - len(strings.TrimLeft(p.data[p.at:], set))
}

// find returns the offset of the next byte that is in the set, or that of the end.
func (p *envParser) find(set string) int {
	if n := strings.IndexAny(p.data[p.at:], set); n >= 0 {
		return p.at + n
	}
	return len(p.data)
}

func (p *envParser) lineEnd() int { return p.find("\r\n") }

func (p *envParser) take(end int) {
	p.value.Add(p.text.Span(p.at, end).Word())
	p.at = min(end, len(p.data))
}

func (p *envParser) entry(name source.Word) EnvEntry {
	entry := EnvEntry{Name: name}
	start := p.at
	p.take(p.at)
	for p.skip(" \t"); p.at < len(p.data) && isQuote(p.data[p.at]); p.skip(" \t") {
		if opened := p.at; !p.quoted() {
			entry.OpenQuote = p.text.Span(opened, opened+1)
		}
	}
	p.unquoted()
	entry.Value = p.value.Take()
	entry.Written = p.text.Span(start, p.at).Trim()
	entry.Value.Unknown = template.HasAction(entry.Written)
	entry.Name.Unknown = template.HasAction(name.Span())
	entry.Valid = ValidVariableName(name.Value) && p.validValue(entry.Value.Value)
	return entry
}

// quoted reads one quoted piece, and reports whether it was closed.
func (p *envParser) quoted() bool {
	quote := p.data[p.at]
	stops := string(quote) + `\`
	for p.at++; ; {
		p.take(p.find(stops))
		if p.at == len(p.data) {
			return false
		}
		if p.data[p.at] == quote {
			p.at++
			return true
		}
		if quote == '\'' && p.has(envFileKeepsBackslash) {
			p.take(p.at + 1)
		} else if p.at+1 < len(p.data) && quote == '"' && p.keepsBackslashBefore(p.data[p.at+1]) {
			p.take(p.at + 2)
		} else {
			p.escape()
		}
	}
}

func (p *envParser) keepsBackslashBefore(c byte) bool {
	if c == '"' || c == '\n' || !p.has(envFileKeepsBackslash) {
		return false
	}
	return c != '\\' && c != '$' && c != '`' && (c != '\r' || p.has(envFileUnescapesDollar)) ||
		c != '\r' && !p.has(envFileUnescapesDollar)
}

// escape drops a backslash and keeps the next byte, unless that ends the line.
func (p *envParser) escape() {
	p.at++
	if p.at < len(p.data) && (p.data[p.at] == '\n' || p.data[p.at] == '\r') {
		p.at++
	} else {
		p.take(p.at + 1)
	}
}

func (p *envParser) unquoted() {
	for {
		end := p.find("\\\r\n")
		if end == len(p.data) || p.data[end] != '\\' {
			p.take(p.at + len(strings.TrimRight(p.data[p.at:end], whitespace)))
			return
		}
		p.take(end)
		p.escape()
	}
}
