package input

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/butane"
)

// confined is the files below one folder. Unlike fs.Sub, it takes any folder
// that a user may type, and refuses a symbolic link that leads out of it.
type confined struct {
	fsys   fs.FS
	folder string
}

// leadsOut returns the error for a name that leaves the folder, and perhaps the boundary too.
func (c confined) leadsOut(name string) error {
	if _, err := fs.Stat(c.fsys, path.Join(c.folder, name)); errors.Is(err, boundary.ErrOutside) {
		return err
	}
	return butane.ErrLinkedOut
}

// resolve returns the name in the outer file system, with no link left in it.
func (c confined) resolve(name string) (string, error) {
	done, rest := ".", name
	for links := 0; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := path.Join(done, step)
		if !fs.ValidPath(next) {
			return "", c.leadsOut(name)
		}
		target, err := fs.ReadLink(c.fsys, path.Join(c.folder, next))
		switch {
		case err != nil || next == ".":
			done = next
		case path.IsAbs(target) || links == boundary.MostLinks:
			return "", c.leadsOut(name)
		default:
			rest = target + "/" + rest
			links++
		}
	}
	return path.Join(c.folder, done), nil
}

func within[T any](c confined, name string, do func(fs.FS, string) (T, error)) (T, error) {
	resolved, err := c.resolve(name)
	if err != nil {
		var none T
		return none, err
	}
	return do(c.fsys, resolved)
}

func (c confined) Open(name string) (fs.File, error)          { return within(c, name, fs.FS.Open) }
func (c confined) Stat(name string) (fs.FileInfo, error)      { return within(c, name, fs.Stat) }
func (c confined) ReadDir(name string) ([]fs.DirEntry, error) { return within(c, name, fs.ReadDir) }

func (c confined) Lstat(name string) (fs.FileInfo, error) {
	return within(c, path.Dir(name), func(fsys fs.FS, folder string) (fs.FileInfo, error) {
		return fs.Lstat(fsys, path.Join(folder, path.Base(name)))
	})
}

func (c confined) ReadLink(name string) (string, error) {
	return within(c, path.Dir(name), func(fsys fs.FS, folder string) (string, error) {
		return fs.ReadLink(fsys, path.Join(folder, path.Base(name)))
	})
}
