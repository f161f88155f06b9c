package schema

import (
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

func document(t testing.TB, text string) *source.Node {
	t.Helper()
	documents, err := source.Parse(source.NewFile("test.yaml", text))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

func describe(problems []fault.Fault) string {
	var lines []string
	for _, p := range problems {
		lines = append(lines, p.Message+"; "+p.Hint)
	}
	return strings.Join(lines, "\n")
}

var sample = Declare(`{name!:string(longest=5 pattern="^[a-z]+$") force:bool count:int32(min=1) mode:string(enum=Fast|Slow)
	size:quantity wait:duration port:intOrString data:map[base64] labels:map[string] ports:[{name:string}](keys=name)
	inner:{depth:int ...}}`)

func TestCheck(t *testing.T) {
	for input, want := range map[string]string{
		`{name: a, size: 0.5, wait: 1m, port: http, data: {a: YQ==}, force: null, inner: {x: 1}}`: "",

		`{name: a, force: 'true'}`:                   `force must be a boolean, but is the string "true"; remove the quotes: true`,
		`{name: a, labels: {v: 1.10}}`:               `labels.v must be a string, but is the number 1.10; put it in quotes: "1.10"`,
		`{name: a, forse: true}`:                     `unknown field forse; did you mean "force"?`,
		`{name: a, depth: 1}`:                        "unknown field depth; indent depth under inner",
		`{name: a, ports: [{name: x, force: true}]}`: "unknown field ports[0].force; move force out, to the same depth as ports",
		`{Name: a}`:                               "Name has the wrong letter case for the field name; write name",
		`{name: a, name: b}`:                      "duplicate key name is given again further on; keep one of the two; only the last counts",
		`{name: a, name: a}`:                      "",
		`{name: null}`:                            "the required field name is missing; add name",
		`{name: a, mode: fast}`:                   `mode has the unsupported value "fast"; write Fast`,
		`{name: a, count: 0}`:                     "count is 0, but must be at least 1; make it at least 1",
		`{name: a, count: 3000000000}`:            "count is 3000000000, but must be at most 2147483647; make it at most 2147483647",
		`{name: abcdef}`:                          "name must have at most 5 characters; make it at most 5 characters",
		`{name: A}`:                               `name has the invalid value "A"; it must match ^[a-z]+$`,
		`{name: a, data: {k: "hunter2!"}}`:        "data.k is not valid base64; encode the value with base64 -w0, padding included",
		`{name: a, wait: 5d}`:                     `wait is "5d", which is not a duration; write a number with a unit of ms, s, m or h: 30s, 1h30m`,
		`{name: a, port: 1.5}`:                    "port must be an integer or a string, but is the number 1.5; write an integer or a string",
		`{name: a, ports: [{name: x},{name: x}]}`: "ports[1] is a duplicate of an earlier item; give each item its own name",
		`{name: a, size: 2GB}`: `size is "2GB", which is not a quantity; ` +
			"write a number with a suffix such as m, Mi, Gi or G, and no B: 500m, 2Gi",
	} {
		if got := describe(Check(document(t, "---\n"+input), sample(), Options{})); got != want {
			t.Errorf("%s:\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestOptions(t *testing.T) {
	patch := document(t, "labels:\n  $patch: 1\n")
	if problems := Check(patch, sample(), Options{Partial: true}); len(problems) != 0 {
		t.Errorf("a patch gave %s", describe(problems))
	}
	problems := Check(document(t, "Name: 1"), sample(), Options{AnyCase: true, Path: "spec"})
	if len(problems) != 2 || problems[0].Code != KeyCase || problems[1].Code != WrongType || problems[1].Subject != "spec.Name" {
		t.Errorf("any case gave %s", describe(problems))
	}
}

func TestUnknownAndSecretValues(t *testing.T) {
	value := document(t, "name: a\nforce: ${FORCE}\ncount: hunter2\n")
	value.Get("force").MarkUnknown()
	value.Get("count").Span().Conceal()
	if got := describe(Check(value, sample(), Options{})); got != "count must be an integer, but is a string; write an integer" {
		t.Errorf("got %s", got)
	}
}

func TestFix(t *testing.T) {
	for input, want := range map[string]string{
		`force: "True"`: "force: true", `count: '3'`: "count: 3", `count: "010"`: `count: "010"`,
		"labels: {a: yes}": `labels: {a: "yes"}`, "FORCE: true": "force: true", "force: maybe": "force: maybe",
	} {
		got := input
		for _, edit := range Check(document(t, input), sample(), Options{Partial: true})[0].Fix {
			got = got[:edit.At.Start] + edit.New + got[edit.At.End:]
		}
		if got != want {
			t.Errorf("%s became %s, want %s", input, got, want)
		}
	}
}

func TestEveryLineOfTheTableIsFoundAndResolves(t *testing.T) {
	var visit func(name string, of *Type)
	visit = func(name string, of *Type) {
		if of.resolve() == nil || of.pattern != nil && of.pattern() == nil {
			t.Errorf("%s has a dangling reference or a bad pattern", name)
		}
		if of.elem != nil {
			visit(name, of.elem)
		}
		for _, f := range of.fields {
			visit(name, f.Type)
		}
	}
	for line := range strings.Lines(types + installTypes) {
		name, _, _ := strings.Cut(line, "\t")
		visit(name, mustFind(name))
	}
	if Lookup("v1", "PodSpec") != nil || Lookup("v1", "Nothing") != nil {
		t.Error("found a kind that is none")
	}
	if Lookup("apps/v1", "Deployment").Field("spec", "template", "spec", "containers", "resources", "limits").elem.Form != Quantity {
		t.Error("a container's limits are not quantities")
	}
}

func TestFromCRD(t *testing.T) {
	widget := FromCRD(document(t, `
apiVersion: apiextensions.k8s.io/v1
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size, colour]
            properties:
              size: {type: integer, minimum: 0, exclusiveMinimum: true}
              colour: {type: string, default: red}
              parts: {type: array, items: {type: string}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
`), "v1")
	var faults []fault.Code
	object := document(t, "kind: W\nmetadata: {name: 1}\nspec: {size: 0, parts: [null], extra: {a: 1}, b: 1}")
	for _, p := range Check(object, widget, Options{}) {
		faults = append(faults, p.Code)
	}
	if want := []fault.Code{WrongType, OutOfBounds, WrongType, UnknownKey}; !slices.Equal(faults, want) {
		t.Errorf("got %v, want %v", faults, want)
	}
}

func FuzzFromCRD(f *testing.F) {
	f.Add("spec: {validation: {openAPIV3Schema: {properties: {a: {type: array, maxItems: 1}}}}}\na: [1, null]")
	f.Add("spec: {validation: {openAPIV3Schema: {required: [b], properties: {a: {type: string, pattern: '('}, b: 1}}}}\na: x")
	f.Fuzz(func(_ *testing.T, text string) {
		documents, _ := source.Parse(source.NewFile("fuzz.yaml", text))
		for _, d := range documents {
			describe(Check(d, FromCRD(d, "v1"), Options{}))
			describe(Check(d, Lookup("v1", "Pod"), Options{AnyCase: true}))
		}
	})
}

func BenchmarkFirstLookup(b *testing.B) {
	for b.Loop() {
		parsed.Clear()
		Lookup("kubelet.config.k8s.io/v1beta1", "KubeletConfiguration")
	}
}
