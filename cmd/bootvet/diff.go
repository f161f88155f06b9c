package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/diff"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/program/mco"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "show what changes between two files or folders, and what that does to running nodes",
		ArgsUsage: "OLD NEW",
		Flags: inputFlags(
			&cli.BoolFlag{Name: "one-cluster", Usage: "take each side as one cluster, and not folder by folder"},
			formatFlag("text", "json", "markdown"),
			choiceFlag("fail-on-action", "the least `ACTION` that gives exit status 1", "refused", "reboot", "drain", "restart", "reload"),
			&cli.BoolFlag{Name: "show-secrets", Usage: "do not mask keys, passwords and pull secrets"},
		),
		Action: compare,
	}
}

func compare(c *cli.Context) error {
	if c.NArg() != 2 {
		return usage(c)
	}
	options, scope, err := inputOptions(c)
	if err != nil {
		return err
	}
	result, err := diff.Compare(c.Context, c.Args().Get(0), c.Args().Get(1),
		diff.Options{Options: options, Scope: scope, OneCluster: c.Bool("one-cluster"), ShowSecrets: c.Bool("show-secrets")})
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
	if err == nil && int(result.Worst()) >= slices.Index(mco.ActionNames(), c.String("fail-on-action")) {
		return errFindings
	}
	return err
}
