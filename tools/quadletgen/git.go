package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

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

// versionsIn returns each minor version that has Quadlet, oldest first.
func versionsIn(c clone.Clone) ([]version, error) {
	var names []string
	tags, branches := map[string]string{}, map[string]string{}
	note := func(name, ref string) {
		if tags[name] == "" {
			names = append(names, name)
		}
		tags[name] = ref
	}
	for _, ref := range c.Refs() {
		if match := releaseTag.FindStringSubmatch(ref); match != nil {
			note(match[1], ref)
		}
		if match := rhelBranch.FindStringSubmatch(ref); match != nil {
			branches[match[1]] = ref
		}
	}
	declaration := c.Show("HEAD", "version/rawversion/version.go")
	if match := mainVersion.FindStringSubmatch(declaration); match != nil && tags[match[1]] == "" {
		note(match[1], "HEAD")
	}

	var versions []version
	for _, name := range names {
		v, err := readVersion(c, name, tags[name], branches[name])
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

func readVersion(c clone.Clone, name, tag, branch string) (version, error) {
	v := version{name: name}
	files := c.Files(tag, sourcePaths...)
	if !slices.Contains(files, converterFile) {
		return v, nil
	}
	for _, file := range files {
		if !strings.HasSuffix(file, "_test.go") {
			v.code += c.Show(tag, file)
		}
	}
	for ref := range strings.FieldsSeq(tag + " " + branch) {
		converter, err := parser.ParseFile(token.NewFileSet(), ref, c.Show(ref, converterFile), parser.SkipObjectResolution)
		if err != nil {
			return v, err
		}
		v.converters = append(v.converters, converter)
	}
	return v, nil
}
