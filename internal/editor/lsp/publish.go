package lsp

import (
	"context"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

// published is what the editor has been told.
type published struct {
	// files are those that have diagnostics or are open, by real name.
	files map[string]publication
	// owed are the real names of the files that are published even if nothing changed, since the editor waits for that.
	owed  []string
	notes []workspace.Note
}

type publication struct {
	uris        []string
	diagnostics []diagnostic
}

func (p *published) owe(real string) {
	if !slices.Contains(p.owed, real) {
		p.owed = append(p.owed, real)
	}
}

// publish sends what has changed, and reports true, unless a file is stale.
func (s *server) publish() bool {
	if _, isStale := s.workspace.Stale(); isStale {
		return false
	}
	files, notes := s.workspace.TakeChanges()
	for _, note := range notes {
		if !slices.Contains(s.notes, note) {
			s.notes = append(s.notes, note)
			s.say(note)
		}
	}
	// The edited file comes last, so whoever waits for it has the rest too.
	for _, isOwed := range [...]bool{false, true} {
		for _, file := range files {
			if slices.Contains(s.owed, file.Real) == isOwed {
				s.publishFile(file, isOwed)
			}
		}
	}
	s.owed, s.notes = nil, notes
	return true
}

func (s *server) publishFile(file workspace.File, isOwed bool) {
	old, now := s.files[file.Real], publication{diagnostics: []diagnostic{}}
	if len(file.Findings) > 0 {
		in := newRuler(file.Text, s.encoding)
		for _, f := range file.Findings {
			now.diagnostics = append(now.diagnostics, diagnose(f, in))
		}
	}
	open := s.documentsOf(file.Real)
	for _, d := range open {
		now.uris = append(now.uris, d.uri)
	}
	if len(open) == 0 && len(file.Findings) > 0 {
		// A file that was open keeps the editor's spelling.
		now.uris = []string{uriOf(file.Name)}
		if i := slices.IndexFunc(old.uris, func(uri string) bool { return nameOf(uri) == file.Name }); i >= 0 {
			now.uris[0] = old.uris[i]
		}
	}
	for _, uri := range old.uris {
		if !slices.Contains(now.uris, uri) {
			s.notify("textDocument/publishDiagnostics", publishParams{URI: uri, Diagnostics: []diagnostic{}})
		}
	}
	for _, uri := range now.uris {
		if isOwed || !slices.Contains(old.uris, uri) || !slices.Equal(old.diagnostics, now.diagnostics) {
			_, version := s.identify(nameOf(uri))
			s.notify("textDocument/publishDiagnostics", publishParams{uri, version, now.diagnostics})
		}
	}
	s.files[file.Real] = now
	if len(now.uris) == 0 {
		delete(s.files, file.Real)
	}
}

func diagnose(f validate.Finding, in *ruler) diagnostic {
	d := diagnostic{Range: in.rangeOf(in.extent(f)), Severity: levelInfo, Code: f.Rule, Source: "bootvet", Message: report.Inert(f.Message)}
	switch f.Severity {
	case validate.Error:
		d.Severity = levelError
	case validate.Warning:
		d.Severity = levelWarning
	}
	// The range of an encoded payload does not show the line.
	if f.Excerpt.Decoded && len(f.Within) > 0 {
		d.Message += " (in " + report.Inert(f.Within[len(f.Within)-1]) + ")"
	}
	if f.Hint != "" {
		d.Message += "\n" + report.Inert(f.Hint)
	}
	if len(f.Clusters) > 0 {
		d.Message += "\nit reaches " + report.Inert(say.List(f.Clusters))
	}
	return d
}

func (s *server) say(note workspace.Note) {
	if text := "bootvet: " + report.Inert(note.Text); note.IsProblem {
		s.notify("window/showMessage", messageParams{levelWarning, withoutLinks.Replace(text)})
	} else {
		s.notify("window/logMessage", messageParams{levelInfo, text})
	}
}

// notify has nobody to tell of a failure to write.
func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(context.Background(), method, params)
}
