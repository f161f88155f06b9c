package apiserver

import (
	"os"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

func objects(t testing.TB) (all []Object) {
	t.Helper()
	data, err := os.ReadFile("testdata/objects.yaml")
	if err != nil {
		t.Fatal(err)
	}
	documents, failure := source.ParseYAML(source.NewFile("objects.yaml", string(data)))
	if failure != nil {
		t.Fatal(failure)
	}
	for _, root := range documents[0].List() {
		all = append(all, Object{APIVersion: root.Get("apiVersion").Str(), Kind: root.Get("kind").Str(), Root: root})
	}
	return all
}

func TestValidate(t *testing.T) {
	for _, o := range objects(t) {
		var reasons []string
		for _, p := range schema.Check(o.Root, schema.Lookup(o.APIVersion, o.Kind), schema.Options{}) {
			if p.Code != schema.UnknownKey && p.Code != schema.KeyCase {
				reasons = append(reasons, p.Message)
			}
		}
		for _, r := range Validate(o) {
			reasons = append(reasons, r.Message)
		}
		if want := o.Root.Get("want").Str(); len(reasons) != min(len(want), 1) || !strings.Contains(strings.Join(reasons, ""), want) {
			t.Errorf("%s\ngave %q", o.Root.Span(), reasons)
		}
	}
}

func FuzzValidate(f *testing.F) {
	for i, o := range objects(f) {
		if i%10 == 0 {
			f.Add("---\n" + o.Root.Span().String())
		}
	}
	f.Fuzz(func(_ *testing.T, text string) {
		documents, _ := source.ParseYAML(source.NewFile("fuzz.yaml", text))
		for _, root := range documents {
			Validate(Object{APIVersion: root.Get("apiVersion").Str(), Kind: root.Get("kind").Str(), Root: root})
		}
	})
}
