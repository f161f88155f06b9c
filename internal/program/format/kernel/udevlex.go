package kernel

import (
	"iter"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// udevPair is one KEY{attribute}=="value" of a rule.
type udevPair struct {
	key, attribute, operator, value source.Word
	hasBraces                       bool
	// prefix is the e, for escapes, or the i, for any letter case, that may stand before the value.
	prefix string
}

func (p udevPair) isMatch() bool { return p.operator.Value == "==" || p.operator.Value == "!=" }

// hasEffect reports whether the pair assigns something, or runs a program in order to match.
func (p udevPair) hasEffect() bool {
	return !p.isMatch() || p.key.Value == "PROGRAM" || p.key.Value == "IMPORT"
}

// udevRules yields each rule, with its continued lines joined. A comment among those is passed over.
func udevRules(r *check.Reading) iter.Seq[source.Word] {
	return func(yield func(source.Word) bool) {
		var rule source.WordBuilder
		var backslash source.Span
		for line := range r.Text.Lines() {
			text := strings.TrimSuffix(line.String(), "\r")
			line = line.Slice(len(text)-len(strings.TrimLeft(text, " \t")), len(text))
			length := line.End - line.Start
			switch {
			case strings.HasPrefix(line.String(), "#"), length == 0 && line.End == len(r.Text.Data):
			case strings.HasSuffix(text, `\`):
				rule.Add(line.Slice(0, length-1).Word())
				backslash = line.Slice(length-1, length)
			default:
				rule.Add(line.Word())
				backslash = source.Span{}
				if joined := rule.Take(); joined.Value != "" && (r.HasTooManyFaults() || !yield(joined)) {
					return
				}
			}
		}
		if !backslash.IsZero() {
			r.Refuses(check.Syntax, backslash, "the file ends in a continued line", "remove the last backslash")
		}
	}
}

// lexUdevRule returns the pairs of a rule, or records why it has none.
func lexUdevRule(r *check.Reading, rule source.Word) []udevPair {
	const separators = " \t,"
	var pairs []udevPair
	lexer := udevLexer{rule: rule}
	for lexer.takeWhile(separators); lexer.rest() != ""; lexer.takeWhile(separators) {
		rest := rule.Slice(lexer.at, len(strings.TrimRight(rule.Value, " \t")))
		pair, ok := lexer.takePair()
		if strings.Contains(pair.prefix, "e") {
			_, isUnknown := systemd.UnknownEscapeIn(pair.value, r.Node.Target().NewestSystemd())
			ok = ok && !isUnknown
		}
		if ok {
			pairs = append(pairs, pair)
			continue
		}
		f := r.Refuses(check.Syntax, rest.Span(), "invalid key/value pair at "+say.Quote(rest.Value),
			`write KEY=="value" with straight double quotes, and comments on lines of their own`)
		if rest.Value == `\` {
			f.Hint = "remove the space after the backslash"
		}
		return nil
	}
	return pairs
}

// udevLexer is a position in a rule.
type udevLexer struct {
	rule source.Word
	at   int
}

func (l *udevLexer) rest() string { return l.rule.Value[l.at:] }

func (l *udevLexer) takePair() (pair udevPair, ok bool) {
	const operatorBytes = "=!+-:"
	pair.key = l.takeUntil(" \t{" + operatorBytes)
	pair.hasBraces = strings.HasPrefix(l.rest(), "{")
	if pair.hasBraces {
		l.at++
		pair.attribute = l.takeUntil("}")
		l.at = min(l.at+1, len(l.rule.Value))
	}
	l.takeWhile(" \t")
	pair.operator = l.takeWhile(operatorBytes)
	l.takeWhile(" \t")
	pair.prefix = l.takeWhile("ei").Value
	pair.value, ok = l.takeQuoted(strings.Contains(pair.prefix, "e"))
	return pair, ok && pair.key.Value != "" && lists.Get("udev.operators").Has(pair.operator.Value)
}

// takeQuoted takes a string in double quotes, and returns what is between them.
func (l *udevLexer) takeQuoted(hasEscapes bool) (source.Word, bool) {
	if !strings.HasPrefix(l.rest(), `"`) {
		return source.Word{}, false
	}
	text := l.rule.Value
	start := l.at + 1
	for i := start; i < len(text); i++ {
		if text[i] == '"' {
			l.at = i + 1
			return l.rule.Slice(start, i), true
		}
		if text[i] == '\\' && (hasEscapes || strings.HasPrefix(text[i+1:], `"`)) {
			i++
		}
	}
	return source.Word{}, false
}

func (l *udevLexer) takeWhile(set string) source.Word {
	start := l.at
	l.at = len(l.rule.Value) - len(strings.TrimLeft(l.rest(), set))
	return l.rule.Slice(start, l.at)
}

func (l *udevLexer) takeUntil(set string) source.Word {
	start := l.at
	for l.rest() != "" && strings.IndexByte(set, l.rest()[0]) < 0 {
		l.at++
	}
	return l.rule.Slice(start, l.at)
}
