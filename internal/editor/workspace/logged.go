package workspace

import (
	"errors"
	"io/fs"
	"sync"

	"github.com/bootvet/bootvet/internal/load/boundary"
)

// logged is a file system that notes what is asked of it.
type logged struct {
	base fs.FS
	// texts are those of base that the editor gave, by real name.
	texts map[string][]byte
	// log may be nil.
	log *readLog
}

// readLog has the real names that a run asked for. The value is set for a file that it opened, and not for one that it missed.
type readLog struct {
	mutex sync.Mutex
	names map[string]bool
}

func newReadLog() *readLog { return &readLog{names: map[string]bool{}} }

func (l *readLog) add(real string, isOpened bool) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.names[real] = l.names[real] || isOpened
}

func (l logged) logging(log *readLog) logged {
	l.log = log
	return l
}

// Under implements boundary.Layer.
func (l logged) Under() fs.FS { return l.base }

// Over implements boundary.Layer.
func (l logged) Over(base fs.FS) fs.FS {
	l.base = base
	return l
}

// Open implements fs.FS.
func (l logged) Open(name string) (fs.File, error) {
	files := boundary.Of(l.base)
	real := files.Real(name)
	// A file beyond the boundary stays there, though the editor has it open.
	if _, isOpen := l.texts[real]; isOpen && isFile(name) {
		if _, err := files.Stat(name); errors.Is(err, boundary.ErrOutside) {
			return nil, err
		}
	}
	file, err := l.base.Open(name)
	if !errors.Is(err, boundary.ErrOutside) {
		l.log.add(real, true)
	}
	return file, err
}

// Stat implements fs.StatFS.
func (l logged) Stat(name string) (fs.FileInfo, error) { return l.stat(name, fs.Stat) }

// Lstat implements fs.ReadLinkFS.
func (l logged) Lstat(name string) (fs.FileInfo, error) { return l.stat(name, fs.Lstat) }

func (l logged) stat(name string, ask func(fs.FS, string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	info, err := ask(l.base, name)
	if l.log != nil && errors.Is(err, fs.ErrNotExist) {
		l.log.add(boundary.Of(l.base).Real(name), false)
	}
	return info, err
}

// ReadDir implements fs.ReadDirFS.
func (l logged) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(l.base, name) }

// ReadLink implements fs.ReadLinkFS.
func (l logged) ReadLink(name string) (string, error) { return fs.ReadLink(l.base, name) }
