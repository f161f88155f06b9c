// Package gitignore says what Git ignores in a work tree, from its .gitignore files, info/exclude and its index.
// A user's global excludes do not count, so that a run gives the same result on every machine.
package gitignore

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// mostBytes is the size past which Git passes over a file of patterns.
const mostBytes = 100 << 20

// Folder is a folder with the patterns that hold in it. Nil is one outside any work tree, where nothing is ignored.
type Folder struct {
	tree *workTree
	// prefix is the way from the top of the work tree, which is empty or ends in a slash.
	prefix string
	// patterns are in rising order of precedence.
	patterns []pattern
	// excluded is set in and below a folder that a pattern names, where no pattern brings anything back.
	excluded bool
}

// At returns the folder with the name, which is best absolute: its work tree is sought only along that name.
func At(fsys fs.FS, name string) *Folder {
	var outer *Folder
	if _, err := fs.Lstat(fsys, path.Join(name, ".git")); err != nil && path.Dir(name) != name {
		outer = At(fsys, path.Dir(name))
	}
	return outer.Enter(fsys, name, func(entry string) bool {
		_, err := fs.Lstat(fsys, path.Join(name, entry))
		return err == nil
	})
}

// Enter returns the folder with the name, which lies right in f. The function says which entries it has.
func (f *Folder) Enter(fsys fs.FS, name string, has func(entry string) bool) *Folder {
	var inner *Folder
	switch {
	case has(".git"):
		tree := openWorkTree(fsys, name)
		inner = &Folder{tree: tree, patterns: parse(readSmall(fsys, tree.exclude), "")}
	case f == nil:
		return nil
	default:
		base := path.Base(name)
		inner = &Folder{tree: f.tree, prefix: f.prefix + base + "/", patterns: f.patterns, excluded: f.matches(base, true)}
	}
	if has(".gitignore") {
		inner.patterns = slices.Concat(inner.patterns, parse(readSmall(fsys, path.Join(name, ".gitignore")), inner.prefix))
	}
	return inner
}

// Ignores reports whether Git ignores an entry of the folder. It never ignores what it tracks.
func (f *Folder) Ignores(entry string, isFolder bool) bool {
	return f != nil && f.matches(entry, isFolder) && !f.tree.tracks(f.prefix+entry)
}

func (f *Folder) matches(entry string, isFolder bool) bool {
	if f.excluded {
		return true
	}
	name := f.prefix + entry
	for _, p := range slices.Backward(f.patterns) {
		if p.matches(name, entry, isFolder) {
			return !p.negated
		}
	}
	return false
}

// readSmall returns the content of a regular file, or "" as Git takes one that it cannot read.
func readSmall(fsys fs.FS, name string) string {
	if info, err := fs.Lstat(fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
		return ""
	}
	data, _ := fs.ReadFile(fsys, name)
	return strings.TrimPrefix(string(data), "\uFEFF")
}
