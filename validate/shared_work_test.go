package validate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func roleConfig(name, role, config string) string {
	return fmt.Sprintf(`---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: %s, labels: {machineconfiguration.openshift.io/role: %s}}
spec: {config: {ignition: {version: 3.2.0}, %s}}
`, name, role, config)
}

const zonePool = `---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: zone}
spec:
  nodeSelector: {matchLabels: {node-role.kubernetes.io/zone: ""}}
  machineConfigSelector: {matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, zone]}]}
`

// Pools follow a unit that they have in common once, but only while it leads to the same scripts.
func TestAPoolsOwnScriptIsFollowed(t *testing.T) {
	const unit = `systemd: {units: [{name: task.service, enabled: true,
  contents: "[Service]\nType=oneshot\nExecStart=/usr/local/bin/task\n[Install]\nWantedBy=multi-user.target"}]}`
	script := func(command string) string {
		return `storage: {files: [{path: /usr/local/bin/task, mode: 0755, contents: {source: "data:;base64,` +
			base64Of("#!/bin/bash\nset -e\n"+command+"\n") + `"}}]}`
	}
	const sound, broken = "systemctl restart chronyd", "systemctl restrat chronyd"
	for blamed, files := range map[string]inputFiles{
		"worker.yaml": {"worker.yaml": roleConfig("20-w", "worker", script(broken)), "zone.yaml": roleConfig("30-z", "zone", script(sound))},
		"zone.yaml":   {"worker.yaml": roleConfig("20-w", "worker", script(sound)), "zone.yaml": roleConfig("30-z", "zone", script(broken))},
	} {
		files["base.yaml"] = zonePool + roleConfig("10-unit", "worker", unit)
		var got []string
		for _, f := range files.check(t).Findings {
			if strings.Contains(f.Message, "restrat") {
				got = append(got, f.File)
			}
		}
		if !slices.Equal(got, []string{blamed}) {
			t.Errorf("the mistake is in %s, and is found in %v", blamed, got)
		}
	}
}

// Nodes start from one graph of the OS's units, which none may change for the next.
func TestOneNodesOrderingStaysItsOwn(t *testing.T) {
	unit := func(name, ordering string) string {
		return `systemd: {units: [{name: ` + name + `.service, enabled: true,
  contents: "[Unit]\n` + ordering + `\n[Service]\nExecStart=/usr/bin/true\n[Install]\nWantedBy=multi-user.target"}]}`
	}
	early, late := unit("a", "Before=crio.service"), unit("b", `After=crio.service\nBefore=a.service`)
	for role, want := range map[string]int{"worker": 1, "master": 0} {
		cycles := 0
		for _, f := range (inputFiles{"a.yaml": roleConfig("a", "worker", early) + roleConfig("b", role, late)}).check(t).Findings {
			if f.Rule == "node/ordering-cycle" {
				cycles++
			}
		}
		if cycles != want {
			t.Errorf("with the second unit on the %ss: %d cycles, want %d", role, cycles, want)
		}
	}
}
