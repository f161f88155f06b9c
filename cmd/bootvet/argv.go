package main

import (
	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/output/report"
)

func argvCommand() *cli.Command {
	showSecrets := &cli.BoolFlag{Name: "show-secrets", Usage: "do not mask passwords and tokens in the text, as JSON never does"}
	return &cli.Command{
		Name:      "argv",
		Usage:     "show the words that systemd will execute for a unit",
		ArgsUsage: "UNIT [PATH...]",
		Flags:     inputFlags(nodeFlag(), formatFlag("text", "json"), showSecrets),
		Action:    argv,
	}
}

func argv(c *cli.Context) error {
	if c.NArg() == 0 {
		return usage(c)
	}
	nodes, err := loadNodes(c, c.Args().Tail())
	if err != nil {
		return err
	}
	unit, err := node.FindUnit(nodes, c.Args().First())
	if err != nil {
		return err
	}
	commands := report.CommandsOf(unit.Newest(), unit.Node.Target.NewestSystemd())
	if c.String("format") == "json" {
		err = commands.JSON(c.App.Writer)
	} else {
		err = commands.Text(c.App.Writer, c.Bool("show-secrets"))
	}
	if err == nil && commands.Failure != "" {
		tell(c, "bootvet: "+commands.Failure)
		return errFindings
	}
	return err
}
