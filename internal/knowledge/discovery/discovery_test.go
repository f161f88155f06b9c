package discovery

import (
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
)

func TestNearMiss(t *testing.T) {
	const mc = "machineconfiguration.openshift.io/v1 MachineConfig"
	for written, want := range map[string]string{
		"machineconfiguration.openshift.com/v1 MachineConfig": mc,
		"machineconfig.openshift.io/v1 MachineConfig":         mc,
		"machineconfiguration.openshift.io/v2 MachineConfig":  mc,
		"machineconfiguration.openshift.io MachineConfig":     mc,
		"machineconfiguration.openshift.io/v1 Machineconfig":  mc,
		"machineconfigs.coreos.com/v1 MachineConfig":          mc,
		"machineconfigbackups.example.com/v1 MachineConfig":   "",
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
	for row := range table.Rows(fieldsTSV) {
		apiVersion, kind, c := row.Get("apiVersion"), row.Get("kind"), readChange(row)
		if !slices.Contains(History(apiVersion, kind), c) || schema.Lookup(apiVersion, kind).Field(strings.Split(c.Path, ".")...) == nil {
			t.Errorf("fields.tsv is out of order, or names no field, at %s %s", kind, c.Path)
		}
	}
}
