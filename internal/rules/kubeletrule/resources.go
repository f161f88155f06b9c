package kubeletrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var badReservation = &rule.Rule{
	ID:       "kubelet/bad-reservation",
	Severity: fault.Error,
	Summary:  "A reserved resource is unknown, negative, no quantity, or beyond any machine",
	Explanation: `
kubeReserved and systemReserved take cpu, memory, ephemeral-storage and pid, each a quantity such as 500m or
1Gi. The kubelet finds a bad one only after it has reached the container runtime, and the Machine Config
Operator has not checked them since OpenShift 4.6.`,
	Bad: kubeletConfigExample + `
    systemReserved: {cpu: -200m}
`,
	Good: kubeletConfigExample + `
    systemReserved: {cpu: 200m}
`,
	Check: check(kubelet.BadReservation),
}

var suspectUnit = &rule.Rule{
	ID:       "kubelet/suspect-unit",
	Severity: fault.Warning,
	Summary:  "An amount is legal, but its unit is almost surely not the one meant",
	Explanation: `
In a quantity m means thousandths and M millions, so 500m of memory is half a byte. A byte suffix on a count
of inodes or process IDs multiplies it. An eviction threshold is the share that must stay free, not the share
in use.`,
	Bad: kubeletConfigExample + `
    systemReserved: {memory: 500m}
`,
	Good: kubeletConfigExample + `
    systemReserved: {memory: 500Mi}
`,
	Check: check(kubelet.SuspectUnit),
}

var badEviction = &rule.Rule{
	ID:       "kubelet/bad-eviction",
	Severity: fault.Error,
	Summary:  "An eviction signal, threshold, grace period or reclaim is invalid",
	Explanation: `
A threshold is a quantity above zero or a percentage. The < belongs to the syntax of the flag, and not in the
file. Each soft threshold needs a grace period for the same signal.`,
	Bad: fileExample + `
evictionSoft: {memory.available: 500Mi}
`,
	Good: fileExample + `
evictionSoft: {memory.available: 500Mi}
evictionSoftGracePeriod: {memory.available: 1m30s}
`,
	Check: check(kubelet.BadEviction),
}

var droppedEvictionDefaults = &rule.Rule{
	ID:       "kubelet/dropped-eviction-defaults",
	Severity: fault.Warning,
	Summary:  "Setting some hard eviction thresholds turns the others off",
	Explanation: `
evictionHard replaces the default thresholds as a whole, so a signal that it leaves out has none, and the node
can run out of that resource before any pod is evicted. List them all; write 0% for one that is meant to be
off.`,
	Bad: fileExample + `
evictionHard:
  memory.available: 500Mi
`,
	Good: fileExample + `
evictionHard:
  memory.available: 500Mi
  nodefs.available: 10%
  nodefs.inodesFree: 5%
  imagefs.available: 15%
`,
	Check: check(kubelet.DroppedEvictionDefaults),
}

var badEnforcement = &rule.Rule{
	ID:       "kubelet/bad-enforcement",
	Severity: fault.Error,
	Summary:  "The cgroup settings that enforce reservations do not fit together",
	Explanation: `
enforceNodeAllocatable takes pods, system-reserved and kube-reserved, or none alone. To enforce a reservation
the kubelet needs its cgroup, and to enforce anything it needs cgroupsPerQOS.`,
	Bad: fileExample + `
enforceNodeAllocatable: [pods, system-reserved]
`,
	Good: fileExample + `
enforceNodeAllocatable: [pods, system-reserved]
systemReservedCgroup: /system.slice
`,
	Check: check(kubelet.BadEnforcement),
}

var badCPUList = &rule.Rule{
	ID:       "kubelet/bad-cpu-list",
	Severity: fault.Error,
	Summary:  "A list of CPUs does not parse, or overlaps another",
	Explanation: `
A list has numbers and rising ranges, with commas and no spaces. The reserved, isolated, offlined and shared
CPUs of a PerformanceProfile may not overlap, and the first two may not be empty.`,
	Bad: fileExample + `
reservedSystemCPUs: "0, 1"
`,
	Good: fileExample + `
reservedSystemCPUs: "0,1"
`,
	Check: check(kubelet.BadCPUList),
}

var badManagerPolicy = &rule.Rule{
	ID:       "kubelet/bad-manager-policy",
	Severity: fault.Error,
	Summary:  "The CPU, memory or topology manager refuses its policy or options",
	Explanation: `
The CPU manager's policies are none and static, and the memory manager's are None and Static. The static CPU
policy needs some CPU to be reserved, and only it takes options.`,
	Bad: fileExample + `
cpuManagerPolicy: Static
reservedSystemCPUs: 0-1
`,
	Good: fileExample + `
cpuManagerPolicy: static
reservedSystemCPUs: 0-1
`,
	Check: check(kubelet.BadManagerPolicy),
}

var reservedMemoryMismatch = &rule.Rule{
	ID:       "kubelet/reserved-memory-mismatch",
	Severity: fault.Error,
	Summary:  "reservedMemory does not add up to the node's reservations",
	Explanation: `
With the Static memory manager, the memory reserved on all NUMA nodes must equal exactly the memory in
kubeReserved and systemReserved plus the hard eviction threshold for memory, which is 100Mi by default.`,
	Bad: kubeletConfigExample + `
    memoryManagerPolicy: Static
    systemReserved: {memory: 2Gi}
    reservedMemory:
    - numaNode: 0
      limits: {memory: 2Gi}
`,
	Good: kubeletConfigExample + `
    memoryManagerPolicy: Static
    systemReserved: {memory: 2Gi}
    reservedMemory:
    - numaNode: 0
      limits: {memory: 2148Mi}
`,
	Check: check(kubelet.ReservedMemoryMismatch),
}
