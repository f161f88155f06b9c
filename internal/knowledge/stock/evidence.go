package stock

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// OSOfPath returns the only OS on which writing to a path means anything, or "".
func OSOfPath(path string) target.OS {
	switch {
	case startsWithAny(path, lists.Get("flatcar-paths")):
		return target.Flatcar
	case startsWithAny(path, lists.Get("fcos-paths")):
		return target.FCOS
	}
	return ""
}

// OSOfUnit returns the only OS that ships a unit, or "". It is evidence for a
// config that enables, masks or extends the unit and does not supply it.
func OSOfUnit(name string) target.OS {
	switch {
	case lists.Get("flatcar-units").Has(name):
		return target.Flatcar
	case lists.Get("fcos-units").Has(name):
		return target.FCOS
	}
	return ""
}

// IsOperatorPath reports whether only the Machine Config Operator writes a path,
// so that a plain Ignition config with it is one that the operator rendered.
func IsOperatorPath(path string) bool {
	return startsWithAny(path, lists.Get("operator-folders")) || lists.Get("operator-files").Has(path)
}

func startsWithAny(path string, prefixes table.Words) bool {
	for prefix := range prefixes.All() {
		if strings.HasPrefix(path, prefix) {
			return true
		}
	}
	return false
}
