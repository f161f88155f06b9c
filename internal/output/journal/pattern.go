package journal

import (
	"regexp"
	"regexp/syntax"
	"slices"
)

// pattern is a regular expression that is tried only on a text that has one of its phrases.
// Nearly every line of a log has none, and a search for a phrase is far quicker.
type pattern struct {
	expression *regexp.Regexp
	phrases    []string
}

func compile(expression string) *pattern {
	p := &pattern{expression: regexp.MustCompile(expression)}
	// It has just compiled.
	parsed, _ := syntax.Parse(expression, syntax.Perl)
	p.phrases = phrasesOf(parsed)
	return p
}

// match returns the match and its groups, or nil.
func (p *pattern) match(text string) []string {
	if !mentions(text, p.phrases...) {
		return nil
	}
	return p.expression.FindStringSubmatch(text)
}

// phrasesOf returns phrases of which each match holds one. The empty phrase stands for any text.
func phrasesOf(e *syntax.Regexp) (phrases []string) {
	switch {
	case e.Op == syntax.OpLiteral && e.Flags&syntax.FoldCase == 0:
		return []string{string(e.Rune)}
	case e.Op == syntax.OpCapture:
		return phrasesOf(e.Sub[0])
	case e.Op == syntax.OpAlternate:
		for _, choice := range e.Sub {
			phrases = append(phrases, phrasesOf(choice)...)
		}
		return phrases
	case e.Op == syntax.OpConcat:
		// Any part will do, and longer phrases are rarer.
		phrases = []string{""}
		for _, part := range e.Sub {
			if others := phrasesOf(part); shortest(others) > shortest(phrases) {
				phrases = others
			}
		}
		return phrases
	}
	return []string{""}
}

func shortest(phrases []string) int {
	return len(slices.MinFunc(phrases, func(a, b string) int { return len(a) - len(b) }))
}
