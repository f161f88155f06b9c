package kubelet

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// platform is a kubelet by itself, or an OpenShift release with the kubelet that its nodes run.
type platform struct {
	// release is zero for a kubelet by itself.
	release target.Release
	kubelet target.Kubelet
}

// platforms are those that one dry run is for, oldest first.
type platforms []platform

// subset has a bit for each of a dry run's platforms. Settings and faults each carry
// one, so that a single evaluation answers for all. Bits past the last platform mean nothing.
type subset uint64

const everywhere = ^subset(0)

// kubeletsOf returns the target's kubelets, for settings that reach them directly.
func kubeletsOf(t *target.Set) platforms {
	list := make(platforms, len(t.Kubelet))
	for i, kubelet := range t.Kubelet {
		list[i].kubelet = kubelet
	}
	return list
}

// releasesOf returns the target's releases, for settings that pass through OpenShift's
// operators. A kubelet that the user named takes the place of each release's own.
func releasesOf(t *target.Set) platforms {
	releases := t.Releases
	if t.Named.Kubelet && !t.Known.Release {
		releases = releasesShipping(t.Kubelet[0])
	}
	list := make(platforms, len(releases))
	for i, release := range releases {
		list[i] = asShipped(release)
		if t.Named.Kubelet {
			list[i].kubelet = t.Kubelet[0]
		}
	}
	return list
}

func asShipped(release target.Release) platform {
	return platform{release: release, kubelet: release.Facts().Kubelet}
}

// releasesShipping returns the releases that ship a kubelet. If none does, it returns
// the last one with an older kubelet, or else the first of all.
func releasesShipping(kubelet target.Kubelet) []target.Release {
	all := target.Releases()
	nearest := all[0]
	var shipping []target.Release
	for _, release := range all {
		shipped := release.Facts().Kubelet
		if shipped == kubelet {
			shipping = append(shipping, release)
		} else if shipped < kubelet {
			nearest = release
		}
	}
	if shipping == nil {
		return []target.Release{nearest}
	}
	return shipping
}

func (list platforms) all() subset { return 1<<len(list) - 1 }

// running returns the platforms whose kubelet is one of the versions.
func (list platforms) running(set versions) (on subset) {
	for i, p := range list {
		if set.has(p.kubelet) {
			on |= 1 << i
		}
	}
	return on
}

// inReleases returns the platforms that are one of the releases.
func (list platforms) inReleases(releases target.Range[target.Release]) (on subset) {
	for i, p := range list {
		if p.release != 0 && releases.Has(p.release) {
			on |= 1 << i
		}
	}
	return on
}

// versionsOn returns the versions of the kubelets that some platforms run.
func (list platforms) versionsOn(on subset) (set versions) {
	for i, p := range list {
		if on&(1<<i) != 0 {
			set |= onlyVersion(p.kubelet)
		}
	}
	return set
}

// hasRelease reports whether a release is among some platforms.
func (list platforms) hasRelease(on subset, release target.Release) bool {
	i := slices.IndexFunc(list, func(p platform) bool { return p.release == release })
	return i >= 0 && on&(1<<i) != 0
}

// when returns the platforms whose kubelet has a behaviour of changes.tsv.
func (list platforms) when(behaviour string) subset { return list.running(versionsWith(behaviour)) }

// whenOperator returns the platforms whose Machine Config Operator has a behaviour of operator.tsv.
func (list platforms) whenOperator(behaviour string) subset {
	releases, found := operatorTable().behaviours[behaviour]
	if !found {
		panic("operator.tsv lacks the behaviour " + behaviour)
	}
	return list.inReleases(releases)
}
