package gitignore_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/gitignore"
)

var (
	folders = []string{".", "a", "a/b", "a/b/out", "out", "out/a", "b"}
	names   = []string{"x.ign", "y.yaml", "keep.ign", "#z", "!z", "z ", "{x,y}", ".env"}
	lines   = []string{
		"*.ign", "!keep.ign", "/x.ign", "out", "out/", "/out", "!out/", "out/*", "out/**", "!out/a", "**/b", "a/**/y.yaml", "a/*.ign",
		"*", "!*/", "!*.yaml", "b/", "a/b", "/a/b/", "?.yaml", "[xy].*", "[!x].*", "[^a-x].yaml", `\#z`, "#z", `\!z`, `z\ `, "y.yaml  ",
		"{x,y}", "*.{ign,yaml}", "x.ign/", "**", "**/", "a/**/", "/*", "!/a", ".*", "[", "x.ign\r", "", "/", "!", "a**", "*/x.ign",
	}
)

func git(t *testing.T, top, stdin string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", args...)
	command.Dir, command.Stdin = top, strings.NewReader(stdin)
	command.Env = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := command.Output()
	// check-ignore exits 1 if nothing is ignored.
	if err != nil && (args[0] != "check-ignore" || command.ProcessState.ExitCode() != 1) {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(out)
}

func write(t *testing.T, top, name, data string) {
	t.Helper()
	name = filepath.Join(top, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(data), 0o666); err != nil {
		t.Fatal(err)
	}
}

func ignores(fsys fs.FS, name string) bool {
	return gitignore.At(fsys, boundary.Of(fsys).WorkTree(path.Dir(name)), path.Dir(name)).Ignores(path.Base(name), false)
}

func TestAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, form := range [][2]string{{"sha1", "2"}, {"sha1", "4"}, {"sha256", "3"}} {
		top := t.TempDir()
		var files []string
		for _, folder := range folders {
			for _, name := range names {
				files = append(files, path.Join(folder, name))
				write(t, top, path.Join(folder, name), "")
			}
		}
		git(t, top, "", "init", "--object-format="+form[0])
		git(t, top, "", "add", "out/a/x.ign", "out/a/y.yaml", "x.ign")
		git(t, top, "", "add", "--intent-to-add", "b/x.ign")
		git(t, top, "", "update-index", "--index-version", form[1])
		for range 25 {
			written := map[string]string{}
			for _, name := range []string{".git/info/exclude", ".gitignore", "a/.gitignore", "out/.gitignore"} {
				for range random.IntN(4) {
					written[name] += lines[random.IntN(len(lines))] + "\n"
				}
				write(t, top, name, written[name])
			}
			ignored := strings.Split(git(t, top, strings.Join(files, "\x00"), "check-ignore", "-z", "--stdin"), "\x00")
			for _, name := range files {
				if got := ignores(os.DirFS(top), name); got != slices.Contains(ignored, name) {
					t.Fatalf("%v: %q is ignored: %v, and Git says otherwise, with %q", form, name, got, written)
				}
			}
		}
	}
}

func TestPatternsHoldOnlyInTheirOwnWorkTree(t *testing.T) {
	files := fstest.MapFS{
		".gitignore":                            {Data: []byte("*\n")},
		"repo/.git/info/exclude":                {Data: []byte("*.bu\n")},
		"repo/.git/worktrees/linked/commondir":  {Data: []byte("../..\n")},
		"repo/.git/modules/module/info/exclude": {Data: []byte("*.json\n")},
		"repo/.git/index":                       {Data: []byte("DIRC\x00\x00\x00\x04\xff\xff\xff\xff" + strings.Repeat("\xff", 99))},
		"repo/.gitignore":                       {Data: []byte("\uFEFF*.ign\r\n")},
		"repo/module/.git":                      {Data: []byte("gitdir: ../.git/modules/module\n")},
		"linked/.git":                           {Data: []byte("gitdir: ../repo/.git/worktrees/linked\n")},
	}
	for name, want := range map[string]bool{
		"a.ign": false, "repo/a.yaml": false, "repo/sub/a.ign": true, "repo/a.bu": true,
		"repo/module/a.ign": false, "repo/module/a.json": true, "linked/a.bu": true, "linked/a.ign": false,
	} {
		if ignores(files, name) != want {
			t.Errorf("%s: want ignored %v", name, want)
		}
	}
}
