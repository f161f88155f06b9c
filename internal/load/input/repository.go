package input

import (
	"io/fs"
	"path"
	"slices"
)

// mostAncestors bounds the search for the top of a repository, since a relative path can go up for ever.
const mostAncestors = 24

// foldersAbove returns a folder and those above it, nearest first, up to the top of its repository.
// That is its Git work tree, or without one the outermost folder that the user named.
func (l *loader) foldersAbove(folder string) []string {
	folders := []string{path.Clean(folder)}
	named := 1
	for len(folders) <= mostAncestors {
		last := folders[len(folders)-1]
		if _, err := fs.Lstat(l.FS, path.Join(last, ".git")); err == nil {
			return folders
		}
		if l.given[last] {
			named = len(folders)
		}
		above := path.Join(last, "..")
		if above == last {
			break
		}
		folders = append(folders, above)
	}
	return slices.Clip(folders[:named])
}
