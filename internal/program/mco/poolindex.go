package mco

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
)

// poolIndex finds the pools that an object may be for, so that it is not held against each of a great many.
type poolIndex struct {
	all []*Pool
	// asking has the pools by each label that meets one requirement of their selector, and open those with no such list.
	asking map[labelValue][]*Pool
	open   []*Pool
	// having has them by their own labels.
	having map[labelValue][]*Pool
}

type labelValue struct{ key, value string }

// fewPools are quicker to go through than to index.
const fewPools = 8

func indexPools(pools []*Pool) poolIndex {
	x := poolIndex{all: pools}
	if len(pools) <= fewPools {
		return x
	}
	x.asking, x.having = map[labelValue][]*Pool{}, map[labelValue][]*Pool{}
	for _, pool := range pools {
		wanted := oneOfWhich(pool.selector)
		if wanted == nil {
			x.open = append(x.open, pool)
		}
		for _, l := range wanted {
			x.asking[l] = append(x.asking[l], pool)
		}
		for key, value := range pool.Labels {
			x.having[labelValue{key, value}] = append(x.having[labelValue{key, value}], pool)
		}
	}
	return x
}

// oneOfWhich returns the values of one label, of which all that a selector matches has one. It is nil if there are none.
func oneOfWhich(selector label.Selector) (labels []labelValue) {
	i := slices.IndexFunc(selector, func(r label.Requirement) bool { return r.Operator == label.In })
	if i < 0 {
		return nil
	}
	for _, value := range slices.Compact(slices.Sorted(slices.Values(selector[i].Values))) {
		labels = append(labels, labelValue{selector[i].Key, value})
	}
	return labels
}

// candidates returns, once each, the pools that take an object, and perhaps others.
func (x poolIndex) candidates(o *input.Object) (pools []*Pool) {
	if len(x.all) <= fewPools {
		return x.all
	}
	if selectsPools(o) {
		wanted := oneOfWhich(PoolSelector(o))
		if wanted == nil {
			return x.all
		}
		for _, l := range wanted {
			pools = append(pools, x.having[l]...)
		}
		return pools
	}
	for key, value := range label.SetOf(o.Labels()) {
		pools = append(pools, x.asking[labelValue{key, value}]...)
	}
	return append(pools, x.open...)
}

// assign gives an object to the pools that it is for.
func (x poolIndex) assign(o *input.Object) {
	switch {
	case o.IsMCO("MachineConfig"):
		own := label.SetOf(o.Labels())
		for _, pool := range x.candidates(o) {
			if pool.selector.Selects(own) && !IsRendered(o) {
				pool.MachineConfigs = append(pool.MachineConfigs, o)
			}
		}
	case selectsPools(o):
		selector := PoolSelector(o)
		for _, pool := range x.candidates(o) {
			if !selector.Selects(pool.Labels) {
				continue
			}
			if o.Kind == "KubeletConfig" {
				pool.KubeletConfigs = append(pool.KubeletConfigs, o)
			} else {
				pool.RuntimeConfigs = append(pool.RuntimeConfigs, o)
			}
		}
	}
}
