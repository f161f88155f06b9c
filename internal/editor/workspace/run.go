package workspace

import (
	"context"
	"errors"

	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/readlog"
	"github.com/bootvet/bootvet/internal/load/unsaved"
	"github.com/bootvet/bootvet/validate"
)

var errNotOpen = errors.New("the file is not open")

// run is one piece of work on the clusters of an open file.
type run struct {
	*Workspace
	buffer *buffer
	// real is the real name of the buffer's text among the files.
	real string
	tree *tree
	// disk has no boundary, and bounded none of the editor's texts.
	disk, bounded *boundary.Files
	// texts are by real name. Files has them on top of bounded.
	texts map[string][]byte
	files editorFiles
	scope *input.Scope
	check validate.Options
	load  input.Options
	// own are the clusters that read the file. Near has those that are checked with them, and rest the project's others.
	own, near, rest []*cluster
	// broken is the config file, if it has a mistake.
	broken *File
	notes  []Note
}

// start finds the clusters of an open file. Unless it fails, the caller ends the run.
func (w *Workspace) start(ctx context.Context, name string) (*run, error) {
	b := w.buffer(name)
	if b == nil {
		return nil, errNotOpen
	}
	at, notes := w.locate(b)
	if at.root != "" || !b.isFile() {
		r, err := w.startAt(ctx, b, at, notes)
		if err != nil || len(r.own) > 0 || !b.isFile() {
			return r, err
		}
		r.end()
	}
	return w.startAt(ctx, b, alone(b.name, at.config), notes)
}

func (w *Workspace) startAt(ctx context.Context, b *buffer, at place, notes []Note) (*run, error) {
	if w.trees[at] == nil {
		w.trees[at] = &tree{place: at}
	}
	r := &run{Workspace: w, buffer: b, tree: w.trees[at], disk: disk(), texts: map[string][]byte{}, notes: notes}
	r.real = r.disk.Real(b.loaded())
	r.check = w.options.Options
	r.check.Config = at.config
	said, err := target.New(target.Flags(r.check.Target))
	if err != nil {
		return nil, err
	}
	r.load = input.Options{Target: said, Complete: r.check.Complete, Remote: r.check.Remote,
		FilesDir: r.check.FilesDir, Values: r.check.Values}
	r.bounded, err = r.load.Confine(r.check.Root, r.check.Config)
	if err != nil {
		return nil, err
	}
	for _, each := range w.buffers {
		if each.isFile() {
			r.texts[each.real] = each.data
		}
	}
	r.put(r.real, b.data)
	if err = r.readConfig(); err == nil {
		r.own, err = r.clustersOf(ctx, r.real)
	}
	if err != nil {
		r.end()
		return nil, err
	}
	r.near, r.rest = r.tree.around(r.own)
	return r, nil
}

// put gives a file a text for the rest of the run.
func (r *run) put(real string, data []byte) {
	r.texts[real] = data
	r.files = editorFiles{readlog.FS{Base: unsaved.New(r.texts).Over(r.bounded)}, r.texts}
	r.load.FS = r.files
}

func (r *run) end() { r.bounded.Close() }

// focus returns what makes package validate check the run's clusters alone.
func (r *run) focus() *focus.Focus {
	f := &focus.Focus{Groups: groupsOf(r.near), Memory: r.remembered()}
	for _, c := range r.rest {
		f.Others = append(f.Others, c.survey)
	}
	return f
}

// runsOfMemory is how many runs share one. Most of what it holds by then is of texts that are no more.
const runsOfMemory = 100

func (w *Workspace) remembered() *focus.Memory {
	if w.runs%runsOfMemory == 0 {
		w.memory = new(focus.Memory)
	}
	w.runs++
	return w.memory
}

// identify returns the name and the real name by which the editor knows a file of the run.
func (r *run) identify(loaded string) (name, real string) {
	if real = r.disk.Real(loaded); real == r.real {
		return r.buffer.name, r.buffer.real
	}
	if b := r.buffers[real]; b != nil {
		return b.name, real
	}
	// A stand-in for a remote source is named from the working folder.
	if !isFile(loaded) {
		return real, real
	}
	return loaded, real
}

// textOf returns a file as the editor has it, or would have it once it is opened.
func (r *run) textOf(loaded string) string {
	if data, isOpen := r.texts[r.disk.Real(loaded)]; isOpen {
		return string(data)
	}
	text, err := input.ReadText(r.files, loaded)
	if err != nil {
		return ""
	}
	return text.Data
}
