// Package atomicfile replaces a file so that a failure leaves the old one whole.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write puts the data at name through a temporary file beside it. An existing
// file keeps its mode and owner, and a symbolic link keeps pointing at it. A
// device or a pipe, such as /dev/stdout, is written in place.
func Write(name string, data []byte) error {
	old, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return os.WriteFile(name, data, 0o644)
	default:
		name, err = filepath.EvalSymlinks(name)
		if err != nil {
			return err
		}
	}
	folder, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	if err := WriteIn(folder, filepath.Base(name), data); err != nil {
		return &fs.PathError{Op: "write", Path: name, Err: err}
	}
	return nil
}

// WriteIn is Write for a regular file below a root, by a name with no link in it. Its error names no file.
func WriteIn(root *os.Root, name string, data []byte) error {
	old, _ := root.Stat(name)
	beside := filepath.Join(filepath.Dir(name), ".bootvet-"+rand.Text())
	temporary, err := root.OpenFile(beside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return innermost(err)
	}
	err = errors.Join(fill(temporary, data, old), temporary.Close())
	if err == nil {
		err = root.Rename(beside, name)
	}
	if err != nil {
		_ = root.Remove(beside)
	}
	return innermost(err)
}

func fill(file *os.File, data []byte, old fs.FileInfo) error {
	if _, err := file.Write(data); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if old != nil {
		keepOwner(file, old)
		mode = old.Mode()
	}
	if err := file.Chmod(mode); err != nil {
		return err
	}
	return file.Sync()
}

// innermost drops the temporary file's name from an error.
func innermost(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
