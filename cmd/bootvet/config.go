package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/settings"
	"github.com/bootvet/bootvet/validate"
)

func configFlag() cli.Flag {
	return &cli.StringFlag{Name: "config", Usage: "the config `FILE`, in place of the nearest " + settings.Name}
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
	found := folder.Upward(settings.Name, ".bootvet.yml")
	if strings.HasSuffix(found, ".yml") {
		return "", nil, fmt.Errorf("%s would not be read: rename it to %s", found, settings.Name)
	}
	if found == "" || !isOutside(found, c.String("root")) {
		return found, nil, nil
	}
	reason := "it " + boundary.Beyond + ", so its settings do not apply: name it with --config"
	return "", []validate.Skipped{{File: found, Reason: reason, Gap: true, Cause: string(input.GapOutside)}}, nil
}

func isOutside(name, root string) bool {
	files, err := boundary.New(nil, root)
	if err != nil {
		// The command fails in the same way.
		return false
	}
	defer files.Close()
	_, err = files.From(".").Stat(name)
	return errors.Is(err, boundary.ErrOutside)
}

// configToShowWith is configFile for a command whose output has no place for gaps.
func configToShowWith(c *cli.Context) (string, error) {
	name, unread, err := configFile(c)
	for _, gap := range unread {
		sayUnread(c, gap.File, gap.Reason)
	}
	return name, err
}
