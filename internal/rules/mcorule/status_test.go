package mcorule_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

const runningCluster = `-- dump.yaml --
apiVersion: v1
kind: List
items:
- {apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: 4.16.0}}}
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  metadata:
    name: 00-worker
    labels: {machineconfiguration.openshift.io/role: worker}
    annotations: {machineconfiguration.openshift.io/generated-by-controller-version: abc}
  spec: {config: {ignition: {version: 3.2.0}, storage: {files: [{path: /etc/stock, contents: {source: "data:,a"}}]}}}
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  metadata: {name: 50-site, labels: {machineconfiguration.openshift.io/role: worker}}
  spec:
    kernelArguments: [nosmt]
    osImageURL: example.com/os@sha256:0
    config:
      ignition: {version: 3.2.0}
      storage:
        disks: [{device: /dev/sdb}]
        files: [{path: /etc/site, contents: {source: "data:,a"}}]
      systemd:
        units:
        - name: chronyd.service
          enabled: true
          dropins: [{name: site.conf, contents: "[Unit]"}]
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  metadata: {name: worker}
  spec:
    configuration: {name: rendered-worker-2}
    machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}
    nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}
  status:
    configuration: {name: rendered-worker-1}
`

func nodesReport(messages ...string) string {
	for i, message := range messages {
		messages[i] = fmt.Sprintf("Node w%d is reporting: %q", i, message)
	}
	return "    conditions: [{type: NodeDegraded, status: 'True', message: " + strconv.Quote(strings.Join(messages, ", ")) + "}]\n"
}

func workerNode(annotations, rest string) string {
	return "- {apiVersion: v1, kind: Node, metadata: {name: w0, labels: {node-role.kubernetes.io/worker: ''}, annotations: {" +
		strings.ReplaceAll(annotations, "@", "machineconfiguration.openshift.io/") + "}}, " + rest + "}\n"
}

func kubeletReports(conditions string) string {
	return `    conditions: []
- apiVersion: machineconfiguration.openshift.io/v1
  kind: KubeletConfig
  metadata: {name: pods}
  spec:
    machineConfigPoolSelector: {matchLabels: {pool: none}}
    kubeletConfig: {maxPods: 500}
  status: {conditions: [` + conditions + "]}\n"
}

func TestStatusPointsAtItsCause(t *testing.T) {
	const noPool = `{type: Failure, status: "False", message: "Error: could not find any MachineConfigPool set for KubeletConfig"}`
	for name, c := range map[string]struct{ status, says, line string }{
		"two nodes":   {nodesReport(`content mismatch for file "/etc/site"`, `content mismatch for file "/etc/site"`), "on w0, w1", "/etc/site"},
		"mode":        {nodesReport(`mode mismatch for file: "/etc/site"; expected: -rw-r--r--/420/0644`), "another mode", "/etc/site"},
		"drop-in":     {nodesReport(`could not stat file "/etc/systemd/system/chronyd.service.d/site.conf": x`), "is gone", "site.conf"},
		"stock file":  {nodesReport(`content mismatch for file "/etc/stock"`), "MachineConfig 00-worker", "NodeDegraded"},
		"unit":        {nodesReport(`error enabling units: Failed to enable unit: Unit file chronyd.service does not exist.`), "cannot enable", "chronyd"},
		"argument":    {nodesReport(`missing expected kernel arguments: [nosmt]`), "booted without", "nosmt"},
		"image":       {nodesReport(`failed to update OS to example.com/os@sha256:0: error running rpm-ostree`), "cannot get", "osImageURL"},
		"disks":       {nodesReport(`can't reconcile config a with b: ignition disks section contains changes`), "only an install", "disks"},
		"drain":       {nodesReport(`failed to drain node: w0 after 1 hour`), "evicted", "NodeDegraded"},
		"lost config": {nodesReport(`machineconfig.machineconfiguration.openshift.io "rendered-worker-0" not found`), "does not", "NodeDegraded"},
		"unknown":     {nodesReport(`the moon is full`), "the moon is full", "NodeDegraded"},
		"node alone":  {workerNode(`@state: Degraded, @reason: 'content mismatch for file "/etc/site"'`, "spec: {}"), "on w0", "/etc/site"},
		"cordoned":    {workerNode("", "spec: {unschedulable: true}"), "uses up maxUnavailable", "unschedulable"},
		"not back": {workerNode("@currentConfig: a, @desiredConfig: b", "status: {conditions: [{type: Ready, status: Unknown}]}"),
			"not back", "Ready"},
		"updating":      {workerNode("@currentConfig: a, @desiredConfig: b", "spec: {unschedulable: true}"), "", ""},
		"kubelet":       {kubeletReports(noPool), "KubeletConfig pods has failed", "machineConfigPoolSelector"},
		"kubelet, once": {kubeletReports(noPool + `, {type: Success, status: "True"}`), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			found := slices.DeleteFunc(ruletest.Check(t, runningCluster+c.status), func(f validate.Finding) bool {
				return f.Rule != "mco/degraded" && f.Rule != "mco/stuck"
			})
			if len(found) != min(len(c.says), 1) {
				t.Fatalf("got %+v", found)
			}
			for _, f := range found {
				if line := strings.Split(runningCluster+c.status, "\n")[f.Line]; !strings.Contains(f.Message, c.says) || !strings.Contains(line, c.line) {
					t.Errorf("got %q at %q", f.Message, line)
				}
			}
		})
	}
}
