package main

import (
	"io"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/inspect"
	"github.com/bootvet/bootvet/internal/output/report"
)

func catCommand() *cli.Command {
	return &cli.Command{
		Name:      "cat",
		Usage:     "print one decoded file, or a unit with its drop-ins",
		ArgsUsage: "NAME [PATH...]",
		Flags:     inputFlags(nodeFlag()),
		Action: func(c *cli.Context) error {
			if c.NArg() == 0 {
				return usage(c)
			}
			nodes, err := loadContents(c, c.Args().Tail())
			if err != nil {
				return err
			}
			text, err := inspect.Cat(nodes, c.Args().First())
			if err != nil {
				return err
			}
			return printText(c.App.Writer, text)
		},
	}
}

// printText writes a file byte for byte, except that a terminal gets its control characters escaped.
func printText(out io.Writer, text string) error {
	if isTerminal(out) {
		text = report.InertLines(text)
	}
	_, err := io.WriteString(out, text)
	return err
}
