package mcorule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var faults = rule.Shared(func(p *rule.Pass) []mco.ObjectFault { return mco.Faults(p.Cluster, p.Pools) })

// advice completes one of the model's faults: it adds the hint, and may change the rest.
type advice func(*target.Set, *mco.ObjectFault)

// hint is the advice that is the same for every fault of a rule.
func hint(text string) advice {
	return func(_ *target.Set, f *mco.ObjectFault) { f.Hint = text }
}

// forFaults returns a check that reports the model's faults of some codes.
func forFaults(complete advice, codes ...fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, f := range faults(p) {
			if slices.Contains(codes, f.Code) {
				advised := f
				complete(p.Cluster.Target, &advised)
				p.Report(advised.Fault)
			}
		}
	}
}
