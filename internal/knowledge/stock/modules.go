package stock

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed modules.tsv
var modulesTSV string

// BuildsIn reports whether a module is known to be built into the kernel. Flatcar's are not in the table.
func (im Image) BuildsIn(module string) bool {
	module = strings.ReplaceAll(module, "-", "_")
	systems, _ := table.Bisect(table.Body(modulesTSV), module)
	return slices.Contains(strings.Fields(systems), string(im.OS))
}
