package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

// checkOrFix returns the report of a check, which with --fix is of the files as they then are.
func checkOrFix(c *cli.Context, options validate.Options) (*validate.Report, error) {
	if !c.Bool("fix") {
		return validate.Check(c.Context, nil, c.Args().Slice(), options)
	}
	repair, err := validate.Fix(c.Context, nil, c.Args().Slice(), options)
	if err != nil {
		return nil, err
	}
	// Ctrl-C now would leave a temporary file behind, and the writing is soon over.
	signal.Ignore(os.Interrupt)
	defer signal.Reset(os.Interrupt)
	files, err := boundary.New(nil, options.Root)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	checked := files.Checking(c.Args().Slice()...)
	for _, file := range repair.Files {
		if err := checked.Write(file.Name, file.Data); err != nil {
			return nil, err
		}
	}
	return repair.Report, listFixed(c, "fixed", repair)
}

// previewFix prints what --fix would change, and fails if that is anything.
func previewFix(c *cli.Context, options validate.Options) error {
	if c.String("format") != "text" {
		return errors.New("--diff prints a diff, so it takes no --format")
	}
	repair, err := validate.Fix(c.Context, nil, c.Args().Slice(), options)
	if err != nil {
		return err
	}
	if summary := repair.Report.Summary; hasNothing(summary) {
		return nothingToCheck(c.Args().Slice(), summary.Skipped)
	}
	if _, err := fmt.Fprint(c.App.Writer, report.InertLines(repair.Diff)); err != nil {
		return err
	}
	if err := listFixed(c, "would fix", repair); err != nil || len(repair.Fixed) == 0 {
		return err
	}
	return errFindings
}

// listFixed writes to standard error, which leaves standard output to the report or the diff.
func listFixed(c *cli.Context, verb string, repair *validate.Repair) error {
	var said strings.Builder
	if len(repair.Fixed)+len(repair.Held) == 0 {
		said.WriteString("no finding has a fix\n")
	}
	for _, f := range repair.Fixed {
		said.WriteString(report.Inert(fmt.Sprintf("%s %s:%d: %s: %s", verb, f.File, f.Line, f.Rule, f.Hint)) + "\n")
	}
	for _, held := range repair.Held {
		f := held.Finding
		said.WriteString(report.Inert(fmt.Sprintf("held back %s:%d: %s: %s", f.File, f.Line, f.Rule, held.Reason)) + "\n")
	}
	_, err := fmt.Fprint(c.App.ErrWriter, said.String())
	return err
}
