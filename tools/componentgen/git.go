package main

import (
	"fmt"
	"os/exec"
	"strconv"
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

// files returns the paths below a folder of a revision.
func (c clone) files(revision, folder string) ([]string, error) {
	names, err := c.git("ls-tree", "-r", "-z", "--name-only", revision, folder)
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 }), err
}

// read gives the data of each object, named as REVISION:PATH, to the function. It passes over those that are missing.
func (c clone) read(objects []string, each func(object, data string) error) error {
	command := exec.Command("git", "-C", string(c), "cat-file", "--batch=%(objectsize)")
	command.Stdin = strings.NewReader(strings.Join(objects, "\n"))
	out, err := command.Output()
	if err != nil {
		return fmt.Errorf("git cat-file in %s: %w", c, err)
	}
	rest := string(out)
	for _, object := range objects {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			continue
		}
		if err := each(object, rest[:size]); err != nil {
			return fmt.Errorf("%s: %w", object, err)
		}
		rest = rest[size+1:]
	}
	return nil
}

// readFolder gives each file below a folder of a revision, if its name has the ending, to the function.
func (c clone) readFolder(revision, folder, ending string, each func(name, data string) error) error {
	names, err := c.files(revision, folder)
	if err != nil {
		return err
	}
	var objects []string
	for _, name := range names {
		if strings.HasSuffix(name, ending) {
			objects = append(objects, revision+":"+name)
		}
	}
	return c.read(objects, func(object, data string) error { return each(object[len(revision)+1:], data) })
}

// readHistory gives each version that a file has had on a branch to the function.
func (c clone) readHistory(branch, name string, each func(data string) error) error {
	commits, err := c.git("log", "--format=%H:"+name, "--diff-filter=AM", branch, "--", name)
	if err != nil {
		return err
	}
	return c.read(strings.Fields(commits), func(_, data string) error { return each(data) })
}

// date returns the day of a revision's commit.
func (c clone) date(revision string) (string, error) {
	day, err := c.git("log", "-1", "--format=%cs", revision)
	return strings.TrimSpace(day), err
}
