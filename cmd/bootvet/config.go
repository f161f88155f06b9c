package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/load/settings"
	"github.com/bootvet/bootvet/internal/output/project"
	"github.com/bootvet/bootvet/validate"
)

func configFlag() cli.Flag {
	return &cli.StringFlag{Name: "config", Aliases: []string{"c"}, Usage: "the config `FILE`, in place of the nearest " + settings.Name}
}

func noConfigFlag() cli.Flag { return &cli.BoolFlag{Name: "no-config", Usage: "read no config file"} }

// configFile returns the config file to read, or "". One that was found, and not named, beyond the boundary is a gap.
func configFile(c *cli.Context) (name string, unread []validate.Skipped, err error) {
	switch named := c.String("config"); {
	case c.Bool("no-config") && named != "":
		return "", nil, errors.New("give --config or --no-config, not both")
	case c.Bool("no-config") || named != "":
		return named, nil, nil
	}
	return project.FindConfig(".", c.String("root"))
}

// configToShowWith is configFile for a command whose output has no place for gaps.
func configToShowWith(c *cli.Context) (string, error) {
	name, unread, err := configFile(c)
	for _, gap := range unread {
		sayUnread(c, gap.File, gap.Reason)
	}
	return name, err
}
