package mco

import (
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuned"
)

// ForTuned returns the pool as the Node Tuning Operator sees it.
func (p *Pool) ForTuned() tuned.Pool {
	return tuned.Pool{Name: p.Name, Configs: p.selector, Nodes: p.forTuning().Nodes()}
}

// tune gives each pool the kernel arguments of the Tuned that wins there.
func tune(c *input.Cluster, pools []*Pool) {
	if !slices.ContainsFunc(c.Objects, tuned.IsTuned) {
		return
	}
	seen := make([]tuned.Pool, len(pools))
	for i, pool := range pools {
		seen[i] = pool.ForTuned()
	}
	boots := tuned.Boots(c, seen)
	for _, pool := range pools {
		if boot, has := boots[pool.Name]; has {
			pool.Tune(boot.From, boot.Labels, boot.Arguments)
		}
	}
}
