package systemd

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Builds is a set of the systemd builds whose behaviour was measured.
type Builds uint16

// The builds: the versions of target's systemd.tsv, and the early one. 219, 239, 252
// and 257 are Red Hat's, which carry backports, so a behaviour may come, go and come again.
const (
	v219 Builds = 1 << iota
	// early239 is the 239 of RHEL 8.1, before most of the backports.
	early239
	v239
	v240
	v241
	v242
	v243
	v252
	v257
	v262

	every    = v262<<1 - 1
	since239 = every &^ v219
	since240 = every &^ (v240 - 1)
	since241 = every &^ (v241 - 1)
	since242 = every &^ (v242 - 1)
	since243 = every &^ (v243 - 1)
	since252 = every &^ (v252 - 1)
	since257 = every &^ (v257 - 1)
)

//go:embed early_build.tsv
var earlyBuildTSV string

// EarlyBuild is a second build of a measured version, older than the one that stands for that version.
type EarlyBuild struct {
	Builds  Builds
	Version target.Systemd
	// RHEL is the version of RHEL that had it, such as "8.1".
	RHEL string
	// Releases are those of OpenShift whose nodes may run it.
	Releases target.Range[target.Release]

	name string
}

// Early returns the one early build that was measured.
func Early() EarlyBuild { return earlyBuild() }

var earlyBuild = sync.OnceValue(func() (early EarlyBuild) {
	for row := range table.Rows(earlyBuildTSV) {
		early = EarlyBuild{
			Builds:   early239,
			Version:  table.Must(target.ParseSystemd(row.Get("version"))),
			RHEL:     row.Get("rhel"),
			Releases: target.ReleasesIn(row),
			name:     row.Get("name"),
		}
	}
	return early
})

type measuredBuild struct {
	// name is what the tables call it.
	name    string
	version target.Systemd
}

// measuredBuilds has one for each bit of Builds, in order.
var measuredBuilds = sync.OnceValue(func() (all []measuredBuild) {
	for _, version := range target.MeasuredSystemd() {
		if version == Early().Version {
			all = append(all, measuredBuild{Early().name, version})
		}
		all = append(all, measuredBuild{version.String(), version})
	}
	return all
})

// BuildOf returns the measured build that stands for a version.
func BuildOf(version target.Systemd) Builds {
	all := measuredBuilds()
	i := len(all) - 1
	for i > 0 && all[i].version > version {
		i--
	}
	return 1 << i
}

// Has reports whether the build that stands for the version is in the set.
func (b Builds) Has(version target.Systemd) bool { return b&BuildOf(version) != 0 }

// buildNumber is a build's place among the others, from 1.
type buildNumber int

func parseBuild(name string) (buildNumber, error) {
	for i, build := range measuredBuilds() {
		if build.name == name {
			return buildNumber(i + 1), nil
		}
	}
	return 0, fmt.Errorf("%q is not a measured build of systemd", name)
}

// parseBuilds reads a table's list of builds, such as "219..239,252..".
func parseBuilds(list string) (set Builds) {
	if known, found := parsedBuilds.Load(list); found {
		return known.(Builds)
	}
	ranges := table.Must(target.ParseRanges(list, parseBuild))
	for i := range measuredBuilds() {
		if ranges.Has(buildNumber(i + 1)) {
			set |= 1 << i
		}
	}
	parsedBuilds.Store(list, set)
	return set
}

// parsedBuilds has the few lists that the tables repeat on thousands of cells.
var parsedBuilds sync.Map

// cutBuilds reads "word@builds". A word by itself holds on every build.
func cutBuilds(text string) (string, Builds) {
	word, list := target.CutRanges(text)
	return word, parseBuilds(list)
}
