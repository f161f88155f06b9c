// Package spelling finds the known name that a mistyped one was meant to be.
package spelling

import (
	"iter"
	"strings"
)

// Nearest returns the known name that differs from name only by letter case,
// separators or a wrong letter or two. Ties go to the first in byte order.
func Nearest(name string, known iter.Seq[string]) (nearest string, found bool) {
	folded := Fold(name)
	if len(folded) > longest {
		return "", false
	}
	allowed := allowedEdits(folded)
	best := allowed + 1
	var table *editTable
	for candidate := range known {
		// Most differ in length by more than is allowed, which is cheaper to see than to fold them.
		length := len(candidate) - strings.Count(candidate, "_") - strings.Count(candidate, "-")
		if candidate == name || max(length-len(folded), len(folded)-length) > allowed {
			continue
		}
		if table == nil {
			table = newEditTable(folded, allowed)
		}
		d := table.distance(Fold(candidate))
		if d < best || d == best && found && candidate < nearest {
			nearest, best, found = candidate, d, true
		}
	}
	return nearest, found
}

func allowedEdits(folded string) int { return min(len(folded)/4, 2) + len(folded)/20 }

// Same reports whether two names differ at most in letter case and separators.
func Same(a, b string) bool { return Fold(a) == Fold(b) }

// Fold returns a name in lowercase and without separators, which is equal for names that are the Same.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
