package target

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed components.tsv
var componentsTSV string

// Component is a program whose version decides what a node takes. Its value is its name in tables.
type Component string

// The components.
const (
	Ignition       Component = "ignition"
	Podman         Component = "podman"
	NetworkManager Component = "networkmanager"
	Containerd     Component = "containerd"
	OpenSSH        Component = "openssh"
	Docker         Component = "docker"
	CRIO           Component = "crio"

	// These have types of their own too, and flags.
	OpenShiftComponent Component = "openshift"
	SystemdComponent   Component = "systemd"
	KubeletComponent   Component = "kubelet"
)

// packaged are the components whose versions are in components.tsv.
var packaged = []Component{Ignition, Podman, NetworkManager, Containerd, OpenSSH, Docker, SystemdComponent}

// runtimes are the components that an extension is often made to replace.
var runtimes = []Component{Podman, Containerd, Docker}

var componentNames = map[Component]string{
	Ignition: "Ignition", Podman: "podman", NetworkManager: "NetworkManager", Containerd: "containerd", OpenSSH: "OpenSSH",
	Docker: "Docker", CRIO: "CRI-O", OpenShiftComponent: "OpenShift", SystemdComponent: "systemd", KubeletComponent: "kubelet",
}

func (c Component) String() string { return componentNames[c] }

// ParseComponent reads a component's name in a table.
func ParseComponent(name string) (Component, error) {
	if componentNames[Component(name)] == "" {
		return "", fmt.Errorf("%q is not a component", name)
	}
	return Component(name), nil
}

// Version is a component's version as major*100+minor, so 5.4 is 504 and systemd's 252 is 25200.
type Version int

// future stands for the versions that came after the tables were made.
const future Version = 1 << 30

func (v Version) String() string {
	major, minor := int(v/100), int(v%100)
	if major >= 100 {
		return strconv.Itoa(major)
	}
	return fmt.Sprintf("%d.%d", major, minor)
}

// ParseVersion reads a version such as 5.4 or 252.
func ParseVersion(text string) (Version, error) {
	if major, minor, ok := majorMinor(text); ok {
		return Version(major*100 + minor), nil
	}
	if major, err := strconv.Atoi(text); err == nil && major > 0 {
		return Version(major * 100), nil
	}
	return 0, fmt.Errorf("%q is not a version such as 5.4", text)
}

// image is one release of an operating system. RHCOS has OpenShift's, and the others their own.
type image struct {
	os      OS
	release Release
	own     OSRelease
}

// shipped returns, for each image, the versions of a packaged component that it may have, oldest first.
func shipped(c Component) map[image][]Version { return columns()[c]() }

// columns are read one by one, since a run asks for few.
var columns = sync.OnceValue(func() map[Component]func() map[image][]Version {
	all := map[Component]func() map[image][]Version{}
	for _, c := range packaged {
		all[c] = sync.OnceValue(func() map[image][]Version { return readColumn(c) })
	}
	return all
})

func readColumn(c Component) map[image][]Version {
	cells := map[image]Ranges[Version]{}
	for row := range table.Rows(componentsTSV) {
		cell := table.Must(ParseRanges(row.Get(string(c)), ParseVersion))
		for _, im := range imagesOf(row) {
			cells[im] = cell
		}
	}
	return spellOut(cells)
}

func imagesOf(row table.Row) []image {
	os := OS(row.Get("os"))
	if os != RHCOS {
		return []image{{os: os, own: table.Must(ParseOSRelease(row.Get("releases")))}}
	}
	var images []image
	releases := ReleasesIn(row)
	for _, release := range Releases() {
		if releases.Has(release) {
			images = append(images, image{os: RHCOS, release: release})
		}
	}
	return images
}

// spellOut turns each range into those of its versions that some image was seen with.
func spellOut(cells map[image]Ranges[Version]) map[image][]Version {
	seen := []Version{future}
	for _, cell := range cells {
		for _, r := range cell {
			seen = append(seen, r.First, r.Last)
		}
	}
	seen = sorted(slices.DeleteFunc(seen, func(v Version) bool { return v == 0 }))
	lists := map[image][]Version{}
	for im, cell := range cells {
		lists[im] = slices.DeleteFunc(slices.Clone(seen), func(v Version) bool { return !cell.Has(v) })
	}
	return lists
}

// OnComponent returns where a fault holds that depends on a component's version.
func (s *Set) OnComponent(c Component, fails func(Version) bool) Reach {
	switch c {
	case OpenShiftComponent:
		return s.OnRelease(func(r Release) bool { return fails(Version(r)) })
	case SystemdComponent:
		return s.OnSystemd(func(v Systemd) bool { return fails(Version(v * 100)) })
	case KubeletComponent:
		return s.OnKubelet(func(k Kubelet) bool { return fails(k.version()) })
	case CRIO:
		return s.onCRIO(fails)
	}
	// A release counts only if every version that it may have fails.
	allFail := func(versions []Version) bool {
		return !slices.ContainsFunc(versions, func(v Version) bool { return !fails(v) })
	}
	if s.OpenShift && slices.Equal(s.OS, []OS{RHCOS}) {
		return s.OnRelease(func(r Release) bool { return allFail(shipped(c)[image{os: RHCOS, release: r}]) })
	}
	replaced := s.ownRuntimes && slices.Contains(runtimes, c)
	if len(s.OSReleases) > 0 && !replaced {
		return s.OnOSRelease(func(r OSRelease) bool { return allFail(s.OS[0].versionsIn(r, c)) })
	}
	versions := s.versionsOf(c)
	// An OS with no release goes on being updated. What will work then is only too new.
	if !fails(future) {
		versions = append(versions, future)
	}
	return axis[Version]{noun: c.String(), versions: versions}.reach(fails)
}

// NewestOf returns the newest version of a component that the set may have, of those in the tables.
func (s *Set) NewestOf(c Component) (newest Version) {
	s.OnComponent(c, func(v Version) bool {
		if v != future {
			newest = max(newest, v)
		}
		return true
	})
	return newest
}

// versionsOf returns the versions of a packaged component that the set's images were seen with.
func (s *Set) versionsOf(c Component) []Version {
	var versions []Version
	for _, os := range s.OS {
		versions = append(versions, s.versionsOn(os, c)...)
	}
	return sorted(slices.DeleteFunc(versions, func(v Version) bool { return v == future }))
}

func (s *Set) versionsOn(os OS, c Component) []Version {
	var seen, unknown []Version
	for im, list := range shipped(c) {
		switch {
		case im.os != os || os == RHCOS && !slices.Contains(s.Releases, im.release):
		case os != RHCOS && slices.Contains(list, future):
			unknown = list
		default:
			seen = append(seen, list...)
		}
	}
	// The releases from before an OS had the package say nothing of the later ones.
	if len(seen) > 0 {
		return seen
	}
	return unknown
}

// onCRIO goes by the kubelet, since each CRI-O is made for the Kubernetes of the same minor version.
func (s *Set) onCRIO(fails func(Version) bool) Reach {
	named := s.Named.Kubelet || s.Named.Release
	on := axis[Kubelet]{noun: CRIO.String(), versions: s.Kubelet, named: named, known: s.Known.Kubelet}
	return on.reach(func(k Kubelet) bool { return fails(k.version()) })
}

func (k Kubelet) version() Version { return Version(100 + k) }
