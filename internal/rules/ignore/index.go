package ignore

import (
	"slices"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Index finds the directives whose scope holds a place, and remembers which it found.
type Index struct {
	scopes map[ruleInText][]scope
	used   map[ruleInScope]bool
}

type ruleInText struct {
	rule string
	text *source.Text
}

type ruleInScope struct {
	rule  string
	scope source.Span
}

type scope struct {
	source.Span
	// reach is the furthest end of this scope and of those that start before it.
	reach int
}

// NewIndex indexes the directives that are in force: those with a reason.
func NewIndex(directives []Directive) Index {
	index := Index{map[ruleInText][]scope{}, map[ruleInScope]bool{}}
	listed := map[ruleInScope]bool{}
	for _, d := range directives {
		for _, id := range d.Rules {
			rule := id.String()
			if d.Reason != "" && !listed[ruleInScope{rule, d.Scope}] {
				key := ruleInText{rule, d.Scope.Text}
				index.scopes[key] = append(index.scopes[key], scope{Span: d.Scope})
				listed[ruleInScope{rule, d.Scope}] = true
			}
		}
	}
	for _, scopes := range index.scopes {
		slices.SortFunc(scopes, func(a, b scope) int { return a.Start - b.Start })
		reach := 0
		for i := range scopes {
			reach = max(reach, scopes[i].End)
			scopes[i].reach = reach
		}
	}
	return index
}

// Ignores reports whether any directive covers a finding of the rule at the place.
func (index Index) Ignores(rule string, at source.Span) (ignored bool) {
	for ; len(index.scopes) > 0 && !at.IsZero(); at, _ = at.Up() {
		at = at.InPart()
		scopes := index.scopes[ruleInText{rule, at.Text}]
		i, _ := slices.BinarySearchFunc(scopes, at.Start+1, func(s scope, offset int) int { return s.Start - offset })
		for i--; i >= 0 && scopes[i].reach > at.Start; i-- {
			if scopes[i].End > at.Start {
				ignored = true
				index.used[ruleInScope{rule, scopes[i].Span}] = true
			}
		}
	}
	return ignored
}

// Used reports whether a directive has covered a finding of the rule.
func (index Index) Used(d Directive, rule string) bool { return index.used[ruleInScope{rule, d.Scope}] }
