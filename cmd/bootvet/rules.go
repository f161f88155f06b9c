package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/project"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

func rulesCommand() *cli.Command {
	return &cli.Command{
		Name:  "rules",
		Usage: "list the rules",
		Flags: []cli.Flag{formatFlag("text", "json", "markdown")},
		Action: func(c *cli.Context) error {
			switch c.String("format") {
			case "json":
				return report.JSON(c.App.Writer, validate.Rules())
			case "markdown":
				return report.RulesPage(c.App.Writer, validate.Rules())
			}
			return report.RuleList(c.App.Writer, validate.Rules(), widthOf(c.App.Writer))
		},
	}
}

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "explain a rule, with a bad and a good example",
		ArgsUsage: "RULE",
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return usage(c)
			}
			i := slices.Index(project.RuleIDs(), c.Args().First())
			if i < 0 {
				return project.UnknownRule(c.Args().First(), project.RuleIDs())
			}
			return report.Explain(c.App.Writer, validate.Rules()[i], widthOf(c.App.Writer))
		},
	}
}
