package kustomize_test

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/text/source"
)

func unpack(archive *txtar.Archive) fstest.MapFS {
	files := fstest.MapFS{}
	for _, file := range archive.Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return files
}

func build(files fstest.MapFS) *kustomize.Result {
	return kustomize.Build(kustomize.Input{FS: files, Parse: func(name string) ([]*source.Node, bool) {
		data, _ := fs.ReadFile(files, name)
		documents, err := source.Parse(source.NewFile(name, string(data)))
		return documents, err == nil
	}}, "root/kustomization.yaml")
}

// canonical returns the objects as JSON with sorted keys, in sorted order.
func canonical(t *testing.T, objects []*source.Node) string {
	t.Helper()
	var lines []string
	for _, object := range objects {
		var value any
		if err := json.Unmarshal(object.AppendJSON(nil), &value); err != nil {
			t.Fatal(err)
		}
		line, _ := json.Marshal(value)
		lines = append(lines, string(line))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func fixtures(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	names, _ := filepath.Glob("testdata/*.txtar")
	archives := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		archives[name] = archive
	}
	if len(archives) == 0 {
		t.Fatal("there are no fixtures")
	}
	return archives
}

// Each fixture's built.yaml is the output of kustomize's own library: tools/kustomizetest checks that, and writes it.
func TestBuildGivesWhatKustomizeDoes(t *testing.T) {
	for name, archive := range fixtures(t) {
		t.Run(name, func(t *testing.T) {
			files := unpack(archive)
			result := build(files)
			var objects []*source.Node
			for _, r := range result.Resources {
				objects = append(objects, r.Root)
			}
			built, _ := source.ParseYAML(source.NewFile("built.yaml", string(files["built.yaml"].Data)))
			if got, want := canonical(t, objects), canonical(t, built); got != want || !result.Whole {
				t.Errorf("got, with %+v:\n%s\nwant:\n%s", result.Faults, got, want)
			}
		})
	}
}

func TestValuesKeepTheirFiles(t *testing.T) {
	worker := build(unpack(fixtures(t)["testdata/merge.txtar"])).Resources[0].Root
	for path, want := range map[string]string{
		"metadata name":                "base/configs.yaml",
		"spec config ignition version": "base/configs.yaml",
		"spec config systemd units":    "root/lists.yaml",
		"spec kernelType":              "root/kustomization.yaml",
	} {
		if got := worker.Get(strings.Fields(path)...).Span().File(); got != want {
			t.Errorf("%s is from %s, want %s", path, got, want)
		}
	}
}

func TestBasesThatMultiplyAreCutShort(t *testing.T) {
	files, folder := fstest.MapFS{}, "root"
	for range 40 {
		files[folder+"/kustomization.yaml"] = &fstest.MapFile{Data: []byte("resources: [../x" + folder + ", ../x" + folder + "]")}
		folder = "x" + folder
	}
	files[folder+"/kustomization.yaml"] = &fstest.MapFile{Data: []byte("resources: [objects.json]")}
	files[folder+"/objects.json"] = &fstest.MapFile{Data: []byte(strings.Repeat("{}", 10_000))}
	if faults := build(files).Faults; len(faults) != 1 || faults[0].Code != config.PastLimit {
		t.Errorf("got %+v", faults)
	}
}

func FuzzBuild(f *testing.F) {
	for _, archive := range fixtures(f) {
		archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return file.Name == "built.yaml" })
		f.Add(txtar.Format(archive))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, r := range build(unpack(txtar.Parse(data))).Resources {
			for value := range r.Root.Walk() {
				if value.Span().File() == "" {
					t.Fatalf("a value of %s has no place", r.Root.AppendJSON(nil))
				}
			}
		}
	})
}
