package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// SyntaxError is a mistake that bash finds too.
type SyntaxError struct {
	At     source.Span
	Reason string
	// Line is the line of the code that it is on, from 1. The lines before it still run.
	Line int
	// Late is set if bash may find it only when it runs that command, as with a bad substitution.
	Late bool
}

// SyntaxError returns the script's first syntax error, or nil if it has none or bash may not agree.
func (s Script) SyntaxError() *SyntaxError {
	_, failed := s.parsed.tree()
	if failed == nil || failed.bash == mayAccept {
		return nil
	}
	at := s.Code.At(min(failed.offset, len(s.Code.Value)-1))
	return &SyntaxError{At: at, Reason: failed.reason, Line: failed.line, Late: failed.bash == refusesLate}
}

// failure is why the parser stopped.
type failure struct {
	offset, line int
	reason       string
	bash         verdict
}

// verdict is what bash makes of a text that the parser refuses.
type verdict uint8

const (
	mayAccept verdict = iota
	refusesLate
	refuses
)

func failureOf(err error, text string) *failure {
	if err == nil {
		return nil
	}
	parse, isParse := errors.AsType[syntax.ParseError](err)
	language, isLanguage := errors.AsType[syntax.LangError](err)
	at, reason := parse.Pos, parse.Text
	if isLanguage {
		at, reason = language.Pos, "bash has no "+language.Feature
	}
	f := &failure{offset: min(int(at.Offset()), len(text)), line: int(at.Line()), reason: reason}
	if isParse || isLanguage {
		f.bash = bashVerdict(reason, text, f.offset)
	}
	if isLanguage {
		// Most of another shell's syntax is inside ${…}.
		f.bash = min(f.bash, refusesLate)
	}
	return f
}

// bashVerdict goes by the parser's reason, since its errors have no codes. bash reads
// arithmetic, subscripts, ${…} and backquotes only when it runs them, and falls back
// from (( to two subshells.
func bashVerdict(reason, text string, offset int) verdict {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(reason, phrase) })
	}
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:offset], '\n')+1:], "\n")
	_, afterRedirect, _ := strings.Cut(text[:offset], "<<")
	hasArithmetic := strings.Contains(line, "((") || strings.Contains(line, "$[")
	hasSubscript := strings.Contains(line, "[") && !strings.Contains(line, "[[")
	switch {
	case says("UTF-8", "nesting is deeper", "arithmetic", "inline variables"):
		return mayAccept
	case hasArithmetic && !says("statement", "without closing quote"), hasSubscript && says("expression"):
		return mayAccept
	case strings.Contains(afterRedirect, "\n"):
		// It may be in a here-document.
		return refusesLate
	case says("without closing quote") && strings.Count(text, "`")%2 == 1:
		return refuses
	case hasArithmetic && says("statement"), strings.Contains(text, "`"):
		return refusesLate
	case strings.Contains(text, "${ "), strings.Contains(text, "${\n"), strings.Contains(text, "\r"):
		// Only the parser, and bash from 5.3, take ${ …; } for a command. Only the parser takes a carriage return for a space.
		return refusesLate
	case says("here-document", "expansion", "parameter", "expression", "array", "invalid var", "invalid func"):
		return refusesLate
	}
	return refuses
}
