package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteKeepsTheModeAndTheLink(t *testing.T) {
	folder := t.TempDir()
	file, link := filepath.Join(folder, "node.ign"), filepath.Join(folder, "link.ign")
	if err := errors.Join(os.WriteFile(file, []byte("old"), 0o600), os.Symlink("node.ign", link), Write(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	target, _ := os.Readlink(link)
	entries, _ := os.ReadDir(folder)
	if string(data) != "new" || info.Mode() != 0o600 || target != "node.ign" || len(entries) != 2 {
		t.Errorf("got %q with mode %v, a link to %q and %d entries", data, info.Mode(), target, len(entries))
	}
}
