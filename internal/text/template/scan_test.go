package template

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/source"
)

func describe(data string) string {
	dialects := [...]string{"go", "jinja", "erb", "rendered", "terraform", "envsubst", "marker", "sample"}
	roles := [...]string{"", " branch", " loop", " silent", " escape"}
	var holes []string
	for _, h := range Scan(data) {
		holes = append(holes, fmt.Sprintf("%s%s %s", dialects[h.Dialect], roles[h.Role], data[h.Start:h.End]))
	}
	return strings.Join(holes, "; ")
}

func TestScan(t *testing.T) {
	for data, want := range map[string]string{
		"a {{ .B }} c {{d}}":           "go {{ .B }}; go {{d}}",
		"{{- if $a }}{{ else -}}":      "go branch {{- if $a }}; go branch {{ else -}}",
		"{{range .A}}{{hub end hub}}":  "go loop {{range .A}}; go branch {{hub end hub}}",
		"{{ $a := 1 }}{{/* b */}}":     "go silent {{ $a := 1 }}; go silent {{/* b */}}",
		"{{ endpoint }}":               "go {{ endpoint }}",
		"{{ a\n | b }}":                "go {{ a\n | b }}",
		"{%- for a in b %}{% endfor%}": "jinja loop {%- for a in b %}; jinja branch {% endfor%}",
		"{% set a = 1 %}{# b #}":       "jinja silent {% set a = 1 %}; jinja silent {# b #}",
		"<%= @a %><% end %>":           "erb <%= @a %>; erb branch <% end %>",
		"%{~ for a in b }%{endif}":     "terraform loop %{~ for a in b }; terraform branch %{endif}",
		`${var.a} ${join(",", b)}`:     `terraform ${var.a}; terraform ${join(",", b)}`,
		"$${a} $$B":                    "terraform escape $${a}; terraform escape $$B",
		"$A/${b}-${c%.*}":              "envsubst $A; envsubst ${b}; envsubst ${c%.*}",
		"<a> node<N> <your key here>":  "marker <a>; marker <N>; marker <your key here>",
		"@abc@ @@ABC@@ %ABC% %%abc%%":  "marker @abc@; marker @@ABC@@; marker %ABC%; marker %%abc%%",
		"{AB} a{B_C} $(A)":             "marker {AB}; marker {B_C}; marker $(A)",
		"a-SOME_NAME.b __name__":       "marker SOME_NAME; marker __name__",
		"MIRROR_HOST:5000":             "marker MIRROR_HOST",
		"data:;base64,CONTENT":         "marker CONTENT",
		"ChangeMe replace-me xxxx ...": "sample ChangeMe; sample replace-me; sample xxxx; sample ...",
		"your-key YourHost YOUR:MAC":   "sample your-key; sample YourHost; sample YOUR:MAC",
		"10.0.5.* TODO":                "sample 10.0.5.*; sample TODO",
		"ocp-_id_ < name >":            "marker _id_; marker < name >",

		// These are some program's own.
		"yours your sort < in > out":       "",
		"{{ open":                          "",
		"awk '{{print}\nEND{}}'":           "",
		`{"a":{"b":{}}}`:                   "",
		"printf '{%s} %}'":                 "",
		"curl -w %{http_code} %{NAME}":     "",
		"$1 $ $$ ${open":                   "",
		"a <in >out <<EOF </dev/null 2>&1": "",
		"a <in 2>out":                      "",
		"memory.available<1Gi,a>b":         "",
		"%H%i %C3%A9 a@b.c getty@.service": "",
		"ENV{ID_NET}==a SOME_KEY=1 A_B: c": "",
		"CAP_NET_ADMIN TLS_RSA_WITH_A":     "",
		"VERBOSE some_name 1_A --replace":  "",
	} {
		if got := describe(data); got != want {
			t.Errorf("%q has %q, want %q", data, got, want)
		}
	}
}

func TestBlank(t *testing.T) {
	for data, want := range map[string]string{
		"{{- if .A }}\nname: a-{{ .B }}\n  {{ end }}\n": "            \nname: a-${_____}\n           \n",
		"key: {{hub $a := 1 hub}}x":                     "key:                    x",
		"{{ range .A }}{{ end }}\n":                     "                       \n",
		"a: {{ if .A }}b{{ end }}":                      "a: ${________}b${______}",
		"{% if a %}\nb: ${c}":                           "          \nb: ${c}",
		"open: {{ .A":                                   "open: {{ .A",
	} {
		if got := Blank(source.NewFile("a", data)).Data; got != want {
			t.Errorf("%q gives %q, want %q", data, got, want)
		}
	}
}

