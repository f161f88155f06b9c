package tuningrule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

const (
	mco       = "machineconfiguration.openshift.io"
	poolLabel = "pools.operator." + mco + "/"
	cpus      = "cpu: {reserved: 0-1, isolated: 2-7}, "
)

func nodes(role string) string { return "nodeSelector: {node-role.kubernetes.io/" + role + `: ""}` }

func annotated(annotations, spec string) string {
	return "\n---\napiVersion: performance.openshift.io/v2\nkind: PerformanceProfile\n" +
		"metadata: {name: ran, annotations: {" + annotations + "}}\nspec: {" + spec + "}"
}

func profile(spec string) string { return annotated("", spec) }

func masters(spec string) string { return profile(cpus + nodes("master") + ", " + spec) }

func snippet(json, spec string) string {
	return annotated("kubeletconfig.experimental: '"+json+"'", cpus+nodes("master")+", "+spec)
}

func object(kind, metadata, spec string) string {
	return fmt.Sprintf("\n---\napiVersion: %s/v1\nkind: %s\nmetadata: {%s}\nspec: {%s}", mco, kind, metadata, spec)
}

func pool(name, nodeRole string) string {
	return object("MachineConfigPool", "name: "+name+", labels: {"+poolLabel+name+`: ""}`,
		"nodeSelector: {matchLabels: {node-role.kubernetes.io/"+nodeRole+`: ""}}, `+
			"machineConfigSelector: {matchExpressions: [{key: "+mco+"/role, operator: In, values: [worker, "+name+"]}]}")
}

func kubeletConfig(metadata, pool string) string {
	return object("KubeletConfig", metadata,
		"machineConfigPoolSelector: {matchLabels: {"+poolLabel+pool+`: ""}}, kubeletConfig: {maxPods: 300}`)
}

