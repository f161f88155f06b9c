package say

import (
	"slices"
	"strings"
	"testing"
)

func TestPhrases(t *testing.T) {
	policies := []string{"always", "on-failure", "no"}
	for _, c := range [][2]string{
		{Quote("a b"), `"a b"`},
		{Quote(`a "b"`), `'a "b"'`},
		{Quote("a\nb\x1b"), `"a\nb\x1b"`},
		{Value(strings.Repeat("é", 101)), strings.Repeat("é", 100) + "…"},
		{Or(nil), ""},
		{Or(policies[:1]), "always"},
		{Or(policies), "always, on-failure or no"},
		{And(policies[:2]), "always and on-failure"},
		{List(slices.Repeat([]string{"a"}, 17)), strings.Repeat("a, ", 16) + "…"},
		{Count(1, "unit"), "1 unit"},
		{Count(0, "unit"), "0 units"},
		{Choose("On_Failure", policies), "write on-failure"},
		{Choose("allways", policies), `did you mean "always"?`},
		{Choose("yes", policies), "use one of: always, on-failure, no"},
	} {
		if got, want := c[0], c[1]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
