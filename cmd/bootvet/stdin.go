package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/unsaved"
	"github.com/bootvet/bootvet/internal/text/source"
)

// filesToCheck returns the paths, and with --stdin-filename the files as they would be if standard input were saved there.
func filesToCheck(c *cli.Context, paths []string) (fs.FS, []string, error) {
	name := c.String("stdin-filename")
	if !c.IsSet("stdin-filename") {
		return nil, orWorkingFolder(paths), nil
	}
	if info, err := os.Stat(name); name == "" || name == input.Stdin || err == nil && info.IsDir() {
		return nil, nil, fmt.Errorf("--stdin-filename takes the name of a file, and %q is none", name)
	}
	// One byte past the limit gives the finding that a file of that size does.
	text, err := io.ReadAll(io.LimitReader(c.App.Reader, source.MaxSize+1))
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	working, err := folder.At(".")
	if err != nil {
		return nil, nil, err
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == input.Stdin })
	if !slices.ContainsFunc(paths, func(path string) bool { return folder.Holds(working.Relative(path), working.Relative(name)) }) {
		paths = append(paths, name)
	}
	return unsaved.New(map[string][]byte{name: text}), paths, nil
}
