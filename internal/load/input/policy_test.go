package input

import (
	"strings"
	"testing"
)

var templates = map[string]string{
	"{{- if .A }}\nname: a-{{ .B }}\n  {{ end }}\n": "            \nname: a-${_____}\n           \n",
	"key: {{hub $a := 1 hub}}x":                     "key:                    x",
	"{{ range .A }}{{ end }}\n":                     "                       \n",
	"open: {{ .A":                                   "open: {{ .A",
}

func TestWithoutActions(t *testing.T) {
	for template, want := range templates {
		if got := withoutActions(template); got != want {
			t.Errorf("%q gives %q, want %q", template, got, want)
		}
	}
}

func FuzzWithoutActions(f *testing.F) {
	for template := range templates {
		f.Add(template)
	}
	f.Fuzz(func(t *testing.T, template string) {
		before, _, _ := strings.Cut(template, "{{")
		if got := withoutActions(template); len(got) != len(template) || !strings.HasPrefix(got, before) {
			t.Errorf("%q gives %q, in which bytes have moved", template, got)
		}
	})
}
