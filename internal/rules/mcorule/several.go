package mcorule

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var severalKubeletConfigs = &rule.Rule{
	ID:       "mco/several-kubelet-configs",
	Severity: fault.Warning,
	Summary:  "A pool has more than one KubeletConfig",
	Explanation: `KubeletConfigs do not combine. Each gives a whole kubelet.conf, and the one that was created last
replaces the others, all of which still report success. From OpenShift 4.10 a second one stops the install.
A PerformanceProfile generates one, so beside a profile the settings belong in its annotation kubeletconfig.experimental.`,
	Bad: kubeletSpec + forWorkers + "\n-- logs.yaml --" + header +
		"KubeletConfig\nmetadata:\n  name: logs\nspec:\n  kubeletConfig:\n    containerLogMaxFiles: 8" + forWorkers,
	Good: kubeletSpec + "\n    containerLogMaxFiles: 8" + forWorkers,
	Check: func(p *rule.Pass) {
		for _, rivals := range rivalsOf(p, "KubeletConfig") {
			rivals.check(p, func(loser, winner *input.Object) []string {
				return differing(loser.Root.Get("spec", "kubeletConfig"), winner.Root.Get("spec", "kubeletConfig"), true)
			})
		}
	},
}

var severalRuntimeConfigs = &rule.Rule{
	ID:       "mco/several-runtime-configs",
	Severity: fault.Warning,
	Summary:  "A pool's ContainerRuntimeConfigs conflict",
	Explanation: `On a running cluster different fields combine, and of one field the value that was created last wins.
From OpenShift 4.10 a second ContainerRuntimeConfig for a pool stops the install.`,
	Bad:  runtimeSpec + "logLevel: info\n" + debugRuntime,
	Good: runtimeSpec + "overlaySize: 10G\n" + debugRuntime,
	Check: func(p *rule.Pass) {
		for _, rivals := range rivalsOf(p, "ContainerRuntimeConfig") {
			rivals.check(p, func(loser, winner *input.Object) []string {
				return differing(mco.RuntimeSettings(loser.Root), mco.RuntimeSettings(winner.Root), false)
			})
		}
	},
}

const debugRuntime = "-- debug.yaml --" + header + "ContainerRuntimeConfig\nmetadata:\n  name: debug\nspec:" +
	forWorkers + "\n  containerRuntimeConfig:\n    logLevel: debug"

// rivals are the objects of one kind for one pool, the winner last.
type rivals struct {
	pool    string
	objects []*input.Object
}

// rivalsOf also groups the objects that have the same selector for a pool outside the input.
func rivalsOf(p *rule.Pass, kind string) []rivals {
	var all []rivals
	for _, pool := range p.Pools {
		objects := pool.KubeletConfigs
		if kind != "KubeletConfig" {
			objects = pool.RuntimeConfigs
		}
		if len(objects) > 1 {
			all = append(all, rivals{"pool " + pool.Name, objects})
		}
	}
	index := map[string]int{}
	add := func(o *input.Object, selector label.Selector) {
		if o.Kind != kind || len(selector) == 0 || p.Cluster.Complete {
			return
		}
		name := "the pool " + say.Quote(selector.String())
		if _, found := index[name]; !found {
			index[name] = len(all)
			all = append(all, rivals{pool: name})
		}
		all[index[name]].objects = append(all[index[name]].objects, o)
	}
	for _, profile := range mco.HomelessProfiles(p.Cluster, p.Pools) {
		if labels := profile.PoolLabels(); labels != nil && !profile.Partial {
			made := profile.KubeletConfig(p.Cluster.Target.NewestRelease(), labels)
			add(made, mco.PoolSelector(made))
		}
	}
	for o, selector := range unmatched(p) {
		add(o, selector)
	}
	return all
}

// check reports the winner. lost returns the settings of an earlier object that a later one undoes.
func (r rivals) check(p *rule.Pass, lost func(loser, winner *input.Object) []string) {
	// Objects of one name are copies or patches of each other.
	named := map[string]bool{}
	objects := slices.DeleteFunc(slices.Clone(r.objects), func(o *input.Object) bool {
		repeated := named[o.Name]
		named[o.Name] = true
		return repeated || !isWhole(o)
	})
	// What the tuning operator generates is not the one to change.
	generated := slices.DeleteFunc(slices.Clone(objects), func(o *input.Object) bool { return !tuning.IsGenerated(o) })
	objects = slices.Concat(generated, slices.DeleteFunc(objects, tuning.IsGenerated))
	if len(objects) < 2 || len(generated) == len(objects) {
		return
	}
	winner := objects[len(objects)-1]
	finding := fault.Fault{
		At:      winner.At(),
		Outcome: fault.Fails,
		Hint:    "put all the pool's settings in one " + winner.Kind,
	}
	if len(generated) > 0 {
		finding.Hint = "remove it, and put its kubeletConfig as JSON in the PerformanceProfile's annotation kubeletconfig.experimental"
	}
	second := func(other *input.Object) string {
		return fmt.Sprintf("%s has multiple %ss: this one, and %s", r.pool, winner.Kind, mco.Describe(other))
	}
	stops := p.Cluster.Target.OnCluster(func(r target.Release, stage target.Stage) bool {
		return stage == target.Install && mco.GeneratesAtBootstrap.In(r)
	})
	stopped := finding
	stopped.Reach = &stops
	stopped.Age = fault.Invalid
	switch {
	case stopped.Severity() == fault.Error:
		finding = stopped
		finding.Message = second(objects[0])
		finding.Effect = "the operator takes only one during installation, and bootstrap stops" + stops.Where
	case len(objects) > mco.MostPerPool && p.Cluster.Complete:
		finding.Message = fmt.Sprintf("%s has %d %ss", r.pool, len(objects), winner.Kind)
		finding.Effect = fmt.Sprintf("the operator refuses all but the first %d", mco.MostPerPool)
	default:
		i := slices.IndexFunc(objects, func(o *input.Object) bool { return len(lost(o, winner)) > 0 })
		if i < 0 {
			return
		}
		finding.Outcome = fault.Unintended
		finding.Message = second(objects[i])
		finding.Effect = "they do not combine: if this one is created last, it overrides the other's " +
			say.List(lost(objects[i], winner))
		// A cluster runs like this already, so it is likely meant.
		if mco.IsLive(winner) {
			finding.Doubted(fault.Unlikely)
		}
	}
	p.Report(finding)
}

// differing returns the keys of a map to which another gives a different value.
// If the winner replaces the whole map, the keys that it lacks count too.
func differing(loser, winner *source.Node, replaces bool) []string {
	var keys []string
	for _, f := range loser.Entries() {
		other := winner.Get(f.Key.Value)
		if other == nil && replaces || other != nil && !bytes.Equal(other.AppendJSON(nil), f.Value.AppendJSON(nil)) {
			keys = append(keys, f.Key.Value)
		}
	}
	return keys
}
