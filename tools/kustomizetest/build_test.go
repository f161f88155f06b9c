// Package kustomizetest runs kustomize's own library on the fixtures of
// internal/load/kustomize, whose test compares bootvet's objects with the result.
package kustomizetest

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

var update = flag.Bool("update", false, "rewrite built.yaml in each fixture")

func TestFixturesHoldWhatKustomizeBuilds(t *testing.T) {
	names, _ := filepath.Glob("../../internal/load/kustomize/testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			old, err := os.ReadFile(name)
			check(t, err)
			archive := txtar.Parse(old)
			archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "built.yaml" })
			archive.Files = append(archive.Files, txtar.File{Name: "built.yaml", Data: build(t, archive)})
			if now := txtar.Format(archive); *update {
				check(t, os.WriteFile(name, now, 0o644))
			} else if !bytes.Equal(now, old) {
				t.Error("built.yaml is not what kustomize builds: run this test with -update")
			}
		})
	}
}

// build runs kustomize in memory. Its default options allow no plugin, and no fixture has a remote base.
func build(t *testing.T, archive *txtar.Archive) []byte {
	t.Helper()
	files := filesys.MakeFsInMemory()
	for _, file := range archive.Files {
		check(t, files.WriteFile("/"+file.Name, file.Data))
	}
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/root")
	check(t, err)
	built, err := objects.AsYaml()
	check(t, err)
	return built
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
