package kernelrule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/kernel"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var pageSize = &rule.Rule{
	ID:       "kernel/huge-page-size",
	Severity: fault.Warning,
	Summary:  "Huge pages have a size that the architecture lacks",
	Explanation: `The kernel logs "unsupported hugepagesz", and ignores the size and the count that follows it. x86_64 has 2M and 1G.
The architecture is that of install-config.yaml, of a 64k-pages kernel, or of an argument such as intel_iommu.
While it is not known, only a size that no architecture has is reported.`,
	Bad:  workerArguments + "[intel_iommu=on, hugepagesz=512M, hugepages=8]",
	Good: workerArguments + "[intel_iommu=on, hugepagesz=1G, hugepages=4]",
	Check: forCommandLines(func(p *rule.Pass, c commandLine) {
		for _, a := range c.arguments {
			if a.name != "hugepagesz" && a.name != "default_hugepagesz" {
				continue
			}
			architecture := c.architecture()
			if sizes, has := kernel.HugePageSizes(architecture, a.value); !has {
				p.Report(unsupportedSize(a, architecture, sizes))
			}
		}
	}),
}

func unsupportedSize(a argument, architecture string, sizes []string) fault.Fault {
	f := fault.Fault{
		At:      a.at,
		Outcome: fault.Unintended,
		Message: architecture + " has no huge pages of the size " + say.Quote(a.value),
		Effect:  "the kernel ignores it and the count after it, and what needs the pages does not start",
		Hint:    "write " + say.Or(sizes),
	}
	if architecture == "" {
		f.Message = "no architecture has huge pages of the size " + say.Quote(a.value)
		f.Hint = "write the size with its unit; x86_64 has 2M and 1G"
	}
	return f
}

// architecture returns the node's, as kernel.HugePageSizes names it, or "".
func (c commandLine) architecture() string {
	if pool := c.on.Pool; pool != nil {
		for _, o := range pool.MachineConfigs {
			if o.Root.Get("spec", "kernelType").Str() == "64k-pages" {
				return kernel.ARM64With64K
			}
		}
		for _, config := range c.on.Cluster.InstallConfigs {
			// Workers of another architecture may join later, but not the control plane.
			if name := config.Get("controlPlane", "architecture").Str(); name != "" && pool.Name == mco.Master {
				return kernel.Architecture(name)
			}
		}
	}
	if slices.ContainsFunc(c.arguments, func(a argument) bool { return kernel.IsForX86(a.name) }) {
		return kernel.X86
	}
	return ""
}
