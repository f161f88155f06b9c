// Package tuning models what the Node Tuning Operator does with a PerformanceProfile:
// what it refuses, and the objects that it generates.
package tuning

import (
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	group     = "performance.openshift.io"
	kind      = "PerformanceProfile"
	roleLabel = input.MCOGroup + "/role"
	// Priority is the one at which the generated Tuned recommends its profile. The lowest wins.
	Priority = 20
)

// Profile is a PerformanceProfile.
type Profile struct {
	*input.Object
	cluster *input.Cluster
	spec    *source.Node
	// configs returns the cluster's own objects of config.openshift.io, by kind.
	configs func() map[string]*source.Node
}

// IsProfile reports whether the object is a PerformanceProfile.
func IsProfile(o *input.Object) bool { return o.Kind == kind && o.Group == group }

// ProfileOf returns the PerformanceProfile that an object of the cluster is, or nil.
func ProfileOf(c *input.Cluster, o *input.Object) *Profile {
	if !IsProfile(o) {
		return nil
	}
	return &Profile{Object: o, cluster: c, spec: o.Root.Get("spec"), configs: sync.OnceValue(func() map[string]*source.Node {
		configs := map[string]*source.Node{}
		for _, o := range c.Objects {
			if o.Group == "config.openshift.io" && o.Name == "cluster" {
				configs[o.Kind] = o.Root
			}
		}
		return configs
	})}
}

// Profiles returns the PerformanceProfiles of a cluster, patches included.
func Profiles(c *input.Cluster) (profiles []*Profile) {
	for _, o := range c.Objects {
		if p := ProfileOf(c, o); p != nil {
			profiles = append(profiles, p)
			p.configs = profiles[0].configs
		}
	}
	return profiles
}

// TunedName returns the name of the generated Tuned, and of the TuneD profile that it recommends.
func (p *Profile) TunedName() string { return "openshift-node-performance-" + p.Name }

// TunedProfiles returns the names of the TuneD profiles that the generated Tuned defines, TunedName first.
func (p *Profile) TunedProfiles(release target.Release) []string {
	names := []string{p.TunedName()}
	add := func(variant string) { names = append(names, "openshift-node-performance-"+variant+"-"+p.Name) }
	if hasRealTimeProfile.in(release) {
		add("rt")
	}
	if hasVendorProfiles.in(release) {
		for vendor := range lists.Get("vendors").All() {
			add(vendor)
		}
	}
	return names
}

// ConfigLabels returns the labels of the generated MachineConfigs, by which the TuneD
// profile is recommended too. They are nil if the profile does not say, or has a placeholder there.
func (p *Profile) ConfigLabels() label.Set {
	if written := p.spec.Get("machineConfigLabel"); written.IsSet() {
		return knownLabels(written)
	}
	for _, f := range p.spec.Get("nodeSelector").Entries() {
		if role, found := roleIn(f.Key.Value); found && !f.Key.Unknown {
			return label.Set{roleLabel: role}
		}
	}
	return nil
}

// Role returns the role among ConfigLabels, or "".
func (p *Profile) Role() string { return p.ConfigLabels()[roleLabel] }

// PoolLabels returns the labels by which the profile itself aims its KubeletConfig, or nil.
func (p *Profile) PoolLabels() label.Set { return knownLabels(p.spec.Get("machineConfigPoolSelector")) }

// roleIn splits a label's key as the operator does, whatever the domain.
func roleIn(key string) (role string, found bool) {
	_, role, found = strings.Cut(key, "/")
	return role, found && !strings.Contains(role, "/")
}

func knownLabels(n *source.Node) label.Set {
	if !n.Is(source.Map) || n.HasUnknown() {
		return nil
	}
	return label.SetOf(n)
}

// IsGenerated reports whether the tuning operator made the object: here, or in the cluster that it was read from.
func IsGenerated(o *input.Object) bool {
	for _, owner := range o.Root.Get("metadata", "ownerReferences").List() {
		if owner.Get("kind").Str() == kind {
			return true
		}
	}
	return o.MadeFrom() != nil || o.Labels().Get(group+"/weak-owner-reference-name") != nil
}
