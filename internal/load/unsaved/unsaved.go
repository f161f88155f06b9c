// Package unsaved shows text that is not on the disk as a file, so that loaders read it as they would once it is saved.
package unsaved

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/bootvet/bootvet/internal/load/boundary"
)

// Files are the operating system's files with some texts in place. A text's file, and its folders, need not exist.
type Files struct {
	base fs.FS
	// texts has each under its real name, as key writes that.
	texts fstest.MapFS
}

// New returns the files with each text under its name.
func New(texts map[string][]byte) Files {
	f := Files{base: boundary.Of(nil), texts: fstest.MapFS{}}
	for name, data := range texts {
		f.texts[f.key(name)] = &fstest.MapFile{Data: data, Mode: f.modeOf(name)}
	}
	return f
}

// modeOf keeps the exec bit of a file that exists, which Butane copies from a tree.
func (f Files) modeOf(name string) fs.FileMode {
	if info, err := fs.Stat(f.base, name); err == nil {
		return info.Mode().Perm()
	}
	return 0o644
}

// key is the same for every name of a file, since a link shows the text too.
func (f Files) key(name string) string { return path.Join(".", boundary.Of(f.base).Real(name)) }

// Under implements boundary.Layer.
func (f Files) Under() fs.FS { return f.base }

// Over implements boundary.Layer.
func (f Files) Over(base fs.FS) fs.FS {
	f.base = base
	return f
}

// either asks the texts of a file that has one, and of a folder that only they have.
func either[T any](f Files, name string, ask func(fs.FS, string) (T, error)) (T, error) {
	key := f.key(name)
	if f.texts[key] != nil {
		return ask(f.texts, key)
	}
	answer, err := ask(f.base, name)
	if errors.Is(err, fs.ErrNotExist) {
		if own, err := ask(f.texts, key); err == nil {
			return own, nil
		}
	}
	return answer, err
}

// Open implements fs.FS.
func (f Files) Open(name string) (fs.File, error) { return either(f, name, fs.FS.Open) }

// Stat implements fs.StatFS.
func (f Files) Stat(name string) (fs.FileInfo, error) { return either(f, name, fs.Stat) }

// Lstat implements fs.ReadLinkFS.
func (f Files) Lstat(name string) (fs.FileInfo, error) {
	if info, err := fs.Lstat(f.base, name); err == nil {
		return info, nil
	}
	return either(f, name, fs.Lstat)
}

// ReadLink implements fs.ReadLinkFS.
func (f Files) ReadLink(name string) (string, error) { return fs.ReadLink(f.base, name) }

// ReadDir implements fs.ReadDirFS.
func (f Files) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := either(f, name, fs.ReadDir)
	if err != nil {
		return nil, err
	}
	byName := func(entry fs.DirEntry, name string) int { return strings.Compare(entry.Name(), name) }
	own, _ := f.texts.ReadDir(f.key(name))
	for _, entry := range own {
		if i, found := slices.BinarySearchFunc(entries, entry.Name(), byName); !found {
			entries = slices.Insert(entries, i, entry)
		}
	}
	return entries, nil
}
