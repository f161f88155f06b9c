package mcorule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var faults = rule.Shared(func(p *rule.Pass) []mco.Fault { return mco.Faults(p.Cluster, p.Pools) })

// advise completes a finding: it adds the hint, and may change the rest.
type advise func(*rule.Pass, mco.Fault, *fault.Fault)

// hint is the advice that is the same for every fault of a rule.
func hint(text string) advise {
	return func(_ *rule.Pass, _ mco.Fault, finding *fault.Fault) { finding.Hint = text }
}

// forFaults returns a check that reports the faults of some kinds, wherever they hold.
func forFaults(complete advise, kinds ...mco.Kind) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, f := range faults(p) {
			// What a cluster holds already went in at install, where it is allowed.
			if !slices.Contains(kinds, f.Kind) || isDayTwoOnly(f) && mco.IsLive(f.Object) {
				continue
			}
			reach := f.Reach(p.Cluster.Target)
			if reach.Extent == target.Nowhere {
				continue
			}
			finding := fault.Fault{Outcome: rule.Failure(reach), At: f.At, Message: f.Sentence(say.Quote) + reach.Where, Effect: effect(p.Cluster.Target, f.Effect)}
			if f.Effect == mco.Dropped {
				finding.Outcome = rule.Loss(reach)
			}
			if isDayTwoOnly(f) && len(p.Cluster.Target.Stages) == 1 && !p.Cluster.Install {
				finding.Message = f.Sentence(say.Quote) + " on a running cluster" + reach.Where
			}
			complete(p, f, &finding)
			p.Report(finding)
		}
	}
}

func isDayTwoOnly(f mco.Fault) bool {
	return f.Effect == mco.Irreconcilable || f.Kind == mco.Section
}

func effect(t *target.Set, e mco.Effect) string {
	install := slices.Equal(t.Stages, []target.Stage{target.Install})
	switch {
	case e == mco.Dropped:
		return ""
	case e == mco.Degrades:
		return "the machine config daemon fails on it, and the node is degraded"
	case e == mco.Irreconcilable:
		return "the change is refused as unreconcilable, and the pool is degraded"
	case install:
		return "the operator fails on it while the cluster is installed, and the pool gets no config"
	case e == mco.Rejected:
		return "the operator refuses the object, and applies none of it"
	}
	return "the pool is degraded, and renders no new config"
}

// describe names another object than the one that a finding is in.
func describe(o *input.Object) string {
	return o.Kind + " " + say.Quote(o.Name) + " in " + o.At().File()
}
