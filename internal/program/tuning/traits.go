package tuning

import (
	"slices"
	"strconv"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// traits returns what the rows of output.tsv ask about.
func (p *Profile) traits(release target.Release) map[string]bool {
	return map[string]bool{
		"arm":           hasVendorProfiles.in(release) && p.architecture() == arm,
		"frequencies":   p.spec.Get("hardwareTuning").IsSet(),
		"high-power":    p.hint("highPowerConsumption").IsTrue(),
		"mixed-cpus":    p.mixesCPUs(),
		"offlined":      p.spec.Get("cpu", "offlined").IsSet(),
		"ovs-cpus":      p.spec.Get("cpu", "ovsDpdk").Str() != "",
		"partitioned":   p.isPartitioned(),
		"per-pod-power": p.hint("perPodPowerManagement").IsTrue(),
		"physical-rps":  p.Annotation(group+"/enable-physical-dev-rps").Str() == "true",
		"real-time":     !p.hint("realTime").IsFalse(),
		"rps":           p.steersPackets(release),
		"static":        p.spec.Get("cpu", "balanceIsolated").IsFalse(),
	}
}

func (p *Profile) hint(name string) *source.Node { return p.spec.Get("workloadHints", name) }

func (p *Profile) pages() []*source.Node { return p.spec.Get("hugepages", "pages").List() }

// pageSizes returns every size of huge page that the profile names.
func (p *Profile) pageSizes() []*source.Node {
	sizes := []*source.Node{p.spec.Get("hugepages", "defaultHugepagesSize")}
	for _, page := range p.pages() {
		sizes = append(sizes, page.Get("size"))
	}
	return slices.DeleteFunc(sizes, func(n *source.Node) bool { return !isText(n) })
}

// isText reports whether the value is a string that no template has yet to fill in.
func isText(n *source.Node) bool { return n.Is(source.String) && !n.Unknown }

// The architectures that the operator tells apart, as the installer names them.
const (
	x86 = "amd64"
	arm = "arm64"
)

// architecture returns that of the profile's nodes: the install's, or else ARM if the profile's page sizes need it, or "".
func (p *Profile) architecture() string {
	if installed := p.installedArchitecture(); installed != "" {
		return installed
	}
	needsARM := func(size *source.Node) bool {
		return lists.Get("pages.any").Has(size.Value) && !lists.Get("pages.x86").Has(size.Value)
	}
	if p.spec.Get("kernelPageSize").Str() == "64k" || slices.ContainsFunc(p.pageSizes(), needsARM) {
		return arm
	}
	return ""
}

// installedArchitecture answers for the control plane alone, since workers of any architecture may join.
func (p *Profile) installedArchitecture() string {
	for _, config := range p.cluster.InstallConfigs {
		if name := config.Get("controlPlane", "architecture"); isText(name) && p.Role() == "master" {
			return name.Value
		}
	}
	return ""
}

// steersPackets reports whether the operator sets up receive packet steering.
func (p *Profile) steersPackets(release target.Release) bool {
	switch wish := p.Annotation(group + "/enable-rps").Str(); {
	case rpsAlways.in(release), wish == "true", wish == "enable" && !rpsForRealTime.in(release):
		return true
	case wish == "false" && rpsCanBeOff.in(release):
		return false
	}
	return rpsForRealTime.in(release) && !p.hint("realTime").IsFalse()
}

// isPartitioned reports whether the input shows that the cluster has workload partitioning.
func (p *Profile) isPartitioned() bool {
	const on = "AllNodes"
	isOn := func(config *source.Node) bool { return config.Get("cpuPartitioningMode").Str() == on }
	return slices.ContainsFunc(p.cluster.InstallConfigs, isOn) ||
		p.configs()["Infrastructure"].Get("status", "cpuPartitioning").Str() == on
}

// mixesCPUs reports whether the profile asks for shared CPUs, and the input turns on a feature set that may allow them.
func (p *Profile) mixesCPUs() bool {
	return p.hint("mixedCpus").IsTrue() && p.spec.Get("cpu", "shared").Str() != "" &&
		p.configs()["FeatureGate"].Get("spec", "featureSet").Str() != ""
}

// leavesCPUsToDRA reports whether the kubelet's own managers are turned off for dynamic resource allocation.
func (p *Profile) leavesCPUsToDRA(release target.Release) bool {
	on, _ := strconv.ParseBool(p.Annotation(group + "/dra-resource-management").Str())
	return on && hasDRA.in(release)
}
