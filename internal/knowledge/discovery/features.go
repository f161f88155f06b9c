package discovery

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed capabilities.tsv
	capabilitiesTSV string
	//go:embed namespaces.tsv
	namespacesTSV string
)

// Features are the choices of an install that decide which kinds it serves.
// The zero value is a default cluster whose network type is not known.
type Features struct {
	FeatureSet, NetworkType string
	// Baseline is the baselineCapabilitySet, and Capabilities those added to it.
	Baseline     string
	Capabilities []string
	// InPlace is set for a single node that bootstraps in place, where no operator runs until bootkube is done.
	InPlace bool
}

// Preview is the need of a kind that only preview feature sets serve.
const Preview = "preview"

// HasPreview reports whether the feature set may turn preview kinds and fields on.
func (f *Features) HasPreview() bool { return f.FeatureSet != "" && f.FeatureSet != "Default" }

// Lacks returns the first of a kind's needs that the install does not meet in the release, or "".
func (f *Features) Lacks(s *Serving, release target.Release) string {
	for _, need := range s.Needs {
		switch {
		case need == Preview:
			if !f.HasPreview() {
				return need
			}
		case IsNetworkType(need):
			if f.NetworkType != "" && f.NetworkType != need {
				return need
			}
		case f.LeavesOut(need, release):
			return need
		}
	}
	return ""
}

// IsNetworkType reports whether a need is for a network plugin.
func IsNetworkType(need string) bool {
	_, found := NetworkTypes()[need]
	return found
}

// NetworkTypes returns the plugins that the network operator deploys, each with the releases that have it.
var NetworkTypes = sync.OnceValue(func() map[string]target.Range[target.Release] {
	types := map[string]target.Range[target.Release]{}
	for word := range lists.Get("network-types").All() {
		name, releases := target.CutRanges(word)
		types[name] = table.Must(target.ParseRange(releases, target.ParseRelease))
	}
	return types
})

// LeavesOut reports whether the install goes without a capability, in a release that lets it.
func (f *Features) LeavesOut(capability string, release target.Release) bool {
	baseline, err := target.ParseRelease(f.Baseline)
	if err != nil && f.Baseline != "None" || slices.Contains(f.Capabilities, capability) {
		return false
	}
	for row := range table.Rows(capabilitiesTSV) {
		if row.Get("name") == capability {
			return release >= table.Must(target.ParseRelease(row.Get("first"))) &&
				baseline < table.Must(target.ParseRelease(row.Get("baseline")))
		}
	}
	return false
}

// CapabilitySince returns the first release that knows a capability by name.
func CapabilitySince(capability string) (first target.Release, found bool) {
	for row := range table.Rows(capabilitiesTSV) {
		if row.Get("name") == capability {
			return table.Must(target.ParseRelease(row.Get("first"))), true
		}
	}
	return 0, false
}

// StockNamespace returns the releases that make a namespace by themselves, if any does.
func StockNamespace(name string) (releases target.Range[target.Release], found bool) {
	for row := range table.Rows(namespacesTSV) {
		if row.Get("name") == name {
			return target.ReleasesIn(row), true
		}
	}
	return releases, false
}

// NearestNamespace returns the stock namespace, or the one among others, that a name is a near miss of.
func NearestNamespace(name string, others []string) (nearest string, found bool) {
	known := slices.Clone(others)
	for row := range table.Rows(namespacesTSV) {
		known = append(known, row.Get("name"))
	}
	return spelling.Nearest(name, slices.Values(known))
}