func TestFindings(t *testing.T) {
	const (
		install  = "--openshift 4.18 --stage install"
		noSize   = "hugepages: {pages: [{size: 2M, count: 4}]}"
		armPages = "hugepages: {defaultHugepagesSize: 32M}"
		strict   = "numa: {topologyPolicy: restricted}"
	)
	aimed := func(pool string) string { return ", machineConfigPoolSelector: {" + poolLabel + pool + `: ""}` }
	everything := "realTimeKernel: {enabled: true}, numa: {topologyPolicy: single-numa-node}, " +
		"hugepages: {defaultHugepagesSize: 1G, pages: [{size: 1G, count: 4}, {size: 2M, count: 4, node: 0}, {size: 2M, count: 4, node: 1}]}"
	for _, test := range []struct{ flags, input, want string }{
		// Nothing that the operator writes is a finding.
		{"--complete", masters(everything), ""},
		{"--complete --openshift 4.12", masters(everything), ""},
		{"--complete " + install, masters(everything), ""},
		{"", profile("cpu: {reserved: $reserved, isolated: $isolated}, hugepages: {defaultHugepagesSize: $size}, " + nodes("$mcp")), ""},

		{"", masters("realtimeKernel: {enabled: true}"), "warning manifest/unknown-field"},
		{"", masters("workloadHints: {realtime: true}"), "warning manifest/unknown-field"},
		{"--openshift 4.11", masters("workloadHints: {perPodPowerManagement: true}"), "error tuning/field-not-in-release"},
		{"", masters("workloadHints: {perPodPowerManagement: true}"), ""},

		{"", profile("cpu: {reserved: 0, isolated: 1-3}, " + nodes("master")), "error kubelet/bad-cpu-list"},
		{"", profile("cpu: {reserved: 0-1, isolated: ''}, " + nodes("master")), "error kubelet/bad-cpu-list"},
		{"", profile("cpu: {reserved: 0-1, isolated: 2-3, offlined: ''}, " + nodes("master")), ""},
		{"", profile("cpu: {reserved: 0-1, isolated: 2-3, shared: '3'}, " + nodes("master")), "error kubelet/bad-cpu-list"},
		{"", snippet(`{"cpuManagerPolicy": "none"}`, ""), "warning kubelet/ignored-value"},
		{"", snippet(`{"evictionHard": {"memory.available": "5%"}}`, ""), ""},
		{"", snippet(`{"evictionHard": {"memory.available": "5%"}}`, strict), "error kubelet/bad-reservation"},

		{"--openshift 4.17", masters(armPages), "error tuning/page-size"},
		{"--openshift 4.18", masters(armPages), ""},
		{"", masters(armPages), ""},
		{"--openshift 4.18", masters(armPages + ", kernelPageSize: 64k"), "warning tuning/page-size"},
		{"", masters("kernelPageSize: 64k, realTimeKernel: {enabled: true}"), "error tuning/page-size"},
		{"--openshift 4.20", masters(noSize), ""},
		{"--openshift 4.21", masters(noSize), "error tuning/page-size"},
		{"", masters("hugepages: {defaultHugepagesSize: 1G, pages: [{size: 1G, count: 1}, {size: 1G, count: 2}]}"), "error tuning/page-size"},
		{"", masters("hugepages: {defaultHugepagesSize: 1G, pages: [{size: 1G, count: 1}, {size: 1G, count: 2, node: 0}]}"), ""},
		{"", masters(`net: {devices: [{deviceID: "0x1592"}]}`), "error tuning/net-device"},
		{"", masters(`net: {devices: [{vendorID: "0x08086"}]}`), "error tuning/net-device"},
		{"", masters("workloadHints: {mixedCpus: true}"), "error tuning/conflicting-settings"},
		{"", masters("hardwareTuning: {isolatedCpuFreq: 2500000}"), "error tuning/conflicting-settings"},

		// No webhook runs at install, so only what the renderer fails on stops it.
		{"", masters("realTimeKernel: {enabled: true}, workloadHints: {realTime: false}"), "error tuning/conflicting-settings"},
		{install, masters("realTimeKernel: {enabled: true}, workloadHints: {realTime: false}"), "warning tuning/conflicting-settings"},
		{install, masters("workloadHints: {highPowerConsumption: true, perPodPowerManagement: true}"), "error tuning/conflicting-settings"},

		{"", profile(cpus + "nodeSelector: {radio: 'yes'}"), "error tuning/profile-selector"},
		{"", profile(cpus + nodes("radio")), ""},
		{"", masters("additionalKernelArgs: [vm.swappiness=1]"), "warning mco/kernel-argument"},
		{"--complete", profile(cpus + nodes("radio")), "error tuning/no-pool"},
		{"", profile(cpus + nodes("wroker")), "warning tuning/no-pool"},
		{"", profile(cpus + "nodeSelector: {node-role.kubernetes.io/worker: 'true'}"), "error tuning/no-pool"},
		{"", profile(cpus+nodes("radio")) + pool("radio", "du"), "warning tuning/no-pool"},
		{"", profile(cpus+nodes("du")) + pool("radio", "du"), "error tuning/unfit-pool"},
		{"", profile(cpus+nodes("du")+", machineConfigLabel: {"+mco+"/role: radio}") + pool("radio", "du"), ""},
		{"", profile(cpus+nodes("radio")+aimed("worker")) + pool("radio", "radio"), "warning tuning/unfit-pool"},
		{"--openshift 4.13", profile(cpus+nodes("worker")) + pool("radio", "radio"), ""},

		{"", masters("") + kubeletConfig("name: pods", "master"), "warning mco/several-kubelet-configs"},
		{install, kubeletConfig("name: pods", "master") + masters(""), "error mco/several-kubelet-configs"},
		{"", profile(cpus+nodes("radio")+aimed("radio")) + kubeletConfig("name: pods", "radio"), "warning mco/several-kubelet-configs"},
		{"", masters("") + kubeletConfig("name: pods", "worker"), ""},
		{install, masters("") + kubeletConfig("name: performance-ran", "master"), ""},

		{"--openshift 4.14", pool("infra", "infra") + kubeletConfig("name: pods", "worker"), ""},
		{"--openshift 4.15", pool("infra", "infra") + kubeletConfig("name: pods", "worker"), "warning mco/uninherited-kubelet-config"},
		{"", pool("infra", "infra") + kubeletConfig("name: pods", "worker"), "info mco/uninherited-kubelet-config"},
		{"--openshift 4.15", pool("infra", "infra") + kubeletConfig("name: pods", "worker") + profile(cpus+nodes("infra")), ""},
	} {
		var found []string
		for _, f := range ruletest.Check(t, test.flags+"\n-- site.yaml --"+strings.TrimPrefix(test.input, "\n---")) {
			if f.Rule != "manifest/kind-served-later" {
				found = append(found, string(f.Severity)+" "+f.Rule)
			}
		}
		slices.Sort(found)
		if got := strings.Join(found, ", "); got != test.want {
			t.Errorf("%s%s\ngot %q, want %q", test.flags, test.input, got, test.want)
		}
	}
}
