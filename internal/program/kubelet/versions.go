package kubelet

import (
	"cmp"
	"math/bits"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Versions is a set of kubelet versions. Settings and faults each carry one,
// so that a single evaluation answers for every version.
type Versions uint64

const everyVersion = Versions(1<<(target.NewestKubelet+1) - 1<<target.OldestKubelet)

// VersionsOf returns the set of the given versions.
func VersionsOf(versions ...target.Kubelet) (set Versions) {
	for _, version := range versions {
		set |= 1 << version
	}
	return set
}

// Has reports whether the version is in the set.
func (v Versions) Has(version target.Kubelet) bool { return v&VersionsOf(version) != 0 }

func (v Versions) oldest() target.Kubelet { return target.Kubelet(bits.TrailingZeros64(uint64(v))) }
func (v Versions) newest() target.Kubelet { return target.Kubelet(bits.Len64(uint64(v)) - 1) }

// before returns the versions older than all in the set, and after those newer than all.
func (v Versions) before() Versions { return everyVersion & (VersionsOf(v.oldest()) - 1) }
func (v Versions) after() Versions  { return everyVersion &^ v &^ v.before() }

func between(first, last target.Kubelet) Versions {
	return everyVersion & (VersionsOf(last+1) - VersionsOf(first))
}

// parseVersions reads a table's cell, such as "1.11..1.18,1.20,1.25..".
func parseVersions(cell string) (set Versions) {
	for _, r := range table.Must(target.ParseRanges(cell, target.ParseKubelet)) {
		set |= between(r.First, cmp.Or(r.Last, target.NewestKubelet))
	}
	return set
}

// parseReleases reads a row's OpenShift releases, as the kubelets that they ship.
func parseReleases(row table.Row) Versions {
	releases := target.ReleasesIn(row)
	last := target.NewestKubelet
	if releases.Last != 0 {
		last = releases.Last.Facts().Kubelet
	}
	return between(releases.First.Facts().Kubelet, last)
}
