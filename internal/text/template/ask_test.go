package template

import (
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/text/source"
)

// blamed returns a marked text, and the span that «» enclose in it.
func blamed(name, data string, in Context) source.Span {
	before, rest, _ := strings.Cut(data, "«")
	inside, after, _ := strings.Cut(rest, "»")
	text := source.NewFile(name, before+inside+after)
	Mark(text, in)
	return text.Span(len(before), len(before+inside))
}

func TestAt(t *testing.T) {
	for _, test := range []struct {
		name string
		in   Context
		data string
		want Certainty
	}{
		{"a", UnitText, "User=«{{ a }}»", Sure},
		{"a", UnitText, "User={{ a «b» }}", Sure},
		{"a", UnitText, "User=«${var.a}»", Sure},
		{"a", UnitText, "User=«a-${A}»", Possible},
		{"a", UnitText, "User=«$A»", Possible},
		{"a", UnitText, "User=«<a>»", Possible},
		{"a", UnitText, "User=«$(A)»", Possible},
		{"a", UnitText, "User=«$(whoami)»", None},
		{"a", UnitText, "User=«$USER»", None},
		{"a", UnitText, "Environment=A=b\nUser=«${A}»", None},
		{"a", UnitText, "Environment=«A=${A}»", None},
		{"a", UnitText, "Environment=A=«${A}»", Possible},
		{"a", UnitText, "EnvironmentFile=/a\nUser=«${A}»", None},
		{"a", UnitText, `ExecStart=/a --v=«"${A}"»`, None},
		{"a", UnitText, "ExecStart=/a «--b=${A}»", None},
		{"a", UnitText, "ExecStart=«a b ${A}»", None},
		{"a", UnitText, "ExecStart=/a\n  «a:${A}»", None},
		{"a", UnitText, "ExecStart=/a\n  «<more>»", Possible},
		{"a", UnitText, "[Mount]\n«Where=/var/${A}»", Possible},
		{"a", UnitText, "ExecStart=/a «$${A}»", None},

		{"a.yaml.tmpl", UnitText, "Environment=A=b\nUser=«${A}»", Likely},
		{"a.tmpl.yaml", FileText, "a «{B}»", Likely},
		{"a.yaml.tmpl", UnitText, "User=«$A»", Possible},
		{"a", UnitText, "User=«${user}»\nGroup=${group}", Likely},
		{"a", UnitText, "User=«${user}»\n%{ if a }", Likely},
		{"a", UnitText, "User=«${USR}»\nA=${one} ${two}", Possible},
		{"a", ShellText, "echo «$${A}» ${region}", Likely},
		{"a", ShellText, "for disk in a; do echo «$${A}» ${disk}; done", None},
		{"a", ShellText, "read -r one two; echo «${one}» ${two}", None},
		{"a", ShellText, "echo «${a.b}»", Possible},
		{"a", ShellText, "echo «${1}»", None},

		{"a", FileText, "«server a $B»", Possible},
		{"a", FileText, "«Prot» $B", None},
		{"a", FileText, "«a\n$B»", None},
		{"a", Fields, "a: «'b <c>'»", Possible},
		{"a", Fields, "a: «|\n  <b>\n»", Possible},
		{"a", Fields, "a: «|\n  b\n  <c>\n»", None},
		{"a", Fields, "«a»: {B}", Possible},
		{"a", Fields, "a: «$6$b$c»", None},
		{"a", Fields, `{"a": «"b\n<c>"»}`, None},
	} {
		if got := At(blamed(test.name, test.data, test.in)); got != test.want {
			t.Errorf("%q in %s has certainty %d, want %d", test.data, test.name, got, test.want)
		}
	}
}

