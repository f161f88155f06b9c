package stock

import (
	_ "embed"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

//go:embed packages.tsv
var packagesTSV string

// everyPackage is the row of packages.tsv that has the releases with a list.
const everyPackage = "*"

// Package says whether the image has a package: an RPM, or on Flatcar an ebuild without its category. It is
// Absent only if there are lists for all the releases that are left. Flatcar's lists name only what the image
// asks for itself, so a package that may come in as a dependency is Unlisted.
func (im Image) Package(name string) Presence {
	listed := im.listed()
	wanted := im.numbers(listed)
	// The nearest list says what a release without one may have.
	clamp := func(number int) int { return min(max(number, listed.First), listed.Last) }
	nearest := target.Range[int]{First: clamp(wanted.First), Last: clamp(wanted.Last)}
	presence := im.presenceOver(im.packageCell(name), nearest)
	// OKD lays more packages over Fedora CoreOS.
	if nearest != wanted || im.OS != target.RHCOS && im.releases.First != 0 {
		return presence.and(Unlisted)
	}
	return presence
}

// anyPackage returns the most that the image has of some packages.
func (im Image) anyPackage(names table.Words) Presence {
	most := Absent
	for name := range names.All() {
		most = max(most, im.Package(name))
	}
	return most
}

func (im Image) packageCell(name string) string {
	row, _ := table.Bisect(table.Body(packagesTSV), name)
	rhcos, rest, _ := strings.Cut(row, "\t")
	fcos, flatcar, _ := strings.Cut(rest, "\t")
	switch im.OS {
	case target.RHCOS:
		return rhcos
	case target.FCOS:
		return fcos
	}
	return flatcar
}

// listed returns the releases that there are lists for.
func (im Image) listed() target.Range[int] {
	_, releases := im.readRun(im.packageCell(everyPackage))
	return releases
}

// numbers returns the releases that are left, as the tables number them. With none known, those are all that are listed.
func (im Image) numbers(listed target.Range[int]) target.Range[int] {
	switch {
	case im.OS == target.RHCOS && im.releases.First != 0:
		return target.Range[int]{First: int(im.releases.First), Last: int(im.releases.Last)}
	case im.OS == target.RHCOS:
		return target.Range[int]{First: 1, Last: listed.Last + 1}
	case im.own.First != 0:
		return target.Range[int]{First: int(im.own.First), Last: int(im.own.Last)}
	}
	return listed
}

// readRun reads a word such as y@4.16..4.18.
func (im Image) readRun(word string) (Presence, target.Range[int]) {
	mark, text := target.CutRanges(word)
	releases := table.Must(target.ParseRange(text, func(text string) (int, error) {
		if im.OS == target.RHCOS {
			release, err := target.ParseRelease(text)
			return int(release), err
		}
		release, err := target.ParseOSRelease(text)
		return int(release), err
	}))
	if mark == "b" {
		return Unlisted, releases
	}
	return letter(mark), releases
}

// presenceOver reads a generated cell, in which a release that no run has lacks the thing.
func (im Image) presenceOver(cell string, releases target.Range[int]) Presence {
	releases = im.widened(releases)
	most := Absent
	for word := range strings.FieldsSeq(cell) {
		presence, run := im.readRun(word)
		switch {
		case run.Has(releases.First) && run.Has(releases.Last):
			return presence
		case run.First <= releases.Last && releases.First <= run.Last:
			most = max(most, min(presence, Varies))
		}
	}
	return most
}

// widened moves each end that is no release of the tables, such as an alpha of Flatcar, out to the next that is.
func (im Image) widened(releases target.Range[int]) target.Range[int] {
	out := releases
	for _, release := range im.OS.Releases() {
		if int(release) <= releases.First {
			out.First = int(release)
		}
		if int(release) >= releases.Last {
			out.Last = int(release)
			break
		}
	}
	return out
}
