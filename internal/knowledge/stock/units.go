package stock

import (
	_ "embed"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed units.tsv
var unitsTSV string

// Unit is what is known of a stock unit. Its lists are shared, and must not be changed.
type Unit struct {
	Name string
	// Type is a service's Type=, or empty if that is not known. A service with a Type has an ExecStart=.
	Type string
	// DefaultDependencies is false if the unit turns them off, or if that is not known.
	DefaultDependencies bool
	After, Before       []string
	// Pulls are the units that it wants or requires.
	Pulls []string
	// WantedBy are the units that start it, if it is enabled.
	WantedBy []string
	// Optional is set if only some clusters enable it.
	Optional bool
}

func readUnit(row table.Row) Unit {
	return Unit{
		Type:                row.Get("type"),
		DefaultDependencies: row.Get("defaults") == "yes",
		After:               row.List("after"),
		Before:              row.List("before"),
		Pulls:               row.List("pulls"),
		WantedBy:            row.List("wanted_by"),
	}
}

var units = table.Lazy(func() index[Unit] {
	x := make(index[Unit], 512)
	for row := range table.Rows(unitsTSV) {
		l := &listing[Unit]{shipped: readShipped(row), value: new(readUnit(row))}
		for name := range strings.FieldsSeq(row.Get("names")) {
			x.add(name, l)
		}
	}
	return x
})

// Unit returns a unit of the OS or the operator. An instance is found by its
// template. Where releases differ, it is the unit of the newest.
func (im Image) Unit(name string) (Unit, Presence) {
	name = asTemplate(name)
	unit, presence := units().find(name, im)
	if presence == Unlisted {
		presence = im.fromPackages(name)
	}
	if im.managed {
		if added := im.OperatorUnit(name); added.Possible() {
			presence = max(presence, added)
		}
		unit = im.withOperatorOrdering(name, unit)
	}
	unit.Name = name
	return unit, presence
}

// asTemplate takes the instance out of a unit's name.
func asTemplate(name string) string {
	if at, dot := strings.IndexByte(name, '@'), strings.LastIndexByte(name, '.'); at >= 0 && dot > at {
		return name[:at+1] + name[dot:]
	}
	return name
}

// Units yields the name of every unit that the image may have, the OS's first.
func (im Image) Units() iter.Seq[string] {
	names := slices.Collect(units().names(im))
	for row := range table.Find(operatorTSV, "unit") {
		name := row.Get("name")
		if _, own := units().find(name, im); !own.Possible() && im.OperatorUnit(name).Possible() {
			names = append(names, name)
		}
	}
	// A unit that the operator dropped and brought back has several rows.
	return slices.Values(slices.Compact(names))
}

// wired holds the answers of Wired, which every node of a fleet asks for.
var wired sync.Map

// Wired returns, in byte order, the units that are surely there and whose ordering
// is known: the stock part of a boot's graph. The list must not be changed.
func (im Image) Wired() []Unit {
	if known, found := wired.Load(im); found {
		return known.([]Unit)
	}
	var names []string
	for name, l := range units() {
		if u := l.value; u.DefaultDependencies || len(u.After)+len(u.Before)+len(u.Pulls)+len(u.WantedBy) > 0 {
			names = append(names, name)
		}
	}
	if im.managed {
		names = slices.AppendSeq(names, maps.Keys(operatorUnits()))
	}
	slices.Sort(names)
	var list []Unit
	for _, name := range slices.Compact(names) {
		if unit, presence := im.Unit(name); presence == Present {
			list = append(list, unit)
		}
	}
	wired.Store(im, list)
	return list
}

//go:embed counterparts.tsv
var counterpartsTSV string

var counterparts = sync.OnceValue(func() (groups [][]string) {
	for row := range table.Rows(counterpartsTSV) {
		groups = append(groups, row.List("units"))
	}
	return groups
})

// Counterparts returns the units that do the same job as this one, on one OS or
// another. The best come first. The list must not be changed.
func Counterparts(name string) []string {
	for _, group := range counterparts() {
		if slices.Contains(group, name) {
			return group
		}
	}
	return nil
}
