package rule

import (
	"context"
	"time"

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
	Nodes   []*node.Node
	// Now is the time by which certificates are judged.
	Now time.Time
	// ShellCheck is set when the user asked for ShellCheck to be run too.
	ShellCheck bool
	// Scripts is shared by all the clusters of a run.
	Scripts *script.Cache
	// RuleIDs are the ids of all rules.
	RuleIDs []string

	rule     *Rule
	reported []Reported
	shared   map[*byte]any
}

// Reported is a finding with the rule that made it.
type Reported struct {
	Rule *Rule
	Finding
}

// Run checks the cluster against one rule.
func (p *Pass) Run(r *Rule) {
	p.rule = r
	if r.Check != nil {
		r.Check(p)
	}
}

// Report adds a finding of the running rule. The same one may be reported for
// each pool or version that it reaches: Findings folds them.
func (p *Pass) Report(f Finding) {
	if f.Severity == None || f.At.File() == "" {
		return
	}
	ceiling := p.ceiling(f)
	if ceiling == None {
		return
	}
	if f.Severity == Error && ceiling == Warning && f.Hint != "" {
		f.Hint += " (unless a template has yet to fill it in)"
	}
	f.Severity = min(f.Severity, ceiling)
	p.reported = append(p.reported, Reported{p.rule, f})
}

// ceiling returns the most that a finding can be, given the holes at its place. docs/targets.md has the table.
func (p *Pass) ceiling(f Finding) Severity {
	if f.At.IsUnknown() || template.HasAction(f.Basis) {
		return None
	}
	switch certainty := template.At(f.At); {
	case p.rule.Structural && certainty != template.Likely:
		return Error
	case certainty == template.Sure:
		return None
	case certainty == template.None, p.Cluster.Install:
		// openshift-install fills nothing in.
		return Error
	case certainty == template.Likely:
		return Info
	}
	return Warning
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
