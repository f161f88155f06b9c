package journal

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
)

func TestThePhrasesOfAPatternHideNoMatch(t *testing.T) {
	patterns := []*pattern{compile(`(?i)ab|c*`), compile(`a?(bc|d[ef])+|g{2}`), compile(`(?i:long)er`)}
	for _, c := range causes() {
		for _, p := range []*pattern{c.pattern, c.cured} {
			if p == nil {
				continue
			}
			if shortest(p.phrases) < 4 {
				t.Errorf("%s would be tried on most lines, for its phrases are %q", p.expression, p.phrases)
			}
			patterns = append(patterns, p)
		}
	}
	property.Check(t, func(t *rapid.T) {
		for _, p := range patterns {
			text := rapid.StringMatching(p.expression.String()).Draw(t, "text")
			if want := p.expression.FindStringSubmatch(text); !slices.Equal(p.match(text), want) {
				t.Fatalf("%s misses %q", p.expression, text)
			}
		}
	})
}
