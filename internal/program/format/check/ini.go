package check

import (
	"strings"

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

// ReadINI reads a file that its program refuses whole for one bad line. If folds
// is set, an indented line continues the value above it, and text may follow a header.
// It reports whether the file is sound, and quotes no line, which may hold a secret.
func ReadINI(r *Reading, comments string, folds bool) ([]Section, bool) {
	var sections []Section
	for line := range r.Lines(comments) {
		text := line.String()
		key, value, hasEquals := Cut(line, "=")
		last := len(sections) - 1
		isHeader := text[0] == '[' && (strings.HasSuffix(text, "]") || folds && strings.Contains(text, "]"))
		isSetting := hasEquals && key.String() != "" && text[0] != '['
		isIndented := line.Start > 0 && r.Text.Data[line.Start-1] != '\n'
		switch {
		case isHeader:
			sections = append(sections, Section{Name: line.Slice(1, strings.LastIndexByte(text, ']'))})
		case folds && isIndented && last >= 0 && len(sections[last].Settings) > 0:
			// The line continues a value.
		case !isSetting:
			r.Refuses(Syntax, line, "the line is not a [section], a KEY=VALUE or a comment",
				"correct it; a comment starts with # and has a line of its own")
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
