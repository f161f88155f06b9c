// Package stock knows what RHCOS, Fedora CoreOS and Flatcar ship, and what the
// Machine Config Operator adds to them. Its tables are incomplete: a name that
// is Unlisted may well be there.
package stock

import (
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Image is one operating system, over the releases that an input may run on.
type Image struct {
	OS target.OS
	// releases is zero outside OpenShift.
	releases target.Range[target.Release]
	// own are the named releases of Fedora CoreOS or Flatcar, or zero.
	own target.Range[target.OSRelease]
	// oldestRHEL and newestRHEL are the bases of RHCOS in those releases.
	oldestRHEL, newestRHEL int
	// managed is set if the Machine Config Operator adds its files and units.
	managed bool
}

// Of returns an OS as the set leaves it, without the operator's additions.
func Of(os target.OS, set *target.Set) Image {
	image := Image{OS: os}
	image.oldestRHEL, image.newestRHEL = target.RHELMajors()
	if named := set.OSReleases; len(named) > 0 && os == set.OS[0] {
		image.own = target.Range[target.OSRelease]{First: named[0], Last: named[len(named)-1]}
	}
	if set.OpenShift {
		return image.over(set.Releases[0], set.NewestRelease())
	}
	return image
}

func (im Image) over(first, last target.Release) Image {
	im.releases = target.Range[target.Release]{First: first, Last: last}
	im.oldestRHEL = first.Facts().RHEL
	im.newestRHEL = last.Facts().RHEL
	return im
}

// Managed adds what the Machine Config Operator puts on every node of a pool.
func (im Image) Managed() Image {
	im.managed = im.releases.First != 0
	return im
}

// At narrows an OpenShift image to one release.
func (im Image) At(release target.Release) Image {
	if im.releases.First != 0 {
		return im.over(release, release)
	}
	return im
}

// OSTree reports whether the root is an OSTree deployment, where only /etc and /var can be written.
func (im Image) OSTree() bool { return im.OS != target.Flatcar }
