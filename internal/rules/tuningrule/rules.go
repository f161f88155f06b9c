// Package tuningrule holds the tuning/ rules on PerformanceProfiles: what the Node Tuning Operator refuses or fails on.
package tuningrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{notInRelease, selector, sameNodes, hugePages, netDevice, hints, noPool, unfitPool, sharedLabel}

var faults = rule.Shared(func(p *rule.Pass) (all []fault.Fault) {
	profiles := tuning.Profiles(p.Cluster)
	if len(profiles) == 0 {
		return nil
	}
	for _, profile := range profiles {
		all = append(all, profile.Faults()...)
	}
	return append(all, tuning.ClusterFaults(p.Cluster, mco.TuningPools(p.Pools))...)
})

func check(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) { p.ReportCodes(faults(p), code) }
}
