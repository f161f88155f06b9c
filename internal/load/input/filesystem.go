package input

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/text/source"
)

// cause drops the operation and path from an error, as the message has them.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// errTooLarge is returned for a file past source.MaxSize.
var errTooLarge = errors.New("past the size limit")

// ReadText reads a user's file.
func ReadText(fsys fs.FS, name string) (*source.Text, error) {
	return readPart(fsys, name, source.MaxSize, true)
}

// readRegular reads a file that another file names, where opening a FIFO would never return.
func readRegular(fsys fs.FS, name string) (*source.Text, error) {
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return ReadText(fsys, name)
}

// readText reads no more than limit bytes of a file.
func readText(fsys fs.FS, name string, limit int64) (*source.Text, error) {
	return readPart(fsys, name, limit, false)
}

// readPart is readText, which gives errTooLarge for a longer file if the whole is wanted.
func readPart(fsys fs.FS, name string, limit int64, whole bool) (*source.Text, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, cause(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, cause(err)
	}
	if whole && info.Size() > limit {
		return nil, errTooLarge
	}
	return readAll(name, file, min(info.Size(), limit), limit)
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func readAll(name string, r io.Reader, expected, limit int64) (*source.Text, error) {
	buffer := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	var data strings.Builder
	data.Grow(int(expected))
	if _, err := io.CopyBuffer(&data, io.LimitReader(r, limit+1), buffer[:]); err != nil {
		return nil, cause(err)
	}
	if data.Len() > source.MaxSize {
		return nil, errTooLarge
	}
	return source.NewFile(name, data.String()), nil
}
