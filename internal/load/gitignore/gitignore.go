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
	// files are in rising order of precedence.
	files []patternFile
	// excluded is set in and below a folder that a pattern names, where no pattern brings anything back.
	excluded bool
}

// At returns the folder with the name, in the work tree with the top. The name starts with the top, and has no link in it.
func At(fsys fs.FS, top, name string) *Folder {
	var outer *Folder
	if name != top && path.Dir(name) != name {
		outer = At(fsys, top, path.Dir(name))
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
		inner = &Folder{tree: tree, files: []patternFile{parse(readSmall(fsys, tree.exclude), "")}}
	case f == nil:
		return nil
	default:
		base := path.Base(name)
		inner = &Folder{tree: f.tree, prefix: f.prefix + base + "/", files: f.files, excluded: f.matches(base, true)}
	}
	if has(".gitignore") {
		inner.files = append(slices.Clip(inner.files), parse(readSmall(fsys, path.Join(name, ".gitignore")), inner.prefix))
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
	for _, file := range slices.Backward(f.files) {
		for _, i := range slices.Backward(file.index.Candidates(name)) {
			if p := file.patterns[i]; p.matches(name, entry, isFolder) {
				return !p.negated
			}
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
