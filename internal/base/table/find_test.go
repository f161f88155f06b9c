package table

import "testing"

func TestFind(t *testing.T) {
	const tsv = "# A comment.\nkind\tname\tvalue\na\tx\t1\na\ty\t2\na\ty\t3\nab\tx\t4\nb\tx\t5"
	for want, keys := range map[string][][]string{
		"123": {{"a"}},
		"23":  {{"a", "y"}},
		"4":   {{"ab"}, {"ab", "x"}},
		"5":   {{"b"}, {"b", "x", "5"}},
		"":    {{""}, {"kind"}, {"aa"}, {"c"}, {"a", "z"}, {"a\tx"}},
	} {
		for _, key := range keys {
			got := ""
			for row := range Find(tsv, key...) {
				got += row.Get("value")
			}
			if got != want {
				t.Errorf("%q gives %q, want %q", key, got, want)
			}
		}
	}
}
