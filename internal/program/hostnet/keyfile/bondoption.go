package keyfile

import (
	"maps"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// SetBondOption gives a bond a NAME=VALUE of a kernel argument or an ifcfg file, or says why libnm drops it.
func SetBondOption(bond *hostnet.Link, written source.Span) *fault.Fault {
	name, value, _ := check.Cut(written, "=")
	option, isKnown := hostnet.BondOptionsByName()[name.String()]
	if !isKnown {
		known := slices.Values(slices.Sorted(maps.Keys(hostnet.BondOptionsByName())))
		hint := say.Nearest(name.String(), known, check.RenameOrRemove)
		return &fault.Fault{At: written, Message: check.Show(name) + " is not an option of a bond", Hint: hint}
	}
	if hint := checkBondOption(option, value.String()); hint != "" {
		return &fault.Fault{At: written, Message: check.Show(value) + " is not a valid value of " + name.String(), Hint: hint}
	}
	bond.Bond[name.String()] = hostnet.Word{Value: value.String(), At: written}
	return nil
}
