package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// section is a [name] of an INI file, with its settings.
type section struct {
	name     source.Span
	settings []setting
}

type setting struct{ key, value source.Span }

// get returns the last value of a key, or the zero span.
func (s section) get(key string) (value source.Span) {
	for _, entry := range s.settings {
		if entry.key.String() == key {
			value = entry.value
		}
	}
	return value
}

// lookup returns the last value of a key in the sections of a name, or the zero span.
func lookup(sections []section, name, key string) (value source.Span) {
	for _, s := range sections {
		if s.name.String() == name && !s.get(key).IsZero() {
			value = s.get(key)
		}
	}
	return value
}

// readINI reads a file of which one bad line makes the program refuse all. If
// folds is set, an indented line continues the value above it. It reports
// whether the file is sound, and quotes no line, which may hold a secret.
func readINI(r *reading, comments string, folds bool) ([]section, bool) {
	var sections []section
	for line := range r.lines(comments) {
		text := line.String()
		key, value, isSetting := cut(line, "=")
		switch last := len(sections) - 1; {
		case text[0] == '[' && (text[len(text)-1] == ']' || folds && strings.Contains(text, "]")):
			sections = append(sections, section{name: line.Slice(1, strings.LastIndexByte(text, ']'))})
		case folds && last >= 0 && line.Start > 0 && r.Text.Data[line.Start-1] != '\n' && len(sections[last].settings) > 0:
		case !isSetting || key.Start == key.End || text[0] == '[':
			if text[0] != '[' && text[0] != ';' {
				line.Conceal()
			}
			r.refuses(Syntax, line, "the line is not a [section], a KEY=VALUE or a comment", "correct it; a comment starts with # and has a line of its own")
			return nil, false
		case last < 0:
			r.refuses(Syntax, key, show(key)+" comes before any section header", "put a [section] line above it")
			return nil, false
		default:
			if hasAnySuffix(key.String(), "psk password password-raw private-key preshared-key secret pin authtok wep-key0") {
				value.Conceal()
			}
			sections[last].settings = append(sections[last].settings, setting{key, value})
		}
	}
	return sections, true
}

// knownSection returns what a section holds, or records that it is unknown.
func knownSection(judge verdict, root *shape, name source.Span) *shape {
	want := root.get(name.String())
	if want == nil {
		judge(UnknownKey, name, "["+strings.Trim(show(name), `"`)+"] is an unknown section", names(strings.Join(root.sortedKeys(), " ")).suggest(name.String()))
	}
	return want
}

// knownKey returns what a key of a section takes, or records that it is unknown.
func knownKey(judge verdict, root, in *shape, sectionName, key source.Span) *shape {
	want := in.get(key.String())
	if want == nil {
		instead, _ := in.advise(root, key.String())
		judge(UnknownKey, key, show(key)+" is an unknown key in ["+sectionName.String()+"]", instead)
	}
	return want
}
