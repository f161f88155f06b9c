package lsp

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/editor/workspace"
)

// document is an open text.
type document struct {
	uri string
	// name is the workspace's, and real what it shares with a document that is a link to the same file.
	name, real string
	text       string
	version    int
}

func (s *server) open(params didOpenParams) {
	given := params.TextDocument
	if given.URI == "" {
		return
	}
	name := nameOf(given.URI)
	d := &document{uri: given.URI, name: name, real: workspace.Real(name), text: given.Text, version: given.Version}
	s.documents[name] = d
	s.edited(d)
}

func (s *server) change(params didChangeParams) {
	d := s.documents[nameOf(params.TextDocument.URI)]
	if d == nil {
		return
	}
	for _, change := range params.ContentChanges {
		if change.Range == nil {
			d.text = change.Text
		} else {
			d.text = newRuler(d.text, s.encoding).replace(*change.Range, change.Text)
		}
	}
	d.version = params.TextDocument.Version
	s.edited(d)
}

func (s *server) edited(d *document) {
	s.workspace.Set(d.name, d.text)
	s.owe(d.real)
}

// save is the moment to look at the disk again, in an editor that watches no files.
func (s *server) save(params documentParams) {
	if d := s.documents[nameOf(params.TextDocument.URI)]; d != nil {
		s.owe(d.real)
	}
	s.workspace.Refresh()
}

func (s *server) close(params documentParams) {
	d := s.documents[nameOf(params.TextDocument.URI)]
	if d == nil {
		return
	}
	delete(s.documents, d.name)
	s.workspace.Close(d.name)
	s.owe(d.real)
	for _, link := range s.documentsOf(d.real) {
		s.edited(link)
	}
}

func (s *server) changeOnDisk(params watchedFilesParams) {
	// Git writes to its own folder whenever the editor asks for the status.
	if slices.ContainsFunc(params.Changes, func(file identifier) bool { return !strings.Contains(file.URI, "/.git/") }) {
		s.workspace.Refresh()
	}
}

// documentsOf returns the open documents of a file, in order of name.
func (s *server) documentsOf(real string) (all []*document) {
	for _, d := range s.documents {
		if d.real == real {
			all = append(all, d)
		}
	}
	slices.SortFunc(all, func(a, b *document) int { return strings.Compare(a.name, b.name) })
	return all
}

// current returns the document that a request is about, or nil. Of two that are one file, its text then counts.
func (s *server) current(id identifier) *document {
	d := s.documents[nameOf(id.URI)]
	if d != nil && s.workspace.Findings(d.name).Text != d.text {
		s.edited(d)
	}
	return d
}

// identify returns the URI of a file, in the editor's own spelling and with its version if it is open.
func (s *server) identify(name string) (uri string, version *int) {
	if d := s.documents[name]; d != nil {
		return d.uri, &d.version
	}
	return uriOf(name), nil
}
