package tunedrule_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

const (
	workers = "match: [{label: node-role.kubernetes.io/worker}]"
	parent  = "include=openshift-node|"
	pages   = "[bootloader]|cmdline_pages=hugepagesz=2M hugepages=64"
)

func role(name string) string {
	return "machineConfigLabels: {machineconfiguration.openshift.io/role: " + name + "}"
}

// object writes a Tuned whose profile has its own name. The lines below [main] have | between them.
func object(name, lines string, priority int, nodes string) string {
	return fmt.Sprintf(`-- %[1]s.yaml --
apiVersion: tuned.openshift.io/v1
kind: Tuned
metadata: {name: %[1]s, namespace: openshift-cluster-node-tuning-operator}
spec:
  profile:
  - name: %[1]s
    data: |
      [main]
      %[2]s
  recommend:
  - {profile: %[1]s, priority: %[3]d, %[4]s}
`, name, strings.ReplaceAll(lines, "|", "\n      "), priority, nodes)
}

func text(lines string) string { return object("site", lines, 20, workers) }

func performance(role string) string {
	return fmt.Sprintf(`-- ran.yaml --
apiVersion: performance.openshift.io/v2
kind: PerformanceProfile
metadata: {name: ran}
spec:
  cpu: {reserved: 0-1, isolated: 2-7}
  nodeSelector: {node-role.kubernetes.io/%s: ""}
`, role)
}

const infra = `-- pool.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: infra}
spec:
  machineConfigSelector: {matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, infra]}]}
  nodeSelector: {matchLabels: {node-role.kubernetes.io/infra: ""}}
`

func sysctlFile(role, name, line string) string {
	return fmt.Sprintf(`-- sysctl.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: 99-sysctl, labels: {machineconfiguration.openshift.io/role: %s}}
spec:
  config:
    ignition: {version: 3.2.0}
    storage: {files: [{path: /etc/sysctl.d/%s, mode: 420, overwrite: true, contents: {source: "data:,%s"}}]}
`, role, name, line)
}

