// Package clone reads the Git clones from which the tables are generated.
package clone

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"strings"
)

// Clone is the folder of a Git repository, which needs no work tree.
type Clone string

// Folder holds clones, each named as its repository is.
type Folder string

// Of returns the clone of a repository.
func (f Folder) Of(name string) Clone { return Clone(filepath.Join(string(f), name)) }

// Try runs Git in the clone, and returns what it prints.
func (c Clone) Try(args ...string) (string, error) {
	return c.run("", args...)
}

func (c Clone) run(input string, args ...string) (string, error) {
	command := exec.Command("git", append([]string{"-C", string(c)}, args...)...)
	command.Stdin = strings.NewReader(input)
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w", strings.Join(args, " "), c, err)
	}
	return string(out), nil
}

// Git is Try for a command without which no table can be written.
func (c Clone) Git(args ...string) string {
	return Must(c.Try(args...))
}

// Must ends the generator if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Refs returns the full names of the branches and tags, those of each kind in order of version.
func (c Clone) Refs() []string {
	return strings.Fields(c.Git("for-each-ref", "--sort=version:refname", "--format=%(refname)"))
}

// Tags returns the short names of the tags, in order of version.
func (c Clone) Tags() []string { return c.refsBelow("refs/tags/") }

// Branches returns the short names of the branches, in order of version.
func (c Clone) Branches() []string { return c.refsBelow("refs/heads/") }

func (c Clone) refsBelow(prefix string) (names []string) {
	for _, ref := range c.Refs() {
		if name, found := strings.CutPrefix(ref, prefix); found {
			names = append(names, name)
		}
	}
	return names
}

// Date returns the day of a revision's commit.
func (c Clone) Date(revision string) string {
	return strings.TrimSpace(c.Git("log", "-1", "--format=%cs", revision))
}
