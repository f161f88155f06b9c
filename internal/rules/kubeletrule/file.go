package kubeletrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const fileExample = `
-- kubelet.yaml --
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration`

var unreadableConfig = &rule.Rule{
	ID:       "kubelet/unreadable-config",
	Severity: fault.Error,
	Summary:  "The kubelet cannot load its config file",
	Explanation: `
The file must parse, and must have the apiVersion kubelet.config.k8s.io/v1beta1 and the kind
KubeletConfiguration. So must each drop-in. A file that begins with { is read as strict JSON, and so is the
kubeletconfig.experimental annotation of a PerformanceProfile.`,
	Bad: `
-- kubelet.service --
[Service]
ExecStart=/usr/bin/kubelet --kubeconfig=/var/lib/kubelet/kubeconfig --config=/etc/kubernetes/kubelet.conf
-- /etc/kubernetes/kubelet.conf --
maxPods: 250
`,
	Good: `
-- kubelet.service --
[Service]
ExecStart=/usr/bin/kubelet --kubeconfig=/var/lib/kubelet/kubeconfig --config=/etc/kubernetes/kubelet.conf
-- /etc/kubernetes/kubelet.conf --
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
maxPods: 250
`,
	Check: check(kubelet.UnreadableConfig),
}

var wrongType = &rule.Rule{
	ID:       "kubelet/wrong-type",
	Severity: fault.Error,
	Summary:  "A kubelet setting has a value of the wrong type",
	Explanation: `
The kubelet converts nothing: a quoted number is not a number, and a bare one is not a string, as the amounts
under systemReserved and evictionHard must be. A duration is a string with a unit, and cannot be left empty.
The Machine Config Operator refuses such a KubeletConfig, though from OpenShift 4.20 it takes a bare number
for a string.`,
	Bad: fileExample + `
maxPods: "250"
`,
	Good: fileExample + `
maxPods: 250
`,
	Check: check(kubelet.WrongType),
}

var unknownField = &rule.Rule{
	ID:       "kubelet/unknown-field",
	Severity: fault.Warning,
	Summary:  "The kubelet has no such field, and ignores it",
	Explanation: `
An unknown key is dropped, so the setting keeps its default. In the main config file letter case matters too,
though not in a drop-in or a KubeletConfig. Some settings, such as node labels, exist only as flags.`,
	Bad: fileExample + `
maxpods: 250
`,
	Good: fileExample + `
maxPods: 250
`,
	Check: check(kubelet.UnknownField),
}

var repeatedKey = &rule.Rule{
	ID:       "kubelet/repeated-key",
	Severity: fault.Warning,
	Summary:  "A key is given twice in the kubelet's settings",
	Explanation: `
The last value replaces the first, whole: two maps under one key are not merged. In a drop-in a repeated key
stops the kubelet.`,
	Bad: fileExample + `
systemReserved: {cpu: 500m}
systemReserved: {memory: 1Gi}
`,
	Good: fileExample + `
systemReserved: {cpu: 500m, memory: 1Gi}
`,
	Check: check(kubelet.RepeatedKey),
}

var badValue = &rule.Rule{
	ID:       "kubelet/bad-value",
	Severity: fault.Error,
	Summary:  "A kubelet setting is out of range, or is none of its choices",
	Explanation: `
The kubelet validates its settings once the config file, the drop-ins and the flags are merged, and exits on a
bad one. The Machine Config Operator does not check the values in a KubeletConfig, so a pool goes down node by
node.`,
	Bad: fileExample + `
containerLogMaxFiles: 1
`,
	Good: fileExample + `
containerLogMaxFiles: 2
`,
	Check: check(kubelet.BadValue),
}

var conflict = &rule.Rule{
	ID:       "kubelet/conflicting-settings",
	Severity: fault.Error,
	Summary:  "Two kubelet settings do not go together",
	Explanation: `
Some settings are held against each other, and the one that was left out counts with its default: the low
threshold for image garbage collection is 80 unless it is set, and must be below the high one.`,
	Bad: fileExample + `
imageGCHighThresholdPercent: 75
`,
	Good: fileExample + `
imageGCHighThresholdPercent: 75
imageGCLowThresholdPercent: 65
`,
	Check: check(kubelet.Conflict),
}

var ignoredValue = &rule.Rule{
	ID:       "kubelet/ignored-value",
	Severity: fault.Warning,
	Summary:  "The kubelet skips a value that was given",
	Explanation: `
The kubelet starts, but the value has no effect: another setting replaces it, it is not in the form that is
needed, or the feature that reads it is off.`,
	Bad: fileExample + `
clusterDNS: ["172.30.0.10,172.30.0.11"]
`,
	Good: fileExample + `
clusterDNS: [172.30.0.10, 172.30.0.11]
`,
	Check: check(kubelet.IgnoredValue),
}

var badGate = &rule.Rule{
	ID:       "kubelet/bad-feature-gate",
	Severity: fault.Error,
	Summary:  "A feature gate is unknown, removed, or locked the other way",
	Explanation: `
The kubelet exits on a gate that it does not know, even one set to false, and gates are removed a few releases
after their feature is final. From 1.35 a gate that is on needs the gates it depends on. OpenShift's kubelet
passes over the gates that it lacks.`,
	Bad: "--kubelet 1.30" + fileExample + `
featureGates: {DynamicKubeletConfig: false}
`,
	Good: "--kubelet 1.30" + fileExample + `
featureGates: {RotateKubeletServerCertificate: true}
`,
	Check: check(kubelet.BadGate),
}

var gateOff = &rule.Rule{
	ID:       "kubelet/feature-gate-off",
	Severity: fault.Warning,
	Summary:  "A kubelet setting needs a feature gate that is off",
	Explanation: `
The kubelet refuses most settings of a feature whose gate is off, and ignores the rest. Where a flag or an
OpenShift feature set that is not in the input may turn the gate on, this is a warning.`,
	Bad: "--kubelet 1.30" + fileExample + `
cpuCFSQuotaPeriod: 10ms
`,
	Good: "--kubelet 1.30" + fileExample + `
cpuCFSQuotaPeriod: 10ms
featureGates: {CustomCPUCFSQuotaPeriod: true}
`,
	Check: check(kubelet.GateOff),
}

var badTLS = &rule.Rule{
	ID:       "kubelet/bad-tls-setting",
	Severity: fault.Error,
	Summary:  "The kubelet cannot serve with its TLS settings",
	Explanation: `
Cipher suites go by Go's IANA names, not OpenSSL's, and versions by names such as VersionTLS12. Below TLS 1.3
the list must hold an ECDHE suite with AES_128_GCM_SHA256, which HTTP/2 requires, or the kubelet dies when it
begins to listen.`,
	Bad: fileExample + `
tlsCipherSuites: [ECDHE-RSA-AES128-GCM-SHA256]
`,
	Good: fileExample + `
tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]
`,
	Check: check(kubelet.BadTLS),
}
