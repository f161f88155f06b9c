package revision_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/revision"
)

// tree has the content of each file. One that starts with > is a link.
type tree map[string]string

// drawTree takes names from so few that a file of one tree is often a folder or a link of another.
func drawTree(t *rapid.T) tree {
	files := tree{}
	names := rapid.SliceOfN(rapid.StringMatching(`(a|b|é \n)(/(a|b)){0,2}`), 1, 6).Draw(t, "names")
	for _, name := range names {
		clashes := func(other string) bool {
			return strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(files)), clashes) {
			files[name] = rapid.SampledFrom([]string{"", "one\n", "two\n", ">a", ">nowhere"}).Draw(t, "content")
		}
	}
	return files
}

func must(t *testing.T, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (files tree) write(t *testing.T, top string) {
	for _, name := range []string{"a", "b", "é \n"} {
		must(t, os.RemoveAll(filepath.Join(top, name)))
	}
	for name, content := range files {
		name = filepath.Join(top, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		if target, isLink := strings.CutPrefix(content, ">"); isLink {
			must(t, os.Symlink(target, name))
		} else {
			must(t, os.WriteFile(name, []byte(content), 0o600))
		}
	}
}

func read(t *testing.T, fsys fs.FS, top string) tree {
	files := tree{}
	must(t, fs.WalkDir(fsys, top, func(name string, entry fs.DirEntry, err error) error {
		below := strings.TrimPrefix(name, top+"/")
		switch {
		case err != nil:
		case below == ".git":
			err = fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			files[below], err = fs.ReadLink(fsys, name)
			files[below] = ">" + files[below]
		case !entry.IsDir():
			var data []byte
			data, err = fs.ReadFile(fsys, name)
			files[below] = string(data)
		}
		return err
	}))
	return files
}

func TestFilesAreThoseThatWereCommitted(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	top := boundary.Of(nil).Real(t.TempDir())
	// Each round runs Git nine times, so there are few.
	for seed := range 20 {
		git := func(arguments ...string) {
			words := append([]string{"-C", top, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, arguments...)
			if out, err := exec.Command("git", words...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
		}
		before, after := rapid.Custom(drawTree).Example(2*seed), rapid.Custom(drawTree).Example(2*seed+1)
		git("init", "-q")
		before.write(t, top)
		git("add", "-A")
		git("commit", "-q", "--allow-empty", "-m", "before")
		after.write(t, top)
		if seed%2 == 0 {
			git("add", "-A")
		}
		r, err := revision.Open(t.Context(), top, "HEAD")
		must(t, err)
		files, err := boundary.New(r.Files(), top)
		must(t, err)
		if got := read(t, files, top); !maps.Equal(got, before) {
			t.Errorf("read %q, want %q", got, before)
		}
		var changed []string
		for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
			old, had := before[name]
			if now, has := after[name]; had != has || old != now {
				changed = append(changed, path.Join(top, name))
			}
		}
		if want := slices.Compact(slices.Sorted(slices.Values(changed))); !slices.Equal(r.Changed(), want) {
			t.Errorf("changed %q, want %q", r.Changed(), want)
		}
		must(t, r.Close())
	}
}
