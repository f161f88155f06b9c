package kernel

import (
	"strings"

	"k8s.io/utils/cpuset"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// commonArguments are the kernel arguments that people type, and long enough for a near miss to be a slip.
const commonArguments table.Words = "systemd.unified_cgroup_hierarchy systemd.legacy_systemd_cgroup_controller cgroup_no_v1 default_hugepagesz hugepagesz " +
	"hugepages transparent_hugepage intel_iommu amd_iommu isolcpus nohz_full rcu_nocbs irqaffinity mitigations crashkernel console " +
	"net.ifnames ipv6.disable intel_pstate intel_idle.max_cstate processor.max_cstate modprobe.blacklist rd.driver.blacklist " +
	"module_blacklist rd.multipath rd.neednet audit_backlog_limit enforcing selinux skew_tick nmi_watchdog"

// Arguments says what is wrong with a name or a value in a part of the kernel's
// command line, and what to write instead. Both are empty if nothing is known to be.
func Arguments(line string) (fault, instead string) {
	for word := range strings.FieldsSeq(line) {
		if fault, instead = kernelArgument(word); fault != "" {
			break
		}
	}
	return fault, instead
}

func kernelArgument(word string) (fault, instead string) {
	name, value, _ := strings.Cut(word, "=")
	if strings.ContainsAny(word, `${<"'`) {
		return "", ""
	}
	// The kernel takes - and _ in a name as the same.
	name = strings.ReplaceAll(name, "-", "_")
	if !commonArguments.Has(name) {
		for known := range commonArguments.All() {
			if spelling.IsTypo(name, known) {
				return "has a name that nothing reads", "did you mean " + known + "?"
			}
		}
		return "", ""
	}
	if instead = argumentValue(name, value); instead != "" {
		return "has a value that the kernel ignores", instead
	}
	return "", ""
}

// argumentValue returns what to write in place of a bad value, or "".
func argumentValue(name, value string) string {
	first, _, _ := strings.Cut(value, ",")
	if strings.Contains(value, ",iommu=") || strings.Contains(value, ",hugepages") {
		return "separate the arguments with a space and not a comma"
	}
	switch name {
	case "intel_iommu":
		return check.HintUnless(!table.Words("true yes 1 enable enabled pt").HasFold(first), "write intel_iommu=on, and iommu=pt for passthrough")
	case "mitigations":
		return check.HintUnless(first == "" || table.Words("off auto").Has(first), "write off, auto or auto,nosmt")
	case "transparent_hugepage":
		return check.HintUnless(table.Words("always madvise never").Has(value), "write always, madvise or never")
	case "hugepages":
		return check.HintUnless(strings.Trim(value, "0123456789:,") == "", "write a number of pages, and their size in hugepagesz")
	case "isolcpus", "nohz_full", "rcu_nocbs", "irqaffinity":
		if value != "" && strings.Trim(value, "0123456789-,") == "" && !strings.Contains(value, ",,") && len(value) < longestCPURange {
			_, err := cpuset.Parse(strings.Trim(value, ","))
			return check.HintUnless(err == nil, "write CPUs as in 2-5,8")
		}
	}
	return ""
}

// longestCPURange keeps a range from being large enough to take time to list.
const longestCPURange = 9
