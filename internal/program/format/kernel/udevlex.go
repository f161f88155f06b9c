package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// udevPair is one KEY{attribute}=="value" of a rule.
type udevPair struct {
	key, operator, value source.Span
	attribute            string
}

func (p udevPair) isMatch() bool { return p.operator.String() == "==" || p.operator.String() == "!=" }

// hasEffect reports whether the pair assigns something, or runs a program in order to match.
func (p udevPair) hasEffect() bool {
	return !p.isMatch() || p.key.String() == "PROGRAM" || p.key.String() == "IMPORT"
}

// lexUdevRule returns the pairs of a rule, or records why it has none.
func lexUdevRule(r *check.Reading, line source.Span) []udevPair {
	const separators = " \t\r\n\\,"
	var pairs []udevPair
	lexer := udevLexer{line: line, text: line.String()}
	for lexer.takeWhile(separators); lexer.at < len(lexer.text); lexer.takeWhile(separators) {
		if lexer.atComment() {
			lexer.takeUntil("\n")
			continue
		}
		rest := line.Slice(lexer.at, len(lexer.text))
		pair, ok := lexer.takePair()
		if !ok {
			r.Refuses(check.Syntax, rest, "invalid key/value pair at "+check.Show(rest),
				`write KEY=="value" with straight double quotes, and comments on lines of their own`)
			return nil
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// udevLexer is a position in a rule, which may span several lines.
type udevLexer struct {
	line source.Span
	text string
	at   int
}

// atComment reports a # that starts a line. Elsewhere it starts no comment.
func (l *udevLexer) atComment() bool {
	if l.text[l.at] != '#' {
		return false
	}
	return l.at == 0 || strings.HasSuffix(strings.TrimRight(l.text[:l.at], " \t"), "\n")
}

func (l *udevLexer) takePair() (pair udevPair, ok bool) {
	const operatorBytes = "=!+-:"
	pair.key = l.takeUntil(" \t{" + operatorBytes)
	if strings.HasPrefix(l.text[l.at:], "{") {
		l.at++
		pair.attribute = l.takeUntil("}").String()
		l.at = min(l.at+1, len(l.text))
	}
	l.takeWhile(" \t")
	pair.operator = l.takeWhile(operatorBytes)
	// A string may have the prefix e, for escapes, or i, to match in any case.
	l.takeWhile(" \tei")
	pair.value, ok = l.takeQuoted()
	return pair, ok && lists.Get("udev.operators").Has(pair.operator.String())
}

// takeQuoted takes a string in double quotes, and returns what is between them.
func (l *udevLexer) takeQuoted() (source.Span, bool) {
	if !strings.HasPrefix(l.text[l.at:], `"`) {
		return source.Span{}, false
	}
	start := l.at + 1
	for i := start; i < len(l.text); i++ {
		if l.text[i] == '"' && l.text[i-1] != '\\' {
			l.at = i + 1
			return l.line.Slice(start, i), true
		}
	}
	return source.Span{}, false
}

func (l *udevLexer) takeWhile(set string) source.Span {
	start := l.at
	for l.at < len(l.text) && strings.IndexByte(set, l.text[l.at]) >= 0 {
		l.at++
	}
	return l.line.Slice(start, l.at)
}

func (l *udevLexer) takeUntil(set string) source.Span {
	start := l.at
	for l.at < len(l.text) && strings.IndexByte(set, l.text[l.at]) < 0 {
		l.at++
	}
	return l.line.Slice(start, l.at)
}
