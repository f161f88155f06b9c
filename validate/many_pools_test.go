package validate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Many pools are found through an index, and few are not.
func TestOtherPoolsDoNotChangeWhatAPoolSelects(t *testing.T) {
	const head = "---\napiVersion: machineconfiguration.openshift.io/v1\n"
	pool := func(name, selector string) string {
		return fmt.Sprintf(head+`kind: MachineConfigPool
metadata: {name: %s, labels: {team: %[1]s}}
spec:
  nodeSelector: {matchLabels: {node-role.kubernetes.io/%[1]s: ""}}
  machineConfigSelector: {matchExpressions: [%s]}
`, name, selector)
	}
	byRole := func(name string) string {
		return pool(name, "{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, "+name+", "+name+"]}")
	}
	// Each config has a unit that requires a near miss of the worker's, which shows only on a node that gets both.
	config := func(name, labels, requires string) string {
		return fmt.Sprintf(head+`kind: MachineConfig
metadata: {name: %s, labels: {%s}}
spec: {config: {ignition: {version: 3.2.0}, systemd: {units: [{name: %[1]s.service,
  contents: "[Unit]\nRequires=%[3]s.service\n[Service]\nExecStart=/bin/true"}]}}}
`, name, labels, requires)
	}
	kubelet := func(name, selector string) string {
		return head + "kind: KubeletConfig\nmetadata: {name: " + name + "}\n" +
			"spec: {machineConfigPoolSelector: {" + selector + "}, kubeletConfig: {maxPods: 200}}\n"
	}
	own := byRole("infra") + pool("open", "{key: shared, operator: Exists}") +
		config("collector", "machineconfiguration.openshift.io/role: worker, shared: a", "crio") +
		config("by-role", "machineconfiguration.openshift.io/role: infra", "colector") +
		config("by-label", "shared: a", "collectr") +
		kubelet("first", "matchLabels: {team: infra}") +
		kubelet("second", "matchExpressions: [{key: team, operator: In, values: [infra, absent]}]")
	findings := func(others int) (all []string) {
		for _, f := range (inputFiles{"a.yaml": own, "b.yaml": numbered(others, byRole("other#"))}).check(t).Findings {
			if f.File == "a.yaml" {
				all = append(all, fmt.Sprint(f.Line, " ", f.Rule, " ", f.Hint))
			}
		}
		return all
	}
	few, many := findings(1), findings(20)
	if !slices.Equal(few, many) || strings.Count(strings.Join(few, "\n"), "collector.service") != 2 {
		t.Errorf("with few pools: %q\nwith many: %q", few, many)
	}
}