var pieces = []string{
	"{{", "}}", "{%", "%}", "{#", "#}", "%{", "<%", "%>", "{", "}", "${", "$", "$(", ")", "<", ">", "@", "%", " ", " ", "\n", "\r\n",
	"if", "end", "for", "range", "a", "ABC", "_", ".", "=", ": ", `"`, `\`, "é", "…", "{{ a }}", "${A}", "<A_B>", "xxx",
}

func texts() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40), func(parts []string) string { return strings.Join(parts, "") })
}

func TestHolesAreInOrderAndApart(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		data := texts().Draw(t, "data")
		holes, end := Scan(data), 0
		for _, h := range holes {
			if h.Start < end || h.End <= h.Start || h.End > len(data) {
				t.Fatalf("%v follows offset %d", h, end)
			}
			end = h.End
		}
		if actions := slices.DeleteFunc(holes, func(h Hole) bool { return !h.isAction() }); !slices.Equal(actions, Actions(data)) {
			t.Fatalf("Scan has the actions %v, and Actions %v", actions, Actions(data))
		}
	})
}

func TestHoleIsFoundAfterAnyLines(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		// An open action may go on over lines, so the text before closes them all.
		before := texts().Draw(t, "before") + " }} %} #} %>\n"
		hole := rapid.SampledFrom([]string{"{{ a }}", "{% if a %}", "%{ if a }", "${A}", "$A", "<a>", "@ABC@", "A_B"}).Draw(t, "hole")
		holes := Scan(before + hole)
		if len(holes) == 0 || holes[len(holes)-1].Start != len(before) || holes[len(holes)-1].End != len(before+hole) {
			t.Fatalf("the last of %v is not %s", holes, hole)
		}
	})
}

func TestBlankKeepsOffsets(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := source.NewFile("a", texts().Draw(t, "data"))
		blank, at := Blank(text), 0
		if len(blank.Data) != len(text.Data) {
			t.Fatalf("%q has another length", blank.Data)
		}
		for _, action := range append(Actions(text.Data), Hole{Start: len(text.Data), End: len(text.Data)}) {
			kept := blank.Span(at, action.Start)
			if kept.String() != text.Data[at:action.Start] || kept.InFile() != text.Span(at, action.Start) {
				t.Fatalf("%q has moved in %q", text.Data[at:action.Start], blank.Data)
			}
			if left := blank.Data[action.Start:action.End]; strings.Trim(left, " ${_}") != "" {
				t.Fatalf("%q is left of an action", left)
			}
			at = action.End
		}
	})
}

func FuzzQuestions(f *testing.F) {
	f.Add(strings.Join(pieces, ""), uint(3), uint(9))
	f.Add("a: {B}\n\"$${c}", uint(0), uint(1))
	f.Fuzz(func(t *testing.T, data string, start, length uint) {
		for context := range FileText + 1 {
			text := &source.Text{File: "a", Data: data}
			Mark(text, context)
			from := int(start % uint(len(data)+1))
			s := text.Span(from, from+int(length%1000))
			if HasAction(s) && len(Blank(text).Data) != len(data) {
				t.Fatal("Blank changed the length")
			}
			if max(At(s), Within(s)) == Sure && !strings.ContainsAny(data, "{<") {
				t.Fatal("a hole without delimiters is sure")
			}
			if StandsForLines(s) && !Holds(s.String()) || IsWhole(data) && !strings.ContainsAny(data, "${<") {
				t.Fatal("there is no hole to stand for it")
			}
			Explains(text, &source.Error{At: s})
		}
	})
}

// BenchmarkScan has texts in which no opener is ever closed. The rate must be the same at both sizes.
func BenchmarkScan(b *testing.B) {
	for _, piece := range []string{"server a.example.com iburst\n", "{{", "{%a\n", "${", "<a", "%{}"} {
		for _, size := range []int{1 << 16, 1 << 20} {
			data := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%q/%d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					Scan(data)
				}
			})
		}
	}
}
