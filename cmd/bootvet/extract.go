package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/inspect"
	"github.com/bootvet/bootvet/internal/output/report"
)

func extractCommand() *cli.Command {
	return &cli.Command{
		Name:      "extract",
		Usage:     "write a node's files into a new folder",
		ArgsUsage: "--output DIR [PATH...]",
		Flags: inputFlags(nodeFlag(),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "the `DIR` to write, which must be empty or absent"}),
		Action: extract,
	}
}

func extract(c *cli.Context) error {
	folder := c.String("output")
	if folder == "" {
		return usage(c)
	}
	nodes, err := loadContents(c, c.Args().Slice())
	if err != nil {
		return err
	}
	node, err := inspect.Only(nodes)
	if err != nil {
		return err
	}
	done, err := inspect.Extract(node, folder)
	if err != nil {
		return err
	}
	var said strings.Builder
	for _, entry := range done.LeftOut {
		said.WriteString("left out " + report.Inert(entry) + "\n")
	}
	_, err = fmt.Fprintf(c.App.Writer, "%swrote %s to %s (entries: %d)\n",
		&said, report.Inert(node.Name), report.Inert(folder), done.Written)
	return err
}