func TestFindings(t *testing.T) {
	const maps = parent + "[sysctl]|vm.max_map_count="
	const ran = "include=openshift-node-performance-ran"
	// want is the severity, the rule and a part of the message or hint, or else empty.
	for _, c := range []struct{ name, input, want string }{
		{"header not closed", text("[sysctl|vm.swappiness=1"), "error syntax header"},
		{"a template's lines", text(parent + "[vm]|{{hub .extra hub}}|vm.swappiness=1|$more"), ""},
		{"folded by YAML", strings.Replace(text(parent+"[vm]|transparent_hugepages=never"), "data: |", "data: >", 1), "warning lost-setting joins"},
		{"two includes", text(parent + "include=realtime"), "warning lost-setting commas"},
		{"continued arguments", object("site", pages+"|  iommu=pt", 20, role("worker")), ""},
		{"swallowed include", text("summary=x|  include=openshift-node"), "warning lost-setting summary"},
		{"capital in a section", text("[Sysctl]|vm.swappiness=1"), "error unknown-plugin write sysctl"},
		{"disabled section", text("[unused]|enabled=false"), ""},
		{"newer than the tables", "--openshift 9.1\n" + text("[quantum]|a=1"), "warning unknown-plugin quantum"},
		{"sysctl in main", text("vm.swappiness=1"), "warning unknown-option [sysctl]"},
		{"misspelt include", text("includes=openshift-node"), `warning unknown-option "include"`},
		{"service with no prefix", text("[service]|stalld=start"), "warning unknown-option service.*"},
		{"sysfs outside /sys", text("[sysfs]|/proc/irq/x=1"), "warning unknown-option /sys"},
		{"enabled=yes", text("[vm]|enabled=yes"), "warning invalid-value false"},
		{"priority in words", text("[vm]|priority=high"), "error invalid-value number"},
		{"short group", text("[scheduler]|group.ptp=f:10:*:ptp.*"), "warning invalid-value 4 fields"},
		{"open brace", text("[variables]|a=${f:strip:x"), "error invalid-function never closed"},
		{"too many arguments", text("[variables]|a=${f:kb2s:1:2}"), "error invalid-function at most 1"},
		{"escaped call", text(`[variables]|a=\${f:none}|b=${f:kb2s:1\:2}`), ""},
		{"stock variable", text("include=realtime|[irqbalance]|banned_cpus=${isolated_cores}"), ""},
		{"variable of a parent outside the input", text("include=elsewhere|[irqbalance]|banned_cpus=${busy}"), ""},
		{"undefined variable", text(parent + "[irqbalance]|banned_cpus=${busy}"), "warning undefined-variable busy"},
		{"misspelt sysctl", text("[sysctl]|vm.swapiness=1"), "error invalid-sysctl vm.swappiness"},
		{"size with a unit", text("[sysctl]|net.core.rmem_max=>16M"), "error invalid-sysctl plain number"},
		{"moved sysctl", "--openshift 4.16\n" + text("[sysctl]|kernel.sched_latency_ns=1"), "error invalid-sysctl [scheduler]"},
		{"sysctl before it moved", "--openshift 4.12\n" + text("[sysctl]|kernel.sched_latency_ns=1"), ""},
		{"the platform's own value", text(maps + "262144"), ""},
		{"before the platform's file", "--openshift 4.12\n" + text(maps+"1"), ""},
		{"platform's file replaced", text(maps+"1") + sysctlFile("worker", "vm-max-map.conf", "vm.max_map_count=1"), ""},
		{"the pool's file", text("[sysctl]|vm.swappiness=1") + sysctlFile("worker", "swap.conf", "vm.swappiness=2"), "warning sysctl-set-again swap.conf"},
		{"another pool's file", text("[sysctl]|vm.swappiness=1") + sysctlFile("master", "swap.conf", "vm.swappiness=2"), ""},
		{"dropped by a child", strings.Split(object("base", maps+"1", 0, ""), "  recommend")[0] + text("include=base|[sysctl]|drop=vm.max_map_count"), ""},
		{"parent outside the input", text("include=elsewhere"), ""},
		{"absent parent", "--complete\n" + text("include=elsewhere"), "error missing-profile elsewhere"},
		{"optional parent", "--complete\n" + text("include=-elsewhere,site"), ""},
		{"near miss", text("include=openshift_node"), "warning missing-profile write openshift-node"},
		{"trailing comma", text("include=openshift-node,"), "error missing-profile empty"},
		{"space between parents", text("include=openshift-node realtime"), "error missing-profile comma"},
		{"own variable as a parent", text("include=${base}|[variables]|base=realtime"), "warning missing-profile before [variables]"},
		{"prefix left out", performance("worker") + object("site", "include=ran", 19, role("worker")), "warning missing-profile performance-ran"},
		{"another generated name", performance("worker") + object("site", ran+"-du-profile", 19, role("worker")), "warning missing-profile for these nodes"},
		{"sound patch", performance("worker") + object("site", ran, 19, role("worker")), ""},
		{"patch that ties", performance("worker") + object("site", ran, 20, role("worker")), "warning never-chosen sorts first"},
		{"generated profile displaced", performance("worker") + object("site", parent, 19, workers), "warning never-chosen include="},
		{"patch by node label", performance("worker") + object("site", ran, 19, workers), "warning unused-kernel-arguments no longer"},
		{"another pool's parent", performance("master") + object("site-patch", ran, 19, role("worker")), "warning wrong-pool another pool"},
		{"outranked by a Tuned", text(parent) + object("first", parent, 10, workers), "warning never-chosen Tuned first"},
		{"outranked by its child", text(parent) + object("first", "include=site", 10, workers), ""},
		{"outranked on some nodes", text(parent) + object("first", parent, 10, "match: [{label: node-role.kubernetes.io/worker, match: [{label: gpu}]}]"), ""},
		{"below the stock profile", object("site", parent, 35, role("master")), "warning never-chosen openshift-control-plane"},
		{"role that two pools select", "--openshift 4.18\n" + infra + object("site", pages, 20, role("worker")), "warning wrong-pool worker and infra"},
		{"a node's label", object("site", parent, 20, `machineConfigLabels: {node-role.kubernetes.io/worker: ""}`), "warning wrong-pool no pool"},
		{"pool outside the input", object("site", pages, 20, role("gpu")), ""},
		{"match before labels", object("site", pages, 20, role("worker")+", "+workers), "warning unused-kernel-arguments remove match"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, f := range ruletest.Check(t, c.input) {
				if id, isOurs := strings.CutPrefix(f.Rule, "tuned/"); isOurs {
					got = append(got, fmt.Sprintf("%s %s %s; %s", f.Severity, id, f.Message, f.Hint))
				}
			}
			want := strings.SplitN(c.want, " ", 3)
			if c.want == "" && len(got) == 0 {
				return
			}
			if c.want == "" || len(got) != 1 || !strings.HasPrefix(got[0], want[0]+" "+want[1]+" ") || !strings.Contains(got[0], want[2]) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSchema(t *testing.T) {
	for nodes, want := range map[string]string{
		"match: [{label: a, match: [{label: b, value: c}]}], operand: {tunedConfig: {reapply_sysctl: false}}": "",
		"matches: [{label: a}]":                          "manifest/unknown-field",
		"match: [{label: a, type: Node}]":                "manifest/invalid-value",
		"operand: {tunedConfig: {reapplySysctl: false}}": "manifest/unknown-field",
	} {
		got := ""
		for _, f := range ruletest.Check(t, object("site", parent, 20, nodes)) {
			got += f.Rule
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", nodes, got, want)
		}
	}
}
