// Package readlog notes what is asked of a file system, which shows what a result depends on.
package readlog

import (
	"errors"
	"io/fs"
	"iter"
	"maps"
	"sync"

	"github.com/bootvet/bootvet/internal/load/boundary"
)

// Use is a set of the ways in which a name was asked for.
type Use uint8

// The uses. A name beyond the boundary has none.
const (
	Opened Use = 1 << iota
	Listed
	// Found and Missed are for a name of which it was only asked whether it is there.
	Found
	Missed
)

// Log has names as they were asked for. Its zero value is ready to use, and a nil one notes nothing.
type Log struct {
	mutex  sync.Mutex
	uses   map[string]Use
	shared map[*Log]bool
}

// Add notes a use of a name.
func (l *Log) Add(name string, use Use) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.uses == nil {
		l.uses = map[string]Use{}
	}
	l.uses[name] |= use
}

// Share notes that a result was used which was worked out once for many, and has a log of its own.
func (l *Log) Share(other *Log) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.shared == nil {
		l.shared = map[*Log]bool{}
	}
	l.shared[other] = true
}

// All yields the names, but for those of the shared logs. It is for when the reading is over, as Shared is.
func (l *Log) All() iter.Seq2[string, Use] { return maps.All(l.uses) }

// Shared yields the logs that Share was given.
func (l *Log) Shared() iter.Seq[*Log] { return maps.Keys(l.shared) }

// FS is a file system that writes to a log.
type FS struct {
	Base fs.FS
	Log  *Log
}

// Under implements boundary.Layer.
func (f FS) Under() fs.FS { return f.Base }

// Over implements boundary.Layer.
func (f FS) Over(base fs.FS) fs.FS { return FS{base, f.Log} }

func ask[T any](f FS, name string, use Use, do func(fs.FS, string) (T, error)) (T, error) {
	answer, err := do(f.Base, name)
	if use == Found && errors.Is(err, fs.ErrNotExist) {
		use = Missed
	}
	if !errors.Is(err, boundary.ErrOutside) {
		f.Log.Add(name, use)
	}
	return answer, err
}

// Open implements fs.FS.
func (f FS) Open(name string) (fs.File, error) { return ask(f, name, Opened, fs.FS.Open) }

// ReadDir implements fs.ReadDirFS.
func (f FS) ReadDir(name string) ([]fs.DirEntry, error) { return ask(f, name, Listed, fs.ReadDir) }

// Stat implements fs.StatFS.
func (f FS) Stat(name string) (fs.FileInfo, error) { return ask(f, name, Found, fs.Stat) }

// Lstat implements fs.ReadLinkFS.
func (f FS) Lstat(name string) (fs.FileInfo, error) { return ask(f, name, Found, fs.Lstat) }

// ReadLink implements fs.ReadLinkFS. It is not logged, since the name that it leads to is.
func (f FS) ReadLink(name string) (string, error) { return fs.ReadLink(f.Base, name) }
