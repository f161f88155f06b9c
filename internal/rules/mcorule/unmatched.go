package mcorule

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var unmatchedSelector = &rule.Rule{
	ID:       "mco/unmatched-selector",
	Severity: fault.Warning,
	Summary:  "A pool selector matches no pool",
	Explanation: `machineConfigPoolSelector is matched against the labels of the pool object, not those of its nodes or
its MachineConfigs. From OpenShift 4.6 a stock pool has pools.operator.machineconfiguration.openshift.io/NAME, with an
empty value. Any other label may have been put on by hand, so unless the input is complete only a near miss is reported.`,
	Bad:  kubeletSpec + pools + `node-role.kubernetes.io/worker: ""`,
	Good: kubeletSpec + forWorkers,
	Check: func(p *rule.Pass) {
		for o, selector := range unmatched(p) {
			if _, impossible := conflictIn(selector); len(selector) > 0 && !impossible && !mco.IsLive(o) {
				checkUnmatched(p, selector)
			}
		}
		checkPoolLabelExists(p)
	},
}

func checkUnmatched(p *rule.Pass, selector label.Selector) {
	finding := fault.Fault{Outcome: fault.Fails, Doubt: fault.Unsure, At: selector[0].At, Effect: findsNoPool}
	for _, r := range selector {
		if hint := nearLabel(p, r); hint != "" {
			finding.At = r.At
			finding.Hint = hint
			break
		}
	}
	if finding.Hint == "" && knowsEveryPool(p) {
		finding.Hint = "select a label that a pool has, such as " + workerLabel + ", or put this one on the pool"
	}
	if finding.Hint != "" {
		finding.Message = selectorKey + " " + say.Quote(selector.String()) + " matches no pool's labels"
		p.Report(finding)
	}
}

// nearLabel says what to write, if a requirement that no pool meets is a near miss of a pool's label.
func nearLabel(p *rule.Pass, r label.Requirement) string {
	meets := func(pool *mco.Pool) bool { return r.Matches(pool.Labels) }
	if !r.NeedsLabel() || slices.ContainsFunc(p.Pools, meets) {
		return ""
	}
	for _, pool := range p.Pools {
		own := mco.PoolLabel + pool.Name
		stock := mco.IsStock(pool.Name)
		forNodes := r.Key == label.NodeRole+pool.Name || r.Key == mco.RoleLabel && slices.Equal(r.Values, []string{pool.Name})
		switch {
		case stock && r.Key == own:
			return "write " + own + `: "", with an empty value`
		case stock && forNodes:
			return "write " + own + `: "", which the pool itself has`
		case (r.Key == own || forNodes) && pool.Object != nil && isWhole(pool.Object) && !pool.Object.Labels().HasUnknown():
			return "add this label to " + mco.Describe(pool.Object) + ": a custom pool has only the labels that it is given"
		}
	}
	return nearSpelling(p, r)
}

func nearSpelling(p *rule.Pass, r label.Requirement) string {
	if name, namesPool := strings.CutPrefix(r.Key, mco.PoolLabel); namesPool {
		singular := strings.TrimSuffix(strings.ToLower(name), "s")
		if mco.IsStock(meantRole(name, nil)) || mco.IsStock(singular) && !mco.IsStock(name) {
			return "write " + mco.PoolLabel + "master or " + mco.PoolLabel + "worker"
		}
		return ""
	}
	for _, pool := range p.Pools {
		key, found := spelling.Nearest(r.Key, maps.Keys(pool.Labels))
		// Labels that differ in a digit are those of different pools.
		if found && !pool.Labels.Has(r.Key) && !strings.ContainsAny(key+r.Key, "0123456789") {
			return "write " + key + ": " + say.Quote(pool.Labels[key]) + ", which pool " + pool.Name + " has"
		}
	}
	return ""
}

// checkPoolLabelExists is for the releases whose stock pools had no label with their name.
func checkPoolLabelExists(p *rule.Pass) {
	t := p.Cluster.Target
	if !t.Known.Release || mco.LabelsPools.In(t.Releases[0]) {
		return
	}
	reach := t.OnRelease(mco.LabelsPools.NotIn)
	for _, pool := range p.Pools {
		for _, o := range slices.Concat(pool.KubeletConfigs, pool.RuntimeConfigs) {
			f := o.Root.Get("spec", selectorKey, "matchLabels").Field(mco.PoolLabel + pool.Name)
			if f.Key != nil && pool.Object == nil {
				p.Report(fault.Fault{
					At:      f.Key.Span(),
					Outcome: fault.Fails,
					Reach:   &reach,
					Doubt:   fault.Unsure,
					Message: selectorKey + " asks for " + say.Quote(f.Key.Value) + ", which the pool does not have" + reach.Where,
					Effect:  findsNoPool,
					Hint:    "put the label on the pool with oc label",
				})
			}
		}
	}
}
