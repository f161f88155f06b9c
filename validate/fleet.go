package validate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// origin is what folding must know of the cluster that gave a finding.
type origin struct {
	cluster string
	// judged is set when the cluster names the finding's file, as a kustomization names its resources.
	judged bool
	// remote is set when that file lies outside the cluster's own folder.
	remote bool
	// wrapped is set in an object that another carries.
	wrapped bool
	// loose is set for a finding on units that are files of their own.
	loose bool
}

// reading is which files the clusters of one group read.
type reading struct {
	// own are those that lie in the group, and borrowed those that its files name, as in input.Cluster.
	own      []string
	borrowed map[string]bool
	// loose are those among them that were read as loose units, and looseCluster what was assumed of these.
	loose        map[string]looseFile
	looseCluster Cluster
}

// trace notes what a cluster read, and the origin of its findings.
func (r *result) trace(c *input.Cluster, findings []pending) {
	var generated []string
	for _, file := range c.Files {
		if name := path.Clean(file.Text.File); file.Text.File != "" && c.Wrapper == nil && !c.Borrowed[name] {
			r.own = append(r.own, name)
		}
		if file.Generated {
			generated = append(generated, file.Text.File)
		}
	}
	if r.borrowed == nil && c.Borrowed != nil {
		r.borrowed = map[string]bool{}
	}
	for name, judged := range c.Borrowed {
		r.borrowed[name] = r.borrowed[name] || judged
	}
	for i := range findings {
		f := &findings[i]
		judged, borrowed := c.Borrowed[path.Clean(f.File)]
		f.origin = origin{judged: judged, wrapped: c.Wrapper != nil}
		f.generated = slices.Contains(generated, f.File)
		if !c.Superseded {
			f.cluster, f.remote = c.Name, borrowed && c.Kustomized && path.Dir(f.File) != c.Name
		}
	}
}

// settleSharedFiles leaves a file that a cluster names to that cluster. What
// its own folder made of it, without the patches and the neighbours, is dropped. It returns how many such files the report is about.
func settleSharedFiles(results []result) int {
	borrowed, counted := map[string]bool{}, map[string]bool{}
	for _, r := range results {
		for name, judged := range r.borrowed {
			borrowed[name] = borrowed[name] || judged
			if !r.isLeftOut {
				counted[name] = true
			}
		}
	}
	if len(borrowed) == 0 {
		return 0
	}
	isBorrowed := func(name string) bool { _, found := borrowed[path.Clean(name)]; return found }
	for i := range results {
		r := &results[i]
		r.summary.Skipped = slices.DeleteFunc(r.summary.Skipped, func(s Skipped) bool { return isBorrowed(s.File) })
		r.gaps = slices.DeleteFunc(r.gaps, func(g pendingGap) bool { return !g.judged && borrowed[path.Clean(g.File)] })
		r.findings = slices.DeleteFunc(r.findings, func(f pending) bool { return !f.judged && borrowed[path.Clean(f.File)] })
		owned := len(r.own)
		r.own = slices.DeleteFunc(r.own, isBorrowed)
		r.summary.Files = len(r.own)
		judgesOthers := slices.Contains(slices.Collect(maps.Values(r.borrowed)), true)
		if owned > 0 && len(r.own) == 0 && !judgesOthers && len(r.findings) == 0 {
			r.summary = Summary{Skipped: r.summary.Skipped, Faults: r.summary.Faults}
		}
	}
	return len(counted)
}

// place is one mistake at one place, whatever each cluster makes of it.
type place struct {
	rule, file, inner            string
	line, column, first, excerpt int
}

func placeOf(f *pending) place {
	key := place{rule: f.Rule, file: f.File, line: f.Line, column: f.Column, first: f.Excerpt.First, excerpt: f.Excerpt.Start}
	if len(f.Within) > 0 && (f.Excerpt.Decoded || len(f.Excerpt.Lines) == 0) {
		key.inner = f.Within[len(f.Within)-1]
	}
	return key
}

// foldShared keeps, of a fault in a file that several clusters read, the words
// of the cluster that it hurts most, and lists the clusters that it reaches.
func foldShared(sorted []*pending) []*pending {
	worst, reached, isWanted := map[place]*pending{}, map[place][]string{}, map[place]bool{}
	for _, f := range sorted {
		key := placeOf(f)
		if old := worst[key]; old == nil || !old.Severity.AtLeast(f.Severity) {
			worst[key] = f
		}
		if !f.isLeftOut {
			isWanted[key] = true
		}
		if f.cluster != "" {
			reached[key] = append(reached[key], f.cluster)
		}
	}
	return slices.DeleteFunc(sorted, func(f *pending) bool {
		key := placeOf(f)
		if f.cluster != worst[key].cluster {
			return true
		}
		f.isLeftOut = !isWanted[key]
		slices.Sort(reached[key])
		reached[key] = slices.Compact(reached[key])
		if len(reached[key]) > 1 || f.remote {
			f.Clusters = reached[key]
		}
		return false
	})
}

// copyKey is what a finding shares with its copies in other files.
type copyKey struct {
	rule, message string
	line, object  source.Step
}

// copyKeyOf counts the object that a finding lies in, if asked to. A local file of a Butane source lies in none.
func copyKeyOf(f *pending, withObject bool) copyKey {
	key := copyKey{rule: f.Rule, message: f.Message}
	trail := f.trail
	if n := len(trail); n > 0 && trail[n-1].Line > 0 {
		key.line, trail = trail[n-1], trail[:n-1]
	}
	if withObject && len(trail) > 0 {
		key.object = trail[len(trail)-1]
	}
	return key
}

// foldCopies folds a finding in a generated file or a wrapped object into the
// same finding in the original, or else in the first copy.
func foldCopies(sorted []*pending) []*pending {
	rank := func(f *pending) int {
		switch {
		case f.generated:
			return 2
		case f.wrapped:
			return 1
		}
		return 0
	}
	if !slices.ContainsFunc(sorted, func(f *pending) bool { return rank(f) > 0 }) {
		return sorted
	}
	originals := map[copyKey]*pending{}
	for _, f := range sorted {
		for _, key := range [...]copyKey{copyKeyOf(f, true), copyKeyOf(f, false)} {
			if old := originals[key]; old == nil || rank(f) < rank(old) {
				originals[key] = f
			}
		}
	}
	folded := map[*pending]bool{}
	for _, f := range sorted {
		original := originals[copyKeyOf(f, true)]
		if f.generated && rank(original) == rank(f) {
			original = originals[copyKeyOf(f, false)]
		}
		isCopy := rank(f) > 0 && original != f && (len(f.trail) > 0 || f.generated)
		if !isCopy || folded[original] || f.once || !original.Severity.AtLeast(f.Severity) {
			continue
		}
		folded[f] = true
		original.absorb(f)
		original.Copies = slices.Concat(original.Copies, []string{fmt.Sprintf("%s:%d", f.File, f.Line)}, f.Copies)
	}
	return slices.DeleteFunc(sorted, func(f *pending) bool { return folded[f] })
}

// compareOrigins makes the order of equal findings the same on every run.
func compareOrigins(a, b *pending) int {
	return cmp.Or(compareFindings(a, b), strings.Compare(a.cluster, b.cluster))
}
