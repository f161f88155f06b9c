package apiserver

import (
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/testkit/property"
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
			if p.Fault != schema.UnknownKey && p.Fault != schema.KeyCase {
				reasons = append(reasons, p.Describe())
			}
		}
		for _, r := range Validate(o) {
			reasons = append(reasons, r.Reason)
		}
		if want := o.Root.Get("want").Str(); len(reasons) != min(len(want), 1) || !strings.Contains(strings.Join(reasons, ""), want) {
			t.Errorf("%s\ngave %q", o.Root.Span(), reasons)
		}
	}
}

func TestNamesAgreeWithApimachinery(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		s := rapid.StringOfN(rapid.SampledFrom([]rune("aaz09Z-_./ é")), 1, 6, -1).Draw(t, "s")
		got := [...]bool{isDNSName(s, false), isDNSName(s, true), isLabelKey(s), isLabelWord(s)}
		for i, faults := range [...][]string{validation.IsDNS1123Label(s), validation.IsDNS1123Subdomain(s), validation.IsQualifiedName(s), validation.IsValidLabelValue(s)} {
			if got[i] != (len(faults) == 0) {
				t.Fatalf("check %d of %q gave %v, and apimachinery %v", i, s, got[i], faults)
			}
		}
	})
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
