package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"regexp"
	"strings"
)

// clone is the folder of a Git repository, which needs no work tree.
type clone string

// version is Quadlet's source in one minor version of podman.
type version struct {
	name string
	// code is all of it at the last tag, without its tests.
	code string
	// converters are quadlet.go at that tag, and then on the RHEL branch, which may have keys early.
	converters []*ast.File
}

const converterFile = "pkg/systemd/quadlet/quadlet.go"

var (
	sourcePaths = []string{"cmd/quadlet", "pkg/systemd/quadlet", "pkg/systemd/parser", "pkg/specgenutilexternal/mount.go"}

	releaseTag  = regexp.MustCompile(`^refs/tags/v(\d+\.\d+)\.\d+$`)
	rhelBranch  = regexp.MustCompile(`/v(\d+\.\d+)(\.\d+)?-rhel$`)
	mainVersion = regexp.MustCompile(`RawVersion = "(\d+\.\d+)`)
)

func (c clone) git(args ...string) (string, error) {
	out, err := exec.Command("git", append([]string{"-C", string(c)}, args...)...).Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w", strings.Join(args, " "), c, err)
	}
	return string(out), nil
}

// versions returns each minor version that has Quadlet, oldest first.
func (c clone) versions() ([]version, error) {
	refs, err := c.git("for-each-ref", "--sort=version:refname", "--format=%(refname)")
	if err != nil {
		return nil, err
	}
	var names []string
	tags, branches := map[string]string{}, map[string]string{}
	note := func(name, ref string) {
		if tags[name] == "" {
			names = append(names, name)
		}
		tags[name] = ref
	}
	for ref := range strings.FieldsSeq(refs) {
		if match := releaseTag.FindStringSubmatch(ref); match != nil {
			note(match[1], ref)
		}
		if match := rhelBranch.FindStringSubmatch(ref); match != nil {
			branches[match[1]] = ref
		}
	}
	declaration, err := c.git("show", "HEAD:version/rawversion/version.go")
	if err != nil {
		return nil, err
	}
	if match := mainVersion.FindStringSubmatch(declaration); match != nil && tags[match[1]] == "" {
		note(match[1], "HEAD")
	}

	var versions []version
	for _, name := range names {
		v, err := c.read(name, tags[name], branches[name])
		if err != nil {
			return nil, err
		}
		if v.converters != nil {
			versions = append(versions, v)
		}
	}
	if versions == nil {
		return nil, fmt.Errorf("no tag in %s has %s", c, converterFile)
	}
	return versions, nil
}

func (c clone) read(name, tag, branch string) (version, error) {
	v := version{name: name}
	files, err := c.git(append([]string{"ls-tree", "-r", "--name-only", tag}, sourcePaths...)...)
	if err != nil || !strings.Contains(files, converterFile) {
		return v, err
	}
	for file := range strings.FieldsSeq(files) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		code, err := c.git("show", tag+":"+file)
		if err != nil {
			return v, err
		}
		v.code += code
	}
	for ref := range strings.FieldsSeq(tag + " " + branch) {
		code, err := c.git("show", ref+":"+converterFile)
		if err != nil {
			return v, err
		}
		converter, err := parser.ParseFile(token.NewFileSet(), ref, code, parser.SkipObjectResolution)
		if err != nil {
			return v, err
		}
		v.converters = append(v.converters, converter)
	}
	return v, nil
}
