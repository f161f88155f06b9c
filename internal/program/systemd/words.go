package systemd

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// syntax is how a list of words treats quotes and backslashes.
type syntax uint8

const (
	// bare words have neither.
	bare syntax = iota
	// retained words lose their quotes, and keep their backslashes.
	retained
	// quoted words lose their quotes, and a backslash protects the next byte.
	quoted
	// escaped words lose their quotes, and C escapes are decoded.
	escaped
)

// Arg is one word of a list.
type Arg struct {
	// Word is what is left after quotes, escapes and specifiers.
	source.Word
	// Written is the word as it stands in the line.
	Written source.Word
	// KeptQuote is set if it holds a quote that this build takes for an ordinary character.
	KeptQuote bool
}

// splitter takes words off a value, one at a time.
type splitter struct {
	*behaviour
	text   source.Word
	syntax syntax
	at     int
	// openQuote is set, and the words end, at a quote that is not closed where it must be.
	openQuote source.Word
	// badEscape is the first escape in the last word that systemd does not know.
	badEscape source.Word
	// relaxed lets the end of the text close a quote.
	relaxed bool
	// actions are those of a template that end after the words so far.
	actions []template.Hole
	word    source.WordBuilder
}

func split(b *behaviour, text source.Word, syntax syntax) *splitter {
	return &splitter{behaviour: b, text: text, syntax: syntax, actions: template.Actions(text.Value)}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isQuote(c byte) bool { return c == '"' || c == '\'' }

func (s *splitter) next() (arg Arg, ok bool) {
	text := s.text.Value
	for s.at < len(text) && isSpace(text[s.at]) {
		s.at++
	}
	if s.at == len(text) || s.openQuote.Value != "" {
		return arg, false
	}
	start := s.at
	s.badEscape = source.Word{}
	for s.at < len(text) && !isSpace(text[s.at]) && (s.syntax == bare || !isQuote(text[s.at]) && text[s.at] != '\\') {
		s.at++
	}
	if s.at == len(text) || isSpace(text[s.at]) {
		arg.Word = s.text.Slice(start, s.at)
		arg.Written = arg.Word
	} else {
		arg.KeptQuote = s.unquote(start)
		if s.openQuote.Value != "" {
			return arg, false
		}
		arg.Word = s.word.Take()
		arg.Written = s.text.Slice(start, s.at)
	}
	for len(s.actions) > 0 && s.actions[0].Start < s.at {
		arg.Unknown = true
		if s.actions[0].End > s.at {
			break
		}
		s.actions = s.actions[1:]
	}
	return arg, true
}

// unquote builds the word that begins at start, and reports whether it kept a quote.
func (s *splitter) unquote(start int) (keptQuote bool) {
	text := s.text.Value
	run := start
	opened := -1
	flush := func(skip int) {
		s.word.Add(s.text.Slice(run, s.at))
		s.at += skip
		run = s.at
	}
	for s.at < len(text) && (opened >= 0 || !isSpace(text[s.at])) {
		switch c := text[s.at]; {
		case c == '\\':
			flush(0)
			s.escape()
			run = s.at
		case opened >= 0 && c == text[opened]:
			flush(1)
			if s.at < len(text) && !isSpace(text[s.at]) && !s.quotesAnywhere() {
				s.openQuote = s.text.Slice(opened, s.at+1)
				return false
			}
			opened = -1
		case opened < 0 && isQuote(c) && (s.at == start || s.quotesAnywhere()):
			opened = s.at
			flush(1)
		default:
			keptQuote = keptQuote || opened < 0 && isQuote(c)
			s.at++
		}
	}
	flush(0)
	if opened >= 0 && (!s.relaxed || text[opened] == '"' && !s.has(toleratesOpenQuote)) {
		s.openQuote = s.text.From(opened)
	}
	return keptQuote
}

// quotesAnywhere holds on every build for the value of a variable, which has a splitter of its own.
func (s *splitter) quotesAnywhere() bool { return s.relaxed || s.has(quotesAnywhere) }

// escape adds what the backslash at the current offset stands for.
func (s *splitter) escape() {
	rest := s.text.Value[s.at+1:]
	_, size := utf8.DecodeRuneInString(rest)
	written := s.text.Slice(s.at, s.at+1+size)
	if s.syntax == retained {
		s.word.Add(written)
	} else if s.syntax == quoted {
		s.word.Add(written.From(1))
	} else if value, n := s.decode(rest); n > 0 {
		written = s.text.Slice(s.at, s.at+1+n)
		s.word.Add(written.Span().As(value))
	} else {
		s.word.Add(written)
		if s.badEscape.Value == "" {
			s.badEscape = written
		}
	}
	s.at += len(written.Value)
}

// decode reads the C escape that follows a backslash, and returns its length, or 0.
func (s *splitter) decode(text string) (value string, length int) {
	if text == "" {
		return "", 0
	}
	if i := strings.IndexByte(`abfnrtv\"'s`, text[0]); i >= 0 {
		return "\a\b\f\n\r\t\v\\\"' "[i : i+1], 1
	}
	first, base := 1, 16
	switch text[0] {
	case 'x':
		length = 3
	case 'u':
		length = 5
	case 'U':
		length = 9
	default:
		first, base, length = 0, 8, 3
	}
	if len(text) < length {
		return "", 0
	}
	code, err := strconv.ParseUint(text[first:length], base, 31)
	switch {
	case err != nil || code == 0:
	case length == 3 && code <= 0xff:
		return string([]byte{byte(code)}), length
	case length > 3 && utf8.ValidRune(rune(code)) && s.has(unicodeEscapes):
		return string(rune(code)), length
	}
	return "", 0
}

// danglingBackslash reports whether the last word ended in a backslash with nothing to escape.
func (s *splitter) danglingBackslash() bool {
	return s.at == len(s.text.Value) && continues(s.text.Value)
}
