package main

import (
	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/journal"
	"github.com/bootvet/bootvet/validate"
)

func journalCommand() *cli.Command {
	return &cli.Command{
		Name:      "journal",
		Usage:     "pass an install's log on from standard input, less its noise, and name what stops it",
		ArgsUsage: "[INSTALL-DIR]",
		Flags: []cli.Flag{&cli.StringFlag{Name: "openshift", Usage: "the OpenShift `RELEASE`, such as 4.16"}, rootFlag(),
			configFlag(), noConfigFlag()},
		Action: func(c *cli.Context) error {
			if c.NArg() > 1 || c.Args().First() == "-" {
				return usage(c)
			}
			config, err := configToShowWith(c)
			if err != nil {
				return err
			}
			install, err := journal.Learn(c.Context, c.Args().First(),
				validate.Options{Target: validate.Target{OpenShift: c.String("openshift")}, Root: c.String("root"), Config: config})
			if err != nil {
				return err
			}
			fatal, err := journal.Filter(c.App.Reader, c.App.Writer, install)
			if err == nil && fatal > 0 {
				return errFindings
			}
			return err
		},
	}
}
