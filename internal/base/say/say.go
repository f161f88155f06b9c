// Package say has the phrases that findings share, so that each is worded in one way.
package say

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/spelling"
)

// longestValue is how many characters of a user's value a sentence shows.
const longestValue = 100

// Value returns a user's value as a sentence shows it: on one line, and cut if it is long.
func Value(value string) string {
	var out strings.Builder
	count := 0
	for _, r := range value {
		count++
		if count > longestValue {
			out.WriteString("…")
			break
		}
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// Quote returns Value in the quotes that need no escapes.
func Quote(value string) string {
	if strings.Contains(value, `"`) && !strings.Contains(value, "'") {
		return "'" + Value(value) + "'"
	}
	return `"` + Value(value) + `"`
}

// Or joins words as in "a, b or c".
func Or(words []string) string { return join(words, " or ") }

// And joins words as in "a, b and c".
func And(words []string) string { return join(words, " and ") }

func join(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + conjunction + words[last]
}

// longestList is how many names a sentence lists.
const longestList = 16

// List joins names with commas, and cuts a long list short.
func List(names []string) string {
	if len(names) > longestList {
		return strings.Join(names[:longestList], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}

// Count puts a number before a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// DidYouMean is the hint for a name that is a guess.
func DidYouMean(name string) string { return "did you mean " + Quote(name) + "?" }

// Correct is the hint for a name that was written in place of another. A
// difference of letter case or separators leaves no doubt.
func Correct(written, meant string) string {
	if spelling.Same(written, meant) {
		return "write " + meant
	}
	return DidYouMean(meant)
}

// Nearest is the hint for an unknown name: the known one that was likely meant, or else the other hint.
func Nearest(written string, known iter.Seq[string], otherwise string) string {
	if meant, found := spelling.Nearest(written, known); found {
		return Correct(written, meant)
	}
	return otherwise
}

// Choose is the hint for a value that is none of the choices: the one that was likely meant, or else all of them.
func Choose(written string, choices []string) string {
	return Nearest(written, slices.Values(choices), "use one of: "+List(choices))
}
