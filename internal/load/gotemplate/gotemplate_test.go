package gotemplate

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"text/template"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

const mainFile = "templates/a.yaml"

// load returns a chart of the files, given as name and content by turns.
func load(given []*source.Text, pairs ...string) *Chart {
	fsys := fstest.MapFS{ChartFile: {Data: []byte("name: top\nversion: 1.2.3\n")}}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	texts := map[string]*source.Text{}
	return Load(Folder{fsys, func(name string) *source.Text {
		if data, err := fs.ReadFile(fsys, name); err == nil && texts[name] == nil {
			texts[name] = source.NewFile(name, string(data))
		}
		return texts[name]
	}}, given, false)
}

func renderWith(values, written string) Result {
	return load(nil, ValuesFile, values, mainFile, written, "files/a.conf", "x\ny\n", "files/deep/b.conf", "z").Render(mainFile)[0]
}

// shown returns the variants with | between them, and ? for each hole.
func shown(result Result) string {
	var all []string
	for _, variant := range result.Variants {
		var text strings.Builder
		for _, piece := range variant.Output {
			if piece.Kind == render.Unknown && strings.HasPrefix(piece.Text, "$") {
				piece.Text = "?"
			}
			text.WriteString(piece.Text)
		}
		all = append(all, text.String())
	}
	return strings.Join(all, "|")
}

const someValues = `
s: worker
num: 3
big: 1048576
zero: 0
enabled: true
disabled: false
blank: ""
none: []
list: [a, b]
map: {b: "1", a: {c: [x, {d: e, f: g}]}, t: "l1\nl2\n", u: ""}
nested: "{{ .Values.s }}!"
`

// The expected texts are what helm template 4 gives.
func TestFunctions(t *testing.T) {
	for written, want := range map[string]string{
		`{{ .Values.s | quote }} {{ squote .Values.num }} {{ quote "a\"\n" }}`:                 `"worker" '3' "a\"\n"`,
		`{{ .Values.big }} {{ int .Values.big }} {{ toJson .Values.big }}`:                     "1.048576e+06 1048576 1048576",
		`{{ .Values.lacking | default 250 }} {{ default 1 .Values.zero }} {{ default 1 "x" }}`: "250 1 x",
		`{{ toYaml .Values.map }}`:                                                                 "a:\n  c:\n  - x\n  - d: e\n    f: g\nb: \"1\"\nt: |\n  l1\n  l2\nu: \"\"",
		`{{ toJson .Values.map }}`:                                                                 `{"a":{"c":["x",{"d":"e","f":"g"}]},"b":"1","t":"l1\nl2\n","u":""}`,
		`a:{{ toYaml .Values.list | nindent 2 }} {{ indent 1 "a\nb" }}`:                            "a:\n  - a\n  - b  a\n b",
		`{{ printf "%s-%03d-%v%%" .Values.s 7 .Values.list }} {{ printf "%d" .Values.num }}`:       "worker-007-[a b]% %!d(float64=3)",
		`{{ trunc 3 .Values.s | upper }} {{ trunc -2 "abc" }} {{ trimSuffix "-" "a-" }}`:           "WOR bc a",
		`{{ trim " a " }} {{ trimAll "-" "-a-" }} {{ replace "+" "_" "a+b+" }} {{ b64enc "a" }}`:   "a a a_b_ YQ==",
		`{{ join "," (append .Values.list "c") }} {{ splitList "." "a.b" | last }}`:                "a,b,c b",
		`{{ $d := dict "a" 1 }}{{ $_ := set $d "b" 2 }}{{ keys $d | sortAlpha }} {{ get $d "b" }}`: "[a b] 2",
		`{{ merge (dict "a" 1) (dict "a" 2 "b" 3) }} {{ omit (dict "a" 1 "b" 2) "a" }}`:            "map[a:1 b:3] map[b:2]",
		`{{ add 1 .Values.num }} {{ div 7 2 }} {{ until 2 }} {{ ternary "a" "b" false }}`:          "4 3 [0 1] b",
		`{{ tpl .Values.nested . }} {{ .Chart.Name }}-{{ .Chart.Version }} {{ .Template.Name }}`:   "worker! top-1.2.3 top/templates/a.yaml",
		`{{ define "n" }}<{{ . }}>{{ end }}{{ include "n" "a" | upper }}{{ template "n" 1 }}`:      "<A><1>",
		`{{ .Files.Get "files/a.conf" | b64enc }} {{ .Files.Lines "files/a.conf" }}`:               "eAp5Cg== [x y]",
		`{{ range $p, $_ := .Files.Glob "files/**.conf" }}{{ base $p }} {{ end }}`:                 "a.conf b.conf ",
		`{{ (fromYaml "a: {b: c}").a.b }} {{ dig "a" "z" "d" .Values.map }}`:                       "c d",
	} {
		if got := shown(renderWith(someValues, written)); got != want {
			t.Errorf("%s\n got %q\nwant %q", written, got, want)
		}
	}
}

