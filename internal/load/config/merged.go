package config

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// UnitFolder is where Ignition writes units.
const UnitFolder = "/etc/systemd/system"

// longestPath is the most bytes that Linux takes in a path.
const longestPath = 4095

// Merged is what several configs put on one machine.
type Merged struct {
	// Configs are those that were merged, in order, with the ones that they merge.
	Configs []*Config
	// Tree is their merge, in the shape of spec 3.
	Tree *source.Node
	// Entries are the folders, files and links, and then what units, drop-ins and masks write.
	Entries []*Entry
	// Whole is set when nothing that they merge is missing, none is a patch, and what each entry is can be told.
	Whole bool

	partial bool
}

// EntryKind is what an entry puts at its path.
type EntryKind uint8

// The kinds of entry.
const (
	File EntryKind = iota
	Directory
	Link
)

// Entry is one thing written to the node's disk.
type Entry struct {
	Kind EntryKind
	Path string
	// Node is the merged item of storage.files, directories or links, of
	// systemd.units, or of a unit's dropins. Its other fields are read from there.
	Node *source.Node
	// At is where its path or name is written.
	At source.Span
	// Text is a file's content, appended parts included. It is nil if any of that cannot be known.
	Text *source.Text
	// Extends is set for a file without contents, which keeps what the OS has
	// at the path. Text is then only what is appended.
	Extends bool
	// Mode is the mode given, openMode, or else the default.
	Mode int
	// Target is where a link points.
	Target string
	// FromUnit is set for what systemd.units writes.
	FromUnit bool
}

// openMode stands for a mode that a template has yet to give. It keeps nobody from reading or running the file.
const openMode = 0o755

// Merge lays each config over those before it.
func (l *Loader) Merge(configs ...*Config) *Merged {
	m := &Merged{Whole: true}
	for _, c := range configs {
		m.add(c)
	}
	trees := make([]*source.Node, len(m.Configs))
	for i, c := range m.Configs {
		trees[i] = c.Tree
		m.partial = m.partial || c.Partial
	}
	m.Tree = MergeTrees(trees)
	storage := m.Tree.Get("storage")
	for _, item := range storage.Get("directories").List() {
		m.addEntry(item, Entry{Kind: Directory, Mode: 0o755})
	}
	for _, item := range storage.Get("files").List() {
		text, extends := l.content(item)
		m.addEntry(item, Entry{Kind: File, Mode: 0o644, Text: text, Extends: extends})
	}
	for _, item := range storage.Get("links").List() {
		m.addEntry(item, Entry{Kind: Link, Mode: 0o777, Target: item.Get("target").Str()})
	}
	for _, unit := range m.Tree.Get("systemd", "units").List() {
		m.addUnit(unit)
	}
	return m
}

func (m *Merged) add(c *Config) {
	if c.Replacement != nil {
		m.add(c.Replacement)
		return
	}
	m.Configs = append(m.Configs, c)
	m.Whole = m.Whole && len(c.Unfollowed) == 0 && !c.Partial && !c.Incomplete
	for _, child := range c.Merges {
		m.add(child)
	}
}

func (m *Merged) addEntry(item *source.Node, entry Entry) {
	name := item.Get("path")
	m.noteName(name)
	if !path.IsAbs(name.Str()) || len(name.Value) > longestPath {
		return
	}
	if mode, given := item.Get("mode").Int(); given {
		entry.Mode = int(mode)
	} else if item.Get("mode") != nil {
		entry.Mode = openMode
	}
	entry.Node = item
	entry.Path = path.Clean(name.Value)
	entry.At = name.Span()
	m.Entries = append(m.Entries, &entry)
}

// noteName allows for a path or a unit of which a template gives all: it may be whatever seems to be missing.
func (m *Merged) noteName(name *source.Node) {
	if name != nil && name.Unknown && template.IsWhole(name.Value) {
		m.Whole = false
	}
}

func (m *Merged) addUnit(unit *source.Node) {
	name := unit.Get("name")
	m.noteName(name)
	if name.Str() == "" {
		return
	}
	file := path.Join(UnitFolder, name.Value)
	if unit.Get("mask").IsTrue() {
		m.Entries = append(m.Entries, &Entry{
			Kind:     Link,
			Path:     file,
			Node:     unit,
			At:       name.Span(),
			Mode:     0o777,
			Target:   "/dev/null",
			FromUnit: true,
		})
	} else {
		m.addUnitText(unit, file)
	}
	for _, dropin := range unit.Get("dropins").List() {
		if base := dropin.Get("name").Str(); base != "" {
			m.addUnitText(dropin, path.Join(file+".d", base))
		}
	}
}

func (m *Merged) addUnitText(item *source.Node, file string) {
	contents := item.Get("contents")
	if contents.Str() == "" {
		return
	}
	entry := &Entry{Path: file, Node: item, At: item.Get("name").Span(), Mode: 0o644, FromUnit: true}
	if !contents.Unknown {
		entry.Text = contents.Text()
	}
	m.Entries = append(m.Entries, entry)
}

func (l *Loader) content(file *source.Node) (text *source.Text, extends bool) {
	var parts []*source.Text
	extends = file.Get("contents", "source") == nil
	if !extends {
		parts = append(parts, l.Payload(file.Get("contents")).Text)
	}
	for _, appended := range file.Get("append").List() {
		if appended.Get("source") != nil {
			parts = append(parts, l.Payload(appended).Text)
		}
	}
	if len(parts) == 0 {
		return file.Get("path").Span().Decoded(source.Computed, ""), true
	}
	for _, part := range parts {
		if part == nil {
			return nil, extends
		}
	}
	return source.Join(parts...), extends
}

// sniffed is how much of a file is searched for a sign that it is binary.
const sniffed = 16 << 10

// IsText reports whether the entry is a file with known content that is not binary.
func (e *Entry) IsText() bool {
	return e.Text != nil && strings.IndexByte(e.Text.Data[:min(len(e.Text.Data), sniffed)], 0) < 0
}

// IsPartial reports whether one of the configs is only a part of what a tool joins into one.
func (m *Merged) IsPartial() bool { return m.partial }
