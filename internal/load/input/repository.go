package input

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/boundary"
)

// mostAncestors bounds the search for the top of a repository, since a relative path can go up for ever.
const mostAncestors = 24

// foldersAbove returns a folder and those above it, nearest first, up to the top of its repository.
// That is the boundary, or without one the outermost folder that the user named.
func (l *loader) foldersAbove(folder string) []string {
	folders, reachesTop := upToTop(l.FS, folder, mostAncestors)
	for !reachesTop && len(folders) > 1 && !l.given[folders[len(folders)-1]] {
		folders = folders[:len(folders)-1]
	}
	return slices.Clip(folders)
}

// RepositoryHas reports whether there is a path from the top of the repository that a file is in.
func (c *Cluster) RepositoryHas(file, name string) bool {
	if file == Stdin || file == "" || !fs.ValidPath(name) {
		return false
	}
	folders := c.loader.foldersAbove(path.Dir(file))
	return c.loader.has(path.Join(folders[len(folders)-1], name))
}

// MovedInRepository returns the path, from the top, at which the repository has a file with the same name and
// folder as one that it lacks, or "". It looks in the folders above the file that asks, but for the top itself.
func (c *Cluster) MovedInRepository(file, name string) string {
	parts := strings.Split(name, "/")
	if file == Stdin || file == "" || !fs.ValidPath(name) || len(parts) > mostAncestors {
		return ""
	}
	folders := c.loader.foldersAbove(path.Dir(file))
	for i, folder := range folders[:len(folders)-1] {
		// Were the whole path there, the folder might be a repository of its own, and the URL right.
		for start := 1; start < len(parts)-1 && !c.loader.has(path.Join(folder, name)); start++ {
			if tail := path.Join(parts[start:]...); c.loader.has(path.Join(folder, tail)) {
				for _, above := range folders[i : len(folders)-1] {
					tail = path.Join(path.Base(above), tail)
				}
				return tail
			}
		}
	}
	return ""
}

// upToTop returns a folder and at most so many above it, nearest first, and none above the top of its repository.
func upToTop(fsys fs.FS, folder string, most int) (folders []string, reachesTop bool) {
	files := boundary.Of(fsys)
	for folder = path.Clean(folder); len(folders) <= most; folder = path.Join(folder, "..") {
		folders = append(folders, folder)
		if files.IsTop(folder) {
			return folders, true
		}
		if path.Join(folder, "..") == folder {
			break
		}
	}
	return folders, false
}

// Confine puts FS behind the boundary, with the files that the options name, and any others, open to the run.
// An empty root stands for the work tree. The caller closes the result.
func (o *Options) Confine(root string, others ...string) (*boundary.Files, error) {
	named := slices.Concat(others, o.Values, slices.Collect(maps.Values(o.Remote)), []string{o.FilesDir})
	files, err := boundary.New(o.FS, root, named...)
	if err == nil {
		o.FS = files.Beneath(o.FS)
	}
	return files, err
}