func TestHolesAndBranches(t *testing.T) {
	for written, want := range map[string]string{
		`{{ .Release.Name }} {{ .Values.lacking.deeper }} {{ .Values.blank | quote }} {{ env "HOME" }} {{ now }}`: `? ? "?" ? ?`,
		`{{ printf "%s-x" .Release.Name | trunc 63 | trimSuffix "-" }} {{ upper .Release.Name }}`:                 "?-x ?",
		`{{ required "r" .Values.blank }} {{ .Release.Name | default "a" }} {{ .Files.Get "../secret" }}`:         "? ? ?",
		`{{ range .Values.none }}<{{ .a }}>{{ end }}`:                                                             "<?>",
		`{{ range $i, $x := .Values.none }}{{ if $i }},{{ end }}{{ if gt $i 0 }},{{ end }}x{{ end }}`:             "x",
		`{{ if .Values.enabled }}a{{ else }}b{{ end }}`:                                                           "a|b",
		`{{ if .Values.disabled }}a{{ end }}{{ if not .Values.disabled }}b{{ end }}`:                              "b|a",
		`x{{ with .Values.zero }}{{ . }}{{ end }}`:                                                                "x|x?",
		`x{{ if and .Values.disabled .Values.lacking }}{{ if .Values.zero }}a{{ end }}{{ end }}`:                  "x|xa",
		`x{{ if eq .Values.s "a" }}{{ .Values.s }}{{ end }}{{ if eq .Values.s "b" }}{{ .Values.s }}{{ end }}`:     "x|xa|xb",
		`{{ $x := "" }}{{ if .Values.lacking }}{{ $x = 1 }}{{ end }}a: {{ $x }}`:                                  "a: ?|a: 1",
		"a:\n  {{- unheardOf . }}\nb: 1":                                                                          "a:\n  ?\nb: 1",
		`x{{ if false }}a{{ end }}{{ if eq 1 2 }}b{{ end }}`:                                                      "x",
		`{{ if not .Values.lacking }}{{ fail "f" }}{{ end }}x{{ if .Values.disabled }}a{{ end }}`:                 "x|xa",
		`{{ if .Values.enabled }}a{{ else }}{{ required "r" "" }}b{{ end }}`:                                      "a",
		`{{ define "r" }}a{{ if .x }}{{ include "r" .x }}{{ end }}{{ end }}{{ include "r" .Release }}`:            "aa?",
	} {
		result := renderWith(someValues, written)
		if got := shown(result); got != want || result.Err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", written, got, result.Err, want)
		}
	}
}

func TestAValueKeepsItsPlace(t *testing.T) {
	for _, written := range []string{
		`{{ .Values.s | quote }}`, `{{ toYaml .Values | indent 2 }}`, `{{ toJson .Values }}`,
		`{{ printf "a-%s" .Values.s | trunc 63 }}`, `{{ tpl "{{ .Values.s }}" . }}`, `{{ list .Values.s | join "," }}`,
	} {
		output := renderWith("a: 1\ns: worker\n", written).Variants[0].Output
		start := strings.Index(output.String(), "worker")
		at := output.Text(output[0].From).Span(start, start+len("worker")).InFile()
		if at.Text.File != ValuesFile || at.String() != "worker" {
			t.Errorf("%s leads to %q in %s", written, at, at.Text.File)
		}
	}
}

