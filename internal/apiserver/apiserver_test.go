package apiserver

import (
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/property"
	"github.com/bootvet/bootvet/internal/schema"
	"github.com/bootvet/bootvet/internal/source"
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

func TestNearMiss(t *testing.T) {
	const mc = "machineconfiguration.openshift.io/v1 MachineConfig"
	for written, want := range map[string]string{
		"machineconfiguration.openshift.com/v1 MachineConfig": mc,
		"machineconfig.openshift.io/v1 MachineConfig":         mc,
		"machineconfiguration.openshift.io/v2 MachineConfig":  mc,
		"machineconfiguration.openshift.io MachineConfig":     mc,
		"machineconfiguration.openshift.io/v1 Machineconfig":  mc,
		"v1 MachineConfig": mc,
		"v1 Deployment":    "apps/v1 Deployment",
		"config.openshift.io/v1 ImageContentSourcePolicy":   "operator.openshift.io/v1alpha1 ImageContentSourcePolicy",
		"operator.openshift.io/v1 ImageContentSourcePolicy": "operator.openshift.io/v1alpha1 ImageContentSourcePolicy",
		"v1 Route":                                      "",
		"v1 MasterConfig":                               "",
		"cluster.x-k8s.io/v1beta1 Machine":              "",
		"serving.knative.dev/v1 Service":                "",
		"operator.open-cluster-management.io/v1 Config": "",
		"batch/v2alpha1 CronJob":                        "",
	} {
		apiVersion, kind, _ := strings.Cut(written, " ")
		got := ""
		if meant := NearMiss(apiVersion, kind); meant != nil {
			got = meant.APIVersion + " " + meant.Kind
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestCapabilities(t *testing.T) {
	subscription := FindKind("operators.coreos.com/v1alpha1", "Subscription")
	old := Features{Baseline: "v4.14"}
	if old.Lacks(subscription.In(414), 414) != "" || old.Lacks(subscription.In(415), 415) != "OperatorLifecycleManager" {
		t.Error("OLM became optional in 4.15, and is not in the baseline of 4.14")
	}
	for _, f := range []Features{{}, {Baseline: "vCurrent"}, {Baseline: "None", Capabilities: []string{"OperatorLifecycleManager"}}} {
		if need := f.Lacks(subscription.In(416), 416); need != "" {
			t.Errorf("%v lacks %s", f, need)
		}
	}
}

// The tables are searched by bisection, and the history speaks of the schemas' fields.
func TestTables(t *testing.T) {
	for _, s := range servings() {
		if FindKind(s.APIVersion, s.Kind).In(s.First) == nil {
			t.Errorf("kinds.tsv is out of order at %s", s.Kind)
		}
	}
	for _, c := range fieldChanges() {
		if !slices.Contains(History(c.apiVersion, c.kind), c) || schema.Lookup(c.apiVersion, c.kind).Field(strings.Split(c.Path, ".")...) == nil {
			t.Errorf("fields.tsv is out of order, or names no field, at %s %s", c.kind, c.Path)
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
