package rule

import (
	"context"
	"time"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/format/script"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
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

// doubtOfHoles says how likely it is that a template puts a fault right. docs/templates.md has the table.
func (p *Pass) doubtOfHoles(f fault.Fault) (doubt fault.Doubt, filledIn bool) {
	if f.Code == input.BadTemplate {
		// The hole itself is at fault.
		return fault.Sure, false
	}
	if f.At.IsUnknown() || template.HasAction(f.Basis) {
		return fault.Sure, true
	}
	switch certainty := template.At(f.At); {
	case p.rule.Structural && certainty != template.Likely:
		return fault.Sure, false
	case certainty == template.Sure:
		return fault.Sure, true
	case certainty == template.None, p.Cluster.Install && !p.Cluster.Agent, p.Cluster.IsBeingInstalled():
		// openshift-install fills nothing in. What a walk finds of the agent's files may be a repository's copy.
		return fault.Sure, false
	case certainty == template.Likely:
		return fault.Unlikely, false
	}
	return fault.Unsure, false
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

// Delivered is a file with known content, and the first node that gets it.
type Delivered struct {
	*config.Entry
	On *node.Node
}

// Files returns each file with known content once, however many nodes get it.
func (p *Pass) Files() []Delivered { return deliveredFiles(p) }

var deliveredFiles = Shared(func(p *Pass) []Delivered {
	type identity struct {
		text *source.Text
		at   source.Span
		mode int
	}
	var files []Delivered
	seen := map[identity]bool{}
	for _, n := range p.Nodes {
		for _, entry := range n.Config.Entries {
			if id := (identity{entry.Text, entry.At, entry.Mode}); entry.Text != nil && !seen[id] {
				seen[id] = true
				files = append(files, Delivered{entry, n})
			}
		}
	}
	return files
})
