package quadlet

import (
	"slices"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// unitFile is a Quadlet file or a service, less its comments. Sections of one name are one.
type unitFile struct {
	sections []*section
	byName   map[string]*section
}

type section struct {
	name    source.Word
	entries []entry
}

type entry struct {
	key, value source.Word
	// parts are the physical lines of one that is continued.
	parts []source.Span
	// isJudged is set once the line has had its fault, so that systemd's complaint would be an echo.
	isJudged bool
}

func (f *unitFile) has(name string) bool { return f.byName[name] != nil }

func (f *unitFile) ensure(name source.Word) *section {
	s := f.byName[name.Value]
	if s == nil {
		s = &section{name: name}
		if f.byName == nil {
			f.byName = map[string]*section{}
		}
		f.byName[name.Value] = s
		f.sections = append(f.sections, s)
	}
	return s
}

func (f *unitFile) entries(name string) []entry {
	if s := f.byName[name]; s != nil {
		return s.entries
	}
	return nil
}

// last returns the last assignment of a key, or nil.
func (f *unitFile) last(section, key string) *entry {
	entries := f.entries(section)
	for i := len(entries) - 1; i >= 0; i-- {
		if entries[i].key.Value == key {
			return &entries[i]
		}
	}
	return nil
}

// all returns the assignments of a key that follow its last empty one.
func (f *unitFile) all(section, key string) (found []entry) {
	for _, e := range f.entries(section) {
		switch {
		case e.key.Value != key:
		case e.value.Value == "":
			found = nil
		default:
			found = append(found, e)
		}
	}
	return found
}

func (f *unitFile) add(section, key string, value source.Word) {
	s := f.ensure(own(section))
	s.entries = append(s.entries, entry{key: own(key), value: value})
}

func (f *unitFile) prepend(section, key, value string) {
	s := f.ensure(own(section))
	s.entries = slices.Insert(s.entries, 0, entry{key: own(key), value: own(value)})
}

// set writes over the last assignment of a key in [Service], or adds one.
func (f *unitFile) set(key, value string) {
	switch e := f.last("Service", key); {
	case e == nil:
		f.add("Service", key, own(value))
	case e.value.Value != value:
		*e = entry{key: own(key), value: own(value)}
	}
}

// setDefault is set for a key that the user may choose.
func (f *unitFile) setDefault(key, value string) {
	if f.last("Service", key) == nil {
		f.add("Service", key, own(value))
	}
}

func (f *unitFile) unset(section, key string) {
	s := f.byName[section]
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return e.key.Value == key })
}

// lines returns the file as Quadlet writes it.
func (f *unitFile) lines() []systemd.MadeLine {
	var lines []systemd.MadeLine
	for _, s := range f.sections {
		lines = append(lines, systemd.MadeLine{Text: concat(s.name.Span().As("["), s.name, s.name.Span().As("]"))})
		for _, e := range s.entries {
			line := systemd.MadeLine{Text: concat(e.key, e.equalsSign(), e.value), Parts: e.parts}
			if e.isJudged {
				line = systemd.MadeLine{Text: own(line.Text.Value)}
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// equalsSign returns an "=" that stands for what follows the key.
func (e entry) equalsSign() source.Word {
	key := e.key.Span()
	return key.Text.Span(key.End, key.End+1).As("=")
}
