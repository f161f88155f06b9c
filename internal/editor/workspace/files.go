package workspace

import (
	"errors"
	"io/fs"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/readlog"
)

// editorFiles has the editor's texts on top of the disk, and may log what is read.
type editorFiles struct {
	readlog.FS
	// texts are those of Base that the editor gave, by real name.
	texts map[string][]byte
}

func (f editorFiles) logging(log *readlog.Log) editorFiles {
	f.Log = log
	return f
}

// Over implements boundary.Layer.
func (f editorFiles) Over(base fs.FS) fs.FS {
	f.Base = base
	return f
}

// Open implements fs.FS. A file beyond the boundary stays there, though the editor has it open.
func (f editorFiles) Open(name string) (fs.File, error) {
	files := boundary.Of(f.Base)
	if _, isOpen := f.texts[files.Real(name)]; isOpen && isFile(name) {
		if _, err := files.Stat(name); errors.Is(err, boundary.ErrOutside) {
			return nil, err
		}
	}
	return f.FS.Open(name)
}

// filesIn returns the real names of a log. The value is set for a file that was opened, and not for one that was missed.
func (r *run) filesIn(log *readlog.Log) map[string]bool {
	names := map[string]bool{}
	for name, use := range log.All() {
		if use&(readlog.Opened|readlog.Missed) != 0 {
			real := r.disk.Real(name)
			names[real] = names[real] || use&readlog.Opened != 0
		}
	}
	return names
}
