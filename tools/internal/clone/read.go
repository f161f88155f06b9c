package clone

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Show returns a file of a revision.
func (c Clone) Show(revision, name string) string { return c.Git("show", revision+":"+name) }

// Files returns the names of the files of a revision that are among the paths, or below one.
func (c Clone) Files(revision string, paths ...string) []string {
	names := c.Git(append([]string{"ls-tree", "-r", "-z", "--name-only", revision}, paths...)...)
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
}

// Archive returns, by name, what git archive gives for a tree and some pathspecs.
func (c Clone) Archive(tree string, paths ...string) (map[string][]byte, error) {
	archive, err := c.Try(append([]string{"archive", tree, "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for reader := tar.NewReader(strings.NewReader(archive)); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err == nil {
			files[header.Name], err = io.ReadAll(reader)
		}
		if err != nil {
			return nil, err
		}
	}
}

// Read gives the data of each object, named as REVISION:PATH, to the function. It passes over those that are missing.
func (c Clone) Read(objects []string, each func(object, data string) error) error {
	rest, err := c.run(strings.Join(objects, "\n"), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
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

// ReadFolder gives each file below a folder of a revision, if its name has the ending, to the function.
func (c Clone) ReadFolder(revision, folder, ending string, each func(name, data string) error) error {
	var objects []string
	for _, name := range c.Files(revision, folder) {
		if strings.HasSuffix(name, ending) {
			objects = append(objects, revision+":"+name)
		}
	}
	return c.Read(objects, func(object, data string) error { return each(object[len(revision)+1:], data) })
}

// ReadHistory gives each version that a file has had on a branch to the function.
func (c Clone) ReadHistory(branch, name string, each func(data string) error) error {
	commits := c.Git("log", "--format=%H:"+name, "--diff-filter=AM", branch, "--", name)
	return c.Read(strings.Fields(commits), func(_, data string) error { return each(data) })
}
