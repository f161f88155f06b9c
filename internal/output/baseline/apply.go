package baseline

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/rules/inputrule"
	"github.com/bootvet/bootvet/validate"
)

// Apply takes the known findings out of the report of a check of the paths. Each
// entry stands for one finding, which must not have become more severe.
func (b *Baseline) Apply(report *validate.Report, paths []string) {
	left := newTally(b.entries)
	known := b.match(report.Findings, left)
	s := &report.Summary
	s.Baselined += Drop(report, func(i int) bool { return known[i] })
	gone, checked := 0, b.within(paths)
	for e, count := range left.loose {
		if checked(e) && b.isJudged(e) && !inputrule.IsNarrowed(e.Rule) {
			gone += count
		}
	}
	// A new error may merely hide an old finding, and writing now would record that error too.
	if gone > 0 && s.Errors == 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%s has findings that no longer occur (%d): drop them with --write-baseline", b.name, gone))
	}
}

// Knows says which of the findings Apply would take out. A nil Baseline knows none.
func (b *Baseline) Knows(findings []validate.Finding) []bool {
	if b == nil {
		return make([]bool, len(findings))
	}
	return b.match(findings, newTally(b.entries))
}

// Drop takes some findings out of a report and its counts, by their indexes, and returns how many.
func Drop(report *validate.Report, goes func(i int) bool) (dropped int) {
	s, kept := &report.Summary, report.Findings[:0]
	counts := map[validate.Severity]*int{validate.Error: &s.Errors, validate.Warning: &s.Warnings, validate.Info: &s.Infos}
	for i, f := range report.Findings {
		if goes(i) {
			dropped++
			*counts[f.Severity]--
		} else {
			kept = append(kept, f)
		}
	}
	report.Findings = kept
	return dropped
}

// match takes an entry for each finding that has one, and says which do. The closest matches come first, so that
// no finding takes the entry of another: a fingerprint that says more, then the same wording, then the published one.
func (b *Baseline) match(findings []validate.Finding, left tally) []bool {
	known := make([]bool, len(findings))
	entries, fingerprints := make([]entry, len(findings)), make([][]string, len(findings))
	most := 0
	for i, f := range findings {
		entries[i], fingerprints[i] = b.entryOf(f), f.Fingerprints()
		most = max(most, len(fingerprints[i]))
	}
	pass := func(rank int, take func(entry) bool, published bool) {
		for i, e := range entries {
			if !known[i] && rank < len(fingerprints[i]) && published == (fingerprints[i][rank] == e.Fingerprint) {
				e.Fingerprint = fingerprints[i][rank]
				known[i] = take(e)
			}
		}
	}
	for rank := most - 1; rank >= 0; rank-- {
		for _, take := range [...]func(entry) bool{left.takeExactly, left.takeReworded} {
			pass(rank, take, true)
			pass(rank, take, false)
		}
	}
	return known
}

// tally counts the entries that no finding has taken, with their wording and without it.
type tally struct{ exact, loose map[entry]int }

func newTally(entries []entry) tally {
	t := tally{map[entry]int{}, map[entry]int{}}
	for _, e := range entries {
		e = e.migrated()
		t.exact[e.atAnySeverity()]++
		e.Wording = ""
		t.loose[e]++
	}
	return t
}

func (t tally) takeExactly(e entry) bool {
	if t.exact[e.atAnySeverity()] == 0 || !t.takeReworded(e) {
		return false
	}
	t.exact[e.atAnySeverity()]--
	return true
}

func (e entry) atAnySeverity() entry {
	e.Severity = ""
	return e
}

func (t tally) takeReworded(e entry) bool {
	severities := []validate.Severity{validate.Info, validate.Warning, validate.Error}
	e.Wording = ""
	for _, e.Severity = range severities[slices.Index(severities, e.Severity):] {
		if t.loose[e] > 0 {
			t.loose[e]--
			return true
		}
	}
	return false
}
