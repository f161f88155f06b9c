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
