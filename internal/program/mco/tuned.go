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
	boots := tuned.Boots(c, forTuned(pools))
	for _, pool := range pools {
		if boot, has := boots[pool.Name]; has {
			pool.setArguments(boot.From, boot.Labels, boot.Arguments)
		}
	}
}

func forTuned(pools []*Pool) []tuned.Pool {
	seen := make([]tuned.Pool, len(pools))
	for i, pool := range pools {
		seen[i] = pool.ForTuned()
	}
	return seen
}

// Tunings is tuned.Applications for the pools.
func Tunings(c *input.Cluster, pools []*Pool) (map[string]tuned.Applied, []tuned.Unused) {
	if !slices.ContainsFunc(c.Objects, tuned.IsTuned) {
		return nil, nil
	}
	return tuned.Applications(c, forTuned(pools))
}
