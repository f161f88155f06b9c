package check

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Section is a [name] of an INI file, with its settings.
type Section struct {
	Name     source.Span
	Settings []Setting
}

// Setting is one KEY=VALUE of an INI file.
type Setting struct{ Key, Value source.Span }

// Get returns the last value of a key, or the zero span.
func (s Section) Get(key string) (value source.Span) {
	for _, entry := range s.Settings {
		if entry.Key.String() == key {
			value = entry.Value
		}
	}
	return value
}

// LastSetting returns the last value of a key in the sections of a name, or the zero span.
func LastSetting(sections []Section, name, key string) (value source.Span) {
	for _, s := range sections {
		if s.Name.String() == name && !s.Get(key).IsZero() {
			value = s.Get(key)
		}
	}
	return value
}

// ReadINI reads a file of which one bad line makes the program refuse all. If
// folds is set, an indented line continues the value above it. It reports
// whether the file is sound, and quotes no line, which may hold a secret.
func ReadINI(r *Reading, comments string, folds bool) ([]Section, bool) {
	var sections []Section
	for line := range r.Lines(comments) {
		text := line.String()
		key, value, isSetting := Cut(line, "=")
		switch last := len(sections) - 1; {
		case text[0] == '[' && (text[len(text)-1] == ']' || folds && strings.Contains(text, "]")):
			sections = append(sections, Section{Name: line.Slice(1, strings.LastIndexByte(text, ']'))})
		case folds && last >= 0 && line.Start > 0 && r.Text.Data[line.Start-1] != '\n' && len(sections[last].Settings) > 0:
		case !isSetting || key.Start == key.End || text[0] == '[':
			r.Refuses(Syntax, line, "the line is not a [section], a KEY=VALUE or a comment", "correct it; a comment starts with # and has a line of its own")
			return nil, false
		case last < 0:
			r.Refuses(Syntax, key, Show(key)+" comes before any section header", "put a [section] line above it")
			return nil, false
		default:
			sections[last].Settings = append(sections[last].Settings, Setting{key, value})
		}
	}
	return sections, true
}

// KnownSection returns what a section holds, or records that it is unknown.
func KnownSection(judge verdict, root *Shape, name source.Span) *Shape {
	want := root.Get(name.String())
	if want == nil {
		judge(UnknownKey, name, "["+strings.Trim(Show(name), `"`)+"] is an unknown section", Suggest(table.Words(strings.Join(root.sortedKeys(), " ")), name.String()))
	}
	return want
}

// KnownKey returns what a key of a section takes, or records that it is unknown.
func KnownKey(judge verdict, root, in *Shape, sectionName, key source.Span) *Shape {
	want := in.Get(key.String())
	if want == nil {
		instead, _ := in.Advise(root, key.String())
		judge(UnknownKey, key, Show(key)+" is an unknown key in ["+sectionName.String()+"]", instead)
	}
	return want
}
