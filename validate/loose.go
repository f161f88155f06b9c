package validate

import (
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// rulesFor returns the rules that may speak of a cluster. Loose units are neither a config nor a manifest.
func rulesFor(pass *rule.Pass) []*rule.Rule {
	if len(pass.Cluster.Loose) == 0 {
		return allRules
	}
	return slices.DeleteFunc(slices.Clone(looseRules), func(r *rule.Rule) bool {
		return r.Needs == rule.NeedsConfig || r.Needs == rule.NeedsOS && !pass.Nodes[0].HasKnownOS()
	})
}

// traceLoose notes the files that a cluster read as loose ones, and marks its findings.
func (r *result) traceLoose(c *input.Cluster, findings []pending) {
	for _, set := range c.Loose {
		for _, entry := range set.Entries {
			if r.loose == nil {
				r.loose = map[string]looseFile{}
			}
			r.loose[path.Clean(entry.Text.File)] = looseFile{
				isUnit: set.IsUnit(entry),
				stays:  !entry.Text.Parent.IsZero(),
			}
		}
	}
	for i := range findings {
		findings[i].loose = len(c.Loose) > 0
	}
}

// looseFile is a unit, a drop-in or a Quadlet, or else a file of their tree that one of them names.
type looseFile struct {
	isUnit bool
	// stays is set if it is judged as a loose file even where another names it: a template is
	// named by what renders it.
	stays bool
}

// settleLoose leaves a loose file to the config that delivers it, if one does, and counts the others.
func settleLoose(results []result) {
	read := map[string]bool{}
	for _, r := range results {
		for name := range r.loose {
			read[name] = true
		}
	}
	if len(read) == 0 {
		return
	}
	delivered := map[string]bool{}
	for _, r := range results {
		for name := range r.borrowed {
			delivered[name] = true
		}
	}
	for i := range results {
		r := &results[i]
		isDelivered := func(name string) bool { return delivered[name] && !r.loose[name].stays }
		r.findings = slices.DeleteFunc(r.findings, func(f pending) bool { return f.loose && isDelivered(path.Clean(f.File)) })
		r.inPlace = slices.DeleteFunc(r.inPlace, func(each inPlace) bool {
			_, isLoose := r.loose[path.Clean(each.unused.File)]
			return isLoose && isDelivered(path.Clean(each.unused.File))
		})
		r.summary.Skipped = slices.DeleteFunc(r.summary.Skipped, func(s Skipped) bool { return !s.Gap && read[path.Clean(s.File)] })
		counted := 0
		for name, file := range r.loose {
			if file.isUnit && !isDelivered(name) {
				counted++
			}
		}
		r.summary.Units += counted
		if counted > 0 && len(r.summary.Clusters) == 0 {
			r.summary.Clusters = []Cluster{r.looseCluster}
		}
	}
}
