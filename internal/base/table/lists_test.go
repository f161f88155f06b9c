package table_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
)

func TestAListGoesOnInFurtherRows(t *testing.T) {
	lists := table.Lists{Table: "name\twords\n# A comment.\ndays\tMon Tue\nmonths\tJan\ndays\tWed\n"}
	if got := lists.Get("days"); got != "Mon Tue Wed" {
		t.Errorf("got %q", got)
	}
}

func TestWordsMatchWhole(t *testing.T) {
	const words table.Words = "nofile file filed"
	for word, want := range map[string]bool{
		"nofile": true, "file": true, "filed": true,
		"": false, "no": false, "ile": false, "FILE": false, "file filed": false,
	} {
		if words.Has(word) != want {
			t.Errorf("Has(%q) is not %t", word, want)
		}
	}
	if !words.HasFold("FILE") || words.HasFold("FIL") {
		t.Error("HasFold does not match whole words in any case")
	}
}

func TestEachPackageUsesTheListsThatItHas(t *testing.T) {
	internal := os.DirFS("../..")
	err := fs.WalkDir(internal, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Base(file) != "lists.tsv" {
			return err
		}
		listed := map[string]bool{}
		for row := range table.Rows(read(t, internal, file)) {
			listed[row.Get("name")] = true
		}
		want := slices.Sorted(maps.Keys(listed))
		if got := listsUsed(t, internal, path.Dir(file)); !slices.Equal(got, want) {
			t.Errorf("%s has %v, and its package uses %v", file, want, got)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

var listCall = regexp.MustCompile(`\blists\.Get\("([^"]*)"\)`)

// listsUsed returns the sorted names that the Go files of a folder ask for.
func listsUsed(t *testing.T, files fs.FS, folder string) []string {
	sources, err := fs.Glob(files, folder+"/*.go")
	if err != nil {
		t.Fatal(err)
	}
	used := map[string]bool{}
	for _, source := range sources {
		for _, match := range listCall.FindAllStringSubmatch(read(t, files, source), -1) {
			used[match[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(used))
}

func read(t *testing.T, files fs.FS, name string) string {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
