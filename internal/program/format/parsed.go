package format

import (
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// IsParsed reports whether a delivered file may be parsed, so that each of its lines takes time and memory.
func IsParsed(file string, text *source.Text) bool {
	if shell.IsScript(file, text.Data) {
		return len(text.Data) <= shell.MaxScript
	}
	if _, found := places().find(file); found {
		return true
	}
	return slices.Contains([]string{".json", ".ign", ".yaml", ".yml", ".toml"}, path.Ext(file))
}