func TestValuesAreMergedAsHelmDoes(t *testing.T) {
	chart := load(
		[]*source.Text{source.NewFile("1", "m: {a: 1, gone: null}\nl: [1]\n"), source.NewFile("2", "m: {b: 2}\none: {v: given}\n")},
		ChartFile, "name: top\ndependencies:\n- {name: sub, alias: one}\n- {name: sub, alias: two, condition: two.enabled}\n",
		ValuesFile, "m: {a: 0, b: 0, c: 0, gone: 0}\nl: [8, 9]\nglobal: {g: G}\ntwo: {enabled: false}\n",
		mainFile, "{{ .Values.m }} {{ .Values.l }} {{ .Values.two.v }}",
		"charts/sub/Chart.yaml", "name: sub",
		"charts/sub/values.yaml", "v: own",
		"charts/sub/templates/b.yaml", "{{ .Chart.Name }} {{ .Values.v }} {{ .Values.global.g }}",
	)
	var got []string
	for _, result := range slices.Concat(chart.Render(mainFile), chart.Render("charts/sub/templates/b.yaml")) {
		got = append(got, fmt.Sprint(shown(result), " ", result.AsGiven))
	}
	if want := []string{"map[a:1 b:2 c:0] [1] own true", "one given G true", "two own G false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		written, reason string
		cause           render.Cause
		line            int
	}{
		{"a\n{{ if .x }}\nb\n", "unexpected EOF", render.Refused, 3},
		{"a\n{{ .x \nb\nc", "unclosed action", render.Refused, 2},
		{"a\n\n{{ $labels.x }}", "undefined variable", render.Refused, 3},
		{"a\n{{ include \"b\" . }}", "no template named", render.Refused, 2},
		{`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, "nested deeper", render.PastLimit, 1},
		{`{{ $d := dict }}{{ $_ := set $d "a" $d }}{{ toYaml $d }}`, "nested deeper", render.PastLimit, 1},
		{`{{ repeat 999999999999 "ab" }}`, "produces more", render.PastLimit, 1},
		{`{{ indent 999999999999 "a\nb" }}`, "produces more", render.PastLimit, 1},
		{`{{ range 999999999999 }}{{ end }}`, "produces more", render.PastLimit, 1},
		{`{{ $s := "ab" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}`, "produces more", render.PastLimit, 1},
		{strings.Repeat("{{if 1}}", MaxActions+1), "actions", render.PastLimit, 1},
	} {
		err := renderWith("", c.written).Err
		if err == nil || !strings.Contains(err.Reason, c.reason) || err.Cause != c.cause || err.At.Text.LineOf(err.At.Start) != c.line {
			t.Errorf("%.80s: got %+v, want %q on line %d", c.written, err, c.reason, c.line)
		}
	}
}

// generated returns a template that text/template can execute with its own functions.
func generated(t *rapid.T, depth int) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	word := func() string {
		return pick("$.Values.s", "$v", `"w"`, `(index $.Values.list 1)`, `$.Values.map.b`, `(printf "%s-%2d" $v 1)`, `(print 1 2 $v)`)
	}
	operand := func() string {
		return pick(word(), "$.Values.num", "$.Values.zero", "$.Values.enabled", "$.Values.disabled", "$.Values.list", "0x10", "1.5", "true")
	}
	pipeline := func() string {
		return pick(operand(), pick("and ", "or ")+operand()+" "+operand(), "not "+operand(), word()+" | len", word()+" | urlquery",
			pick("eq ", "ne ", "lt ", "le ", "gt ", "ge ")+word()+" "+word(), operand()+" | and "+operand())
	}
	action := func(inside string) string { return pick("{{", "{{- ") + inside + pick("}}", " -}}") }
	var text strings.Builder
	for range rapid.IntRange(0, 4).Draw(t, "length") {
		switch form := pick("text", "print", "assign", "call", "if ", "with ", "range "); {
		case form == "print":
			text.WriteString(action(pipeline()))
		case form == "assign":
			text.WriteString(action(pick("$v = ", "$v := ") + word()))
		case form == "call":
			text.WriteString(action(`template "d" ` + operand()))
		case form == "text" || depth == 0:
			text.WriteString(pick("a", " ", "\n", " b\r\n", "{{/* c */}}"))
		case form == "range ":
			head := pick("$.Values.list", "$k, $v := $.Values.list", "$v, $e := $.Values.map", "2")
			text.WriteString(action(form+head) + generated(t, depth-1) + pick("", "{{break}}", "{{continue}}") + "{{.}}" + action("end"))
		default:
			text.WriteString(action(form+pipeline()) + generated(t, depth-1) + action("else") + generated(t, depth-1) + action("end"))
		}
	}
	return text.String()
}

func TestTheFirstVariantIsWhatExecuteGives(t *testing.T) {
	const values = "{s: worker, num: 3, zero: 0, enabled: true, disabled: false, list: [a, b c], map: {b: x, a: z}}"
	data := map[string]any{"Values": map[string]any{
		"s": "worker", "num": 3.0, "zero": 0.0, "enabled": true, "disabled": false,
		"list": []any{"a", "b c"}, "map": map[string]any{"b": "x", "a": "z"},
	}}
	property.Check(t, func(t *rapid.T) {
		written := `{{define "d"}}<{{.}}>{{end}}{{$v := "v"}}x` + generated(t, 3)
		var want strings.Builder
		if err := template.Must(template.New("").Parse(written)).Execute(&want, data); err != nil {
			t.Fatal(err)
		}
		result := renderWith("# Values.\n"+values, written)
		if got := result.Variants[0].Output.String(); got != want.String() || !result.AsGiven {
			t.Fatalf("%q\n got %q\nwant %q", written, got, want.String())
		}
	})
}

func TestAnyCallEnds(t *testing.T) {
	functions := strings.Fields(`quote squote cat print toString toYaml toJson trim printf indent nindent join trimAll trimPrefix
		trunc replace splitList repeat b64dec len until untilStep int add div mod fromYaml list dict first rest append concat compact
		uniq sortAlpha set unset keys omit deepCopy merge default coalesce required ternary index dig include tpl eq lt has hasKey
		kindIs not and or .Files.Get .Files.Glob .Files.Lines`)
	operands := strings.Fields(`. .Values .Values.map .Values.list .Values.none .Values.s .Values.lacking .Release .Files nil -1 0 2 1.5
		"" "%" "%s%" "{{" "a" (dict) (list) true`)
	property.Check(t, func(t *rapid.T) {
		for _, function := range functions {
			arguments := rapid.SliceOfN(rapid.SampledFrom(operands), 0, 3).Draw(t, function)
			checkPlaces(t, renderWith(someValues, "x{{ "+function+" "+strings.Join(arguments, " ")+" }}"))
		}
	})
}

func checkPlaces(t interface{ Fatalf(string, ...any) }, result Result) {
	if result.Err != nil && result.Err.At.File() == "" {
		t.Fatalf("%q has no place", result.Err.Reason)
	}
	for _, variant := range result.Variants {
		for _, piece := range variant.Output {
			if piece.Kind == render.Copied && piece.From.String() != piece.Text {
				t.Fatalf("%q is no copy of %q", piece.Text, piece.From)
			}
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add(someValues, `{{ range $k, $v := .Values.map }}{{ if eq $k "a" }}{{ toYaml $v | nindent 2 }}{{ end }}{{ end }}`)
	f.Add(someValues, `{{ define "a" }}{{ printf "%s" . | quote }}{{ end }}{{ include "a" (tpl .Values.nested .) }}`)
	f.Fuzz(func(t *testing.T, values, written string) {
		checkPlaces(t, renderWith(values, written))
		checkPlaces(t, Render(source.NewFile("t", written)))
	})
}
