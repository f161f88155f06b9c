package tuningrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// The parts of the examples.
const (
	profileKind = "\napiVersion: performance.openshift.io/v2\nkind: PerformanceProfile\n"
	cpus        = "spec:\n  cpu: {reserved: 0-1, isolated: 2-31}\n  "
	profile     = "-- profile.yaml --" + profileKind + "metadata: {name: radio}\n" + cpus
	onMasters   = `nodeSelector: {node-role.kubernetes.io/master: ""}`
	onWorkers   = `nodeSelector: {node-role.kubernetes.io/worker: ""}`
	onRadio     = `nodeSelector: {node-role.kubernetes.io/radio: ""}`
	forMasters  = profile + onMasters + "\n  "
	second      = "\n---" + profileKind + "metadata: {name: storage}\n" + cpus
	poolStart   = "\n-- pool.yaml --\napiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPool\nmetadata:\n  name: radio\n"
	poolSpec    = "spec:\n  nodeSelector:\n    matchLabels: {node-role.kubernetes.io/radio: \"\"}\n  machineConfigSelector:\n" +
		"    matchExpressions:\n    - {key: machineconfiguration.openshift.io/role, operator: In, values: [worker, radio]}"
	pool = poolStart + "  labels: {pools.operator.machineconfiguration.openshift.io/radio: \"\"}\n" + poolSpec
)

var notInRelease = &rule.Rule{
	ID:       "tuning/field-not-in-release",
	Severity: fault.Error,
	Summary:  "A PerformanceProfile has a field that the release lacks",
	Explanation: `The operator's CRD gains fields with its releases. A client that validates refuses the profile. Otherwise
the field is dropped, the nodes are tuned without it, and a policy that holds the profile never complies.`,
	Bad:   "--openshift 4.16\n" + forMasters + "kernelPageSize: 4k",
	Good:  "--openshift 4.18\n" + forMasters + "kernelPageSize: 4k",
	Check: check(tuning.NotInRelease),
}

var selector = &rule.Rule{
	ID:       "tuning/profile-selector",
	Severity: fault.Error,
	Summary:  "A PerformanceProfile's selector has several labels, or names no role",
	Explanation: `nodeSelector, machineConfigLabel and machineConfigPoolSelector may each have one label. Unless the last two
are both set, the first must be of the form domain/role. The operator's webhook refuses anything else.`,
	Bad:   profile + `nodeSelector: {node-role.kubernetes.io/master: "", site: north}`,
	Good:  profile + onMasters,
	Check: check(tuning.BadSelector),
}

var sameNodes = &rule.Rule{
	ID:       "tuning/several-profiles",
	Severity: fault.Error,
	Summary:  "Two PerformanceProfiles have the same nodeSelector",
	Explanation: `The webhook refuses the second, and at install the two stop bootstrap. Two files of a plain folder may be
alternatives, so there this is a warning.`,
	Bad:   profile + onMasters + second + onMasters,
	Good:  profile + onMasters + second + onWorkers,
	Check: check(tuning.SameNodes),
}

var hugePages = &rule.Rule{
	ID:       "tuning/page-size",
	Severity: fault.Error,
	Summary:  "A PerformanceProfile's huge pages or kernel page size are refused",
	Explanation: `The sizes are 2M and 1G, and not 2Mi and 1Gi as in a pod. From OpenShift 4.18 ARM has more, which depend on
kernelPageSize. A size may be given once for each NUMA node, and once without one. From 4.21 pages need a
defaultHugepagesSize.`,
	Bad:   forMasters + "hugepages: {defaultHugepagesSize: 1G, pages: [{size: 1Gi, count: 16}]}",
	Good:  forMasters + "hugepages: {defaultHugepagesSize: 1G, pages: [{size: 1G, count: 16}]}",
	Check: check(tuning.BadPages),
}

var netDevice = &rule.Rule{
	ID:       "tuning/net-device",
	Severity: fault.Error,
	Summary:  "A PerformanceProfile names a network device in a way that is refused",
	Explanation: `An ID is 0x and up to four hexadecimal digits, a deviceID needs its vendorID, and an interfaceName may not
be empty.`,
	Bad:   forMasters + `net: {userLevelNetworking: true, devices: [{vendorID: "8086"}]}`,
	Good:  forMasters + `net: {userLevelNetworking: true, devices: [{vendorID: "0x8086"}]}`,
	Check: check(tuning.BadDevice),
}

var hints = &rule.Rule{
	ID:       "tuning/conflicting-settings",
	Severity: fault.Error,
	Summary:  "A PerformanceProfile's settings contradict each other, or one lacks another that it needs",
	Explanation: `highPowerConsumption excludes perPodPowerManagement, and the real-time kernel excludes a realTime hint of
false. mixedCpus needs cpu.shared, hardwareTuning needs both frequencies, and cpu.ovsDpdk needs workload partitioning or
strict CPU reservation.`,
	Bad:   forMasters + "workloadHints: {highPowerConsumption: true, perPodPowerManagement: true}",
	Good:  forMasters + "workloadHints: {highPowerConsumption: false, perPodPowerManagement: true}",
	Check: check(tuning.BadHints),
}

var noPool = &rule.Rule{
	ID:       "tuning/no-pool",
	Severity: fault.Error,
	Summary:  "A PerformanceProfile's nodeSelector does not lead to exactly one pool",
	Explanation: `The operator looks at no node. It takes the nodeSelector as a node's labels, and asks which pool would select
that node. So control-plane does not find the master pool. The profile is Degraded, and at install bootstrap stops.`,
	Bad:   profile + `nodeSelector: {node-role.kubernetes.io/control-plane: ""}`,
	Good:  profile + onMasters,
	Check: check(tuning.NoPool),
}

var unfitPool = &rule.Rule{
	ID:       "tuning/unfit-pool",
	Severity: fault.Error,
	Summary:  "A PerformanceProfile's pool cannot take what is generated for it",
	Explanation: `The pool must select the profile's machineConfigLabel, which by default is the role in its nodeSelector. It
must have labels for the generated KubeletConfig to select, and among them that of any machineConfigPoolSelector.`,
	Bad:   profile + onRadio + poolStart + poolSpec,
	Good:  profile + onRadio + pool,
	Check: check(tuning.UnfitPool),
}

var sharedLabel = &rule.Rule{
	ID:       "tuning/profile-on-several-pools",
	Severity: fault.Warning,
	Summary:  "Several pools select a PerformanceProfile's MachineConfig",
	Explanation: `Every custom pool selects the role worker, and so gets the kernel and files of a profile for the workers.
From OpenShift 4.14 the operator then writes the kernel arguments for no pool, and is Degraded.`,
	Bad:   profile + onWorkers + pool,
	Good:  profile + onRadio + pool,
	Check: check(tuning.SharedLabels),
}
