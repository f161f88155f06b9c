// Package spelling finds the known name that a mistyped one was meant to be.
package spelling

import (
	"iter"
	"strings"
)

// Nearest returns the known name that differs from name only by letter case,
// separators or a slip of a letter or two. Ties go to the first in byte order.
func Nearest(name string, known iter.Seq[string]) (nearest string, found bool) {
	folded := fold(name)
	allowed := min(len(folded)/4, 2) + len(folded)/20
	best := allowed + 1
	for candidate := range known {
		// Most differ in length by more than is allowed, which is cheaper to see than to fold them.
		length := len(candidate) - strings.Count(candidate, "_") - strings.Count(candidate, "-")
		if candidate == name || max(length-len(folded), len(folded)-length) > allowed {
			continue
		}
		d := distance(folded, fold(candidate), allowed)
		if d < best || d == best && found && candidate < nearest {
			nearest, best, found = candidate, d, true
		}
	}
	return nearest, found
}

// Same reports whether two names differ at most in letter case and separators.
func Same(a, b string) bool { return fold(a) == fold(b) }

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// longest is the length past which a string is no name, and not worth comparing.
const longest = 256

// distance counts the insertions, deletions, changes and swaps of neighbours
// between two strings. Past the limit it returns some greater number.
func distance(a, b string, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) > limit || len(a) > longest {
		return limit + 1
	}
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, old, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range old {
		old[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		least := i
		for j := 1; j <= len(b); j++ {
			change := old[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, old[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
			least = min(least, row[j])
		}
		if least > limit+1 {
			return least
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
