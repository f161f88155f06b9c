package schema

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Misspelt returns the entry that was likely meant to have a key which the map lacks, or one with no Key.
// It is for the keys that say which type a document has.
func Misspelt(document *source.Node, key string) source.Field {
	if document.Get(key) != nil {
		return source.Field{}
	}
	for _, f := range document.Entries() {
		if _, isNear := spelling.Nearest(f.Key.Value, slices.Values([]string{key})); isNear || spelling.IsTypo(f.Key.Value, key) {
			return f
		}
	}
	return source.Field{}
}
