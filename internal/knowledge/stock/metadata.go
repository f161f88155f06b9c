package stock

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed metadata.tsv
var metadataTSV string

// Metadata is an environment file of cloud metadata.
type Metadata struct {
	// Unit writes it at boot.
	Unit string
	// Prefix starts the name of each of its variables.
	Prefix string
}

var metadataFiles = sync.OnceValue(func() map[string]Metadata {
	byPath := map[string]Metadata{}
	for row := range table.Rows(metadataTSV) {
		byPath[row.Get("path")] = Metadata{Unit: row.Get("unit"), Prefix: row.Get("prefix")}
	}
	return byPath
})

// MetadataAt returns the file of cloud metadata that some OS has at a path.
func MetadataAt(path string) (file Metadata, found bool) {
	file, found = metadataFiles()[path]
	return file, found
}

// IsForeign reports whether a variable is named as those of another OS's file are.
func (m Metadata) IsForeign(variable string) bool {
	for _, other := range metadataFiles() {
		if other.Prefix != m.Prefix && strings.HasPrefix(variable, other.Prefix) {
			return true
		}
	}
	return false
}
