package validate

import (
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/ignore"
	"github.com/bootvet/bootvet/internal/rules/inputrule"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// inPlace is one rule named by a comment or an annotation, as one cluster saw it.
type inPlace struct {
	// unused is the finding to give if no cluster used it.
	unused Finding
	used   bool
}

// collect keeps a cluster's findings as plain data, and marks those that are ignored in place.
func (r *result) collect(pass *rule.Pass, options Options) {
	findings, directives := pass.Findings(), inputrule.Directives(pass)
	if len(findings)+len(directives) == 0 {
		return
	}
	describer, index := newDescriber(pass), ignore.NewIndex(directives)
	var first firsts
	// An ignore in a source reaches the file that was generated from it.
	hasGenerated := slices.ContainsFunc(pass.Cluster.Files, func(f *input.File) bool { return f.Generated })
	if len(directives) == 0 && options.Config == "" && len(options.Ignore) == 0 && !hasGenerated {
		first = firstsOf(findings)
	}
	for _, reported := range findings {
		if first.isLater(reported) {
			r.findings = append(r.findings, pending{Finding: counted(reported), once: true})
			continue
		}
		finding := describer.describe(reported)
		if options.keepFixes {
			finding.edits = reported.Fix
		}
		ignored := index.Ignores(reported.Rule.ID, reported.At)
		r.findings = append(r.findings, pending{Finding: finding, once: reported.Once, ignored: ignored})
	}
	for _, d := range directives {
		for _, id := range d.Rules {
			if d.Reason != "" && slices.Contains(pass.RuleIDs, id.String()) && id.File() != "" && !inputrule.IsNarrowed(id.String()) {
				r.inPlace = append(r.inPlace, inPlace{describer.describe(inputrule.Unused(id.String(), id)), index.Used(d, id.String())})
			}
		}
	}
}

// unusedInPlace returns a finding for each ignore that none of the clusters which share it used.
func unusedInPlace(results []result) (unused []pending) {
	type place struct {
		file, fingerprint string
		line, column      int
	}
	used := map[place]bool{}
	placeOf := func(f Finding) place { return place{f.File, f.Fingerprint, f.Line, f.Column} }
	for _, r := range results {
		for _, each := range r.inPlace {
			used[placeOf(each.unused)] = used[placeOf(each.unused)] || each.used
		}
	}
	for _, r := range results {
		for _, each := range r.inPlace {
			if !used[placeOf(each.unused)] {
				unused = append(unused, pending{Finding: each.unused, isLeftOut: r.isLeftOut})
			}
		}
	}
	return unused
}
