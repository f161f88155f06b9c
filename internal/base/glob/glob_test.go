package glob

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestIndexLosesNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(pieces ...string) string {
		var text strings.Builder
		for range 1 + random.IntN(5) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	var globs []string
	for len(globs) < 400 {
		glob := join("a", "b", "ab", "é", "/", "*", "?", "**/", "/**", "[ab]", "[!a]", "{a,b/a}", "{,b}", `\a`, `\*`)
		if doublestar.ValidatePattern(glob) {
			globs = append(globs, glob)
		}
	}
	index, matches, tried := NewIndex(globs), 0, 0
	for range 400 {
		name := join("a", "b", "é", "*", "a/b", "b/a")
		candidates := index.Candidates(name)
		tried += len(candidates)
		for i, glob := range globs {
			if !doublestar.MatchUnvalidated(glob, name) && !doublestar.MatchUnvalidated(glob+"/**", name) {
				continue
			}
			matches++
			if !slices.Contains(candidates, i) {
				t.Fatalf("%q matches %q, and is no candidate", glob, name)
			}
		}
	}
	if matches == 0 || tried == 400*400 {
		t.Errorf("%d matches among %d candidates", matches, tried)
	}
}

func TestHasTooManyChoices(t *testing.T) {
	for glob, want := range map[string]bool{
		strings.Repeat("{a,b}", 10):              false,
		strings.Repeat("{a,b}", 11):              true,
		strings.Repeat(`\{a,b\}`, 11):            false,
		"{" + strings.Repeat("{a,b},", 50) + "}": false,
		strings.Repeat("{a,{b,c}}", 7):           true,
	} {
		if got := HasTooManyChoices(glob); got != want {
			t.Errorf("%s: got %v", glob, got)
		}
	}
}
