package tuning

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/text/source"
)

const snippetAnnotation = "kubeletconfig.experimental"

// KubeletConfigName returns the name of the generated KubeletConfig.
func (p *Profile) KubeletConfigName() string { return "performance-" + p.Name }

// KubeletConfig returns the one that a release generates, aimed at the pools with those labels.
func (p *Profile) KubeletConfig(release target.Release, pools label.Set) *input.Object {
	spec := mapOf("machineConfigPoolSelector", mapOf("matchLabels", labelMap(pools))).
		With("kubeletConfig", p.KubeletSettings(release).Tree())
	return newObject("KubeletConfig", p.KubeletConfigName(), p.Object, nil, spec)
}

// snippet returns the settings in the annotation. They are nil if there are none, or if they cannot be read.
func (p *Profile) snippet() (*source.Node, *source.Error) {
	if annotation := p.Annotation(snippetAnnotation); isText(annotation) {
		return source.ParseJSON(annotation.Text())
	}
	return nil, nil
}

// KubeletSettings returns the annotation's settings, and what a release's operator lays over them.
func (p *Profile) KubeletSettings(release target.Release) kubelet.Overlay {
	var o kubelet.Overlay
	if snippet, err := p.snippet(); err == nil {
		o.Base = snippet
	}
	o.Incomplete = o.Base == nil && p.Annotation(snippetAnnotation).Is(source.String)
	if p.leavesCPUsToDRA(release) {
		o.Impose("cpuManagerPolicy", plain("none"), "remove it")
		o.Impose("topologyManagerPolicy", plain("none"), "remove it")
		o.Impose("memoryManagerPolicy", plain("None"), "remove it")
		return o
	}
	o.Impose("cpuManagerPolicy", plain("static"), "remove it")
	o.Impose("cpuManagerReconcilePeriod", plain("5s"), "remove it")
	o.Impose("reservedSystemCPUs", p.reservedCPUs(release), "set spec.cpu.reserved")
	o.Fill("kubeReserved", "memory", "500Mi")
	o.Fill("systemReserved", "memory", "500Mi")
	o.Fill("evictionHard", "memory.available", "100Mi")
	if fillsEveryEviction.in(release) {
		o.Fill("evictionHard", "nodefs.available", "10%")
		o.Fill("evictionHard", "imagefs.available", "15%")
		o.Fill("evictionHard", "nodefs.inodesFree", "5%")
	}
	p.addTopology(&o)
	return o
}

// reservedCPUs returns an unknown value for a set that Faults finds fault with.
func (p *Profile) reservedCPUs(release target.Release) *source.Node {
	keys := []string{"reserved"}
	if p.mixesCPUs() {
		keys = append(keys, "shared")
	}
	if hasOVSCPUs.in(release) {
		keys = append(keys, "ovsDpdk")
	}
	written := p.spec.Get("cpu", "reserved")
	cpus := p.cpus(keys...)
	switch {
	case cpus.IsEmpty() && written != nil && written.Unknown:
		return written
	case cpus.IsEmpty() || written == nil:
		return unknown()
	case len(keys) > 1:
		return source.New(source.String, cpus.String(), written.Span())
	}
	return written
}

func unknown() *source.Node {
	n := plain(unknownContent)
	n.Unknown = true
	return n
}

func (p *Profile) addTopology(o *kubelet.Overlay) {
	const hint = "set spec.numa.topologyPolicy"
	policy := p.spec.Get("numa", "topologyPolicy")
	if !policy.IsSet() || policy.Value == "" && !policy.Unknown {
		o.Impose("topologyManagerPolicy", plain("best-effort"), hint)
		return
	}
	o.ImposeAs("topologyManagerPolicy", "spec.numa.topologyPolicy", policy, hint)
	if policy.Unknown {
		o.Impose("memoryManagerPolicy", unknown(), "")
	}
	if !lists.Get("strict-topologies").Has(policy.Value) {
		return
	}
	o.Impose("memoryManagerPolicy", plain("Static"), "remove it")
	if !o.Base.Get("reservedMemory").IsSet() {
		o.Impose("reservedMemory", reservedMemory(o), "")
	}
	if policy.Value == "single-numa-node" {
		o.Fill("cpuManagerPolicyOptions", "full-pcpus-only", "true")
	}
}

// memoryAmounts returns the values that reservedMemory must add up to.
func memoryAmounts(settings *source.Node) []*source.Node {
	return []*source.Node{
		settings.Get("kubeReserved", "memory"),
		settings.Get("systemReserved", "memory"),
		settings.Get("evictionHard", "memory.available"),
	}
}

// reservedMemory puts all of it on the first NUMA node, which every machine has.
func reservedMemory(o *kubelet.Overlay) *source.Node {
	var sum resource.Quantity
	for _, amount := range memoryAmounts(o.Tree()) {
		quantity, valid := schema.ParseQuantity(amount.Str())
		if !valid || o.Incomplete {
			return unknown()
		}
		sum.Add(quantity)
	}
	first := mapOf("numaNode", source.New(source.Int, "0", source.Span{}))
	return listOf([]*source.Node{first.With("limits", mapOf("memory", plain(sum.String())))})
}
