package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/editor/lsp"
	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/validate"
)

func lspCommand() *cli.Command {
	return &cli.Command{
		Name:  "lsp",
		Usage: "serve an editor, by the Language Server Protocol on standard input and output",
		Flags: inputFlags(
			&cli.StringFlag{Name: "baseline", Usage: "leave out the findings that `FILE` records"},
			&cli.BoolFlag{Name: "no-baseline", Usage: "do not apply the baseline that the config file names"},
			&cli.BoolFlag{Name: "stdio", Usage: "change nothing; some editors give it to every server"},
		),
		Action: serve,
	}
}

func serve(c *cli.Context) error {
	if c.NArg() > 0 {
		return usage(c)
	}
	options, err := serverOptions(c)
	if err != nil {
		return err
	}
	err = lsp.Serve(c.Context, c.App.Reader, c.App.Writer, version(), options)
	if errors.Is(err, lsp.ErrNoShutdown) {
		// The protocol asks for exit status 1.
		return errFindings
	}
	return err
}

func serverOptions(c *cli.Context) (options workspace.Options, err error) {
	options = workspace.Options{NoConfig: c.Bool("no-config"), Baseline: c.String("baseline"), NoBaseline: c.Bool("no-baseline")}
	options.Options = validate.Options{Target: validate.Target(targetFlags(c)), Complete: c.Bool("complete"),
		FilesDir: c.String("files-dir"), Values: c.StringSlice("values"), Root: c.String("root"), Config: c.String("config")}
	if _, err := target.New(targetFlags(c)); err != nil {
		return options, err
	}
	// What is wrong with these would otherwise be said of every file.
	files, err := boundary.New(nil, options.Root)
	if err != nil {
		return options, err
	}
	files.Close()
	if _, err := os.Stat(options.Config); options.Config != "" && err != nil {
		return options, fmt.Errorf("--config: %w", err)
	}
	if options.Remote, err = remotes(c); err != nil {
		return options, err
	}
	// Findings may lie in these, and an editor knows a file by its whole path.
	names := []*string{&options.FilesDir, &options.Config}
	for i := range options.Values {
		names = append(names, &options.Values[i])
	}
	for _, name := range names {
		if *name != "" && err == nil {
			*name, err = filepath.Abs(*name)
			*name = filepath.ToSlash(*name)
		}
	}
	return options, err
}
