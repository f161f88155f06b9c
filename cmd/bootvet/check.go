package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/baseline"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "find what will fail in files, folders, or - for standard input (the default command)",
		ArgsUsage: "PATH...",
		Flags: inputFlags(
			&cli.BoolFlag{Name: "one-cluster", Usage: "judge all the input together, and not folder by folder"},
			formatFlag(report.Formats()...),
			&cli.StringSliceFlag{Name: "report", Usage: "also write a report, as `FORMAT=FILE`", KeepSpace: true},
			choiceFlag("fail-on", "the least `SEVERITY` that gives exit status 1", "error", "warning", "info", "never"),
			&cli.BoolFlag{Name: "fail-on-gap", Usage: "also give exit status 1 if something that looks like node config was not checked"},
			&cli.BoolFlag{Name: "verbose", Usage: "also list infos, skipped files and each cluster's target"},
			&cli.StringFlag{Name: "at", Usage: "judge certificates as of `TIME`, such as 2026-03-01 or 2026-03-01T12:00:00Z"},
			&cli.BoolFlag{Name: "shellcheck", Usage: "also run shellcheck on each delivered script"},
			&cli.BoolFlag{Name: "fix", Usage: "correct, in place, the findings that have one right answer"},
			&cli.BoolFlag{Name: "diff", Usage: "show what --fix would change, and change nothing"},
			&cli.StringFlag{Name: "baseline", Usage: "leave out the findings that `FILE` records"},
			&cli.StringFlag{Name: "write-baseline", Usage: "record the present findings in `FILE`"},
		),
		Action: check,
	}
}

func check(c *cli.Context) error {
	if c.NArg() == 0 {
		return usage(c)
	}
	options, err := checkOptions(c)
	if err != nil {
		return err
	}
	var unread []validate.Skipped
	options.Config, unread, err = configFile(c)
	if err != nil {
		return err
	}
	if c.Bool("diff") {
		for _, gap := range unread {
			sayUnread(c, gap.File, gap.Reason)
		}
		return previewFix(c, options)
	}
	files, err := reportFiles(c)
	if err != nil {
		return err
	}
	known, err := openBaseline(c)
	if err != nil {
		return err
	}
	result, err := checkPaths(c, options)
	if err != nil {
		return err
	}
	for _, gap := range unread {
		// The walk may have met it too.
		others := slices.DeleteFunc(result.Summary.Skipped, func(s validate.Skipped) bool { return s.File == gap.File })
		result.Summary.Skipped = slices.Insert(others, 0, gap)
	}
	// The command line wins over the config file.
	if c.IsSet("fail-on-gap") || c.String("fail-on") == "never" {
		result.Summary.FailOnGap = c.Bool("fail-on-gap")
	}
	if err := applyBaseline(c, known, result); err != nil {
		return err
	}
	if err := writeReports(c, result, files); err != nil {
		return err
	}
	return verdict(result, c.String("fail-on"))
}

func checkPaths(c *cli.Context, options validate.Options) (*validate.Report, error) {
	if isTerminal(c.App.Writer) && isTerminal(c.App.ErrWriter) && os.Getenv("TERM") != "dumb" && !c.Bool("fix") {
		line := showProgress(c.App.ErrWriter, progressDelay)
		defer line.erase()
		options.Progress = line.update
	}
	result, err := checkOrFix(c, options)
	if err == nil && hasNothing(result.Summary) {
		err = nothingToCheck(c.Args().Slice(), result.Summary.Skipped)
	}
	return result, err
}

func checkOptions(c *cli.Context) (validate.Options, error) {
	options := validate.Options{Target: validate.Target(targetFlags(c)), Stdin: c.App.Reader, FilesDir: c.String("files-dir"),
		Values: c.StringSlice("values"), Complete: c.Bool("complete"), Root: c.String("root"),
		OneCluster: c.Bool("one-cluster"), ShellCheck: c.Bool("shellcheck")}
	if c.String("baseline") != "" && (c.Bool("fix") || c.Bool("diff")) {
		return options, errors.New("a fix would also change what the baseline records: name the files to fix, without --baseline")
	}
	var err error
	options.Now, err = parseTime(c.String("at"))
	if err != nil {
		return options, err
	}
	options.Remote, err = remotes(c)
	return options, err
}

func openBaseline(c *cli.Context) (*baseline.Baseline, error) {
	switch read, write := c.String("baseline"), c.String("write-baseline"); {
	case read != "" && write != "" && filepath.Clean(read) != filepath.Clean(write):
		return nil, errors.New("--baseline and --write-baseline name different files: give one of them")
	case write != "":
		return baseline.ReadToRewrite(write)
	case read != "":
		return baseline.Read(read)
	}
	return nil, nil
}

func applyBaseline(c *cli.Context, known *baseline.Baseline, result *validate.Report) error {
	if known == nil {
		return nil
	}
	// A run that did not finish would drop findings from the baseline.
	if name := c.String("write-baseline"); name != "" && len(result.Summary.Faults) == 0 {
		findings := result.Findings
		if c.String("fail-on") != "info" {
			findings = report.WithoutInfos(findings)
		}
		if err := known.Write(findings, c.Args().Slice()); err != nil {
			return err
		}
		note := fmt.Sprintf("wrote %s: check with --baseline %[1]s to see only new findings", name)
		result.Summary.Notes = append(result.Summary.Notes, note)
	}
	known.Apply(result, c.Args().Slice())
	return nil
}

func hasNothing(s validate.Summary) bool { return len(s.Clusters)+len(s.Faults)+len(s.Gaps()) == 0 }

func nothingToCheck(paths []string, skipped []validate.Skipped) error {
	if slices.Equal(paths, []string{"-"}) {
		return errors.New("there is nothing to check: standard input is empty, or is not an Ignition config or a manifest")
	}
	message := "there is nothing to check in " + strings.Join(paths, ", ")
	if len(skipped) > 0 {
		message += fmt.Sprintf(": %s is %s", skipped[0].File, skipped[0].Reason)
	}
	if len(skipped) > 1 {
		message += fmt.Sprintf(", and %d more were skipped", len(skipped)-1)
	}
	return errors.New(message)
}

func verdict(result *validate.Report, failOn string) error {
	if faults := result.Summary.Faults; len(faults) > 0 {
		return errors.New("a fault in bootvet itself, not in your files, kept some checks from finishing: " + strings.Join(faults, "; "))
	}
	fails := func(f validate.Finding) bool { return f.Severity.AtLeast(validate.Severity(failOn)) }
	if failOn != "never" && slices.ContainsFunc(result.Findings, fails) {
		return errFindings
	}
	if result.Summary.FailOnGap && len(result.Summary.Gaps()) > 0 {
		return errFindings
	}
	return nil
}

// parseTime reads the value of --at. With none, the time is zero.
func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range [...]string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("--at takes a time such as 2026-03-01 or 2026-03-01T12:00:00Z, not %q", text)
}
