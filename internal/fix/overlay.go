package fix

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
)

// Overlay is a file system in which some files have new contents, so that a
// fix can be checked before anything is written.
type Overlay struct {
	Base fs.FS
	// Changed holds the new contents, by clean path.
	Changed map[string][]byte
}

// With returns the overlay with the result's files changed too.
func (o Overlay) With(result *Result) (Overlay, error) {
	changed := map[string][]byte{}
	maps.Copy(changed, o.Changed)
	for _, file := range result.Files {
		data, err := result.Bytes(file)
		if err != nil {
			return o, err
		}
		changed[path.Clean(file.File)] = data
	}
	return Overlay{o.Base, changed}, nil
}

// Under implements boundary.Layer.
func (o Overlay) Under() fs.FS { return o.Base }

// Over implements boundary.Layer.
func (o Overlay) Over(base fs.FS) fs.FS {
	o.Base = base
	return o
}

// Open implements fs.FS.
func (o Overlay) Open(name string) (fs.File, error) {
	file, err := o.Base.Open(name)
	if data, changed := o.Changed[path.Clean(name)]; changed && err == nil {
		return changedFile{file, bytes.NewReader(data)}, nil
	}
	return file, err
}

// Stat implements fs.StatFS.
func (o Overlay) Stat(name string) (fs.FileInfo, error) { return fs.Stat(o.Base, name) }

// ReadDir implements fs.ReadDirFS.
func (o Overlay) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(o.Base, name) }

// Lstat implements fs.ReadLinkFS.
func (o Overlay) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.Base, name) }

// ReadLink implements fs.ReadLinkFS.
func (o Overlay) ReadLink(name string) (string, error) { return fs.ReadLink(o.Base, name) }

type changedFile struct {
	fs.File
	data *bytes.Reader
}

func (f changedFile) Read(p []byte) (int, error) { return f.data.Read(p) }
