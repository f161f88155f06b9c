package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

const kubeletHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

func kubeletUnit(lines string) string { return "\n-- kubelet.service --\n[Service]\n" + lines + "\n" }

func kubeletFile(path, body string) string {
	return "-- " + path + " --\n" + kubeletHeader + body + "\n"
}

func kubeletConfig(spec string) string {
	return "\n-- kc.yaml --\napiVersion: machineconfiguration.openshift.io/v1\nkind: KubeletConfig\nmetadata: {name: kc}\n" +
		`spec: {machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}, ` + spec + "}\n"
}

func performanceProfile(snippet, spec string) string {
	return "\n-- profile.yaml --\napiVersion: performance.openshift.io/v2\nkind: PerformanceProfile\nmetadata:\n  name: ran\n" +
		"  annotations:\n    kubeletconfig.experimental: |\n      " + snippet + "\nspec: {" + spec + "}\n"
}

func workerFile(path, content string) string {
	return "\n-- mc.yaml --\napiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\n" +
		"metadata: {name: 99-kubelet, labels: {machineconfiguration.openshift.io/role: worker}}\n" +
		fmt.Sprintf("spec: {config: {ignition: {version: 3.2.0}, storage: {files: [{path: %s, contents: {source: \"data:,%s\"}}]}}}\n",
			path, strings.NewReplacer("\n", "%0A", " ", "%20", `"`, "%22").Replace(content))
}

