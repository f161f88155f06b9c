package baseline

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/validate"
)

// Apply takes the known findings out of the report of a check of the paths. Each
// entry stands for one finding, which must not have become more severe.
func (b *Baseline) Apply(report *validate.Report, paths []string) {
	left, found := newTally(b.entries), make([]entry, len(report.Findings))
	known := make([]bool, len(found))
	for i, f := range report.Findings {
		found[i] = b.entryOf(f)
		known[i] = left.takeExactly(found[i])
	}
	// The closest matches come first, so that a new finding does not take the entry of a known one.
	for i, f := range report.Findings {
		known[i] = known[i] || takeAny(found[i], f, left.takeExactly)
	}
	for i := range found {
		known[i] = known[i] || left.takeReworded(found[i])
	}
	s, fresh := &report.Summary, report.Findings[:0]
	counts := map[validate.Severity]*int{validate.Error: &s.Errors, validate.Warning: &s.Warnings, validate.Info: &s.Infos}
	for i, f := range report.Findings {
		if known[i] || takeAny(found[i], f, left.takeReworded) {
			s.Baselined++
			*counts[f.Severity]--
		} else {
			fresh = append(fresh, f)
		}
	}
	report.Findings = fresh
	gone, checked := 0, b.within(paths)
	for e, count := range left.loose {
		if checked(e) {
			gone += count
		}
	}
	// A new error may merely hide an old finding, and writing now would record that error too.
	if gone > 0 && s.Errors == 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%s has findings that no longer occur (%d): drop them with --write-baseline", b.name, gone))
	}
}

// takeAny tries to take an entry under each of a finding's fingerprints.
func takeAny(e entry, f validate.Finding, take func(entry) bool) bool {
	return slices.ContainsFunc(f.Fingerprints(), func(fingerprint string) bool {
		e.Fingerprint = fingerprint
		return take(e)
	})
}

// tally counts the entries that no finding has taken, with their wording and without it.
type tally struct{ exact, loose map[entry]int }

func newTally(entries []entry) tally {
	t := tally{map[entry]int{}, map[entry]int{}}
	for _, e := range entries {
		t.exact[e]++
		e.Wording = ""
		t.loose[e]++
	}
	return t
}

func (t tally) takeExactly(e entry) bool {
	if t.exact[e] == 0 {
		return false
	}
	t.exact[e]--
	return t.takeReworded(e)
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
