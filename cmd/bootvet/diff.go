package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/diff"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/program/mco"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "show what a change does to running nodes: between two paths, since a Git revision, or over a dump",
		ArgsUsage: "OLD NEW | --base REF [PATH...] | --onto DUMP PATH...",
		Flags: inputFlags(
			&cli.StringFlag{Name: "base", Usage: "compare the Git revision `REF` with the working tree; REF... is where HEAD left it"},
			&cli.StringFlag{Name: "onto", Usage: "apply the paths over `DUMP`, a must-gather or the output of oc get -o yaml"},
			&cli.BoolFlag{Name: "one-cluster", Usage: "take each side as one cluster, and not folder by folder"},
			formatFlag("text", "json", "markdown"),
			choiceFlag("fail-on-action", "the least `ACTION` that gives exit status 1, as does a change that cannot be compared",
				"refused", "reboot", "drain", "restart", "reload"),
			&cli.BoolFlag{Name: "show-secrets", Usage: "do not mask keys, passwords and pull secrets"},
		),
		Action: compare,
	}
}

func plan(c *cli.Context) (*diff.Report, error) {
	load, scope, err := inputOptions(c)
	if err != nil {
		return nil, err
	}
	options := diff.Options{Options: load, Scope: scope, Root: c.String("root"),
		OneCluster: c.Bool("one-cluster"), ShowSecrets: c.Bool("show-secrets")}
	switch paths := c.Args().Slice(); {
	case c.IsSet("base") && c.IsSet("onto"):
		return nil, errors.New("give --base or --onto, not both")
	case c.IsSet("base"):
		return diff.Since(c.Context, c.String("base"), orWorkingFolder(paths), options)
	case c.String("onto") != "" && len(paths) > 0:
		return diff.Onto(c.Context, c.String("onto"), paths, options)
	case !c.IsSet("onto") && len(paths) == 2:
		return diff.Compare(c.Context, paths[0], paths[1], options)
	}
	return nil, usage(c)
}

func compare(c *cli.Context) error {
	result, err := plan(c)
	if err != nil {
		return err
	}
	switch c.String("format") {
	case "json":
		err = report.JSON(c.App.Writer, result)
	case "markdown":
		err = result.Markdown(c.App.Writer)
	default:
		err = result.Text(c.App.Writer, wantsColor(c.App.Writer))
	}
	isTooDisruptive := int(result.Worst()) >= slices.Index(mco.ActionNames(), c.String("fail-on-action"))
	if err == nil && (isTooDisruptive || c.IsSet("fail-on-action") && len(result.NotCompared) > 0) {
		return errFindings
	}
	return err
}
