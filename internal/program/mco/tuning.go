package mco

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

// setArguments gives the pool the kernel arguments of the TuneD profile that an object recommends by those labels,
// as the MachineConfig 50-nto-POOL. They replace those of an earlier call. A dump's own one of that name stays.
func (p *Pool) setArguments(from *input.Object, labels label.Set, arguments []*source.Node) {
	made := tuning.ArgumentsConfig(p.Name, from, labels, arguments)
	isNamesake := func(o *input.Object) bool { return o.Name == made.Name }
	p.MachineConfigs = slices.DeleteFunc(p.MachineConfigs, func(o *input.Object) bool { return isNamesake(o) && o.MadeFrom() != nil })
	if len(arguments) > 0 && !slices.ContainsFunc(p.MachineConfigs, isNamesake) {
		p.MachineConfigs = append(p.MachineConfigs, made)
		p.MachineConfigs = p.inOrder(p.Target.NewestRelease())
	}
}

func (p *Pool) forTuning() tuning.Pool {
	return tuning.Pool{Name: p.Name, Object: p.Object, Stock: IsStock(p.Name), Labels: p.Labels, Configs: p.selector}
}

// TuningPools returns the pools as the tuning operator sees them.
func TuningPools(pools []*Pool) []tuning.Pool {
	seen := make([]tuning.Pool, len(pools))
	for i, p := range pools {
		seen[i] = p.forTuning()
	}
	return seen
}

// assignProfile gives the pools what a PerformanceProfile generates, less what the input has already, as a dump does.
func (x poolIndex) assignProfile(c *input.Cluster, profile *tuning.Profile) {
	pools := x.all
	found, hasHome := profile.Home(TuningPools(pools))
	if !hasHome || profile.Partial {
		return
	}
	home := pools[slices.IndexFunc(pools, func(p *Pool) bool { return p.Name == found.Name })]
	if home.Profile != nil {
		// The webhook refuses a second one.
		return
	}
	home.Profile = profile
	release := c.Target.NewestRelease()
	if !hasObject(c, "MachineConfig", profile.ConfigName()) {
		x.assign(profile.MachineConfig(release))
	}
	if hasObject(c, "KubeletConfig", profile.KubeletConfigName()) {
		return
	}
	labels := profile.PoolLabels()
	if labels == nil {
		labels = home.Labels
	}
	made := profile.KubeletConfig(release, labels)
	x.assign(made)
	if !slices.ContainsFunc(pools, func(p *Pool) bool { return p.Takes(made) }) {
		// The pool may get the label by hand.
		home.KubeletConfigs = append(home.KubeletConfigs, made)
	}
}

func hasObject(c *input.Cluster, kind, name string) bool {
	return slices.ContainsFunc(c.Objects, func(o *input.Object) bool { return o.Name == name && o.IsMCO(kind) })
}

func (p *Pool) tuneByProfile() {
	if p.Profile != nil && p.Profile.GetsArguments(TuningPools(p.peers)) {
		p.setArguments(p.Profile.Object, p.Profile.ConfigLabels(), p.Profile.KernelArguments(p.Target.NewestRelease(), p.Name))
	}
}

// HomelessProfiles returns the PerformanceProfiles that tune none of the pools, and whose MachineConfig the input lacks.
func HomelessProfiles(c *input.Cluster, pools []*Pool) []*tuning.Profile {
	profiles := tuning.Profiles(c)
	if len(profiles) == 0 {
		return nil
	}
	placed := map[string]bool{}
	for _, o := range c.Objects {
		placed[o.Name] = placed[o.Name] || o.IsMCO("MachineConfig")
	}
	atHome := map[*input.Object]bool{}
	for _, p := range pools {
		if p.Profile != nil {
			atHome[p.Profile.Object] = true
		}
	}
	return slices.DeleteFunc(profiles, func(p *tuning.Profile) bool { return atHome[p.Object] || placed[p.ConfigName()] })
}

// profileSettings returns what Settings has for a PerformanceProfile.
func (p *Pool) profileSettings(profile *tuning.Profile) *source.Node {
	if !p.selector.Selects(profile.ConfigLabels()) {
		return nil
	}
	isMade := func(o *input.Object) bool { return o.MadeFrom() == profile.Object && o.Config != nil }
	return profile.Unmodelled(!slices.ContainsFunc(p.MachineConfigs, isMade))
}

// LiveSettings returns the pool's PerformanceProfiles, each with the part of it that TuneD applies to running nodes.
func (p *Pool) LiveSettings() map[*input.Object]*source.Node {
	settings := map[*input.Object]*source.Node{}
	for _, profile := range tuning.Profiles(p.cluster) {
		if part := profile.Live(); part != nil && p.selector.Selects(profile.ConfigLabels()) {
			settings[profile.Object] = part
		}
	}
	return settings
}
