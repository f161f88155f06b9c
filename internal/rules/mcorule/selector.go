package mcorule

import (
	"iter"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	selectorKey = "machineConfigPoolSelector"
	findsNoPool = "the operator finds no MachineConfigPool, and applies the settings to no node"
	workerLabel = mco.PoolLabel + mco.Worker + `: ""`
)

var invalidSelector = &rule.Rule{
	ID:       "mco/invalid-selector",
	Severity: fault.Error,
	Summary:  "A selector has an expression that Kubernetes cannot evaluate",
	Explanation: `The operator is In or NotIn, with values, or Exists or DoesNotExist, without. The API server takes
anything here, and the controller then fails with "invalid label selector".`,
	Bad:  infraPool + "operator: in\n      values: [worker, infra]",
	Good: soundPool,
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfigPool", "KubeletConfig", "ContainerRuntimeConfig") {
			for key := range lists.Get("selectors").All() {
				for _, r := range label.ParseSelector(o.Root.Get("spec", key)) {
					if r.Operator != "" && r.Validity() != label.Valid && !r.Node.HasUnknown() && !o.Partial {
						p.Report(invalidRequirement(key, r))
					}
				}
			}
		}
	},
}

func invalidRequirement(key string, r label.Requirement) fault.Fault {
	operator := r.Node.Get("operator")
	finding := fault.Fault{
		At:      operator.Span(),
		Outcome: fault.Fails,
		Message: "the operator " + say.Quote(r.Operator) + " in " + key,
		Effect:  `the controller fails with "invalid label selector"`,
		Hint:    "write " + say.Or(label.Operators()),
	}
	switch r.Validity() {
	case label.NeedsValues:
		finding.Message += " needs a list of values"
		finding.Hint = "add values, or use Exists"
	case label.TakesNoValues:
		finding.Message += " takes no values"
		finding.Hint = "remove values, or use In"
	default:
		finding.Message += " is not a valid label selector operator"
	}
	for _, meant := range label.Operators() {
		if meant != r.Operator && spelling.Same(meant, r.Operator) {
			finding.Hint = say.Correct(r.Operator, meant)
			finding.Fix = operator.Replace(meant)
		}
	}
	if operator.Quoted() && finding.Fix != nil {
		finding.Fix[0].At = operator.Text().All()
	}
	return finding
}

// unmatched yields the KubeletConfigs and ContainerRuntimeConfigs that no pool of the input takes.
func unmatched(p *rule.Pass) iter.Seq2[*input.Object, label.Selector] {
	return func(yield func(*input.Object, label.Selector) bool) {
		for o := range written(p, "KubeletConfig", "ContainerRuntimeConfig") {
			if taken(p)[o] || !isWhole(o) || o.Root.Get("spec", selectorKey).HasUnknown() || !o.Root.Get("spec").Is(source.Map) {
				continue
			}
			selector := mco.PoolSelector(o)
			if selector.IsValid() && !yield(o, selector) {
				return
			}
		}
	}
}

var missingSelector = &rule.Rule{
	ID:       "mco/missing-selector",
	Severity: fault.Error,
	Summary:  "A KubeletConfig or ContainerRuntimeConfig has no machineConfigPoolSelector",
	Explanation: `Neither a missing selector nor an empty one matches any pool, and a role label does nothing on these
kinds. From OpenShift 4.14 an object with an empty selector also stops every pool from rendering.`,
	Bad:  kubeletSpec,
	Good: kubeletSpec + forWorkers,
	Check: func(p *rule.Pass) {
		for o, selector := range unmatched(p) {
			if len(selector) > 0 {
				continue
			}
			if o.Root.Get("spec", selectorKey).IsSet() {
				p.Report(emptySelector(p.Cluster.Target, o))
			} else {
				p.Report(absentSelector(o))
			}
		}
	},
}

