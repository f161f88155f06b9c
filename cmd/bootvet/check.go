package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/load/reach"
	"github.com/bootvet/bootvet/internal/output/project"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "find what will fail (the default command)",
		ArgsUsage: "[PATH...]",
		Flags: inputFlags(
			&cli.StringSliceFlag{Name: "select", Usage: "report and fix only these `RULES`: ids, or families as in 'unit/*', with commas"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "leave out these `RULES`, even if they are selected"},
			&cli.StringSliceFlag{Name: "exclude", Usage: "leave out the paths that match `GLOB`, or with no slash that name in any folder",
				KeepSpace: true},
			&cli.StringFlag{Name: "changed-since", Usage: "check only the clusters that a change since the Git revision `REF` reaches"},
			&cli.BoolFlag{Name: "changed", Usage: "take the named files as changed, and check only the clusters that they reach"},
			&cli.StringFlag{Name: "stdin-filename", Usage: "take standard input for the text of `FILE`, which need not exist"},
			&cli.BoolFlag{Name: "one-cluster", Usage: "judge all the input together, and not folder by folder"},
			formatFlag(report.Formats()...),
			&cli.StringSliceFlag{Name: "report", Usage: "also write a report, as `FORMAT=FILE`", KeepSpace: true},
			choiceFlag("fail-on", "the least `SEVERITY` that gives exit status 1", "error", "warning", "info", "never"),
			&cli.BoolFlag{Name: "fail-on-gap", Usage: "also give exit status 1 if something that looks like node config was not checked"},
			&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "also list infos, skipped files and each cluster's target"},
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "show findings and gaps, and no summary"},
			&cli.StringFlag{Name: "at", Usage: "judge certificates as of `TIME`, such as 2026-03-01 or 2026-03-01T12:00:00Z"},
			&cli.BoolFlag{Name: "shellcheck", Usage: "also run shellcheck on each delivered script"},
			&cli.BoolFlag{Name: "fix", Usage: "correct, in place, the findings that have one right answer"},
			&cli.BoolFlag{Name: "diff", Usage: "show what --fix would change, and change nothing"},
			&cli.StringFlag{Name: "baseline", Usage: "leave out the findings that `FILE` records"},
			&cli.BoolFlag{Name: "no-baseline", Usage: "do not apply the baseline that the config file names"},
			&cli.StringFlag{Name: "write-baseline", Usage: "record the present findings in `FILE`"},
		),
		Action: check,
	}
}

// request is one check, as the command line asks for it.
type request struct {
	project.Run
	options validate.Options
	// files is nil for the operating system's own.
	files fs.FS
	// changes is nil unless they narrow the run.
	changes *reach.Request
}

func check(c *cli.Context) error {
	r, err := readRequest(c)
	if err != nil {
		return err
	}
	if c.Bool("diff") {
		for _, gap := range r.Unread {
			sayUnread(c, gap.File, gap.Reason)
		}
		return previewFix(c, r)
	}
	files, err := reportFiles(c)
	if err == nil {
		err = keepApart(files, append([]string{r.options.Config, r.Baseline, r.WriteBaseline, c.String("stdin-filename")}, r.Paths...))
	}
	if err != nil {
		return err
	}
	result, err := checkPaths(c, r)
	if err == nil {
		err = keepApart(files, []string{result.Summary.Baseline})
	}
	if err == nil {
		err = r.Settle(result)
	}
	if err == nil {
		err = writeReports(c, result, files)
	}
	if err != nil {
		return err
	}
	return verdict(result)
}

func checkPaths(c *cli.Context, r request) (*validate.Report, error) {
	r.options.Progress = collectBetweenClusters
	if isTerminal(c.App.Writer) && isTerminal(c.App.ErrWriter) && os.Getenv("TERM") != "dumb" && !c.Bool("fix") {
		line := showProgress(c.App.ErrWriter, progressDelay)
		defer line.erase()
		r.options.Progress = func(done, total int) {
			line.update(done, total)
			collectBetweenClusters(done, total)
		}
	}
	result, err := checkOrFix(c, r)
	if err == nil && hasNothing(result.Summary) {
		err = nothingToCheck(r.Paths, result.Summary.Skipped)
	}
	return result, err
}

func readRequest(c *cli.Context) (r request, err error) {
	if r.Run, err = runFlags(c); err != nil {
		return r, err
	}
	r.options = validate.Options{Target: validate.Target(targetFlags(c)), Stdin: c.App.Reader, FilesDir: c.String("files-dir"),
		Values: c.StringSlice("values"), Complete: c.Bool("complete"), Root: r.Root, Exclude: r.Exclude,
		OneCluster: c.Bool("one-cluster"), ShellCheck: c.Bool("shellcheck")}
	if r.options.Now, err = parseTime(c.String("at")); err != nil {
		return r, err
	}
	if r.options.Remote, err = remotes(c); err != nil {
		return r, err
	}
	if r.options.Config, r.Unread, err = configFile(c); err != nil {
		return r, err
	}
	if r.Paths, r.changes, err = changesAsked(c); err != nil {
		return r, err
	}
	r.files, r.Paths, err = filesToCheck(c, r.Paths)
	return r, err
}

func runFlags(c *cli.Context) (run project.Run, err error) {
	run = project.Run{Root: c.String("root"), Exclude: c.StringSlice("exclude"), Baseline: c.String("baseline"),
		WriteBaseline: c.String("write-baseline"), NoBaseline: c.Bool("no-baseline")}
	if c.IsSet("fail-on") {
		run.FailOn = c.String("fail-on")
	}
	if c.IsSet("fail-on-gap") {
		run.FailOnGap = new(c.Bool("fail-on-gap"))
	}
	switch {
	case run.Baseline == "":
	case run.NoBaseline:
		return run, errors.New("give --baseline or --no-baseline, not both")
	case run.WriteBaseline != "" && filepath.Clean(run.Baseline) != filepath.Clean(run.WriteBaseline):
		return run, errors.New("--baseline and --write-baseline name different files: give one of them")
	case c.Bool("fix") || c.Bool("diff"):
		return run, errors.New("a fix would also change what the baseline records: name the files to fix, without --baseline, " +
			"or set baseline in .bootvet.yaml to fix only what is new")
	}
	selected, ignored := c.StringSlice("select"), c.StringSlice("ignore")
	run.Rules, err = project.Select(selected, ignored)
	if err != nil && slices.ContainsFunc(slices.Concat(selected, ignored), isFile) {
		err = fmt.Errorf("%w; quote a family, as in 'ignition/*', so that the shell leaves it alone, and give paths to --exclude", err)
	}
	return run, err
}

func hasNothing(s validate.Summary) bool {
	return len(s.Clusters)+len(s.Faults)+len(s.Gaps()) == 0 && (s.Changed == nil || s.Changed.LeftOut == 0)
}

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
	if slices.Equal(paths, []string{"."}) {
		message += "; name a file or folder, or see bootvet --help"
	}
	return errors.New(message)
}

func verdict(result *validate.Report) error {
	if faults := result.Summary.Faults; len(faults) > 0 {
		return errors.New("a fault in bootvet itself, not in your files, kept some checks from finishing: " + strings.Join(faults, "; "))
	}
	if project.Fails(result) {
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
