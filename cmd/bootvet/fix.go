package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

// checkOrFix returns the report of a check, which with --fix is of the files as they then are.
func checkOrFix(c *cli.Context, r request) (*validate.Report, error) {
	if !c.Bool("fix") {
		return validate.Check(r.narrowed(c.Context), r.files, r.Paths, r.options)
	}
	if c.IsSet("stdin-filename") {
		return nil, errors.New("standard input cannot be fixed: save it to a file first, or see the changes with --diff")
	}
	repair, spared, err := repairOf(c, r)
	if err != nil {
		return nil, err
	}
	// Ctrl-C now would leave a temporary file behind, and the writing is soon over.
	signal.Ignore(os.Interrupt)
	defer signal.Reset(os.Interrupt)
	files, err := boundary.New(nil, r.Root)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	checked := files.Checking(r.Paths...)
	var written []string
	for _, file := range repair.Files {
		written = append(written, file.Name)
		if err := checked.Write(file.Name, file.Data); err != nil {
			return nil, err
		}
	}
	listFixed(c, "fixed", repair, spared)
	if r.changes != nil && repair.Report.Summary.Changed == nil {
		return validate.Check(r.narrowed(c.Context, written...), r.files, r.Paths, r.options)
	}
	return repair.Report, nil
}

// previewFix prints what --fix would change, and fails if that is anything.
func previewFix(c *cli.Context, r request) error {
	if c.String("format") != "text" {
		return errors.New("--diff prints a diff, so it takes no --format")
	}
	repair, spared, err := repairOf(c, r)
	if err != nil {
		return err
	}
	if summary := repair.Report.Summary; hasNothing(summary) {
		return nothingToCheck(r.Paths, summary.Skipped)
	}
	if _, err := fmt.Fprint(c.App.Writer, report.InertLines(repair.Diff)); err != nil {
		return err
	}
	listFixed(c, "would fix", repair, spared)
	if len(repair.Fixed) == 0 {
		return nil
	}
	return errFindings
}

// repairOf works out the fixes, and counts the findings whose fix the run does not want.
// Where changes narrow the run, only the files with a finding of theirs are fixed, and every cluster proves the fixes.
func repairOf(c *cli.Context, r request) (repair *validate.Repair, spared int, err error) {
	isReached := func(validate.Finding) bool { return true }
	if r.changes != nil {
		narrow, err := validate.Check(r.narrowed(c.Context), r.files, r.Paths, r.options)
		if err != nil || len(narrow.Findings) == 0 {
			return &validate.Repair{Report: narrow}, 0, err
		}
		files := map[string]bool{}
		for _, f := range narrow.Findings {
			files[f.File] = true
		}
		isReached = func(f validate.Finding) bool { return files[f.File] }
	}
	r.options.MayFix = func(result *validate.Report) ([]bool, error) {
		may, err := r.MayFix(result)
		spared = 0
		for i := range may {
			f := result.Findings[i]
			if f.Fixable && !may[i] && isReached(f) {
				spared++
			}
			may[i] = may[i] && isReached(f)
		}
		return may, err
	}
	repair, err = validate.Fix(c.Context, r.files, r.Paths, r.options)
	return repair, spared, err
}

// listFixed writes to standard error, which leaves standard output to the report or the diff.
func listFixed(c *cli.Context, verb string, repair *validate.Repair, spared int) {
	for _, f := range repair.Fixed {
		tell(c, fmt.Sprintf("%s %s:%d: %s: %s", verb, f.File, f.Line, f.Rule, f.Hint))
	}
	for _, held := range repair.Held {
		f := held.Finding
		tell(c, fmt.Sprintf("held back %s:%d: %s: %s", f.File, f.Line, f.Rule, held.Reason))
	}
	if spared > 0 {
		tell(c, "left alone, as in the baseline or not selected: "+say.Count(spared, "finding")+" with a fix")
	} else if len(repair.Fixed)+len(repair.Held) == 0 {
		tell(c, "no finding has a fix")
	}
}
