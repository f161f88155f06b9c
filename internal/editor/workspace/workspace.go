// Package workspace checks the files that an editor has open, from their unsaved texts. Each gets the findings that a
// check of its whole project would give, and only the clusters that read an edited file are checked again.
// It knows nothing of any protocol, and is for one goroutine.
package workspace

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/validate"
)

// Options are what the command line says. They win over a project's config file.
type Options struct {
	validate.Options
	// NoConfig keeps a config file from being looked for.
	NoConfig bool
	// Baseline and NoBaseline are as in project.Run.
	Baseline   string
	NoBaseline bool
}

// Workspace is the open files, and what is known of the projects that they lie in.
// A name is an absolute path with forward slashes. Any other is that of a text which is no file.
type Workspace struct {
	options Options
	folders []string
	// buffers are by real name.
	buffers map[string]*buffer
	trees   map[place]*tree
	// edits counts the changes to all texts.
	edits int
	// touched has the name of each file whose findings may differ from those last taken, by its real name.
	touched map[string]string
	// memory is shared by the latest runs, of which there have been so many in all.
	memory *focus.Memory
	runs   int
}

// buffer is an open file.
type buffer struct {
	name, real string
	text       string
	// data is the text too, in the form that a file system serves.
	data []byte
	// edit is the number of its last change.
	edit int
	// tree is that of its project. It is nil while that is not known.
	tree *tree
	// result is the last check of its clusters. It is nil before the first.
	result  *result
	isStale bool
}

func (b *buffer) isFile() bool { return isFile(b.name) }

func isFile(name string) bool { return filepath.IsAbs(name) }

// loaded returns the name by which a run knows the text.
func (b *buffer) loaded() string {
	if b.isFile() {
		return b.name
	}
	return input.Stdin
}

// New returns a workspace with no open file.
func New(options Options) *Workspace {
	return &Workspace{options: options, buffers: map[string]*buffer{}, trees: map[place]*tree{}, touched: map[string]string{}}
}

// Real returns what all the names of one file have in common.
func Real(name string) string {
	if !isFile(name) {
		return name
	}
	return disk().Real(name)
}

// disk returns the operating system's files, for what is learnt of them without reading any.
func disk() *boundary.Files { return boundary.Of(nil) }

// SetFolders says which folders the editor has open.
func (w *Workspace) SetFolders(folders []string) {
	w.folders = slices.DeleteFunc(slices.Clone(folders), func(name string) bool { return !isFile(name) })
	clear(w.trees)
	w.Refresh()
}

// Refresh says that anything on disk may have changed.
func (w *Workspace) Refresh() {
	for _, p := range w.trees {
		p.isWalked = false
	}
	for _, b := range w.buffers {
		b.isStale, b.tree = true, nil
	}
}

// Set opens a file with a text, or gives an open one a new text.
func (w *Workspace) Set(name, text string) {
	b := w.buffer(name)
	if b == nil {
		b = &buffer{name: name, real: Real(name)}
		w.buffers[b.real] = b
		w.cameOrWent(b)
	}
	w.edits++
	b.text, b.data, b.edit, b.isStale = text, []byte(text), w.edits, true
	w.changed(b.real)
}

// Close leaves a file to the disk again.
func (w *Workspace) Close(name string) {
	b := w.buffer(name)
	if b == nil {
		return
	}
	delete(w.buffers, b.real)
	w.touch(b)
	w.edits++
	w.changed(b.real)
	w.cameOrWent(b)
	maps.DeleteFunc(w.trees, func(at place, _ *tree) bool { return at.only == b.name })
}

// buffer finds an open file. It goes by the name first, since a link may have changed since the file was opened.
func (w *Workspace) buffer(name string) *buffer {
	for _, b := range w.buffers {
		if b.name == name {
			return b
		}
	}
	return w.buffers[Real(name)]
}

// cameOrWent notes that a file was opened or closed. If it is not on disk, that changes what its folder holds.
func (w *Workspace) cameOrWent(b *buffer) {
	if !b.isFile() {
		return
	}
	if _, err := fs.Stat(disk(), b.name); err != nil {
		w.Refresh()
	}
	// Not every editor tells of changes on disk.
	for _, p := range w.trees {
		p.isWalked = false
	}
}

// changed marks all that has read a file.
func (w *Workspace) changed(real string) {
	for _, p := range w.trees {
		p.changed(real)
	}
	for _, b := range w.buffers {
		b.isStale = b.isStale || b.result.reads(real) || b.tree.dependsOn(real)
	}
}

func (w *Workspace) touch(b *buffer) {
	w.touched[b.real] = b.name
	if b.result != nil {
		for real, file := range b.result.files {
			w.touched[real] = file.Name
		}
	}
}

// stamp changes when a file does.
type stamp struct {
	edit           int
	size, modified int64
}

// stamps are by real name.
type stamps map[string]stamp

func (w *Workspace) stampOf(files fs.FS, real string) stamp {
	if b := w.buffers[real]; b != nil {
		return stamp{edit: b.edit}
	}
	return savedStamp(files, real)
}

func savedStamp(files fs.FS, name string) stamp {
	info, err := fs.Stat(files, name)
	if err != nil {
		return stamp{}
	}
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
}

// holds reports whether none of the files has changed.
func (w *Workspace) holds(files fs.FS, old stamps) bool {
	for real, was := range old {
		if w.stampOf(files, real) != was {
			return false
		}
	}
	return true
}
