package main

import (
	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/ignition"
	"github.com/bootvet/bootvet/internal/output/inspect"
	"github.com/bootvet/bootvet/internal/output/report"
)

func lsCommand() *cli.Command {
	return &cli.Command{
		Name:      "ls",
		Usage:     "list the hosts of an install, what each node gets, and from which config",
		ArgsUsage: "[PATH...]",
		Flags:     inputFlags(nodeFlag(), formatFlag("text", "json")),
		Action: func(c *cli.Context) error {
			options, err := loadOptions(c)
			if err != nil {
				return err
			}
			contents, err := ignition.LoadContents(c.Context, nil, orWorkingFolder(c.Args().Slice()), options)
			if err != nil {
				return err
			}
			if c.String("format") == "json" {
				return report.JSON(c.App.Writer, contents)
			}
			return inspect.List(c.App.Writer, contents)
		},
	}
}

// loadContents reads the paths as one cluster, and returns what each machine that --node leaves gets.
func loadContents(c *cli.Context, paths []string) ([]ignition.Node, error) {
	options, err := loadOptions(c)
	if err != nil {
		return nil, err
	}
	return ignition.Load(c.Context, nil, orWorkingFolder(paths), options)
}

func loadOptions(c *cli.Context) (ignition.Options, error) {
	options, scope, err := inputOptions(c)
	if err != nil {
		return ignition.Options{}, err
	}
	return ignition.Options{
		OpenShift: c.String("openshift"), Node: c.String("node"), Remote: options.Remote, FilesDir: options.FilesDir,
		Values: options.Values, Stdin: options.Stdin, Root: c.String("root"), Config: scope.Name,
		OnOutside: func(file, reason string) { sayUnread(c, file, reason) }}, nil
}
