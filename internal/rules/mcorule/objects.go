package mcorule

import (
	"iter"
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// written yields the objects of some of the operator's kinds, less those that it made itself.
func written(p *rule.Pass, kinds ...string) iter.Seq[*input.Object] {
	return func(yield func(*input.Object) bool) {
		for _, o := range p.Cluster.Objects {
			if slices.ContainsFunc(kinds, o.IsMCO) && !mco.IsGenerated(o) && !yield(o) {
				return
			}
		}
	}
}

// isWhole reports whether what an object leaves out is missing. A patch is
// not whole, and a hosted cluster's NodePool supplies the pool of what its ConfigMaps hold.
func isWhole(o *input.Object) bool {
	return !o.Partial && (o.Wrapper == nil || o.Wrapper.Kind != "ConfigMap")
}

// taken holds the objects that some pool takes.
var taken = rule.Shared(func(p *rule.Pass) map[*input.Object]bool {
	objects := map[*input.Object]bool{}
	for _, pool := range p.Pools {
		for _, o := range slices.Concat(pool.MachineConfigs, pool.KubeletConfigs, pool.RuntimeConfigs) {
			objects[o] = true
		}
	}
	return objects
})

// knowsEveryPool reports whether a pool that the input lacks is missing.
var knowsEveryPool = rule.Shared(func(p *rule.Pass) bool {
	return p.Cluster.Complete && !slices.ContainsFunc(p.Pools, func(pool *mco.Pool) bool {
		return pool.Object != nil && (pool.Object.Partial || pool.Object.Root.HasUnknown())
	})
})