func TestEncodedHolesAreOutOfReach(t *testing.T) {
	for _, test := range []struct {
		encoding         source.Encoding
		written, decoded string
		want             Certainty
	}{
		{source.Percent, "a%20$B", "a $B", Possible},
		{source.Percent, "a%20%24B", "a $B", None},
		{source.Base64, "YSA8Yj4=", "a <b>", None},
		{source.Base64, "e3sgYSB9fQ==", "{{ a }}", Sure},
		{source.Base64, "UkVEQUNURUQ=", "REDACTED", Possible},
	} {
		payload := source.NewFile("a", test.written).All().Decoded(test.encoding, test.decoded)
		Mark(payload, FileText)
		// What is decoded from it later has no mark of its own.
		later := payload.All().Decoded(source.Verbatim, test.decoded)
		if got, inherited := At(payload.All()), At(later.All()); got != test.want || inherited != test.want {
			t.Errorf("%q has certainty %d and passes on %d, want %d", test.written, got, inherited, test.want)
		}
	}
}

func TestVariableInFieldShowsTemplate(t *testing.T) {
	for field, want := range map[string]Certainty{"${KEY}": Likely, "a-${B}": Likely, "echo ${A}": Possible, "{{ a }}": Possible} {
		file := source.NewFile("a.yaml", "a: '"+field+"'\nunit: User=${NAME}")
		Mark(file, Fields)
		documents, _ := source.Parse(file)
		value, unit := documents[0].Get("a"), documents[0].Get("unit").Text()
		Mark(unit, UnitText)
		if !MarkField(value) || In(value) != Sure || At(value.Span()) != Sure {
			t.Errorf("%s is not sure", field)
		}
		if got := At(unit.Span(len("User="), len(unit.Data))); got != want {
			t.Errorf("beside %s the certainty is %d, want %d", field, got, want)
		}
	}
}

func TestParseLeavesTheTextUnmarked(t *testing.T) {
	documents, _ := Parse(source.NewFile("a", "a: $B\nc: {{ d }}\ne: f"))
	for key, want := range map[string]bool{"a": true, "c": true, "e": false} {
		if value := documents[0].Get(key); value.Unknown != want || value.Span().IsUnknown() {
			t.Errorf("%s: unknown is %t, and in the text %t", key, value.Unknown, value.Span().IsUnknown())
		}
	}
}

func TestBasis(t *testing.T) {
	for data, want := range map[string]bool{
		"«a» {{ b }}":                    true,
		"«a»\n{{ b }}":                   false,
		"«a» ${B}":                       false,
		"«a»\n{% if b %}\n{% endif %}":   true,
		"«a»\n{{ range .B }}\n{{ end }}": true,
	} {
		if got := HasAction(Basis(blamed("a", data, FileText))); got != want {
			t.Errorf("%q: got %t", data, got)
		}
	}
}

func TestStandsForLines(t *testing.T) {
	for line, want := range map[string]bool{
		"  {{- end }} ": true, "{{ flags }}": true, "{% if a %}b{% endif %}": true, "%{ if a }b": true,
		"{{.ID}}": false, `{{ a }} \`: false, "a {{ b }}": false, "${A}": false, "": false,
	} {
		if got := StandsForLines(source.NewFile("a", line).All()); got != want {
			t.Errorf("%q: got %t", line, got)
		}
	}
}

func TestExplains(t *testing.T) {
	for data, want := range map[string]bool{
		"a: {{ b }}-c":                       true,
		"{{- if .A }}\na: b\n{{- end }}":     true,
		"a: %NAME%":                          true,
		"a:\n- @name@":                       true,
		"a: b\n${more}\nc: d":                true,
		"a: b\n<MORE_KEYS>\nc: d":            true,
		`a: "${f(b, ".")}"`:                  true,
		`{"a": <b>}`:                         true,
		`{"a": $B}`:                          true,
		`{"a": "{{ f "b" }}"}`:               true,
		`{"a": "${B}" "c": 1}`:               false,
		`{"a": 1 "SOME_KEY": 1}`:             false,
		"a:\n  b: c\n d: ${E}":               false,
		"a:\n  b: c\n d: |\n  E=f g: {{.H}}": false,
	} {
		text := source.NewFile("a", data)
		_, err := source.Parse(text)
		if text.LooksLikeJSON() {
			_, err = source.ParseJSON(text)
		}
		if err == nil || Explains(text, err) != want {
			t.Errorf("%q fails with %v, and holes explain it: want %t", data, err, want)
		}
	}
}
