// Package project finds a project's config file, and applies what that and the flags say of a check's report:
// the selected rules, the baseline and what fails. So a run by hand, one in CI and an editor all agree.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/settings"
	"github.com/bootvet/bootvet/internal/output/baseline"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

// Run is what the user said of one run, which wins over the config file. With only Paths, the file decides all.
type Run struct {
	// Paths, Root and Exclude are those of the check.
	Paths   []string
	Root    string
	Exclude []string
	Rules   Selection
	// Baseline is a file to read, and WriteBaseline one to record the findings in.
	Baseline, WriteBaseline string
	NoBaseline              bool
	// FailOn is a severity, or never.
	FailOn    string
	FailOnGap *bool
	// Unread are the gaps that FindConfig gave.
	Unread []validate.Skipped
}

// Settle leaves in the report of a check what the user is to see, and in its summary the settings that held.
// Every rule has run by then, so no ignore seems unused because its rule is not selected.
func (r Run) Settle(result *validate.Report) error {
	s := &result.Summary
	for _, gap := range r.Unread {
		// The walk may have met it too.
		others := slices.DeleteFunc(s.Skipped, func(other validate.Skipped) bool { return other.File == gap.File })
		s.Skipped = slices.Insert(others, 0, gap)
	}
	s.FailOn = cmp.Or(r.FailOn, s.FailOn, "error")
	if r.FailOnGap != nil {
		s.FailOnGap = *r.FailOnGap
	} else if r.FailOn == "never" {
		s.FailOnGap = false
	}
	s.Ignored += baseline.Drop(result, func(i int) bool { return !r.Rules.Has(result.Findings[i].Rule) })
	if r.WriteBaseline != "" {
		return r.record(result)
	}
	known, err := r.known(*s)
	s.Baseline = ""
	if known != nil {
		s.Baseline = known.Name()
		if s.Changed != nil && s.Changed.LeftOut > 0 {
			// Any entry may be for a cluster that was left out.
			known.Unjudged = func(string, string) bool { return true }
		}
		known.Apply(result, r.Paths)
	}
	return err
}

// MayFix is for validate.Options. A fix leaves alone what Settle would leave out, since it may reboot a pool.
func (r Run) MayFix(result *validate.Report) ([]bool, error) {
	// A run that is going to be refused changes no file first.
	if r.WriteBaseline != "" {
		if _, err := baseline.ReadToRewrite(r.WriteBaseline); err != nil {
			return nil, err
		}
	}
	known, err := r.known(result.Summary)
	isYetToBeWritten := r.WriteBaseline != "" && errors.Is(err, fs.ErrNotExist)
	if err != nil && !isYetToBeWritten {
		return nil, err
	}
	may := make([]bool, len(result.Findings))
	isKnown := known.Knows(result.Findings)
	for i, f := range result.Findings {
		may[i] = r.Rules.Has(f.Rule) && !isKnown[i]
	}
	return may, nil
}

// known reads the baseline that applies, and returns nil if none does.
func (r Run) known(s validate.Summary) (*baseline.Baseline, error) {
	switch {
	case r.Baseline != "":
		return r.limited(baseline.Read(r.Baseline))
	case r.NoBaseline || s.Baseline == "":
		return nil, nil
	case isOutside(s.Baseline, s.Config, r.Root):
		return nil, fmt.Errorf("the baseline %s of %s %s: name it with --baseline", s.Baseline, s.Config, boundary.Beyond)
	}
	return r.limited(baseline.Read(s.Baseline))
}

// limited tells a baseline of which entries this run can say nothing.
func (r Run) limited(b *baseline.Baseline, err error) (*baseline.Baseline, error) {
	if err != nil {
		return nil, err
	}
	excluded, err := settings.NewExclusion(r.Exclude)
	b.Unjudged = func(file, rule string) bool { return !r.Rules.Has(rule) || excluded.Excludes(file) }
	return b, err
}

func (r Run) record(result *validate.Report) error {
	known, err := r.limited(baseline.ReadToRewrite(r.WriteBaseline))
	if err != nil {
		return err
	}
	s := &result.Summary
	// A run that did not finish would drop findings from the baseline.
	if len(s.Faults) == 0 {
		findings := result.Findings
		if s.FailOn != string(validate.Info) {
			findings = report.WithoutInfos(findings)
		}
		if err := known.Write(findings, r.Paths); err != nil {
			return err
		}
		note := "wrote " + r.WriteBaseline
		if filepath.Clean(r.WriteBaseline) != filepath.Clean(s.Baseline) {
			note += fmt.Sprintf(": check with --baseline %s to see only new findings", r.WriteBaseline)
		}
		s.Notes = append(s.Notes, note)
	}
	s.Baseline = r.WriteBaseline
	known.Apply(result, r.Paths)
	return nil
}

// Fails reports whether a report that was settled fails the run.
func Fails(result *validate.Report) bool {
	s := result.Summary
	fails := func(f validate.Finding) bool { return f.Severity.AtLeast(validate.Severity(s.FailOn)) }
	return s.FailOn != "never" && slices.ContainsFunc(result.Findings, fails) || s.FailOnGap && len(s.Gaps()) > 0
}
