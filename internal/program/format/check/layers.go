package check

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Layers are TOML files that a program reads one over another. The zero value has none.
type Layers struct {
	// Unknown is set if the content of one of them cannot be known.
	Unknown bool
	last    map[string]Layer
	// keys has the names in each table, once each.
	keys map[string][]string
}

// Layer is a value, and the file that gives it.
type Layer struct {
	Path  string
	Value *source.Node
}

// layerDepth is the most parts that a key in Layers has.
const layerDepth = 4

// Add lays a file over the others. Its text is nil if it cannot be known.
func (l *Layers) Add(path string, text *source.Text) {
	if text == nil {
		l.Unknown = true
		return
	}
	if l.last == nil {
		l.last = map[string]Layer{}
		l.keys = map[string][]string{}
	}
	if rest, hasMark := strings.CutPrefix(text.Data, BOM); hasMark {
		text = text.Span(len(BOM), len(text.Data)).Decoded(source.Verbatim, rest)
	}
	root, err := parseTOML(text)
	l.Unknown = l.Unknown || err != nil
	l.addTable(path, root, nil)
}

func (l *Layers) addTable(path string, table *source.Node, section []string) {
	for _, entry := range table.Entries() {
		key := append(slices.Clip(section), entry.Key.Value)
		if l.Last(key...).Value == nil {
			l.keys[layerKey(section)] = append(l.keys[layerKey(section)], entry.Key.Value)
		}
		l.last[layerKey(key)] = Layer{path, entry.Value}
		if len(key) < layerDepth {
			l.addTable(path, entry.Value, key)
		}
	}
}

func layerKey(parts []string) string { return strings.Join(parts, "\n") }

// Last returns the last value that a key is given, or the zero Layer.
func (l *Layers) Last(key ...string) Layer { return l.last[layerKey(key)] }

// Keys returns the names that any of the files has in a table.
func (l *Layers) Keys(section ...string) []string { return l.keys[layerKey(section)] }
