package terraform

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// rendered returns the renderings of a module that has one .tf file, and a template named t.
func rendered(tf, template string) []Rendering {
	files := fstest.MapFS{"t": {Data: []byte(template)}}
	read := func(name string) *source.Text {
		if files[name] == nil {
			return nil
		}
		return source.NewFile(name, string(files[name].Data))
	}
	texts := []*source.Text{source.NewFile("main.tf", tf)}
	m := NewModule(Folder{FS: files, Path: ".", Read: read}, texts)
	var all []Rendering
	for _, d := range m.Documents(texts) {
		all = append(all, m.Render(d))
	}
	return all
}

func outputs(r Rendering) []string {
	var texts []string
	for _, v := range r.Variants {
		texts = append(texts, v.Output.String())
	}
	return texts
}

// calling returns a module that passes its variable x, which has a body.
func calling(variable string) string {
	return "variable \"x\" {\n" + variable + "\n}\noutput \"o\" { value = templatefile(\"${path.module}/t\", { x = var.x }) }\n"
}

func TestVariants(t *testing.T) {
	for _, c := range []struct {
		variable, template string
		want               []string
	}{
		{`default = "a"`, `<${x}> $${x} %%{x}`, []string{"<a> ${x} %{x}"}},
		{`default = ""`, `<${x}>`, []string{"<${_var_x_}>"}},
		{`default = null`, `<%{ if x != null }${x}%{ endif }>`, []string{"<${_var_x_}>"}},
		{"default = \"a\"\nsensitive = true", `<${x}>`, []string{"<${_var_x_}>"}},
		{`default = false`, `<%{ if x }a%{ endif }%{ if !x }b%{ endif }>`, []string{"<b>", "<a>"}},
		{`default = "b"`, `<%{ if x == "a" }a%{ endif }%{ if x == "b" }b%{ endif }>`, []string{"<b>", "<a>"}},
		{``, `<%{ if x == "a" }a%{ endif }%{ if x == "b" }b%{ endif }>`, []string{"<a>", "<b>"}},
		{``, `<${x == "a" ? 1 : x == "b" ? 2 : 3}>`, []string{"<1>", "<2>", "<3>"}},
		{``, `<${contains(["a", "b"], x) ? 1 : 2}>`, []string{"<1>", "<2>"}},
		{``, `<%{ if x.a }%{ if x.b }1%{ else }2%{ endif }%{ else }3%{ endif }>`, []string{"<1>", "<3>", "<2>"}},
		{`default = []`, `<${length(x) > 0 ? "k" : "none"}%{ for i in x }${i}%{ endfor }>`, []string{"<k${_var_x_item_}>", "<none>"}},
		{`default = ["a", "b"]`, `%{ for n, i in x }${n}${i}%{ endfor }`, []string{"0a1b"}},
		{`default = ""`, `<${coalesce(x, "b")}>`, []string{"<${_var_x_}>", "<b>"}},
		{``, `<${1 == 2 ? "never" : "b"}>`, []string{"<b>"}},
		{`type = object({ a = optional(string, "b") })`, `<${x.a}>`, []string{"<b>"}},
		{``, `<${try({ a = 1 }.b, 2)}${lookup({ a = 1 }, "b", 3)}>`, []string{"<23>"}},
		{``, `<${indent(1, format("%s\n%s", x, "b"))}>`, []string{"<${_var_x_}\n b>"}},
	} {
		r := rendered(calling(c.variable), c.template)[0]
		if got := outputs(r); !slices.Equal(got, c.want) || r.Err != nil || len(r.Refusals) > 0 {
			t.Errorf("%s with %s: got %q, %v, %v; want %q", c.template, c.variable, got, r.Err, r.Refusals, c.want)
		}
	}
}

func TestNothingImpureIsEvaluated(t *testing.T) {
	for _, call := range []string{`file("/t")`, `file("../t")`, `pathexpand("~")`, `timestamp()`, `provider::a::b("c")`, `upper(x)`} {
		if out := rendered(calling(""), "<${"+call+"}>")[0].Variants[0].Output; len(out) != 3 || out[1].Kind != render.Unknown {
			t.Errorf("%s gives %q", call, out)
		}
	}
}

