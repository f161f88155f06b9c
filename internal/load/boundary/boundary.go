// Package boundary decides which files a run may read and write. Every loader reads through it, so that a repository
// cannot lead bootvet outside itself by a link, by "../" or by an absolute path. docs/input.md has the rules.
package boundary

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// Beyond is what messages say of a file beyond the boundary.
const Beyond = "lies outside the work tree or --root"

// ErrOutside is the error for a file beyond the boundary, whether or not it exists.
var ErrOutside = errors.New("it " + Beyond)

// Files is a file system that ends at a boundary. It takes any path that a user may type.
type Files struct {
	*run
	// paths are what the user asked to have checked.
	paths named
	// tops are the folders that bound it, by their real names. With none there is no boundary.
	tops map[string]bool
}

// run is what all the Files of one run share.
type run struct {
	// OnOutside, if set, is told of each file that was left out for lying outside. It is for a command that lists no gaps.
	OnOutside func(file, reason string)

	base fs.FS
	isOS bool
	// working and root are the real names of the working folder, and of the boundary that the user gave, if any.
	working, root string
	// options are the files and folders that the user's options name. They are read, and never written.
	options named
	// links, workTrees and roots remember an answer for each real name, and folders the real name of each.
	links, workTrees, roots, folders sync.Map
}

// named is some paths that the user gave, which are theirs to give wherever they lie.
type named struct {
	// files has each as it was typed and by its real name, and folders by the real name alone.
	files, folders map[string]bool
}

// Layer is a file system that changes the contents of another's files. It stays on top of the boundary.
type Layer interface {
	fs.FS
	Under() fs.FS
	Over(fs.FS) fs.FS
}

// Earlier is the operating system's files as they once were. It is read by names that have no link in them.
type Earlier interface {
	fs.FS
	Earlier()
}

// New returns the files of a run, which is to Close them. A nil fsys is the operating system's. Root, unless empty,
// takes the place of the work tree. Options are the paths that the user's options name; empty ones are passed over.
func New(fsys fs.FS, root string, options ...string) (*Files, error) {
	r := newRun(fsys)
	r.options = r.name(options)
	files := &Files{run: r}
	if root == "" {
		return files, nil
	}
	if info, err := fs.Stat(r.base, r.tidy(root)); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the root must be a folder, and %s is none", root)
	}
	r.root = r.resolve(root)
	files.tops = map[string]bool{r.root: true}
	return files, nil
}

// Of returns the Files that a file system is, or is a layer over. For any other it makes them, with no options.
func Of(fsys fs.FS) *Files {
	switch fsys := fsys.(type) {
	case *Files:
		return fsys
	case Layer:
		return Of(fsys.Under())
	}
	return &Files{run: newRun(fsys)}
}

func newRun(fsys fs.FS) *run {
	switch fsys := fsys.(type) {
	case Layer:
		return newRun(fsys.Under())
	case *Files:
		return newRun(fsys.base)
	case Earlier:
		r := newRun(nil)
		return &run{base: fsys, isOS: true, working: r.working}
	case nil, system:
		// With no working folder a relative name cannot be opened, and an absolute one needs none.
		working, _ := os.Getwd()
		r := &run{base: system{}, isOS: true}
		r.working = r.resolve(working)
		return r
	}
	return &run{base: fsys, working: "."}
}

// Beneath returns the files with the layers of another file system on top, if it has any.
func (f *Files) Beneath(fsys fs.FS) fs.FS {
	if layer, isLayer := fsys.(Layer); isLayer {
		return layer.Over(f.Beneath(layer.Under()))
	}
	return f
}

func (r *run) name(paths []string) named {
	n := named{files: map[string]bool{}, folders: map[string]bool{}}
	for _, name := range paths {
		info, err := fs.Stat(r.base, r.tidy(name))
		switch {
		case name == "" || err != nil:
		case info.IsDir():
			n.folders[r.resolve(name)] = true
		default:
			n.files[name], n.files[r.resolve(name)] = true, true
		}
	}
	return n
}

// Checking returns the files for a check of some paths: those, and the work trees that they lie in.
func (f *Files) Checking(paths ...string) *Files {
	return (&Files{run: f.run, paths: f.name(paths), tops: f.tops}).From(paths...)
}

// From returns what may be reached from some files or folders. Where there is no boundary yet, their work trees become it.
func (f *Files) From(names ...string) *Files {
	if len(f.tops) > 0 {
		return f
	}
	tops := map[string]bool{}
	for _, name := range names {
		if top := f.WorkTree(name); top != "" {
			tops[top] = true
		} else if top := f.WorkTree(path.Dir(path.Clean(name))); top != "" && f.isLink(path.Clean(name)) {
			// A link that leads to no work tree does not lift the boundary of the one that it lies in.
			tops[top] = true
		}
	}
	if len(tops) == 0 {
		return f
	}
	return &Files{run: f.run, paths: f.paths, tops: tops}
}

// Join returns what may be reached from files of one check that are taken together. It is nil for none.
func Join(all []*Files) *Files {
	if len(all) == 0 {
		return nil
	}
	joined := &Files{run: all[0].run, paths: all[0].paths, tops: map[string]bool{}}
	for _, f := range slices.Compact(all) {
		maps.Copy(joined.tops, f.tops)
	}
	return joined
}

// WorkTree returns the real name of the top of the Git work tree that holds a file or folder, or "".
func (f *Files) WorkTree(name string) string { return f.workTree(f.resolve(name)) }

func (r *run) workTree(real string) string {
	if top, known := r.workTrees.Load(real); known {
		return top.(string)
	}
	top := ""
	if _, err := fs.Lstat(r.base, path.Join(real, ".git")); err == nil {
		top = real
	} else if above, found := r.above(real); found {
		top = r.workTree(above)
	}
	r.workTrees.Store(real, top)
	return top
}

// IsTop reports whether a folder is the top of its repository: the root that the user gave, or else of a work tree.
func (f *Files) IsTop(folder string) bool {
	real := f.resolve(folder)
	if f.root != "" {
		return real == f.root
	}
	return f.workTree(real) == real
}

// ForGit returns the files with no boundary, for Git's own records: a submodule or a linked work tree keeps them elsewhere.
func (f *Files) ForGit() fs.FS { return &Files{run: f.run} }

// nearest returns the innermost folder that holds a real name and is one of those wanted.
// Git's own folder is no part of what holds it: its config may have a token.
func (r *run) nearest(real string, wanted func(folder string) bool) (folder string, found bool) {
	for folder, found = real, r.isOS || fs.ValidPath(real); found; folder, found = r.above(folder) {
		if wanted(folder) {
			return folder, true
		}
		if strings.EqualFold(path.Base(folder), ".git") {
			break
		}
	}
	return "", false
}

func (f *Files) isReadable(folder string) bool {
	return f.isWritable(folder) || f.options.folders[folder]
}

func (f *Files) isWritable(folder string) bool { return f.tops[folder] || f.paths.folders[folder] }

func (f *Files) isNamedFile(name string) bool { return f.paths.files[name] || f.options.files[name] }
