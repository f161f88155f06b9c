package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/reach"
	"github.com/bootvet/bootvet/internal/text/source"
)

// changesAsked returns the paths among the arguments, and the changes that narrow the run, if any do.
func changesAsked(c *cli.Context) (paths []string, changes *reach.Request, err error) {
	paths = c.Args().Slice()
	isSince := c.IsSet("changed-since")
	if !isSince && !c.Bool("changed") {
		return paths, nil, nil
	}
	changes = &reach.Request{Since: c.String("changed-since"), Settings: []string{c.String("baseline")}}
	if c.Bool("changed") {
		paths, changes.Files = splitChanged(paths)
	}
	switch {
	case slices.Contains(paths, input.Stdin) && !c.IsSet("stdin-filename"):
		return nil, nil, errors.New("standard input has no earlier version: name files or folders, or give --stdin-filename")
	case isSince && c.IsSet("write-baseline"):
		return nil, nil, errors.New("a baseline is of a whole run: give --write-baseline without --changed-since")
	case isSince:
	case len(changes.Files) == 0 || c.IsSet("write-baseline"):
		// pre-commit gives no file when a commit only deletes, or when its config says pass_filenames: false.
		return paths, nil, nil
	default:
		changes.Since, changes.OnlyFiles = hookRevision(), true
	}
	if c.IsSet("stdin-filename") {
		changes.Files = append(changes.Files, c.String("stdin-filename"))
	}
	return paths, changes, nil
}

// splitChanged tells the paths to check from the files that have changed.
func splitChanged(words []string) (paths, changed []string) {
	own := pathsOfHook(words)
	paths = slices.Clone(words[:own])
	for _, word := range words[own:] {
		info, err := os.Stat(word)
		if word == input.Stdin || err == nil && info.IsDir() {
			paths = append(paths, word)
		} else {
			changed = append(changed, filepath.ToSlash(word))
		}
	}
	return paths, changed
}

// pathsOfHook returns how many of the words are the hook's own args. pre-commit puts
// the changed files right after those, so only its config shows where they end.
func pathsOfHook(words []string) int {
	if os.Getenv("PRE_COMMIT") == "" {
		return 0
	}
	data, _ := os.ReadFile(".pre-commit-config.yaml")
	documents, _ := source.ParseYAML(source.NewFile("", string(data)))
	var counts []int
	for _, document := range documents {
		for _, repository := range document.Get("repos").List() {
			for _, hook := range repository.Get("hooks").List() {
				if own, isOurs := pathsInArgs(hook); isOurs && len(own) <= len(words) && slices.Equal(own, words[:len(own)]) {
					counts = append(counts, len(own))
				}
			}
		}
	}
	if counts == nil {
		return 0
	}
	// Of several hooks that may be this one, that with the fewest paths checks the most.
	return slices.Min(counts)
}

func pathsInArgs(hook *source.Node) (paths []string, isOurs bool) {
	var args []string
	for _, arg := range hook.Get("args").List() {
		args = append(args, arg.Value)
	}
	_, words, literal := splitArguments(commands(), args)
	id := hook.Get("id").Str()
	return append(words, literal...), id == "bootvet" || id == "bootvet-system"
}

// hookRevision returns the revision from which the given files differ. Before a push, pre-commit names it.
func hookRevision() string {
	if from := os.Getenv("PRE_COMMIT_FROM_REF"); from != "" {
		return from + "..."
	}
	return "HEAD"
}

// narrowed returns a context whose checks are of what the request's changes reach, and the other files.
func (r request) narrowed(ctx context.Context, others ...string) context.Context {
	if r.changes == nil {
		return ctx
	}
	changes := *r.changes
	changes.Files = slices.Concat(changes.Files, others)
	return focus.OnChanges(ctx, changes)
}
