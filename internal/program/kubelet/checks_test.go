package kubelet

import (
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var severityNames = map[fault.Severity]string{fault.Info: "info", fault.Warning: "warning", fault.Error: "error"}

// requireFault wants just the one fault, written as "severity code: part of its sentences", or none for "".
func requireFault(t *testing.T, input string, faults []fault.Fault, want string) {
	t.Helper()
	var got []string
	for _, f := range faults {
		got = append(got, severityNames[f.Severity()]+" "+string(f.Code)+": "+f.Message+"; "+f.Effect+"; "+f.Hint)
	}
	head, part, _ := strings.Cut(want, ": ")
	matches := len(got) == 1 && strings.HasPrefix(got[0], head+": ") && strings.Contains(got[0], part)
	if want == "" && len(got) > 0 || want != "" && !matches {
		t.Errorf("%s: got %q, want %q", input, got, want)
	}
}

// startOn returns the faults of a command on a version, or on all for "". Its config file holds the settings, if any.
func startOn(t *testing.T, version, args, settings string) []fault.Fault {
	t.Helper()
	files := testFiles{}
	if settings != "" {
		files["/kubelet.conf"] = header + settings
		args += " --config=/kubelet.conf"
	}
	command := commandWith(strings.Fields(args)...)
	faults, _ := dryRun(t, target.Flags{Kubelet: version}).Start([]Variant{{Command: command}}, files)
	return faults
}

func TestFlags(t *testing.T) {
	for _, c := range []struct{ version, args, want string }{
		{"1.30", "-v2", ""},
		{"1.30", "-vx", "error bad-flag-value: not a log level"},
		{"1.30", "-v=-1", "error bad-flag-value: not a log level"},
		{"1.22", "-v=-1", ""},
		{"1.30", "-max-pods=1", "error unknown-flag: with two dashes"},
		{"1.30", "--maxPods=1", "error unknown-flag: write --max-pods"},
		{"1.30", "--cluster-DNS=1.1.1.1", "error unknown-flag: write --cluster-dns"},
		{"1.30", "--shutdown-grace-period=1m", "error unknown-flag: only in the config file"},
		{"1.30", "max-pods=1", "error stray-argument: put -- before it"},
		{"1.30", "–max-pods=1", "error stray-argument: typographic dash"},
		{"1.30", "--version=raw --port=0", ""},
		{"1.30", "--version=v1.30.0 --port=0", "error bad-value: --port 0"},
		{"1.30", "--version=new", "error bad-flag-value: not a boolean"},
		{"1.30", "--manifest-url-header=a:b,c", "error bad-flag-value: malformed pair"},
		{"1.20", "--stderrthreshold=warning", ""},
		{"1.20", "--stderrthreshold=loud", "error bad-flag-value: write INFO, WARNING, ERROR or FATAL"},
		{"1.20", "--log-backtrace-at=main.go", "error bad-flag-value: write file.go:line"},
		{"1.30", "--container-runtime-endpoint=", "error bad-value: is empty"},
		{"1.30", "--container-runtime-endpoint=tcp://a:1", "error bad-value: not a unix socket"},
		{"1.30", "--cloud-provider=aws", "error bad-value: removed or disabled in kubelet 1.27"},
		{"1.25", "--cloud-provider=aws", "info deprecated: needs no change"},
		{"1.30", "--cloud-provider=home", "error bad-value: unknown cloud provider"},
		{"1.30", "--node-ip=0.0.0.0,fd00::1", "error bad-value: 0.0.0.0 or ::"},
		{"1.30", "--kubeconfig= --authorization-mode=Webhook", "error conflict: needs an API server"},
		{"1.15", "--node-labels=node-role.kubernetes.io/a=", "warning restricted-label: refused from kubelet 1.16"},
		{
			"1.30", "--node-labels=a.k8s.io/b=,a.node.kubernetes.io/b=,kubernetes.io/os=a",
			"error restricted-label: a.k8s.io/b",
		},
	} {
		requireFault(t, c.args+" on "+c.version, startOn(t, c.version, c.args, ""), c.want)
	}
}

func TestAConfigFileBringsWebhooks(t *testing.T) {
	faults := startOn(t, "1.30", "--kubeconfig=", "maxPods: 1")
	requireFault(t, "no kubeconfig", faults, "warning conflict: brings authentication.webhook.enabled true")
}

func TestSettings(t *testing.T) {
	for _, c := range []struct{ version, settings, want string }{
		{"1.30", "cgroupDriver: System", `warning ignored-value: did you mean "systemd"`},
		{"1.31", "enforceNodeAllocatable: [pods, pods]", "error bad-enforcement: is a duplicate"},
		{"1.30", "enforceNodeAllocatable: [pods, pods]", ""},
		{"1.27", "iptablesDropBit: 14", "error conflict: is the same as"},
		{"1.28", "iptablesDropBit: 14", ""},
		{"1.35", "preloadedImagesVerificationAllowlist: [a.io/b]", "error conflict: only with the policy"},
		{"1.30", "logging: {sanitization: true}", "warning unknown-field: removed in kubelet 1.24"},
		{"1.30", "logging: {sanitization: false}", "info unknown-field: removed in kubelet 1.24"},
		{"1.30", "logging: {maxPods: 1}", "warning unknown-field: move maxPods to the top level"},
		{"1.30", "memory.available: 1Gi", "warning unknown-field: under evictionHard"},
		{"1.30", "memory: 1Gi", "warning unknown-field: under systemReserved"},
		{"1.30", "evictionMinimumReclaim: {pid.available: 1Ki}", "warning suspect-unit: 1024 process IDs"},
		{"1.30", "evictionHard: {nodefs.available: 85%, imagefs.available: 0%}", "warning suspect-unit: write 15%"},
		{"1.21", "evictionHard: {nodefs.available: 110%, imagefs.available: 0%}", "error bad-eviction: above 100%"},
		{"1.20", "evictionHard: {nodefs.available: 110%, imagefs.available: 0%}", ""},
		{
			"1.30", "evictionHard: {memory.available: 1Gi, nodefs.available: 9%, nodefs.inodesFree: 5%}",
			"info dropped-eviction-defaults: none is left for imagefs.available",
		},
		{"1.30", "podLogsDir: /var/log/pods/", "error bad-value: clean absolute path"},
		{"1.30", "tracing: {endpoint: 'http://a:1'}", "error bad-value: gRPC"},
		{"1.30", "tracing: {endpoint: 'dns://a:1'}", ""},
		{"1.21", "containerLogMaxSize: -1Mi", "error bad-value: is negative"},
		{"1.30", "containerLogMaxSize: 50MB", "error bad-value: write 50Mi"},
		{
			"1.31", "topologyManagerPolicyOptions: {prefer-closest-numa-nodes: 'true'}",
			"warning ignored-value: policy is none",
		},
		{"1.30", "tlsPrivateKeyFile: /k", "warning bad-tls: tlsPrivateKeyFile is set without tlsCertFile"},
		{"1.30", "tlsCertFile: /c", "warning bad-tls: tlsCertFile is set without tlsPrivateKeyFile"},
		{
			"1.18", "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]",
			"error bad-tls: comes after",
		},
		{"1.30", "showHiddenMetricsForVersion: '1.29'", ""},
		{"1.31", "showHiddenMetricsForVersion: '1.29'", "error bad-value: minor version before"},
		{"1.30", "showHiddenMetricsForVersion: last", "error bad-value: minor version before"},
		{
			"1.30", "allowedUnsafeSysctls: [kernel.sem, 'net.core.*', vm.swappiness]",
			"error bad-value: vm.swappiness",
		},
		{
			"1.30", "reservedMemory: [{numaNode: 99, limits: {hugepages-1Gi: 1Gi}}]",
			"warning ignored-value: policy is None",
		},
		{
			"1.30", "memoryManagerPolicy: Static\nreservedMemory: [{limits: {hugepages-1Gi: 1Gi}}]",
			"error reserved-memory-mismatch: hold no hugepages",
		},
		{
			"1.30", "memoryManagerPolicy: Static\nreservedMemory: [{numaNode: 99, limits: {memory: 100Mi}}]",
			"error bad-manager-policy: no machine has",
		},
	} {
		requireFault(t, c.settings+" on "+c.version, startOn(t, c.version, "", c.settings), c.want)
	}
}

func TestWhatIsTooNewCountsOnlyIfTheNewestRefusesIt(t *testing.T) {
	requireFault(t, "an old kubelet's limit", startOn(t, "", "", "containerLogMaxSize: -1Mi"), "")
	requireFault(t, "a gate that is off", startOn(t, "", "--cpu-manager-policy=static --reserved-cpus=0",
		"cpuManagerPolicyOptions: {align-by-socket: 'true'}"), "error gate-off: on version 1.25 and later")
}

func TestGateDependencies(t *testing.T) {
	for _, c := range []struct{ version, gates, want string }{
		{"1.34", "ClusterTrustBundleProjection=true", ""},
		{"1.35", "ClusterTrustBundleProjection=true", "error bad-gate: turn on ClusterTrustBundle too"},
		{"1.35", "ClusterTrustBundleProjection=true,ClusterTrustBundle=true", ""},
		{"1.35", "ClusterTrustBundleProjection=true,AllBeta=true", ""},
		{"1.35", "MatchLabelKeysInPodTopologySpread=false", "error bad-gate: that others depend on"},
	} {
		requireFault(t, c.gates+" on "+c.version, startOn(t, c.version, "--feature-gates="+c.gates, ""), c.want)
	}
}

func TestKubeletConfigs(t *testing.T) {
	for _, c := range []struct{ release, spec, want string }{
		{"4.16", "logLevel: 11", "error bad-value: the operator will refuse the object on OpenShift 4.16"},
		{"4.16", "kubeletConfig: {logLevel: 2}", "warning unknown-field: directly under spec"},
		{"4.16", "kubeletConfig: {cgroupsPerQOS: false}", "error bad-enforcement: ; leave cgroupsPerQOS on"},
		{"4.16", "kubeletConfig: {podLogsDir: ''}", ""},
		{"4.9", "kubeletConfig: {logging: {Sanitization: true}}", ""},
		{"4.16", "kubeletConfig: {logging: {Sanitization: true}}", "warning unknown-field: removed in kubelet 1.24"},
		{"4.21", "kubeletConfig: {systemCgroups: /a, systemReservedCgroup: /b}", ""},
		{"4.22", "kubeletConfig: {systemCgroups: /a, systemReservedCgroup: /b}", "error conflict: must match"},
	} {
		faults := dryRun(t, target.Flags{OpenShift: c.release}).CheckKubeletConfig(parse(t, c.spec), Worker)
		requireFault(t, c.spec+" on "+c.release, faults, c.want)
	}
}
