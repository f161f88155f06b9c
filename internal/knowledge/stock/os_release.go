package stock

import (
	_ "embed"
	"iter"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed os_release.tsv
var osReleaseTSV string

// OSRelease yields the variables of /etc/os-release. The values are typical, and
// show a value's shape, such as that it holds spaces: a node's own will differ.
func (im Image) OSRelease() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for row := range table.Rows(osReleaseTSV) {
			if value := row.Get(string(im.OS)); value != "" && !yield(row.Get("name"), value) {
				return
			}
		}
	}
}
