package project

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/settings"
	"github.com/bootvet/bootvet/validate"
)

// FindConfig returns the nearest config file in a folder or above it, or "". One beyond the boundary is a gap.
func FindConfig(from, root string) (name string, unread []validate.Skipped, err error) {
	found := folder.Upward(from, settings.Name, ".bootvet.yml")
	if strings.HasSuffix(found, ".yml") {
		return "", nil, fmt.Errorf("%s would not be read: rename it to %s", found, settings.Name)
	}
	if found == "" || !isOutside(found, from, root) {
		return found, nil, nil
	}
	reason := "it " + boundary.Beyond + ", so its settings do not apply: name it with --config"
	return "", []validate.Skipped{{File: found, Reason: reason, Gap: true, Cause: string(input.GapOutside)}}, nil
}

// isOutside reports whether a file lies beyond the root, or else beyond the work tree of another.
func isOutside(name, from, root string) bool {
	files, err := boundary.New(nil, root)
	if err != nil {
		// The check fails in the same way.
		return false
	}
	defer files.Close()
	_, err = files.From(from).Stat(name)
	return errors.Is(err, boundary.ErrOutside)
}
