package workspace

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/gotemplate"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/output/project"
)

// place says which run of bootvet check a file's findings are those of.
type place struct {
	// root is the folder that is checked, and config the config file, if there is one.
	root, config string
	// only is set to a file that no walk of a project reaches. It is checked with its own folder alone.
	only string
}

func (p place) paths() []string {
	switch {
	case p.root == "":
		return nil
	case p.only != "":
		return []string{p.root, p.only}
	}
	return []string{p.root}
}

// locate returns a text's project: the nearest folder above it that has a config file, is open in the editor, or is the
// top of a work tree. The root is empty if there is none. A text that is no file is as standard input in the first folder.
func (w *Workspace) locate(b *buffer) (found place, notes []Note) {
	if !b.isFile() {
		found = place{config: w.options.Config, only: b.name}
		if len(w.folders) > 0 {
			found.config, notes = w.configFor(w.folders[0])
		}
		return found, notes
	}
	found.config, notes = w.configFor(path.Dir(b.name))
	files := disk()
	roots := map[string]bool{}
	for _, open := range w.folders {
		roots[files.Real(open)] = true
	}
	if found.config != "" {
		roots[files.Real(path.Dir(found.config))] = true
	}
	for at := path.Dir(b.name); isFile(at) && at != path.Dir(at); at = path.Dir(at) {
		if roots[files.Real(at)] || files.IsTop(at) {
			found.root = at
			break
		}
	}
	return found, notes
}

func (w *Workspace) configFor(from string) (name string, notes []Note) {
	if w.options.Config != "" || w.options.NoConfig {
		return w.options.Config, nil
	}
	name, unread, err := project.FindConfig(from, w.options.Root)
	if err != nil {
		notes = append(notes, newNote(true, err.Error()))
	}
	for _, gap := range unread {
		notes = append(notes, newNote(false, "not read: "+gap.File+": "+gap.Reason))
	}
	return filepath.ToSlash(name), notes
}

// alone returns the place of a file that is checked with its own folder, or with the install directory that it lies in.
func alone(name, config string) place {
	return place{root: cmp.Or(input.InstallAround(disk(), path.Dir(name)), path.Dir(name)), config: config, only: name}
}

// isApart reports whether a path is a folder that a file which is checked alone has nothing to do with.
func (p place) isApart(files fs.FS, name string) bool {
	if p.only == "" || path.Dir(name) != p.root || folder.Holds(name, p.only) {
		return false
	}
	if path.Ext(name) == ".d" || path.Base(name) == gotemplate.TemplatesFolder {
		return false
	}
	info, err := fs.Stat(files, name)
	return err == nil && info.IsDir() && input.InstallAround(files, name) != p.root
}
