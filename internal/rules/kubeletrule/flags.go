package kubeletrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const unitExample = `
-- kubelet.service --
[Service]
ExecStart=/usr/bin/kubelet --container-runtime-endpoint=unix:///run/crio/crio.sock `

var strayArgument = &rule.Rule{
	ID:       "kubelet/stray-argument",
	Severity: fault.Error,
	Summary:  "A word on the kubelet's command line is not a flag",
	Explanation: `
The kubelet takes no positional arguments, and exits with "unknown command" on any: the value of a boolean
flag after a space, a line that a backslash joined to the command, or the empty word that ${VARIABLE} leaves
when it is not set.`,
	Bad: unitExample + `--fail-swap-on false
`,
	Good: unitExample + `--fail-swap-on=false
`,
	Check: check(kubelet.StrayArgument),
}

var unknownFlag = &rule.Rule{
	ID:       "kubelet/unknown-flag",
	Severity: fault.Error,
	Summary:  "The kubelet has no such flag",
	Explanation: `
Flag names are case-sensitive, take two dashes and cannot be shortened. Most settings added since Kubernetes
1.23 exist only in the config file. A flag that is merely too new is reported only when the version is known.`,
	Bad: unitExample + `--max-pod=250
`,
	Good: unitExample + `--max-pods=250
`,
	Check: check(kubelet.UnknownFlag),
}

var removedFlag = &rule.Rule{
	ID:       "kubelet/removed-flag",
	Severity: fault.Error,
	Summary:  "The flag was removed from the kubelet",
	Explanation: `
A removed flag is an unknown flag, and the kubelet exits on it. With no version known this is a warning that
names the release; give --kubelet or --openshift to settle it. Three or more on one kubelet give one warning.`,
	Bad: "--kubelet 1.24" + unitExample + `--network-plugin=cni
`,
	Good: "--kubelet 1.24" + unitExample + `--v=2
`,
	Check: check(kubelet.RemovedFlag),
}

var badFlagValue = &rule.Rule{
	ID:       "kubelet/bad-flag-value",
	Severity: fault.Error,
	Summary:  "A flag's value does not parse as its type",
	Explanation: `
Every occurrence of a flag must parse, even one that a later one replaces. Booleans are true or false, never
yes or no, and durations need a unit. Quotes that systemd leaves in place and variables that nothing expands
become part of the value.`,
	Bad: unitExample + `--v=debug
`,
	Good: unitExample + `--v=4
`,
	Check: check(kubelet.BadFlagValue),
}

var restrictedLabel = &rule.Rule{
	ID:       "kubelet/restricted-label",
	Severity: fault.Error,
	Summary:  "The kubelet gives its node a label that is reserved for administrators",
	Explanation: `
From 1.16 the kubelet exits if --node-labels has a label under kubernetes.io or k8s.io, other than those under
node.kubernetes.io and kubelet.kubernetes.io and the ones for host name, OS, architecture, instance type, zone
and region. OpenShift's kubelet also takes the roles of its stock pools.`,
	Bad: "--kubelet 1.30" + unitExample + `--node-labels=node-role.kubernetes.io/worker=
`,
	Good: "--kubelet 1.30" + unitExample + `--node-labels=node.kubernetes.io/worker=
`,
	Check: check(kubelet.RestrictedLabel),
}

var badLabel = &rule.Rule{
	ID:       "kubelet/bad-label",
	Severity: fault.Error,
	Summary:  "A node label is not a valid label",
	Explanation: `
A label's name and value are each at most 63 letters, digits, dots, dashes and underscores, and begin and end
with a letter or digit. From 1.25 the kubelet exits on any other; before that the API server refuses to
register the node.`,
	Bad: unitExample + `--node-labels=rack=row/4
`,
	Good: unitExample + `--node-labels=rack=row-4
`,
	Check: check(kubelet.BadLabel),
}

var badTaint = &rule.Rule{
	ID:       "kubelet/bad-taint",
	Severity: fault.Error,
	Summary:  "A taint to register the node with is malformed",
	Explanation: `
A taint is key=value:Effect or key:Effect. The key and value follow the rules for labels, and the effect is
NoSchedule, PreferNoSchedule or NoExecute.`,
	Bad: unitExample + `--register-with-taints=gpu=true:noschedule
`,
	Good: unitExample + `--register-with-taints=gpu=true:NoSchedule
`,
	Check: check(kubelet.BadTaint),
}

var deprecated = &rule.Rule{
	ID:       "kubelet/deprecated",
	Severity: fault.Info,
	Summary:  "A flag, feature gate or cipher suite works, but draws a notice",
	Explanation: `
The kubelet starts, and logs that the flag or gate will go or that the suite is insecure. A later release will
refuse it. The routine notice that a flag belongs in the config file is not reported.`,
	Bad: "--kubelet 1.30" + unitExample + `--pod-infra-container-image=registry.k8s.io/pause:3.9
`,
	Good: "--kubelet 1.30" + unitExample + `--v=2
`,
	Check: check(kubelet.Deprecated),
}
