package fix

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path"

	"github.com/bootvet/bootvet/internal/load/boundary"
)

// Overlay is a file system in which some files have new contents, so that a
// fix can be checked before anything is written.
type Overlay struct {
	Base fs.FS
	// Changed holds the new contents, by clean path.
	Changed map[string][]byte
	// byReal has the keys of Changed by their real names, since a link shows a change under another name too.
	byReal map[string]string
}

// With returns the overlay with the result's files changed too.
func (o Overlay) With(result *Result) (Overlay, error) {
	changed := map[string][]byte{}
	maps.Copy(changed, o.Changed)
	byReal, files := map[string]string{}, boundary.Of(o.Base)
	maps.Copy(byReal, o.byReal)
	for _, file := range result.Files {
		data, err := result.Bytes(file)
		if err != nil {
			return o, err
		}
		real := files.Real(file.File)
		byReal[real] = cmp.Or(byReal[real], path.Clean(file.File))
		changed[byReal[real]] = data
	}
	return Overlay{o.Base, changed, byReal}, nil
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
	if err != nil || len(o.Changed) == 0 {
		return file, err
	}
	if data, changed := o.Changed[o.byReal[boundary.Of(o.Base).Real(name)]]; changed {
		return changedFile{file, bytes.NewReader(data)}, nil
	}
	return file, nil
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