func TestEscapesAreChargedAsTheyAreMade(t *testing.T) {
	const tf = `output "o" { value = jsonencode({ ignition = [for a in range(100) : file("t")] }) }`
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := rendered(tf, strings.Repeat("\n", 30_000))[0]
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; r.Err == nil || r.Err.Cause != render.PastLimit || taken > 10*render.MaxOutput {
		t.Errorf("got %v after %d MiB", r.Err, taken>>20)
	}
}

func TestWorkIsBounded(t *testing.T) {
	doubling := "locals {\n a0 = [\"0123456789\"]\n"
	for i := range 60 {
		doubling += fmt.Sprintf(" a%d = [local.a%d, local.a%d]\n", i+1, i, i)
	}
	doubling += " b = jsonencode({ ignition = local.a60 })\n}\n"
	const loop = "%{ for a in range(1000) }"
	for name, r := range map[string]Rendering{
		"doubling":  rendered(doubling, "")[0],
		"indent":    rendered(calling(""), `${indent(1000000000000, "a\nb")}`)[0],
		"loops":     rendered(calling(""), strings.Repeat(loop, 4)+strings.Repeat("%{ endfor }", 4))[0],
		"recursion": rendered(calling(""), `a${templatefile("t", { x = x })}`)[0],
	} {
		if r.Err == nil || r.Err.Cause != render.PastLimit {
			t.Errorf("%s: got %v", name, r.Err)
		}
	}
	for _, template := range []string{"${" + strings.Repeat("(", 500_000), strings.Repeat("\n", 500_000)} {
		if r := rendered(calling(""), template)[0]; len(r.Refusals) != 1 || r.Refusals[0].Cause != render.NotFollowed {
			t.Errorf("%.10q: got %v", template, r.Refusals)
		}
	}
}

// templates draws templates in which s is a string and l a list of them.
func templates(depth int) *rapid.Generator[string] {
	words := rapid.SampledFrom([]string{"a", " ", "  ", "\n", "\n  ", "\n    b", "\t", "é", "$${a}", "%%{a}", "$a", "% ", `\n`, `"`})
	values := rapid.SampledFrom([]string{
		"s", "1 + 2 * 3", "-4 % 3", `"q\n\"\u00e9$${s}"`, "l[1]", "upper(s)", "indent(2, s)", "chomp(s)", "trimspace(s)", `join(", ", l)`,
		`format("%s %% %d", s, 3)`, `format("%02d", 3)`, `replace(s, "y", "zz")`, "jsonencode({ b = l, a = s })", `element(l, 3)`,
		`join("", formatlist("(%s)", l))`, `join("", [for i, v in concat(l, l) : "${i}${v}" if i != 1])`, `join("", [{ a = s }][*].a)`,
		`join("", keys(merge({ b = 1 }, { a = 2, b = 3 })))`, `join("", sort(flatten([l, [l]])))`, `2 >= 3 ? "a" : s`,
	})
	conditions := rapid.SampledFrom([]string{"true", `s == ""`, `s != "" && 1 < 2`, `!contains(l, "p") || 2 <= 1`})
	return rapid.Custom(func(t *rapid.T) string {
		sequence := func(open, body string) string {
			trim := rapid.SampledFrom([]string{"", "~"})
			return open + trim.Draw(t, "left") + " " + body + " " + trim.Draw(t, "right") + "}"
		}
		var text string
		for range rapid.IntRange(1, 6).Draw(t, "parts") {
			switch choice := rapid.IntRange(0, 5).Draw(t, "kind"); {
			case choice == 3:
				text += sequence("${", values.Draw(t, "value"))
			case choice == 4 && depth > 0:
				text += sequence("%{", "if "+conditions.Draw(t, "if")) + templates(depth-1).Draw(t, "then") +
					sequence("%{", "else") + templates(depth-1).Draw(t, "else") + sequence("%{", "endif")
			case choice == 5 && depth > 0:
				text += sequence("%{", "for s in l") + templates(depth-1).Draw(t, "body") + sequence("%{", "endfor")
			default:
				text += words.Draw(t, "word")
			}
		}
		return text
	})
}

