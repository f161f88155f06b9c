package main

import (
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/bootvet/bootvet/internal/output/report"
)

func colorFlag() cli.Flag {
	return choiceFlag("color", "`WHEN` to colour the output", "auto", "always", "never")
}

// colorChosen is an output for which --color has decided.
type colorChosen struct {
	io.Writer
	color bool
}

func obeyColor(c *cli.Context) error {
	if when := c.String("color"); when != "auto" {
		c.App.Writer = colorChosen{c.App.Writer, when == "always"}
	}
	return nil
}

func wantsColor(w io.Writer) bool {
	if chosen, isChosen := w.(colorChosen); isChosen {
		return chosen.color
	}
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// descriptor returns that of an output's file, or -1.
func descriptor(w io.Writer) int {
	switch w := w.(type) {
	case colorChosen:
		return descriptor(w.Writer)
	case *os.File:
		return int(w.Fd())
	}
	return -1
}

func isTerminal(w io.Writer) bool { return term.IsTerminal(descriptor(w)) }

// tell writes a line for people to standard error.
func tell(c *cli.Context, line string) {
	_, _ = fmt.Fprintln(c.App.ErrWriter, report.Wrap(report.Inert(line), widthOf(c.App.ErrWriter), "  "))
}

// widthOf returns the width of a terminal, and 0 for any other output.
func widthOf(w io.Writer) int {
	width, _, err := term.GetSize(descriptor(w))
	if err != nil {
		return 0
	}
	return width
}
