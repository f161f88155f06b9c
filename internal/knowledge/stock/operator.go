package stock

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed operator.tsv
	operatorTSV string
	//go:embed operator_units.tsv
	operatorUnitsTSV string
)

// period is the releases in which the operator adds something.
type period struct {
	target.Range[target.Release]
	// every is set if all nodes get it.
	every bool
}

// fromOperator says whether the operator adds a file, a unit or a dropin.
func (im Image) fromOperator(kind, name string) Presence {
	if !im.managed {
		return Unlisted
	}
	var periods []period
	for row := range table.Find(operatorTSV, kind, name) {
		periods = append(periods, period{target.ReleasesIn(row), row.Get("every") == "y"})
	}
	always := func(release target.Release) bool {
		return slices.ContainsFunc(periods, func(p period) bool { return p.every && p.Has(release) })
	}
	switch {
	case len(periods) == 0:
		return Unlisted
	case always(im.releases.First) && always(im.releases.Last):
		return Present
	case slices.ContainsFunc(periods, func(p period) bool { return p.Has(im.releases.First) || im.releases.Has(p.First) }):
		return Varies
	}
	return Absent
}

// OperatorFile says whether the Machine Config Operator writes a file. The path
// is as the operator names it, with no link resolved.
func (im Image) OperatorFile(path string) Presence {
	if name, isUnits := strings.CutPrefix(path, "/etc/systemd/system/"); isUnits {
		if presence := im.fromOperator("dropin", name); presence != Unlisted {
			return presence
		}
	}
	return im.fromOperator("file", path)
}

// OperatorUnit says whether the Machine Config Operator gives a unit of this name.
func (im Image) OperatorUnit(name string) Presence { return im.fromOperator("unit", name) }

type operatorUnit struct {
	target.Range[target.Release]
	Unit
	dropin bool
}

var operatorUnits = table.Lazy(func() map[string][]operatorUnit {
	byName := map[string][]operatorUnit{}
	for row := range table.Rows(operatorUnitsTSV) {
		name := row.Get("names")
		unit := readUnit(row)
		unit.Optional = row.Get("optional") == "y"
		byName[name] = append(byName[name], operatorUnit{target.ReleasesIn(row), unit, row.Get("defaults") == ""})
	}
	return byName
})

// withOperatorOrdering lays the operator's unit or drop-ins of the newest release over the OS's unit.
func (im Image) withOperatorOrdering(name string, unit Unit) Unit {
	for _, row := range operatorUnits()[name] {
		switch {
		case !row.Has(im.releases.Last):
		case row.dropin:
			unit.After = slices.Concat(unit.After, row.After)
			unit.Before = slices.Concat(unit.Before, row.Before)
			unit.Pulls = slices.Concat(unit.Pulls, row.Pulls)
		default:
			unit = row.Unit
		}
	}
	return unit
}
