package rule

import (
	"context"
	"slices"
	"time"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/format/script"
	"github.com/bootvet/bootvet/internal/program/mco"
)

// Pass is one cluster, as the rules see it. They run on it one after another.
type Pass struct {
	Context context.Context
	Cluster *input.Cluster
	Pools   []*mco.Pool
	// Nodes leaves out the pools that repeat the workers, whose files and units would give the same findings.
	// A rule that asks a node for its Pool needs AllNodes.
	Nodes, AllNodes []*node.Node
	// Now is the time by which certificates are judged.
	Now time.Time
	// ShellCheck is set when the user asked for ShellCheck to be run too.
	ShellCheck bool
	// Scripts is shared by all the clusters of a run.
	Scripts *script.Cache
	// RuleIDs are the ids of all rules.
	RuleIDs []string

	rule     *Rule
	reported []Finding
	shared   map[*byte]any
}

// Finding is a fault with the rule that reported it.
type Finding struct {
	Rule *Rule
	fault.Fault
	// causes is the severity of a worse fault that only follows from this one.
	causes fault.Severity
}

// Severity returns the fault's severity, or that of a worse one which it causes.
func (f Finding) Severity() fault.Severity { return max(f.Fault.Severity(), f.causes) }

// Run checks the cluster against one rule.
func (p *Pass) Run(r *Rule) {
	p.rule = r
	if r.Check != nil {
		r.Check(p)
	}
}

// Report adds a fault to the running rule's findings. The same one may be reported for each pool or
// version that it reaches: Findings folds them. One that is in nothing that a user wrote is dropped.
func (p *Pass) Report(f fault.Fault) {
	if f.Severity() == fault.None || f.At.File() == "" || f.At.IsGenerated() || p.Cluster.IsOperators(f.At) {
		return
	}
	doubt, filledIn := p.doubtOfHoles(f)
	if filledIn {
		return
	}
	if f.Severity() == fault.Error && doubt == fault.Unsure && f.Hint != "" {
		f.Hint += " (unless a template has yet to fill it in)"
	}
	f.Doubted(doubt)
	f.Doubted(p.doubtOfBuild(f))
	p.reported = append(p.reported, Finding{Rule: p.rule, Fault: f})
}

// ReportCodes reports those of a loader's or a model's faults that have one of the codes.
func (p *Pass) ReportCodes(faults []fault.Fault, codes ...fault.Code) {
	for _, f := range faults {
		if slices.Contains(codes, f.Code) {
			p.Report(f)
		}
	}
}

// Shared turns work that several rules need into a function that does it once for each cluster.
func Shared[T any](compute func(*Pass) T) func(*Pass) T {
	key := new(byte)
	return func(p *Pass) T {
		if p.shared == nil {
			p.shared = map[*byte]any{}
		}
		value, done := p.shared[key].(T)
		if !done {
			// If compute panics, the rules after this one get the zero value and not the same panic.
			p.shared[key] = value
			value = compute(p)
			p.shared[key] = value
		}
		return value
	}
}
