package main

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// branch is a revision of a Git clone, which needs no work tree.
type branch struct {
	clone clone.Clone
	name  string
	// module is the import path of the repository's root. Other packages are in vendor/.
	module string
}

func (b branch) file(name string) ([]byte, error) {
	data, err := b.clone.Try("show", b.name+":"+name)
	return []byte(data), err
}

func (b branch) has(name string) bool {
	_, err := b.clone.Try("cat-file", "-e", b.name+":"+name)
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
	return b.clone.Archive(b.name+":"+b.folder(importPath), ":(glob)*.go")
}

// release returns the version in the name of a release's branch.
func (b branch) release() string { return strings.TrimPrefix(b.name, "release-") }

// releaseBranches returns those of a clone's branches that are named for an OpenShift release, oldest first.
func releaseBranches(folder, module string) (branches []branch, err error) {
	c := clone.Clone(folder)
	for _, name := range c.Branches() {
		// 4.0 was never released.
		if releaseBranch.MatchString(name) && name != "release-4.0" {
			branches = append(branches, branch{c, name, module})
		}
	}
	if branches == nil {
		return nil, fmt.Errorf("%s has no branch of a release", folder)
	}
	return branches, nil
}

var releaseBranch = regexp.MustCompile(`^release-\d+\.\d+$`)
