package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Environment gives the value of a variable that a command starts with, and
// whether it is set. A value that is written at boot is set and unknown.
type Environment func(name string) (source.Word, bool)

// expander expands the words of a script as far as that can be done without running it.
type expander struct {
	code      source.Word
	args      []source.Word
	env       Environment
	variables map[string]source.Word
	// standIn is the text of a part that cannot be known.
	standIn string
	// opaque is set once the script has run code that is not in it.
	opaque bool
	// onUnset, if it is set, says that env has all that is set, and is told of each other variable that is used.
	onUnset func(name source.Word)
}

func (e *expander) text(node syntax.Node) source.Word {
	end := min(int(node.End().Offset()), len(e.code.Value))
	return e.code.Slice(min(int(node.Pos().Offset()), end), end)
}

func (e *expander) unknown(node syntax.Node) source.Word { return e.unknownAt(e.text(node).Span()) }

func (e *expander) unknownAt(at source.Span) source.Word {
	word := at.As(e.standIn)
	word.Unknown = true
	return word
}

// word returns a word less its quotes. It is Unknown if the shell expands any of it in a way that is not followed.
func (e *expander) word(word *syntax.Word) source.Word {
	if literal := onlyLiteral(word.Parts); literal != nil && e.isAsWritten(literal) {
		plain := e.code.Slice(int(literal.ValuePos.Offset()), int(literal.ValueEnd.Offset()))
		if literal.Value != "[" && hasWildcard(literal.Value) {
			plain.Unknown = true
		}
		return plain
	}
	joined := e.join(word.Parts, false)
	joined.Unknown = joined.Unknown || joined.Value != "[" && slices.ContainsFunc(word.Parts, isPattern)
	return joined
}

func onlyLiteral(parts []syntax.WordPart) *syntax.Lit {
	if len(parts) != 1 {
		return nil
	}
	literal, _ := parts[0].(*syntax.Lit)
	return literal
}

// isAsWritten reports whether a literal has no escape, as most have not. It then needs no copy.
func (e *expander) isAsWritten(literal *syntax.Lit) bool {
	start, end := int(literal.ValuePos.Offset()), int(literal.ValueEnd.Offset())
	isInside := start <= end && end <= len(e.code.Value)
	return isInside && e.code.Value[start:end] == literal.Value && strings.IndexByte(literal.Value, '\\') < 0
}

// longestVariable keeps a script that doubles a variable from growing without end.
const longestVariable = 1 << 14

func (e *expander) variable(p *syntax.ParamExp) source.Word {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil {
		return e.unknown(p)
	}
	word, set := e.variables[p.Param.Value]
	if !set && e.env != nil {
		word, set = e.env(p.Param.Value)
		// Code that was sourced may well fill in what the unit leaves empty.
		set = set && (word.Value != "" || !e.opaque)
	}
	isUnset := !set && e.onUnset != nil && !e.opaque && syntax.ValidName(p.Param.Value)
	switch {
	case p.Exp != nil && (e.onUnset == nil || p.Exp.Op != syntax.DefaultUnsetOrNull || p.Exp.Word == nil):
	case p.Exp != nil && isUnset:
		return e.join(p.Exp.Word.Parts, true)
	case isUnset:
		e.onUnset(e.text(p).Span().As(p.Param.Value))
	case set && word.Unknown && word.Value == "":
	case set && len(word.Value) <= longestVariable && (p.Exp == nil || word.Value != ""):
		return word
	}
	return e.unknown(p)
}

// join expands the parts of one word, with no splitting.
func (e *expander) join(parts []syntax.WordPart, quoted bool) source.Word {
	if literal := onlyLiteral(parts); literal != nil && e.isAsWritten(literal) {
		return e.text(literal)
	}
	var b source.WordBuilder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			// A file with CRLF has a finding of its own, so its words are read as they were meant.
			text := e.text(part)
			unescape(&b, text.Slice(0, len(strings.TrimSuffix(text.Value, "\r"))), quoted)
		case *syntax.SglQuoted:
			text := e.text(part)
			if part.Dollar || len(text.Value) < len("''") {
				b.Add(e.unknown(part))
			} else {
				b.Add(text.Slice(1, len(text.Value)-1))
			}
		case *syntax.DblQuoted:
			b.Add(e.text(part).Slice(0, 0))
			b.Add(e.join(part.Parts, true))
		case *syntax.ParamExp:
			b.Add(e.variable(part))
		default:
			b.Add(e.unknown(part))
		}
	}
	return b.Take()
}

func unescape(b *source.WordBuilder, text source.Word, quoted bool) {
	start := 0
	for i := 0; i+1 < len(text.Value); i++ {
		next := text.Value[i+1]
		if text.Value[i] != '\\' || quoted && strings.IndexByte("$`\"\\\n", next) < 0 {
			continue
		}
		b.Add(text.Slice(start, i))
		i++
		start = i
		if next == '\n' {
			start++
		}
	}
	b.Add(text.Slice(start, len(text.Value)))
}

func (e *expander) expand(words []*syntax.Word) []source.Word { return e.appendExpanded(nil, words) }

func (e *expander) appendExpanded(argv []source.Word, words []*syntax.Word) []source.Word {
	for _, word := range words {
		text := e.text(word).Value
		if text == `"$@"` || text == `"${@}"` || text == "$@" {
			argv = append(argv, e.args...)
			continue
		}
		expanded := e.join(word.Parts, false)
		switch {
		case !slices.ContainsFunc(word.Parts, isVariable) || expanded.Unknown:
			argv = append(argv, expanded)
		case len(word.Parts) == 1:
			argv = append(argv, fields(expanded)...)
		default:
			// Where the quotes end and the splitting begins is not followed.
			expanded.Unknown = strings.ContainsAny(expanded.Value, " \t\n")
			argv = append(argv, expanded)
		}
	}
	return argv
}

func isVariable(part syntax.WordPart) bool {
	_, is := part.(*syntax.ParamExp)
	return is
}

func fields(word source.Word) (words []source.Word) {
	at := 0
	for field := range strings.FieldsSeq(word.Value) {
		at += strings.Index(word.Value[at:], field)
		words = append(words, word.Slice(at, at+len(field)))
		at += len(field)
	}
	return words
}
