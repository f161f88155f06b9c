package tunedrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/tuned"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var wrongNamespace = &rule.Rule{
	ID:          "tuned/wrong-namespace",
	Severity:    fault.Warning,
	Summary:     "A Tuned is in a namespace that the operator does not watch",
	Explanation: `The API server takes a Tuned in any namespace, but the Node Tuning Operator reads only those in its own.`,
	Bad:         objectHead + "search" + specHead + line + "include=openshift-node" + swappiness + byNodeLabel,
	Good:        inheriting + swappiness + byNodeLabel,
	Check:       reports(tuned.WrongNamespace),
}

var missingProfile = &rule.Rule{
	ID:       "tuned/missing-profile",
	Severity: fault.Error,
	Summary:  "A profile that is included or recommended does not exist",
	Explanation: `A name must be a stock profile's, that of a profile in some Tuned, or one that a PerformanceProfile generates:
openshift-node-performance-NAME. Otherwise TuneD loads nothing. Unless the input is complete, a name is reported
only if the input shows which one was meant. An include that starts with - may be absent.`,
	Bad:   "--complete\n" + profileHead + line + "include=openshift-nodes" + swappiness + byNodeLabel,
	Good:  "--complete\n" + inheriting + swappiness + byNodeLabel,
	Check: reports(tuned.MissingProfile),
}

const twoProfiles = "--openshift 4.19\n" + inheriting + "\n  - data: |" + line + "[main]" + swappiness + "\n    name: "

var conflictingProfile = &rule.Rule{
	ID:       "tuned/conflicting-profile",
	Severity: fault.Error,
	Summary:  "Two profiles have one name and different texts",
	Explanation: `All Tuned objects share one set of profile names. Up to OpenShift 4.18 the nodes get either text. From 4.19 the
operator marks the objects invalid, and updates no node's Profile until that is mended.`,
	Bad:   twoProfiles + "search" + byNodeLabel,
	Good:  twoProfiles + "search-memory" + byNodeLabel,
	Check: reports(tuned.ConflictingProfile),
}

var wrongPool = &rule.Rule{
	ID:       "tuned/wrong-pool",
	Severity: fault.Warning,
	Summary:  "A recommendation does not fit the pools",
	Explanation: `machineConfigLabels are labels of a MachineConfig, and a profile goes to the pools that would select it. For kernel
arguments that must be exactly one pool. A profile should not include what a PerformanceProfile generates for another pool.`,
	Bad:   inheriting + hugePages + byRole + "control-plane",
	Good:  inheriting + hugePages + byRole + "master",
	Check: reports(tuned.WrongPool),
}

var neverChosen = &rule.Rule{
	ID:       "tuned/never-chosen",
	Severity: fault.Warning,
	Summary:  "Another profile is chosen on all the nodes that a profile is for",
	Explanation: `A node gets one profile: the one that is recommended to it with the lowest priority number. A PerformanceProfile's
has 20, the stock one for control plane and infra nodes 30, and that for all others 40. To add to another
profile, take a lower number and include it.`,
	Bad:   inheriting + swappiness + recommend + "50",
	Good:  inheriting + swappiness + recommend + "35",
	Check: reports(tuned.NeverChosen),
}

var unusedArguments = &rule.Rule{
	ID:       "tuned/unused-kernel-arguments",
	Severity: fault.Warning,
	Summary:  "A profile's kernel arguments never take effect",
	Explanation: `The operator turns [bootloader] into a MachineConfig only where machineConfigLabels chose the profile. If match
chose it, the rest of the profile is applied and nothing says that the arguments are not.`,
	Bad:   inheriting + hugePages + byNodeLabel,
	Good:  inheriting + hugePages + byRole + "worker",
	Check: reports(tuned.UnusedArguments),
}
