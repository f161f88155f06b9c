package kubelet

import (
	"cmp"
	"math/bits"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// versions is a set of kubelet versions, as the tables give them. The lowest bit is target.OldestKubelet.
type versions uint64

// everyVersion does not compile once the tables cover more versions than there are bits.
const everyVersion = versions(1<<(target.NewestKubelet-target.OldestKubelet+1) - 1)

func onlyVersion(version target.Kubelet) versions { return 1 << (version - target.OldestKubelet) }

func (v versions) has(version target.Kubelet) bool { return v&onlyVersion(version) != 0 }

func (v versions) oldest() target.Kubelet {
	return target.OldestKubelet + target.Kubelet(bits.TrailingZeros64(uint64(v)))
}

func (v versions) newest() target.Kubelet {
	return target.OldestKubelet + target.Kubelet(bits.Len64(uint64(v))-1)
}

// before returns the versions that are older than all in the set.
func (v versions) before() versions { return everyVersion & (onlyVersion(v.oldest()) - 1) }

// after returns the versions that lack what the set has, though an older one had it.
func (v versions) after() versions { return everyVersion &^ v &^ v.before() }

// since names the oldest version, as in "kubelet 1.24".
func (v versions) since() string { return "kubelet " + v.oldest().String() }

// parseVersions reads a table's cell, such as "1.11..1.18,1.20,1.25..".
func parseVersions(cell string) (set versions) {
	for _, r := range table.Must(target.ParseRanges(cell, target.ParseKubelet)) {
		first := cmp.Or(r.First, target.OldestKubelet)
		last := cmp.Or(r.Last, target.NewestKubelet)
		set |= onlyVersion(last+1) - onlyVersion(first)
	}
	return set & everyVersion
}
