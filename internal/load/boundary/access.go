package boundary

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/atomicfile"
)

// system is the operating system's files, with no boundary. Unlike os.DirFS, it takes a path that is absolute or has "..".
type system struct{}

// Open implements fs.FS.
func (system) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat implements fs.StatFS, and does not block on a FIFO as opening it would.
func (system) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// ReadDir implements fs.ReadDirFS.
func (system) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

// Lstat implements fs.ReadLinkFS.
func (system) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(name) }

// ReadLink implements fs.ReadLinkFS.
func (system) ReadLink(name string) (string, error) { return os.Readlink(name) }

// Open implements fs.FS.
func (f *Files) Open(name string) (fs.File, error) {
	if file, err := f.openDirectly(name, false); err == nil {
		return file, nil
	}
	return reach(f, name, f.resolve, fs.FS.Open)
}

// Stat implements fs.StatFS.
func (f *Files) Stat(name string) (fs.FileInfo, error) { return f.stat(name, f.resolve, fs.Stat) }

// Lstat implements fs.ReadLinkFS.
func (f *Files) Lstat(name string) (fs.FileInfo, error) {
	return f.stat(name, f.resolveFolder, fs.Lstat)
}

func (f *Files) stat(name string, resolve func(string) string, ask func(fs.FS, string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	file, err := f.openDirectly(name, true)
	switch {
	case errors.Is(err, errIndirect):
		return reach(f, name, resolve, ask)
	case err != nil:
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return file.Stat()
}

// ReadDir implements fs.ReadDirFS.
func (f *Files) ReadDir(name string) ([]fs.DirEntry, error) {
	// A folder that is opened through os.Root also asks for the status of each entry.
	folder, err := f.openDirectly(name+"/.", false)
	if err != nil {
		return reach(f, name, f.resolve, fs.ReadDir)
	}
	defer func() { _ = folder.Close() }()
	entries, err := folder.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// errIndirect says that a name has to take the long way, which also tells what is wrong with it.
var errIndirect = errors.New("not to be opened directly")

// openDirectly is the quick way to one of the operating system's files that is inside the boundary and is no link.
func (f *Files) openDirectly(name string, onlyToStat bool) (*os.File, error) {
	if _, isSystem := f.base.(system); !isSystem || len(f.tops) == 0 || name == "" || strings.HasSuffix(name, "/") {
		return nil, errIndirect
	}
	real := f.resolveFolder(name)
	folder, found := f.nearest(real, f.isReadable)
	if !found {
		return nil, errIndirect
	}
	root, err := f.open(folder)
	if err != nil {
		return nil, errIndirect
	}
	return openBeneath(root.self, below(folder, real), real, onlyToStat)
}

// ReadLink implements fs.ReadLinkFS.
func (f *Files) ReadLink(name string) (string, error) {
	return reach(f, name, f.resolveFolder, fs.ReadLink)
}

// reach does something to a file, if that is inside the boundary.
func reach[T any](f *Files, name string, resolve func(string) string, do func(fs.FS, string) (T, error)) (none T, err error) {
	_, isEarlier := f.base.(Earlier)
	if len(f.tops) == 0 || f.isNamedFile(name) {
		if isEarlier {
			name = resolve(name)
		}
		return do(f.base, f.tidy(name))
	}
	// Links are resolved first, since os.Root would also refuse one that is absolute, or that leaves and comes back.
	real := resolve(name)
	if f.isNamedFile(real) {
		return do(f.base, real)
	}
	folder, found := f.nearest(real, f.isReadable)
	if !found {
		return none, ErrOutside
	}
	if !f.isOS || isEarlier {
		return do(f.base, real)
	}
	root, err := f.open(folder)
	if err != nil {
		return none, err
	}
	return do(root, below(folder, real))
}

// rooted is Root.FS, but takes a name that is not UTF-8.
type rooted struct {
	*os.Root
	// self is the root's own folder.
	self *os.File
}

func (r rooted) Open(name string) (fs.File, error)    { return r.Root.Open(name) }
func (r rooted) ReadLink(name string) (string, error) { return r.Readlink(name) }

func openRoot(folder string) (rooted, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return rooted{}, err
	}
	self, err := root.Open(".")
	if err != nil {
		_ = root.Close()
	}
	return rooted{root, self}, err
}

type opener = func() (rooted, error)

// open returns the root at a folder, which is opened once for the run.
func (r *run) open(folder string) (rooted, error) {
	open, known := r.roots.Load(folder)
	if !known {
		open, _ = r.roots.LoadOrStore(folder, sync.OnceValues(func() (rooted, error) { return openRoot(folder) }))
	}
	return open.(opener)()
}

// Close lets go of the folders that the run holds open.
func (f *Files) Close() {
	for _, open := range f.roots.Range {
		if root, err := open.(opener)(); err == nil {
			_, _ = root.self.Close(), root.Close()
		}
	}
	f.roots.Clear()
}

// MayWrite reports whether a fix may change a file: one inside the boundary, or below the paths that are checked.
func (f *Files) MayWrite(name string) bool {
	real := f.resolve(name)
	_, found := f.nearest(real, f.isWritable)
	return found || f.paths.files[real]
}

// Write replaces one of the operating system's files, if MayWrite allows it.
func (f *Files) Write(name string, data []byte) error {
	real := f.resolve(name)
	if f.paths.files[real] {
		return atomicfile.Write(name, data)
	}
	folder, found := f.nearest(real, f.isWritable)
	if !found {
		return &fs.PathError{Op: "write", Path: name, Err: ErrOutside}
	}
	root, err := f.open(folder)
	if err != nil {
		return err
	}
	if err := atomicfile.WriteIn(root.Root, below(folder, real), data); err != nil {
		return &fs.PathError{Op: "write", Path: name, Err: err}
	}
	return nil
}
