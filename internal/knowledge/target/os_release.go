package target

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

// OSRelease is a release of Fedora CoreOS or Flatcar, by the first number of its version: 42, or 4152.
type OSRelease int

func (r OSRelease) String() string { return strconv.Itoa(int(r)) }

// ParseOSRelease reads a release, or a whole version such as 42.20250410.3.0 or 4152.2.3.
func ParseOSRelease(text string) (OSRelease, error) {
	first, rest, _ := strings.Cut(text, ".")
	number, err := strconv.ParseUint(first, 10, 16)
	if err != nil || number == 0 || strings.Trim(rest, ".0123456789") != "" {
		return 0, fmt.Errorf("%q is not a release: give its number, as in fcos:42 or flatcar:4152", text)
	}
	return OSRelease(number), nil
}

var osReleases = sync.OnceValue(func() map[OS][]OSRelease {
	byOS := map[OS][]OSRelease{}
	for row := range table.Rows(componentsTSV) {
		if os := OS(row.Get("os")); os != RHCOS {
			byOS[os] = append(byOS[os], table.Must(ParseOSRelease(row.Get("releases"))))
		}
	}
	return byOS
})

// Releases returns those in the tables, oldest first. RHCOS has none but OpenShift's. The list must not be changed.
func (o OS) Releases() []OSRelease { return osReleases()[o] }

// nameOS reads an OS, with a release or a range of them after a colon.
func (s *Set) nameOS(text string) error {
	name, releases, hasReleases := strings.Cut(strings.ToLower(text), ":")
	os := OS(name)
	switch {
	case !slices.Contains(s.OS, os):
		return fmt.Errorf("%q is not an OS that bootvet knows: use rhcos, fcos or flatcar, "+
			"or with a release fcos:42 or flatcar:4152", text)
	case hasReleases && os == RHCOS:
		return fmt.Errorf("%q is not an OS that bootvet knows: RHCOS goes by the OpenShift release, so give that", text)
	}
	s.OS, s.Named.OS = []OS{os}, true
	if hasReleases {
		return s.nameOSReleases(os, releases)
	}
	return nil
}

func (s *Set) nameOSReleases(os OS, text string) error {
	named, err := ParseRange(text, ParseOSRelease)
	known := os.Releases()
	oldest, newest := known[0], known[len(known)-1]
	switch {
	case err != nil:
		return err
	case named.First == 0 || named.Last == 0:
		return fmt.Errorf("the range %q lacks an end: name both, as in %s..%s", text, oldest, newest)
	case named.First < oldest || named.Last > 2*newest:
		// A number far beyond the newest is that of another OS, or a date.
		return fmt.Errorf("%q is not a release of %s from %s on, such as %s", text, os, oldest, newest)
	case named.Last > newest:
		s.Notes = append(slices.Clip(s.Notes), fmt.Sprintf(
			"%s %s is newer than bootvet's tables, and is taken to have the versions of %s or later ones", os, named.Last, newest))
	}
	between := slices.DeleteFunc(slices.Clone(known), func(r OSRelease) bool { return !named.Has(r) })
	s.OSReleases = sorted(append(between, named.First, named.Last))
	return nil
}

// OSName returns the one OS that is left as --os takes it, with any releases, or "".
func (s *Set) OSName() string {
	if len(s.OS) != 1 {
		return ""
	}
	name := string(s.OS[0])
	if len(s.OSReleases) > 0 {
		name += ":" + s.OSReleases[0].String()
	}
	if len(s.OSReleases) > 1 {
		name += ".." + slices.Max(s.OSReleases).String()
	}
	return name
}

// OnOSRelease returns where a fault holds that depends on the release of Fedora CoreOS or Flatcar.
// It is nowhere unless the user named one.
func (s *Set) OnOSRelease(fails func(OSRelease) bool) Reach {
	return axis[OSRelease]{s.OS[0].String(), s.OSReleases, true, true}.reach(fails)
}

// WithOwnRuntimes is for a node that may bring its own podman, containerd or Docker, whose versions
// the OS's release then no longer gives.
func (s *Set) WithOwnRuntimes() *Set {
	out := *s
	out.ownRuntimes = true
	return &out
}

// versionsIn returns the versions of a component that a release may have. One that the table
// lacks, such as an alpha of Flatcar, lies between its neighbours.
func (o OS) versionsIn(r OSRelease, c Component) []Version {
	known := o.Releases()
	at := func(i int) []Version { return shipped(c)[image{os: o, own: known[i]}] }
	i, listed := slices.BinarySearch(known, r)
	switch {
	case listed:
		return at(i)
	case i == len(known):
		return sorted(append(slices.Clone(at(i-1)), future))
	}
	return sorted(slices.Concat(at(i-1), at(i)))
}

// systemdOfOSReleases returns the versions that the named releases may have, and whether each surely is in one.
func (s *Set) systemdOfOSReleases() (versions []Systemd, known bool) {
	os := s.OS[0]
	known = true
	for _, r := range s.OSReleases {
		known = known && slices.Contains(os.Releases(), r)
		for _, v := range os.versionsIn(r, SystemdComponent) {
			versions = append(versions, min(Systemd(v/100), slices.Max(MeasuredSystemd())))
		}
	}
	return sorted(versions), known
}
