package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/secret"
)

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

func (r *result) count(cluster *input.Cluster) {
	s := &r.summary
	for _, skipped := range cluster.Skipped {
		s.Skipped = append(s.Skipped, Skipped{File: skipped.File, Reason: secret.Prose(skipped.Reason)})
	}
	r.noteGaps(cluster)
	if cluster.IsEmpty() || cluster.Superseded {
		return
	}
	for _, file := range cluster.Files {
		if file.Text.File != "" && cluster.Wrapper == nil {
			s.Files++
		}
	}
	s.Objects += len(cluster.Objects)
	for _, c := range cluster.Configs.All {
		s.Units += len(c.Tree.Get("systemd", "units").List())
		s.NodeFiles += len(c.Tree.Get("storage", "files").List())
	}
	if len(cluster.Loose) > 0 {
		r.looseCluster = describeCluster(cluster)
		r.looseCluster.Complete = false
	} else if cluster.Wrapper == nil {
		s.Clusters = append(s.Clusters, describeCluster(cluster))
	}
	s.Notes = append(s.Notes, cluster.Target.Notes...)
}

func describeCluster(c *input.Cluster) Cluster {
	t, out := c.Target, Cluster{Name: c.Name, Evidence: c.Target.Because, Complete: c.Complete}
	if t.OpenShift {
		out.Target.OpenShift = span(t.Releases)
	}
	out.Target.OS = t.OSName()
	out.Target.Systemd = span(t.Systemd)
	if t.OpenShift || t.Known.Kubelet {
		out.Target.Kubelet = span(t.Kubelet)
	}
	if t.Known.Stage {
		out.Target.Stage = string(t.Stages[0])
	}
	return out
}

func span[V target.Release | target.Systemd | target.Kubelet](versions []V) string {
	if len(versions) == 1 {
		return fmt.Sprint(versions[0])
	}
	return fmt.Sprintf("%v..%v", versions[0], versions[len(versions)-1])
}

func assemble(results []result, config *policy) *Report {
	report := &Report{Summary: Summary{Skipped: []Skipped{}, Clusters: []Cluster{}, Config: config.Name, Notes: config.notes()}}
	s := &report.Summary
	s.FailOn, s.FailOnGap, s.Baseline = config.FailOn, config.FailOnGap, config.Baseline
	settleLoose(results)
	s.Files = settleSharedFiles(results)
	findings := unusedInPlace(results)
	for _, r := range results {
		for _, f := range r.findings {
			f.isLeftOut = r.isLeftOut
			findings = append(findings, f)
		}
		if r.isLeftOut {
			s.Faults = append(s.Faults, r.summary.Faults...)
			continue
		}
		s.add(r.summary)
		for _, gap := range r.gaps {
			if config.leavesOut(gap.File) == "" {
				s.Skipped = append(s.Skipped, gap.Skipped)
			}
		}
	}
	slices.Sort(s.Notes)
	s.Notes = slices.Compact(s.Notes)
	slices.SortFunc(s.Skipped, func(a, b Skipped) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Reason, b.Reason))
	})
	s.Skipped = slices.Compact(s.Skipped)
	findings, s.Ignored = withoutIgnored(config.apply(findings, s.Skipped))
	report.Findings = foldAcrossClusters(findings)
	for _, f := range report.Findings {
		switch f.Severity {
		case Error:
			s.Errors++
		case Warning:
			s.Warnings++
		default:
			s.Infos++
		}
	}
	return report
}

func (s *Summary) add(other Summary) {
	s.Files += other.Files
	s.Objects += other.Objects
	s.Units += other.Units
	s.NodeFiles += other.NodeFiles
	s.Skipped = append(s.Skipped, other.Skipped...)
	s.Clusters = append(s.Clusters, other.Clusters...)
	s.Notes = append(s.Notes, other.Notes...)
	s.Faults = append(s.Faults, other.Faults...)
}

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
