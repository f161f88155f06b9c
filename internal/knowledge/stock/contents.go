package stock

import (
	_ "embed"
	"iter"
	"path"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed contents.tsv
	contentsTSV string
	//go:embed patterns.tsv
	patternsTSV string
)

// holding is where Fedora has a program or a unit.
type holding struct {
	name string
	// kin are the systems that have had a package of the same source as one of the packages.
	packages, kin table.Words
}

func readHolding(name, cells string) holding {
	packages, kin, _ := strings.Cut(cells, "\t")
	if packages == "" {
		packages = name
	}
	return holding{name, table.Words(packages), table.Words(kin)}
}

func holdingsIn(tsv string) iter.Seq[holding] {
	return func(yield func(holding) bool) {
		for line := range strings.Lines(table.Body(tsv)) {
			name, cells, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if !yield(readHolding(name, cells)) {
				return
			}
		}
	}
}

// patterns are found by their first letter.
var patterns = sync.OnceValue(func() map[byte][]holding {
	byLetter := map[byte][]holding{}
	for h := range holdingsIn(patternsTSV) {
		byLetter[h.name[0]] = append(byLetter[h.name[0]], h)
	}
	return byLetter
})

func holdingOf(name string) (h holding, found bool) {
	cells, found := table.Bisect(table.Body(contentsTSV), name)
	return readHolding(name, cells), found
}

// fromPackages says whether a package or an extension of the image holds a program or a unit. That is never
// more than Varies, since the specs are those of one Fedora, and other builds may differ.
func (im Image) fromPackages(name string) Presence {
	if _, found := im.ExtensionOf(name); found {
		return Varies
	}
	if h, found := holdingOf(name); found && im.anyPackage(h.packages).Possible() {
		return Varies
	}
	return Unlisted
}

// MayMatch reports whether a package of the image has programs that are named as this one is, such as tpm2_*.
func (im Image) MayMatch(program string) bool {
	if program == "" {
		return false
	}
	for _, h := range patterns()[program[0]] {
		if matches, _ := path.Match(h.name, program); matches && im.anyPackage(h.packages).Possible() {
			return true
		}
	}
	return false
}

// IsPackaged reports whether some package of Fedora has a program or a unit of this name, which is then no typo.
func IsPackaged(name string) bool {
	_, found := holdingOf(name)
	return found
}

// LackedPackage returns the package in which Fedora has a program, if the OS has never had it or another from
// its source, or else "". That is less than Absent: a package whose spec names no files may have the name too.
func (im Image) LackedPackage(program string) string {
	h, found := holdingOf(program)
	// Fedora moves programs between sources, so for another OS only what Fedora CoreOS lacks too counts.
	if !found || h.kin.Has(string(im.OS)) || h.kin.Has(string(target.FCOS)) {
		return ""
	}
	// Flatcar's packages go by other names, and OKD has some of RHCOS's.
	if h.kin.Has(string(target.RHCOS)) && (im.OS == target.Flatcar || im.releases.First != 0) {
		return ""
	}
	if h.packages.Has(program) {
		return program
	}
	first, _, _ := strings.Cut(string(h.packages), " ")
	return first
}

// MayHold reports whether a package has a program or a unit: Fedora's list says so, or the two have one name.
func MayHold(pkg, name string) bool {
	h, found := holdingOf(name)
	stem := strings.TrimSuffix(name, ".service")
	// A daemon is mostly named after its package, with or without a d.
	return found && h.packages.Has(pkg) || stem == pkg || stem == pkg+"d"
}
