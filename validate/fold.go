package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// This file makes one finding of those that several clusters, or several copies of a file, give for one mistake.
// A run of only some clusters must check all whose findings may be folded with theirs: see narrowing.check.

// pending is a finding that may yet be folded with those of other clusters.
type pending struct {
	Finding
	origin
	once, ignored bool
	// isLeftOut is set if only clusters that are left out give it, and all that is folded into it.
	isLeftOut bool
}

// absorb notes that another finding is folded into this one.
func (f *pending) absorb(other *pending) { f.isLeftOut = f.isLeftOut && other.isLeftOut }

// withoutIgnored drops the ignored findings, and counts them. Their copies in
// generated files go too, since nobody can write an ignore there.
func withoutIgnored(all []pending) (kept []pending, count int) {
	var ignored []pending
	alike := map[copyKey]bool{}
	for _, f := range all {
		if f.ignored {
			f.once, alike[copyKeyOf(&f, false)] = false, true
			ignored = append(ignored, f)
		}
	}
	kept = slices.DeleteFunc(all, func(f pending) bool { return f.ignored || f.generated && alike[copyKeyOf(&f, false)] })
	return kept, len(foldAcrossClusters(ignored))
}

func compareFindings(a, b *pending) int {
	if order := cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column); order != 0 {
		return order
	}
	return cmp.Or(a.Excerpt.First-b.Excerpt.First, slices.Compare(a.Within, b.Within), a.Excerpt.Start-b.Excerpt.Start,
		strings.Compare(a.Rule, b.Rule), strings.Compare(a.Message, b.Message), strings.Compare(string(a.Severity), string(b.Severity)))
}

// foldAcrossClusters sorts the findings, and keeps one of those that several
// clusters share, and one of each rule that speaks once for the whole run.
func foldAcrossClusters(all []pending) []Finding {
	order := make([]*pending, len(all))
	for i := range all {
		order[i] = &all[i]
	}
	slices.SortFunc(order, compareOrigins)
	order = foldOnce(foldCopies(foldEqual(foldShared(order))))
	findings := make([]Finding, 0, len(order))
	for _, f := range order {
		// An info is left as it is, and so is what Butane will write again.
		if f.Severity == Info || f.generated {
			f.Fixable, f.Fix = false, nil
		}
		if !f.isLeftOut {
			findings = append(findings, f.Finding)
		}
	}
	return findings
}

// foldEqual keeps one of each run of equal findings.
func foldEqual(sorted []*pending) []*pending {
	kept := sorted[:0]
	for _, f := range sorted {
		if last := len(kept) - 1; last >= 0 && compareFindings(kept[last], f) == 0 {
			kept[last].absorb(f)
		} else {
			kept = append(kept, f)
		}
	}
	return kept
}

// foldOnce keeps the first finding of each rule that speaks once for the whole run, and has it count the others.
func foldOnce(sorted []*pending) []*pending {
	first, more := map[string]*pending{}, map[*pending]int{}
	kept := sorted[:0]
	for _, f := range sorted {
		if key := f.Rule + string(f.Severity); f.once && first[key] != nil {
			first[key].absorb(f)
			more[first[key]]++
			continue
		} else if f.once {
			first[key] = f
		}
		kept = append(kept, f)
	}
	for f, count := range more {
		f.Hint += fmt.Sprintf(" (the same goes for %d more)", count)
	}
	return kept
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