func emptySelector(t *target.Set, o *input.Object) fault.Fault {
	finding := fault.Fault{
		At:      o.Root.Nearest("spec", selectorKey),
		Outcome: fault.Fails,
		Message: selectorKey + " is empty, and matches no pool",
		Effect:  findsNoPool,
		Hint:    "put " + workerLabel + " under its matchLabels",
	}
	if others := o.Root.Get("spec", selectorKey).Fields; len(others) > 0 {
		finding.At = others[0].Key.Span()
		finding.Message = selectorKey + " has no matchLabels or matchExpressions, and matches no pool"
	}
	if reach := t.OnRelease(mco.BlocksOnFailedConfigs.In); reach.Extent != target.Nowhere {
		finding.Effect += ", and every pool stops rendering" + reach.Where
	}
	return finding
}

func absentSelector(o *input.Object) fault.Fault {
	finding := fault.Fault{
		At:      o.Root.Nearest("spec", selectorKey),
		Outcome: fault.Fails,
		Message: "spec." + selectorKey + " is missing",
		Effect:  findsNoPool,
		Hint:    "add " + selectorKey + ": {matchLabels: {" + workerLabel + "}}",
	}
	if f := meantSelector(o); f.Key != nil {
		finding.At = f.Key.Span()
		finding.Message += ": " + say.Quote(f.Key.Value) + " here does not select a pool"
		finding.Hint = "write " + selectorKey + ", directly under spec"
	} else if o.Overlaid {
		finding.Doubt = o.DoubtOfOmission()
		finding.Hint = "nothing, if it is applied over an object that has one; otherwise " + finding.Hint
	}
	return finding
}

// meantSelector finds the selector under another name, or at another depth.
func meantSelector(o *input.Object) source.Field {
	for parent := range o.Root.Walk() {
		for _, f := range parent.Fields {
			if f.Value.Is(source.Map) && namesSelector(f.Key.Value) {
				return f
			}
		}
	}
	return source.Field{}
}

func namesSelector(key string) bool {
	words := slices.Collect(spelling.Words(key))
	return len(words) > 0 && words[len(words)-1] == "selector" || lists.Get("selectors").HasFold(key)
}

var impossibleSelector = &rule.Rule{
	ID:       "mco/impossible-selector",
	Severity: fault.Error,
	Summary:  "A pool selector asks for labels that no one pool has",
	Explanation: `A pool must meet every entry of a selector, so listing the labels of two pools matches neither. Both
stock pools have machineconfiguration.openshift.io/mco-built-in.`,
	Bad:  kubeletSpec + forWorkers + "\n      pools.operator.machineconfiguration.openshift.io/master: \"\"",
	Good: kubeletSpec + pools + `machineconfiguration.openshift.io/mco-built-in: ""`,
	Check: func(p *rule.Pass) {
		for o, selector := range unmatched(p) {
			c, found := conflictIn(selector)
			if !found {
				continue
			}
			both := say.Quote(c.first.String()) + " and " + say.Quote(c.second.String())
			p.Report(fault.Fault{
				At:      c.second.At,
				Cause:   o.Root.Get("spec", selectorKey).Span(),
				Outcome: fault.Fails,
				Doubt:   c.doubt,
				Message: selectorKey + " needs both " + both + ", and no pool has both",
				Effect:  findsNoPool,
				Hint:    "make an object for each pool, or select master and worker together by " + mco.BuiltInLabel + `: ""`,
			})
		}
	},
}

// conflict is two requirements that no pool meets.
type conflict struct {
	first, second label.Requirement
	doubt         fault.Doubt
}

func conflictIn(selector label.Selector) (conflict, bool) {
	if first, second, found := selector.Contradiction(); found {
		return conflict{first: first, second: second}, true
	}
	var named []label.Requirement
	for _, r := range selector {
		if strings.HasPrefix(r.Key, mco.PoolLabel) && r.NeedsLabel() {
			named = append(named, r)
		}
	}
	if len(named) < 2 || named[0].Key == named[1].Key {
		return conflict{}, false
	}
	c := conflict{first: named[0], second: named[1]}
	// A custom pool could be given another's label by hand.
	if !namesStockPool(c.first) || !namesStockPool(c.second) {
		c.doubt = fault.Unsure
	}
	return c, true
}

func namesStockPool(r label.Requirement) bool {
	return mco.IsStock(strings.TrimPrefix(r.Key, mco.PoolLabel))
}
