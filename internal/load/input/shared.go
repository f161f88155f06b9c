package input

import (
	"io/fs"
	"sync"

	"github.com/bootvet/bootvet/internal/text/source"
)

// sharedFiles has the files that several root kustomizations pull in. Each is
// parsed once, and each cluster gets a copy. The map is only read once it is made.
type sharedFiles map[string]*sharedFile

type sharedFile struct {
	once      sync.Once
	text      *source.Text
	documents []*source.Node
}

// parse reads the documents of a file that another names.
func (s sharedFiles) parse(fsys fs.FS, name string, memo *source.Memo) (*source.Text, []*source.Node, *source.Error, error) {
	if shared := s[name]; shared != nil {
		shared.once.Do(func() {
			if text, documents, failure, err := sharedFiles(nil).parse(fsys, name, memo); err == nil && failure == nil {
				shared.text, shared.documents = text, documents
			}
		})
		if shared.text != nil {
			text, documents := source.Clone(shared.text, shared.documents)
			return text, documents, nil, nil
		}
	}
	text, err := readRegular(fsys, name)
	if err != nil {
		return nil, nil, nil, err
	}
	documents, failure := memo.Parse(text)
	return text, documents, failure, nil
}
