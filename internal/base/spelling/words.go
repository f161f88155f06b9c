package spelling

import (
	"iter"
	"strings"
)

// Words yields the words of a name in lowercase, whether it is written as
// pool_patch2.yaml, poolPatch or HTTPProxy. All but ASCII letters only part them.
func Words(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(name); i++ {
			if i < len(name) && isLetter(name[i]) && !startsWord(name, i) {
				continue
			}
			if start < i && !yield(strings.ToLower(name[start:i])) {
				return
			}
			start = i
			if i < len(name) && !isLetter(name[i]) {
				start++
			}
		}
	}
}

// startsWord reports whether the letter at i is a capital that follows a small letter, or that ends a run of capitals.
func startsWord(name string, i int) bool {
	return isUpper(name[i]) && i > 0 && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
}

func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