func TestRendersAsHCLDoes(t *testing.T) {
	context := &hcl.EvalContext{Functions: map[string]function.Function{
		"upper": stdlib.UpperFunc, "indent": stdlib.IndentFunc, "chomp": stdlib.ChompFunc, "trimspace": stdlib.TrimSpaceFunc,
		"join": stdlib.JoinFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "replace": stdlib.ReplaceFunc,
		"jsonencode": stdlib.JSONEncodeFunc, "element": stdlib.ElementFunc, "concat": stdlib.ConcatFunc, "keys": stdlib.KeysFunc,
		"merge": stdlib.MergeFunc, "sort": stdlib.SortFunc, "flatten": stdlib.FlattenFunc, "contains": stdlib.ContainsFunc,
	}}
	property.Check(t, func(t *rapid.T) {
		heredoc := rapid.SampledFrom([]string{"<<EOT", "<<-EOT"}).Draw(t, "opener") + "\n  " + templates(2).Draw(t, "body") + "\n  .\n  EOT\n"
		expression := `[for l in [["q", "p"]] : [for s in [" x\ny\n"] : ` + heredoc + `]][0][0]`
		parsed, diagnostics := hclsyntax.ParseExpression([]byte(expression), "", hcl.InitialPos)
		want, failures := parsed.Value(context)
		if diagnostics.HasErrors() || failures.HasErrors() || want.Type() != cty.String {
			t.Fatal(diagnostics, failures)
		}
		r := rendered("locals {\n a = "+expression+"\n}\n", "")[0]
		if got := outputs(r); !slices.Equal(got, []string{want.AsString()}) {
			t.Fatalf("got %q, want %q", got, want.AsString())
		}
		for _, piece := range r.Variants[0].Output {
			if piece.From.IsZero() || piece.Kind == render.Copied && piece.From.String() != piece.Text {
				t.Fatalf("%q is said to be a copy of %q", piece.Text, piece.From)
			}
			if piece.Kind != render.Copied && strings.Contains(piece.Text, "  .") {
				t.Fatalf("%q has lost its place", piece.Text)
			}
		}
	})
}

func documents(depth int) *rapid.Generator[any] {
	text := rapid.SampledFrom([]string{"", "a", "no", "1", "a: b", "- a\n  b\n", `"\`, "\t#", "null", "é\u2028"})
	choices := []*rapid.Generator[any]{text.AsAny(), rapid.SampledFrom([]any{nil, true, 420.0})}
	if depth > 0 {
		choices = append(choices, rapid.SliceOfN(documents(depth-1), 0, 3).AsAny(), rapid.MapOfN(text, documents(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestEncodingsReadBack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		written, _ := json.Marshal(documents(3).Draw(t, "document"))
		var want any
		_ = json.Unmarshal(written, &want)
		for _, encode := range []string{"jsonencode", "yamlencode"} {
			text := outputs(rendered(calling(""), "${"+encode+"("+string(written)+")}")[0])[0]
			var got any
			if err := yaml.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s of %s gives %s: %v", encode, written, text, err)
			}
		}
	})
}

func FuzzModule(f *testing.F) {
	f.Add(calling(`default = { a = ["b"] }`), `%{ for k, v in x ~} ${k}: ${yamlencode(v)} ${format("%s", v...)} %{ endfor }`)
	f.Add("data \"template_file\" \"a\" {\n for_each = toset([1])\n template = <<-E\n  $${a} ${each.key}\n  E\n vars = { a = 1 }\n}\n", "")
	f.Add("data \"ignition_systemd_unit\" \"a\" {\n name = \"a\"\n content = replace(file(\"t\"), \"a\", local.b[0].*.c)\n}\n", "a")
	f.Fuzz(func(t *testing.T, tf, template string) {
		for _, r := range rendered(tf, template) {
			for _, v := range r.Variants {
				for _, piece := range v.Output {
					if piece.Kind == render.Copied && piece.From.String() != piece.Text {
						t.Fatalf("%q is said to be a copy of %q", piece.Text, piece.From)
					}
				}
			}
		}
	})
}
