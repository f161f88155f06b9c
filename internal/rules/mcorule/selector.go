package mcorule

import (
	"iter"
	"maps"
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
			for _, key := range [...]string{selectorKey, "machineConfigSelector", "nodeSelector"} {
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
	finding := fault.Fault{Outcome: fault.Fails, At: operator.Span(), Effect: `the controller fails with "invalid label selector"`,
		Message: "the operator " + say.Quote(r.Operator) + " in " + key, Hint: "write " + say.Or(label.Operators())}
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
			spec := o.Root.Get("spec")
			finding := fault.Fault{Outcome: fault.Fails, At: o.Root.Nearest("spec", selectorKey), Effect: findsNoPool,
				Message: "spec." + selectorKey + " is missing", Hint: "add " + selectorKey + ": {matchLabels: {" + workerLabel + "}}"}
			if written := spec.Get(selectorKey); written.IsSet() {
				finding.Message, finding.Hint = selectorKey+" is empty, and matches no pool", "put "+workerLabel+" under its matchLabels"
				if len(written.Fields) > 0 {
					finding.At, finding.Message = written.Fields[0].Key.Span(), selectorKey+" has no matchLabels or matchExpressions, and matches no pool"
				}
				if reach := p.Cluster.Target.OnRelease(mco.BlocksOnFailedConfigs.In); reach.Extent != target.Nowhere {
					finding.Effect += ", and every pool stops rendering" + reach.Where
				}
			} else if f := meantSelector(o); f.Key != nil {
				finding.At, finding.Message = f.Key.Span(), finding.Message+": "+say.Quote(f.Key.Value)+" here does not select a pool"
				finding.Hint = "write " + selectorKey + ", directly under spec"
			}
			p.Report(finding)
		}
	},
}

// meantSelector finds the selector under another name, or at another depth.
func meantSelector(o *input.Object) source.Field {
	for parent := range o.Root.Walk() {
		for _, f := range parent.Fields {
			if strings.HasSuffix(strings.ToLower(f.Key.Value), "selector") && f.Value.Is(source.Map) {
				return f
			}
		}
	}
	return source.Field{}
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
			first, second, severity := clash(selector)
			if severity == fault.Nothing {
				continue
			}
			p.Report(fault.Fault{Outcome: severity, At: second.At, Cause: o.Root.Get("spec", selectorKey).Span(), Effect: findsNoPool,
				Message: selectorKey + " needs both " + say.Quote(first.String()) + " and " + say.Quote(second.String()) + ", and no pool has both",
				Hint:    "make an object for each pool, or select master and worker together by " + mco.BuiltInLabel + `: ""`})
		}
	},
}

// clash returns two requirements that no pool meets. A custom pool could be given another's label by hand.
func clash(selector label.Selector) (first, second label.Requirement, severity fault.Outcome) {
	if first, second, found := selector.Contradiction(); found {
		return first, second, fault.Fails
	}
	named := slices.DeleteFunc(slices.Clone(selector), func(r label.Requirement) bool {
		return !strings.HasPrefix(r.Key, mco.PoolLabel) || !r.NeedsLabel()
	})
	if len(named) < 2 || named[0].Key == named[1].Key {
		return first, second, fault.Nothing
	}
	if mco.IsStock(strings.TrimPrefix(named[0].Key, mco.PoolLabel)) && mco.IsStock(strings.TrimPrefix(named[1].Key, mco.PoolLabel)) {
		return named[0], named[1], fault.Fails
	}
	return named[0], named[1], fault.Unintended
}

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
			if _, _, severity := clash(selector); len(selector) > 0 && severity == fault.Nothing && !mco.IsLive(o) {
				checkUnmatched(p, selector)
			}
		}
		checkPoolLabelExists(p)
	},
}

func checkUnmatched(p *rule.Pass, selector label.Selector) {
	finding := fault.Fault{Outcome: fault.Unintended, At: selector[0].At, Effect: findsNoPool}
	for _, r := range selector {
		if remedy := nearLabel(p, r); remedy != "" {
			finding.At, finding.Hint = r.At, remedy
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
		own, stock := mco.PoolLabel+pool.Name, mco.IsStock(pool.Name)
		forNodes := r.Key == "node-role.kubernetes.io/"+pool.Name || r.Key == mco.RoleLabel && slices.Equal(r.Values, []string{pool.Name})
		switch {
		case stock && r.Key == own:
			return "write " + own + `: "", with an empty value`
		case stock && forNodes:
			return "write " + own + `: "", which the pool itself has`
		case (r.Key == own || forNodes) && pool.Object != nil && isWhole(pool.Object) && !pool.Object.Labels().HasUnknown():
			return "add this label to " + describe(pool.Object) + ": a custom pool has only the labels that it is given"
		}
	}
	return nearSpelling(p, r)
}

func nearSpelling(p *rule.Pass, r label.Requirement) string {
	prefix, name, _ := strings.Cut(r.Key, "/")
	if prefix+"/" == mco.PoolLabel {
		if meant := meantRole(name, nil); mco.IsStock(meant) || mco.IsStock(strings.TrimSuffix(strings.ToLower(name), "s")) && !mco.IsStock(name) {
			return "write " + mco.PoolLabel + "master or " + mco.PoolLabel + "worker"
		}
		return ""
	}
	for _, pool := range p.Pools {
		// Labels that differ in a digit are those of different pools.
		if key, found := spelling.Nearest(r.Key, maps.Keys(pool.Labels)); found && !pool.Labels.Has(r.Key) && !strings.ContainsAny(key+r.Key, "0123456789") {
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
	reach := t.OnRelease(func(r target.Release) bool { return !mco.LabelsPools.In(r) })
	for _, pool := range p.Pools {
		for _, o := range slices.Concat(pool.KubeletConfigs, pool.RuntimeConfigs) {
			if f := o.Root.Get("spec", selectorKey, "matchLabels").Field(mco.PoolLabel + pool.Name); f.Key != nil && pool.Object == nil {
				p.Report(fault.Fault{Outcome: rule.Loss(reach), At: f.Key.Span(), Effect: findsNoPool,
					Message: selectorKey + " asks for " + say.Quote(f.Key.Value) + ", which the pool does not have" + reach.Where,
					Hint:    "put the label on the pool with oc label"})
			}
		}
	}
}
