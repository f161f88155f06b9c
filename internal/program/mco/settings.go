package mco

import (
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Settings returns the other objects that end up in the pool's MachineConfigs, each with the part of it that does.
func (p *Pool) Settings() map[*input.Object]*source.Node {
	settings := map[*input.Object]*source.Node{}
	for _, o := range p.cluster.Objects {
		var part *source.Node
		spec := o.Root.Get("spec")
		switch {
		case o.Kind == "PerformanceProfile" && p.TakesRole(profileRole(spec)):
			part = spec
		case isConfig(o, "config", "Node") && p.Base() == Worker:
			part = only(spec, "cgroupMode", "workerLatencyProfile")
		case isConfig(o, "config", "Node"):
			part = only(spec, "cgroupMode")
		case isConfig(o, "config", "FeatureGate"):
			part = only(spec, "featureSet", "customNoUpgrade")
		case isConfig(o, "config", "Proxy"):
			part = only(spec, "httpProxy", "httpsProxy", "noProxy")
		case isConfig(o, "config", "APIServer"):
			part = only(spec, "tlsSecurityProfile")
		}
		if part != nil {
			settings[o] = part
		}
	}
	return settings
}

// profileRole returns the role of the MachineConfig that a PerformanceProfile becomes.
func profileRole(spec *source.Node) string {
	if role := spec.Get("machineConfigLabel", RoleLabel); role != nil {
		return role.Value
	}
	for _, f := range spec.Get("nodeSelector").Entries() {
		if role, found := strings.CutPrefix(f.Key.Value, "node-role.kubernetes.io/"); found {
			return role
		}
	}
	return ""
}
