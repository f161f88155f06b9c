package mcorule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var uninheritedKubeletConfig = &rule.Rule{
	ID:       "mco/uninherited-kubelet-config",
	Severity: fault.Warning,
	Summary:  "A KubeletConfig for the workers does not reach a custom pool",
	Explanation: `A custom pool inherits the worker's MachineConfigs, and up to OpenShift 4.14 its kubelet's settings too.
From 4.15 the kubelet.conf that is generated for the custom pool replaces the worker's, and no status says so. A pool with
a KubeletConfig or PerformanceProfile of its own is not reported. With no release known this is an info, unless the
KubeletConfig selects the masters too, and so is meant for every node.`,
	Bad: "--openshift 4.17\n" + soundPool + kubeletSpec + forWorkers,
	Good: "--openshift 4.17\n" + soundPool + kubeletSpec + "\n  machineConfigPoolSelector:\n    matchExpressions:\n" +
		"    - {key: pools.operator.machineconfiguration.openshift.io/master, operator: DoesNotExist}",
	Check: func(p *rule.Pass) {
		for _, pool := range p.Pools {
			// The last one is what a custom pool would inherit.
			if last := len(pool.KubeletConfigs) - 1; pool.Name == mco.Worker && last >= 0 {
				checkInheritance(p, pool.KubeletConfigs[last])
			}
		}
	},
}

func checkInheritance(p *rule.Pass, o *input.Object) {
	t := p.Cluster.Target
	if !isWhole(o) || tuning.IsGenerated(o) || len(o.Root.Get("spec", "kubeletConfig").Entries()) == 0 {
		return
	}
	var missed []string
	for _, pool := range p.Pools {
		if pool.HasOwnKubelet(t.NewestRelease()) && len(pool.KubeletConfigs) == 0 && !pool.Object.Root.HasUnknown() {
			missed = append(missed, pool.Name)
		}
	}
	if len(missed) == 0 {
		return
	}
	reach := t.OnRelease(mco.MergesWorkerFirst.In)
	finding := fault.Fault{
		At:      o.Root.Nearest("spec", selectorKey),
		Outcome: fault.Unintended,
		Reach:   &reach,
		Message: "this KubeletConfig selects the worker pool, and no custom pool inherits it" + reach.Where,
		Effect:  "the nodes of " + say.List(missed) + " keep the stock settings, since their own generated kubelet.conf overrides it",
		Hint:    "if they need the settings, select those pools too, by a label that each has; their nodes then reboot",
	}
	forAll := slices.ContainsFunc(p.Pools, func(pool *mco.Pool) bool { return pool.Name == mco.Master && pool.Takes(o) })
	if mco.IsLive(o) || !t.Known.Release && !forAll {
		finding.Doubted(fault.Unlikely)
	}
	p.Report(finding)
}
