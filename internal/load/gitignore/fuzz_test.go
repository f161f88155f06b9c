package gitignore

import (
	"crypto/sha1"
	"crypto/sha256"
	"path"
	"slices"
	"strings"
	"testing"
)

// The index of globs only saves time, so the last pattern that matches must decide.
func FuzzPatterns(f *testing.F) {
	f.Add("*.ign\n!keep.ign\n", "a/keep.ign", false)
	f.Add("/out/**\n!out/a/\r\n", "out/a", true)
	f.Add("a/**/[!x].yaml  \n\\#z\n{x,y}\nz\\ \n", "a/b/y.yaml", false)
	f.Fuzz(func(t *testing.T, text, name string, isFolder bool) {
		if name != path.Clean("/" + name)[1:] || name == "" {
			t.Skip()
		}
		file, want := parse(text, ""), false
		prefix, base := path.Split(name)
		for _, p := range file.patterns {
			if p.matches(name, base, isFolder) {
				want = !p.negated
			}
		}
		if got := (&Folder{prefix: prefix, files: []patternFile{file}}).matches(base, isFolder); got != want {
			t.Errorf("got %t, want %t", got, want)
		}
	})
}

func FuzzIndex(f *testing.F) {
	entry := strings.Repeat("\x00", statSize+sha1.Size)
	f.Add("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + "\x00\x03a/b\x00\x00\x00\x00\x00\x00\x00")
	f.Add("DIRC\x00\x00\x00\x03\x00\x00\x00\x01" + entry + "\x40\x03\x00\x00a/b\x00\x00\x00\x00\x00")
	f.Add("DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + entry + "\x00\x03\x00a/b\x00" + entry + "\x00\x03\x01c\x00")
	f.Fuzz(func(t *testing.T, index string) {
		for _, hashSize := range []int{sha1.Size, sha256.Size} {
			paths := pathsOf(index, hashSize)
			hasNUL := func(name string) bool { return strings.Contains(name, "\x00") }
			if len(paths)*(statSize+hashSize) > len(index) || slices.ContainsFunc(paths, hasNUL) {
				t.Errorf("%d bytes give %q", len(index), paths)
			}
		}
	})
}
