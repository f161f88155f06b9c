package validate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/bootvet/bootvet/internal/fix"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Repair is what Fix would change.
type Repair struct {
	// Files are the changed files, sorted by name.
	Files []ChangedFile
	// Fixed are the findings that the changes remove.
	Fixed []Finding
	// Diff shows the changes as unified diffs of readable text, with secrets hidden.
	Diff string
	// Report is what a check gives after the changes.
	Report *Report
}

// ChangedFile is the new content of a file.
type ChangedFile struct {
	Name string
	Data []byte
}

// mostRounds bounds the checks after a fix, each of which may uncover another.
const mostRounds = 20

// Fix works out the changes for the findings that have one right answer, and
// writes nothing. It keeps a change only if the finding then goes, and no error
// comes. A file that Butane generated is left alone.
func Fix(ctx context.Context, fsys fs.FS, paths []string, options Options) (*Repair, error) {
	if slices.Contains(paths, input.Stdin) {
		return nil, errors.New("standard input cannot be fixed: save it to a file first")
	}
	options.keepFixes = true
	check := func(files fix.Overlay) (*Report, error) { return Check(ctx, files, paths, options) }
	now := attempt{files: fix.Overlay{Base: fsys}}
	var err error
	now.report, err = check(now.files)
	if err != nil {
		return nil, err
	}
	repair := &Repair{}
	for range mostRounds {
		r := round{check: check, start: now, best: now}
		if err := r.extend(fixable(now.report.Findings)); err != nil {
			return nil, err
		}
		if len(r.best.fixed) == 0 {
			break
		}
		repair.Fixed = append(repair.Fixed, r.best.fixed...)
		repair.Diff += r.best.result.Preview(editsOf(r.best.fixed))
		now = attempt{files: r.best.files, report: r.best.report}
	}
	for _, name := range slices.Sorted(maps.Keys(now.files.Changed)) {
		repair.Files = append(repair.Files, ChangedFile{name, now.files.Changed[name]})
	}
	repair.Report = now.report
	return repair, nil
}

func fixable(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !f.Fixable })
}

func editsOf(findings []Finding) []source.Edit {
	var edits []source.Edit
	for _, f := range findings {
		edits = append(edits, f.edits...)
	}
	return edits
}

// attempt is the input with some findings fixed, and what a check then gives.
type attempt struct {
	fixed  []Finding
	result *fix.Result
	files  fix.Overlay
	report *Report
}

// round looks for the most findings of one check that can be fixed together.
type round struct {
	check       func(fix.Overlay) (*Report, error)
	start, best attempt
}

// extend adds all the findings to the best attempt if that works, and else each half that does.
func (r *round) extend(findings []Finding) error {
	if len(findings) == 0 {
		return nil
	}
	next := attempt{fixed: slices.Concat(r.best.fixed, findings)}
	var err error
	next.result, err = fix.Apply(editsOf(next.fixed))
	if err == nil {
		next.files, err = r.start.files.With(next.result)
	}
	if err == nil {
		next.report, err = r.check(next.files)
		if err != nil {
			return err
		}
		if improves(r.start.report, next) {
			r.best = next
			return nil
		}
	}
	if half := len(findings) / 2; half > 0 {
		return cmp.Or(r.extend(findings[:half]), r.extend(findings[half:]))
	}
	return nil
}

// improves reports whether each fixed finding is gone, and no error has come.
// Lines move, so findings are counted by rule and file.
func improves(before *Report, after attempt) bool {
	type kind struct{ rule, file string }
	findings, errors := map[kind]int{}, map[kind]int{}
	count := func(all []Finding, step int) {
		for _, f := range all {
			findings[kind{f.Rule, f.File}] += step
			// Mending a Butane source uncovers the fault in its generated file, until Butane runs again.
			if f.Severity == Error && !f.generated {
				errors[kind{f.Rule, f.File}] += step
			}
		}
	}
	count(before.Findings, -1)
	count(after.fixed, 1)
	count(after.report.Findings, 1)
	for _, excess := range errors {
		if excess > 0 {
			return false
		}
	}
	return len(after.report.Summary.Faults) == 0 && after.report.Summary.Files == before.Summary.Files &&
		!slices.ContainsFunc(after.fixed, func(f Finding) bool { return findings[kind{f.Rule, f.File}] > 0 })
}
