package revision

import (
	"bytes"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/load/boundary"
)

// Files returns the operating system's files with the working tree as the revision has it.
// What has not changed, and what Git ignores, is read from where it lies.
func (r *Revision) Files() boundary.Earlier { return files{r, r.system.Real(".")} }

type files struct {
	*Revision
	working string
}

// Earlier implements boundary.Earlier.
func (files) Earlier() {}

// find returns what the revision has at a name, or nil if that is what is there now.
func (f files) find(name string) (*info, error) {
	if name = filepath.ToSlash(name); !filepath.IsAbs(name) {
		name = path.Join(f.working, name)
	}
	old, had := f.entries[name]
	if had && (f.changed[name] || f.inside[name] != nil) {
		return &info{f.Revision, name, old}, nil
	}
	for above := name; !had && above != path.Dir(above); above = path.Dir(above) {
		if f.added[above] || f.changed[above] {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		_, had = f.entries[above]
	}
	return nil, nil
}

// Lstat implements fs.ReadLinkFS.
func (f files) Lstat(name string) (fs.FileInfo, error) {
	switch old, err := f.find(name); {
	case err != nil:
		return nil, err
	case old != nil:
		return old, nil
	}
	return f.system.Lstat(name)
}

// Stat implements fs.StatFS.
func (f files) Stat(name string) (fs.FileInfo, error) {
	if old, err := f.find(name); old != nil || err != nil {
		return f.Lstat(name)
	}
	return f.system.Stat(name)
}

// ReadLink implements fs.ReadLinkFS.
func (f files) ReadLink(name string) (string, error) {
	switch old, err := f.find(name); {
	case err != nil:
		return "", err
	case old == nil:
		return f.system.ReadLink(name)
	case old.mode != linkMode:
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	default:
		target, _, err := f.blobs.read(old.name, old.id)
		return string(target), err
	}
}

// Open implements fs.FS.
func (f files) Open(name string) (fs.File, error) {
	switch old, err := f.find(name); {
	case err != nil:
		return nil, err
	case old == nil:
		return f.system.Open(name)
	case !old.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	default:
		data, _, err := f.blobs.read(old.name, old.id)
		return file{bytes.NewReader(data), old}, err
	}
}

// ReadDir implements fs.ReadDirFS.
func (f files) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := f.find(name); err != nil {
		return nil, err
	}
	if !filepath.IsAbs(name) {
		name = path.Join(f.working, filepath.ToSlash(name))
	}
	differing := f.inside[name]
	var entries []fs.DirEntry
	if now, err := f.system.Lstat(name); differing == nil || err == nil && now.IsDir() {
		if entries, err = f.system.ReadDir(name); err != nil {
			return nil, err
		}
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return differing[e.Name()] || f.added[path.Join(name, e.Name())] })
	for base := range differing {
		entries = append(entries, fs.FileInfoToDirEntry(&info{f.Revision, path.Join(name, base), f.entries[path.Join(name, base)]}))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// info is an entry of the revision, as an fs.FileInfo.
type info struct {
	of   *Revision
	name string
	entry
}

func (e entry) permissions() fs.FileMode {
	if e.mode == "100644" {
		return 0o644
	}
	return 0o755
}

func (i *info) Name() string       { return path.Base(i.name) }
func (i *info) IsDir() bool        { return i.mode == folderMode }
func (i *info) ModTime() time.Time { return time.Time{} }
func (i *info) Sys() any           { return nil }

func (i *info) Mode() fs.FileMode {
	return i.permissions() | map[string]fs.FileMode{folderMode: fs.ModeDir, linkMode: fs.ModeSymlink}[i.mode]
}

func (i *info) Size() int64 {
	if i.IsDir() {
		return 0
	}
	_, size, _ := i.of.blobs.read(i.name, i.id)
	return size
}

type file struct {
	*bytes.Reader
	info *info
}

func (f file) Stat() (fs.FileInfo, error) { return sized{f.info, f.Size()}, nil }
func (f file) Close() error               { return nil }

// sized is the info of a file that has been read.
type sized struct {
	*info
	size int64
}

func (s sized) Size() int64 { return s.size }
