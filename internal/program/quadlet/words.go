package quadlet

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/text/source"
)

// own returns text that Quadlet writes by itself.
func own(text string) source.Word { return source.Builtin("", text).All().Word() }

// as returns text that Quadlet writes for a word of the user's.
func as(w source.Word, text string) source.Word {
	if text == w.Value {
		return w
	}
	return w.Span().As(text)
}

// prefixed returns a word with text before it, which counts as a part of the word.
func prefixed(prefix string, w source.Word) source.Word {
	return concat(w.Span().Slice(0, 0).As(prefix), w)
}

func concat(words ...source.Word) source.Word { return join(words, "") }

func join(words []source.Word, separator string) source.Word {
	var b source.WordBuilder
	for i, w := range words {
		if i > 0 && separator != "" {
			b.Add(w.Span().Slice(0, 0).As(separator))
		}
		b.Add(w)
	}
	return b.Take()
}

// splitting is one of the two ways in which Quadlet splits a value into words. Both remove quotes.
type splitting uint8

const (
	// asList keeps backslashes, and needs each quote closed.
	asList splitting = iota
	// asCommand takes C's escapes, and lets a quote stay open.
	asCommand
)

// split is a value in words.
type split struct {
	words []source.Word
	// bad is the open quote or the unknown escape for which all of the words are dropped.
	bad source.Word
	// dropped is what follows an empty word, where Quadlet stops.
	dropped source.Word
}

const separators = " \t\r\n"

func splitWords(value source.Word, how splitting) (s split) {
	text := value.Value
	for at := 0; ; {
		at = len(text) - len(strings.TrimLeft(text[at:], separators))
		if at == len(text) {
			return s
		}
		word, end, bad := firstWord(value, at, how)
		switch {
		case bad.Value != "":
			return split{bad: bad}
		case word.Value == "":
			s.dropped = value.From(at)
			return s
		}
		s.words = append(s.words, word)
		at = end
	}
}

func firstWord(value source.Word, at int, how splitting) (word source.Word, end int, bad source.Word) {
	var b source.WordBuilder
	text := value.Value
	opened, run := -1, at
	for ; at < len(text) && (opened >= 0 || strings.IndexByte(separators, text[at]) < 0); at++ {
		c := text[at]
		opens, closes := opened < 0 && (c == '"' || c == '\''), opened >= 0 && c == text[opened]
		if !opens && !closes && (c != '\\' || how == asList) {
			continue
		}
		b.Add(value.Slice(run, at))
		switch {
		case opens:
			opened = at
		case closes:
			opened = -1
		case at+1 < len(text):
			char, size := unescape(text[at:])
			if size == 0 {
				return word, at, value.Slice(at, at+2)
			}
			b.Add(as(value.Slice(at, at+size), string(char)))
			at += size - 1
		}
		run = at + 1
	}
	if opened >= 0 && how == asList {
		return word, at, value.Slice(opened, opened+1)
	}
	b.Add(value.Slice(run, at))
	return b.Take(), at, bad
}

// unescape reads the escape that starts a text. Its size is zero if Quadlet does not know it.
func unescape(text string) (char rune, size int) {
	switch text[1] {
	case 's':
		return ' ', 2
	case '"', '\'':
		return rune(text[1]), 2
	}
	char, _, rest, err := strconv.UnquoteChar(text, 0)
	if err != nil || char == 0 {
		return 0, 0
	}
	return char, len(text) - len(rest)
}

func needsEscape(c rune) bool {
	return c <= 0x80 && (unicode.IsControl(c) || strings.ContainsRune(` "'\`, c))
}

// escaped returns a word as Quadlet writes it into a command line.
func (r *run) escaped(w source.Word) source.Word {
	if !strings.ContainsFunc(w.Value, needsEscape) {
		return w
	}
	var b source.WordBuilder
	b.Add(own(`"`))
	run := 0
	for at, c := range w.Value {
		if !needsEscape(c) || c == '\'' || c == ' ' && !r.writes(escapesSpaces) {
			continue
		}
		escape := fmt.Sprintf(`\x%02x`, c)
		if strings.ContainsRune("\a\b\n\r\t\v\f\\\"", c) {
			escape = strconv.Quote(string(c))[1:3]
		}
		b.Add(w.Slice(run, at))
		b.Add(w.At(at).As(escape))
		run = at + len(string(c))
	}
	b.Add(w.From(run))
	b.Add(own(`"`))
	return b.Take()
}