// TestKubeletSources tries each way in which a setting reaches the kubelet. An input
// must give just the one kubelet/ finding, written as "severity rule: part of the message or hint".
func TestKubeletSources(t *testing.T) {
	const run, cpus = "ExecStart=/usr/bin/kubelet --kubeconfig=/k ", `cpu: {reserved: "0-1", isolated: "2-7"}`
	const static = "memoryManagerPolicy: Static, reservedMemory: [{numaNode: 0, limits: {memory: 1124Mi}}]"
	for _, c := range []struct{ name, input, want string }{
		{"environment file", kubeletUnit("EnvironmentFile=/etc/k.env\n"+run+"$ARGS") + "-- /etc/k.env --\nARGS=--v=2 --max-pods=lots\n", `error bad-flag-value: "lots"`},
		{"written at boot", kubeletUnit("EnvironmentFile=/run/k.env\n" + run + "--cpu-manager-policy=static --v=${LEVEL} $ARGS"), ""},
		{"wrapper", kubeletUnit("ExecStart=/usr/bin/nsenter -t 1 -m -- /usr/bin/hyperkube kubelet --port=0"), "error bad-value: --port 0"},
		{"sh -c", kubeletUnit(`ExecStart=/bin/bash -ec 'exec /usr/bin/kubelet --node-ip=$(hostname -i) --v="x"'`), `error bad-flag-value: "x"`},
		{"script", kubeletUnit("Environment=T=10\nExecStart=/usr/local/bin/k.sh") +
			"-- /usr/local/bin/k.sh 0755 --\n#!/bin/bash\n. /etc/more.sh\n/usr/bin/kubelet \\\n  --runtime-request-timeout=\"${T}\" \\\n  --v=$LEVEL\n", "error bad-flag-value: not a duration"},
		{"script with a branch", kubeletUnit("ExecStart=/usr/local/bin/k.sh") +
			"-- /usr/local/bin/k.sh 0755 --\n#!/bin/bash\nV=x\nif true; then V=2; fi\nexec /usr/bin/kubelet --v=$V\n", ""},
		{"kubelet in a function", "--kubelet 1.28" + kubeletUnit("ExecStart=/usr/local/bin/k.sh") +
			"-- /usr/local/bin/k.sh 0755 --\n#!/bin/bash\nV=x\nmain() { exec /usr/bin/kubelet --v=$V --max-pod=5; }\nV=2\nmain\n", "error unknown-flag: --max-pods"},
		{"kubelet in a branch", kubeletUnit("ExecStart=/usr/local/bin/k.sh") +
			"-- /usr/local/bin/k.sh 0755 --\n#!/bin/bash\nV=x\nif true; then exec /usr/bin/kubelet --v=$V; fi\n", `error bad-flag-value: "x"`},
		{"a kubelet for each version", "--kubelet 1.28" + kubeletUnit("ExecStart=/usr/local/bin/k.sh") +
			"-- /usr/local/bin/k.sh 0755 --\n#!/bin/bash\nif new; then /usr/bin/kubelet --v=2; else /usr/bin/kubelet --network-plugin=cni; fi\n", ""},
		{"script that runs itself", kubeletUnit("ExecStart=/usr/local/bin/kubelet") + "-- /usr/local/bin/kubelet 0755 --\n#!/bin/sh\n/usr/local/bin/kubelet -v\n/usr/local/bin/kubelet -v\n", ""},
		{"image", kubeletUnit("ExecStart=/usr/bin/podman run --name kubelet --privileged -v /srv/k:/etc/k:ro quay.io/poseidon/kubelet:v1.29.1 --kubeconfig=/k --config=/etc/k/c.yaml") +
			kubeletFile("/srv/k/c.yaml", "featureGates: {PodSecurity: true}"), "error bad-feature-gate: removed in kubelet 1.28"},
		{"another program", kubeletUnit("ExecStart=/usr/bin/systemctl restart kubelet --no-block"), ""},
		{"kubeadm's variable", "\n-- /etc/default/kubelet --\nKUBELET_EXTRA_ARGS=--max-pod=5\n", `error unknown-flag: did you mean "--max-pods"?`},
		{"os-release", "--os fcos" + kubeletUnit("EnvironmentFile=/etc/os-release\n"+run+"--node-labels=os=${VERSION}"), "error bad-label: VERSION_ID"},
		{"os-release of any OS", kubeletUnit("EnvironmentFile=/etc/os-release\n" + run + "--node-labels=os=${VERSION},id=${ID}"), "warning bad-label: RHCOS and Fedora CoreOS"},
		{"withdrawn", kubeletUnit(run + "--logtostderr"), "warning removed-flag: 1.26 and later"},
		{"too new", kubeletUnit(run + "--seccomp-default --fail-cgroupv1"), ""},
		{"cgroup v1", "--kubelet 1.35" + kubeletUnit(run) + "-- /etc/flatcar-cgroupv1 --\n", "error bad-enforcement: cgroup v1"},
		{"flag repairs file", kubeletUnit(run+"--config=/etc/k.yaml --max-pods=5") + kubeletFile("/etc/k.yaml", "maxPods: -1"), ""},
		{"flag replaces a map", kubeletUnit(run+"--config=/etc/k.yaml --kube-reserved=cpu=1") + kubeletFile("/etc/k.yaml", "kubeReserved: {memory: 1Gi}"), "warning ignored-value: kubeReserved.memory"},
		{"file never read", kubeletUnit(run) + kubeletFile("/etc/kubernetes/k.yaml", ""), "warning ignored-value: --config=/etc/kubernetes/k.yaml"},
		{"escaped variable", kubeletUnit(run + "--hostname-override=$${NODE_NAME}"), "warning bad-flag-value: one dollar sign"},
		{"same entry twice", "\n" + kubeletFile("k.yaml", "maxPods: 5\nmaxPods: 5"), "warning repeated-key: duplicate"},
		{"file edited at boot", kubeletUnit("ExecStartPre=/usr/bin/sed -i s/N/5/ /etc/k.yaml\n"+run+"--config=/etc/k.yaml") + kubeletFile("/etc/k.yaml", "maxPods: N"), ""},
		{"file misnamed", kubeletUnit(run+"--config=/etc/k/c.yml") + kubeletFile("/etc/k/c.yaml", ""), "error unreadable-config: /etc/k/c.yaml"},
		{"file that no unit names", "\n" + kubeletFile("/etc/k.yaml", "imageGCHighThresholdPercent: 70"), "error conflicting-settings: 80 (the default)"},
		{"flags may reserve", "\n" + kubeletFile("k.yaml", "cpuManagerPolicy: static"), "warning bad-manager-policy: may fail"},
		{"drop-in merges", "--kubelet 1.31" + kubeletUnit(run+"--config=/etc/k.yaml --config-dir=/etc/k.d") +
			kubeletFile("/etc/k.yaml", "kubeReserved: {cpu: 1core, memory: 1GB}") + kubeletFile("/etc/k.d/a/1.conf", "kubeReserved: {cpu: null}"), `error bad-reservation: "1GB"`},
		{"drop-in zero", "--kubelet 1.31" + kubeletUnit(run+"--config-dir=/etc/k.d") + kubeletFile("/etc/k.d/1.conf", "port: 0"), "error bad-value: port 0"},
		{"drop-in zero refilled", "--kubelet 1.32" + kubeletUnit(run+"--config-dir=/etc/k.d") + kubeletFile("/etc/k.d/1.conf", "port: 0"), ""},
		{"drop-in suffix", kubeletUnit(run+"--config-dir=/etc/k.d") + kubeletFile("/etc/k.d/1.yaml", "port: -1"), "warning ignored-value: 1.conf"},
		{"stock unit's drop-in", workerFile("/etc/systemd/system/kubelet.service.d/30-v.conf", "[Service]\nEnvironment=KUBELET_LOG_LEVEL=debug\n"), `error bad-flag-value: "debug"`},
		{"stock unit's sizing", workerFile("/etc/node-sizing-enabled.env", "NODE_SIZING_ENABLED=false\nSYSTEM_RESERVED_MEMORY=2GB\n"), `error bad-reservation: "2GB"`},
		{"stock unit's file", workerFile("/etc/kubernetes/kubelet.conf", kubeletHeader+"cpuManagerPolicy: static\nfeatureGates:\n  AlibabaPlatform: true\n"), ""},
		{"operator needs a map", kubeletConfig("kubeletConfig: [maxPods: 5]"), "error wrong-type: kubeletConfig must be a map"},
		{"operator ignores case", kubeletConfig("kubeletConfig: {MaxPods: -1}"), "error bad-value: -1"},
		{"operator's number", kubeletConfig("kubeletConfig: {kubeReserved: {cpu: 1}}"), "warning wrong-type: 4.1 to 4.19"},
		{"operator's number from 4.20", "--openshift 4.20" + kubeletConfig("kubeletConfig: {kubeReserved: {cpu: 1}}"), ""},
		{"operator drops a name", "--openshift 4.16" + kubeletConfig("kubeletConfig: {systemReserved: {memroy: 1Gi}}"), `warning bad-reservation: did you mean "memory"?`},
		{"stock CPU", kubeletConfig("kubeletConfig: {cpuManagerPolicy: static}"), ""},
		{"stock memory", "--openshift 4.16" + kubeletConfig("kubeletConfig: {"+static+"}"), ""},
		{"stock memory and more", "--openshift 4.16" + kubeletConfig("kubeletConfig: {kubeReserved: {memory: 1Gi}, "+static+"}"), "error reserved-memory-mismatch: 1Gi + 1Gi + 100Mi"},
		{"sized on the node", "--openshift 4.21" + kubeletConfig("kubeletConfig: {kubeReserved: {memory: 1Gi}, "+static+"}"), ""},
		{"stock conflict", "--openshift 4.16" + kubeletConfig("kubeletConfig: {enableSystemLogHandler: false}"), "error conflicting-settings: stock value"},
		{"reserved CPUs on 4.22", "--openshift 4.22" + kubeletConfig("kubeletConfig: {reservedSystemCPUs: 0-1}"), ""},
		{"swap from 4.21", "--openshift 4.21" + kubeletConfig("kubeletConfig: {failSwapOn: false}"), "error forbidden-field: failSwapOn"},
		{"once forbidden", kubeletConfig("kubeletConfig: {runtimeRequestTimeout: 10m, protectKernelDefaults: false}"), ""},
		{"log level", "--openshift 4.16" + kubeletConfig("logLevel: 0"), "error bad-value: logLevel 0"},
		{"auto sizing", kubeletConfig("autoSizingReserved: true, kubeletConfig: {systemReserved: {cpu: 500m}}"), "error conflicting-settings: autoSizingReserved"},
		{"TLS profile", kubeletConfig("tlsSecurityProfile: {type: Custom, custom: {ciphers: [ECDHE-RSA-AES256-GCM-SHA384], minTLSVersion: VersionTLS12}}"), "error bad-tls-setting: HTTP/2"},
		{"profile", performanceProfile(`{"systemReserved": {"memory": "11Gi"}, "evictionHard": {"memory.available": "1Gi"}}`, cpus+", numa: {topologyPolicy: restricted}"), ""},
		{"profile's snippet", performanceProfile(`{"allowedUnsafeSysctls": ["vm.swappiness"]}`, cpus), "error bad-value: vm.swappiness"},
		{"profile's snippet in YAML", performanceProfile("maxPods: 500", cpus), "error unreadable-config: not JSON"},
		{"profile's overlap", performanceProfile("{}", `cpu: {reserved: "0-3", isolated: "2-7"}`), "error bad-cpu-list: 2-3"},
		{"profile's template", performanceProfile("{}", "cpu: {reserved: $reserved, isolated: $isolated}"), ""},
		{"profile's topology", performanceProfile("{}", cpus+", numa: {topologyPolicy: single-numa}"), "error bad-manager-policy: single-numa-node"},
		{"profile's sum", performanceProfile(`{"reservedMemory": [{"numaNode": 0, "limits": {"memory": "1Gi"}}]}`, cpus+", numa: {topologyPolicy: restricted}"), "error reserved-memory-mismatch: 1100Mi"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, f := range ruletest.Check(t, c.input) {
				if id, ours := strings.CutPrefix(f.Rule, "kubelet/"); ours && f.Severity != "info" {
					got = append(got, fmt.Sprintf("%s %s: %s; %s", f.Severity, id, f.Message, f.Hint))
				}
			}
			start, part, _ := strings.Cut(c.want, ": ")
			if c.want == "" && len(got) > 0 || c.want != "" && (len(got) != 1 || !strings.HasPrefix(got[0], start) || !strings.Contains(got[0], part)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
