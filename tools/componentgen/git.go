package main

import (
	"fmt"
	"os/exec"
	"strings"
)

// clone is the folder of a Git repository, which needs no work tree.
type clone string

func (c clone) git(args ...string) (string, error) {
	out, err := exec.Command("git", append([]string{"-C", string(c)}, args...)...).Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w", strings.Join(args, " "), c, err)
	}
	return string(out), nil
}

// readFolder gives each file below a folder of HEAD to the function.
func (c clone) readFolder(folder string, each func(name, data string) error) error {
	names, err := c.git("ls-tree", "-r", "--name-only", "HEAD", folder)
	if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(names) {
		data, err := c.git("show", "HEAD:"+name)
		if err != nil {
			return err
		}
		if err := each(name, data); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// readHistory gives each version that a file has had on a branch to the function.
func (c clone) readHistory(branch, name string, each func(data string) error) error {
	commits, err := c.git("log", "--format=%H", "--diff-filter=AM", branch, "--", name)
	if err != nil {
		return err
	}
	for commit := range strings.FieldsSeq(commits) {
		data, err := c.git("show", commit+":"+name)
		if err != nil {
			return err
		}
		if err := each(data); err != nil {
			return fmt.Errorf("%s at %s: %w", name, commit, err)
		}
	}
	return nil
}

// date returns the day of a revision's commit.
func (c clone) date(revision string) (string, error) {
	day, err := c.git("log", "-1", "--format=%cs", revision)
	return strings.TrimSpace(day), err
}
