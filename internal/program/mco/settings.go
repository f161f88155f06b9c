package mco

import (
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Settings returns the other objects that end up in the pool's MachineConfigs, each with the part of it that does.
func (p *Pool) Settings() map[*input.Object]*source.Node {
	settings := map[*input.Object]*source.Node{}
	for _, o := range p.cluster.Objects {
		var part *source.Node
		spec := o.Root.Get("spec")
		switch {
		case tuning.IsProfile(o):
			part = p.profileSettings(tuning.ProfileOf(p.cluster, o))
		case isConfig(o, "config", "Node") && p.Base() == Worker:
			part = only(spec, "cgroupMode", "workerLatencyProfile")
		case isConfig(o, "config", "Node"):
			part = only(spec, "cgroupMode")
		case isConfig(o, "config", "FeatureGate"), isConfig(o, "config", "Proxy"), isConfig(o, "config", "APIServer"):
			part = nodeKinds()[o.Kind].partOf(o)
		case o.Kind == "ClusterVersion" && ReachesNodes(o):
			part = only(spec.Get("desiredUpdate"), "version", "image")
		}
		if part != nil {
			settings[o] = part
		}
	}
	return settings
}
