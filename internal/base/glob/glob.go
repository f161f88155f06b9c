// Package glob keeps the matching of many globs against many names from costing their product.
package glob

import (
	"slices"
	"strings"
)

// Index finds the few of many globs that may match a name. It files each under a piece of text that a match must have.
type Index struct {
	byLiteral map[string][]int
	// lengths are those of the literals.
	lengths []int
	// always are the globs that have no literal.
	always []int
}

// few is how many globs are quicker to try than to index.
const few = 8

// NewIndex indexes globs in the syntax of doublestar.
func NewIndex(globs []string) *Index {
	x := &Index{byLiteral: map[string][]int{}}
	literals, uses := make([][]string, len(globs)), map[string]int{}
	for i, glob := range globs {
		literals[i] = literalsOf(glob)
		for _, literal := range literals[i] {
			uses[literal]++
		}
	}
	for i, own := range literals {
		if len(own) == 0 || len(globs) <= few {
			x.always = append(x.always, i)
			continue
		}
		rarest := slices.MinFunc(own, func(a, b string) int { return uses[a] - uses[b] })
		x.byLiteral[rarest] = append(x.byLiteral[rarest], i)
		x.lengths = append(x.lengths, len(rarest))
	}
	slices.Sort(x.lengths)
	x.lengths = slices.Compact(x.lengths)
	return x
}

// Candidates returns, in order, the numbers of the globs that may match a name, or a folder that holds it.
func (x *Index) Candidates(name string) []int {
	found := slices.Clone(x.always)
	for step := range strings.SplitSeq(name, "/") {
		for _, length := range x.lengths {
			for start := 0; start+length <= len(step); start++ {
				found = append(found, x.byLiteral[step[start:start+length]]...)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// literalsOf returns the runs of plain text before a glob's first class or alternative, and after its last.
func literalsOf(glob string) []string {
	if first := strings.IndexAny(glob, `[]{}\`); first >= 0 {
		glob = glob[:first] + "*" + glob[strings.LastIndexAny(glob, `[]{}\`)+1:]
	}
	return strings.FieldsFunc(glob, func(r rune) bool { return r == '*' || r == '?' || r == '/' })
}

// MostChoices bounds the ways through a glob's {a,b}, each of which a match may have to try.
const MostChoices = 1024

// HasTooManyChoices reports whether a glob is past MostChoices.
func HasTooManyChoices(glob string) bool {
	// Each open brace has the ways through its finished alternatives, and through the present one.
	type group struct{ finished, present int }
	open := []group{{present: 1}}
	for i := 0; i < len(glob); i++ {
		last := &open[len(open)-1]
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{':
			open = append(open, group{present: 1})
		case c == ',' && len(open) > 1:
			*last = group{last.finished + last.present, 1}
		case c == '}' && len(open) > 1:
			open = open[:len(open)-1]
			outer := &open[len(open)-1]
			outer.present *= last.finished + last.present
			if outer.present > MostChoices {
				return true
			}
		}
	}
	return false
}
