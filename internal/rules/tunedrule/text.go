package tunedrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/tuned"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var syntax = &rule.Rule{
	ID:       "tuned/syntax",
	Severity: fault.Error,
	Summary:  "TuneD cannot parse a profile",
	Explanation: `Each line of a profile is a [section], a KEY=VALUE below one, a comment, or an indented continuation. A colon
does not do for the equals sign. After any other line TuneD loads nothing, not even the profile's parents.`,
	Bad:   inheriting + line + "[sysctl]" + line + "vm.swappiness: 5" + byNodeLabel,
	Good:  inheriting + swappiness + byNodeLabel,
	Check: reports(tuned.Syntax),
}

var lostSetting = &rule.Rule{
	ID:       "tuned/lost-setting",
	Severity: fault.Warning,
	Summary:  "A line of a profile is swallowed or replaced by another",
	Explanation: `A line that is indented further than the setting above it becomes a part of that value. Of a key that is set
twice in a section only the last counts, so two include= or two cmdline= lines do not add up.`,
	Bad:   inheriting + swappiness + line + "  vm.dirty_ratio=10" + byNodeLabel,
	Good:  inheriting + swappiness + line + "vm.dirty_ratio=10" + byNodeLabel,
	Check: reports(tuned.LostSetting),
}

var unknownPlugin = &rule.Rule{
	ID:       "tuned/unknown-plugin",
	Severity: fault.Error,
	Summary:  "A section of a profile names no plugin",
	Explanation: `A section belongs to the plugin that its type= names, or else to the one of its own name. If there is none,
TuneD logs an error and skips the section, and the operator marks the node's Profile Degraded.`,
	Bad:   inheriting + line + "[data_disks]" + line + "readahead=8192" + byNodeLabel,
	Good:  inheriting + line + "[data_disks]" + line + "type=disk" + line + "readahead=8192" + byNodeLabel,
	Check: reports(tuned.UnknownPlugin),
}

var unknownOption = &rule.Rule{
	ID:          "tuned/unknown-option",
	Severity:    fault.Warning,
	Summary:     "A plugin does not have an option",
	Explanation: `TuneD passes over an option that its plugin lacks, with a warning at most. The node's Profile still looks healthy.`,
	Bad:         inheriting + line + "[vm]" + line + "transparent_huge_pages=never" + byNodeLabel,
	Good:        inheriting + line + "[vm]" + line + "transparent_hugepages=never" + byNodeLabel,
	Check:       reports(tuned.UnknownOption),
}

var invalidFunction = &rule.Rule{
	ID:       "tuned/invalid-function",
	Severity: fault.Error,
	Summary:  "TuneD cannot expand a function",
	Explanation: `In ${f:name:argument} the function must exist and get as many arguments as it takes, and the braces must pair.
Otherwise TuneD logs an error and uses the text as it stands.`,
	Bad:        inheriting + line + "[variables]" + line + "mask=${f:cpulist2mask:0-3}" + byNodeLabel,
	Good:       inheriting + line + "[variables]" + line + "mask=${f:cpulist2hex:0-3}" + byNodeLabel,
	Structural: true,
	Check:      reports(tuned.InvalidFunction),
}

var invalidValue = &rule.Rule{
	ID:       "tuned/invalid-value",
	Severity: fault.Error,
	Summary:  "A plugin cannot use a value",
	Explanation: `A service takes start, stop, enable and disable. A scheduler group has five fields. A section's priority is a
number, and enabled= and replace= are true only for true, True and 1.`,
	Bad:   inheriting + line + "[service]" + line + "service.stalld=start,enabled" + byNodeLabel,
	Good:  inheriting + line + "[service]" + line + "service.stalld=start,enable" + byNodeLabel,
	Check: reports(tuned.InvalidValue),
}

const reserve = inheriting + line + "[variables]" + line + "reserve=524288" + line + "[sysctl]" + line + "vm.min_free_kbytes="

var undefinedVariable = &rule.Rule{
	ID:       "tuned/undefined-variable",
	Severity: fault.Warning,
	Summary:  "A profile uses a variable that is not defined",
	Explanation: `TuneD leaves an unknown ${name} as it is, and says nothing. Where a parent or a file of variables is not in the
input, only a typo of a known name is reported. A name in capitals is taken for a template's.`,
	Bad:        reserve + "${reserved}" + byNodeLabel,
	Good:       reserve + "${reserve}" + byNodeLabel,
	Structural: true,
	Check:      reports(tuned.UndefinedVariable),
}

var invalidSysctl = &rule.Rule{
	ID:       "tuned/invalid-sysctl",
	Severity: fault.Error,
	Summary:  "TuneD cannot set a sysctl",
	Explanation: `TuneD makes a path below /proc/sys of the name: each dot is a step, and a slash stands for a dot, as in the name of
a VLAN. It expands no patterns. A sysctl that is absent, or a value that the kernel refuses, makes the node's Profile Degraded.`,
	Bad:   inheriting + line + "[sysctl]" + line + "net.ipv4.conf.bond0.110.rp_filter=2" + byNodeLabel,
	Good:  inheriting + line + "[sysctl]" + line + "net.ipv4.conf.bond0/110.rp_filter=2" + byNodeLabel,
	Check: reports(tuned.InvalidSysctl),
}

const manyMaps = "--openshift 4.18\n" + inheriting + line + "[sysctl]" + line + "vm.max_map_count=1048576" + byNodeLabel

var sysctlSetAgain = &rule.Rule{
	ID:       "tuned/sysctl-set-again",
	Severity: fault.Warning,
	Summary:  "A file on the node overrides a profile's sysctl",
	Explanation: `After a profile, TuneD applies the node's /etc/sysctl.d and /etc/sysctl.conf again. OpenShift has files there, and
the pool's MachineConfigs may add more. Their values win, and from 4.13 the node's Profile is Degraded.`,
	Bad:   manyMaps,
	Good:  manyMaps + "\n    operand:\n      tunedConfig:\n        reapply_sysctl: false",
	Check: reports(tuned.SysctlSetAgain),
}
