package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// branch is a revision of a Git clone, which needs no work tree.
type branch struct {
	clone, name string
	// module is the import path of the repository's root. Other packages are in vendor/.
	module string
}

func (b branch) git(args ...string) ([]byte, error) {
	out, err := exec.Command("git", append([]string{"-C", b.clone}, args...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("git %s in %s: %w", strings.Join(args, " "), b.clone, err)
	}
	return out, nil
}

func (b branch) file(name string) ([]byte, error) { return b.git("show", b.name+":"+name) }

func (b branch) has(name string) bool {
	_, err := b.git("cat-file", "-e", b.name+":"+name)
	return err == nil
}

// folder returns where a package lies in the repository.
func (b branch) folder(importPath string) string {
	if own, isOwn := strings.CutPrefix(importPath, b.module+"/"); isOwn {
		return own
	}
	return path.Join("vendor", importPath)
}

// goFiles returns the files of a package, by name.
func (b branch) goFiles(importPath string) (map[string][]byte, error) {
	archive, err := b.git("archive", b.name+":"+b.folder(importPath), "--", ":(glob)*.go")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for reader := tar.NewReader(bytes.NewReader(archive)); ; {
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

// release returns the version in the name of a release's branch.
func (b branch) release() string { return strings.TrimPrefix(b.name, "release-") }

// releaseBranches returns those of a clone's branches that are named for an OpenShift release, oldest first.
func releaseBranches(clone, module string) ([]branch, error) {
	names, err := branch{clone: clone}.git("for-each-ref", "--format=%(refname:short)", "refs/heads/release-*")
	var branches []branch
	order := map[string]int{}
	for name := range strings.FieldsSeq(string(names)) {
		var major, minor int
		_, _ = fmt.Sscanf(name, "release-%d.%d", &major, &minor)
		// 4.0 was never released.
		if name == fmt.Sprintf("release-%d.%d", major, minor) && name != "release-4.0" {
			branches = append(branches, branch{clone, name, module})
			order[name] = major*1000 + minor
		}
	}
	slices.SortFunc(branches, func(a, b branch) int { return cmp.Compare(order[a.name], order[b.name]) })
	return branches, err
}
