package mco

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Role returns an object's role label, or "".
func Role(o *input.Object) string { return o.Labels().Get(RoleLabel).Str() }

// selectsPools reports whether the object is a KubeletConfig or a ContainerRuntimeConfig.
func selectsPools(o *input.Object) bool {
	return o.IsMCO("KubeletConfig") || o.IsMCO("ContainerRuntimeConfig")
}

// PoolSelector returns the selector by which an object picks its pools.
func PoolSelector(o *input.Object) label.Selector {
	return label.ParseSelector(o.Root.Get("spec", "machineConfigPoolSelector"))
}

// IsRendered reports whether a MachineConfig is the operator's merge of a whole pool.
func IsRendered(o *input.Object) bool {
	return strings.HasPrefix(o.Name, "rendered-") && o.Labels().Get(RoleLabel) == nil
}

// RenderedFor returns the pool that a rendered MachineConfig was made for.
func RenderedFor(o *input.Object) string {
	for _, owner := range o.Root.Get("metadata", "ownerReferences").List() {
		if owner.Get("kind").Str() == "MachineConfigPool" {
			return owner.Get("name").Str()
		}
	}
	name := strings.TrimPrefix(o.Name, "rendered-")
	if hash := strings.LastIndexByte(name, '-'); hash > 0 && len(name)-hash > len("-0123456789abcdef") {
		return name[:hash]
	}
	return name
}

// IsGenerated reports whether the operator made the MachineConfig.
func IsGenerated(o *input.Object) bool {
	return IsRendered(o) || o.Annotation(input.GeneratedBy) != nil && (IsLive(o) || HasStockName(o))
}

// IsLive reports whether the object was read from a cluster, and so has been applied. An update of one has not.
func IsLive(o *input.Object) bool {
	return o.Replaces == nil && (o.Origin == input.Dumped || o.HasServerFields())
}

// keepsInstalled reports whether the cluster has already all that only an install can apply of a MachineConfig.
func keepsInstalled(o *input.Object) bool {
	if o.Replaces == nil {
		return IsLive(o)
	}
	installed := func(o *input.Object) *source.Node {
		config := o.Root.Get("spec", "config")
		return config.With("ignition", nil).With("systemd", nil).With("storage", config.Get("storage").With("files", nil))
	}
	return source.Equal(installed(o), installed(o.Replaces))
}

// HasStockName reports whether a MachineConfig is named as one that the operator writes for its role.
func HasStockName(o *input.Object) bool {
	number, rest, _ := strings.Cut(o.Name, "-")
	rest, ownRole := strings.CutPrefix(rest, Role(o))
	switch {
	case !ownRole:
		return false
	case number == "00":
		return rest == "" && IsStock(Role(o))
	case number == "01":
		return (rest == "-kubelet" || rest == "-container-runtime") && IsStock(Role(o))
	}
	subject, generated := strings.CutPrefix(strings.TrimRight(rest, "-0123456789"), "-generated-")
	return generated && lists.Get("generated.numbers").Has(number) && lists.Get("generated.subjects").Has(subject)
}

// IsPaused reports whether the input pauses the pool, which holds every change back.
func (p *Pool) IsPaused() bool {
	return p.Object != nil && p.Object.Root.Get("spec", "paused").IsTrue()
}

// isConfig reports whether the object is the cluster's one object of a kind in an OpenShift group.
func isConfig(o *input.Object, group, kind string) bool {
	return o.Kind == kind && o.Group == group+".openshift.io" && o.Name == "cluster"
}
