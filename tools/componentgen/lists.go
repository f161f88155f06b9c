package main

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// version is major*100+minor.
type version int

func (v version) String() string {
	if v >= 100*100 {
		return strconv.Itoa(int(v / 100))
	}
	return strconv.Itoa(int(v/100)) + "." + strconv.Itoa(int(v%100))
}

var majorMinor = regexp.MustCompile(`^(?:\d+:)?(\d+)(?:\.(\d+))?`)

// parseVersion reads the start of a package's version, after any epoch. From 100 on, as in systemd's, the minor
// version counts only fixes, and is left out.
func parseVersion(text string) (v version, ok bool) {
	match := majorMinor.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	if major >= 100 {
		minor = 0
	}
	return version(major*100 + minor), true
}

// release is what the images of one release of an OS had.
type release struct {
	// versions has those of each package, oldest first.
	versions map[string][]version
	// images counts the lists that were read, and having those with each package.
	images int
	having map[string]int
	// buildable and extensions are Flatcar's: the packages that have an ebuild, and the names of the opt-in extensions.
	buildable  map[string]bool
	extensions []string
}

func (r *release) addVersion(pkg, text string) {
	v, ok := parseVersion(text)
	if i, found := slices.BinarySearch(r.versions[pkg], v); ok && !found {
		r.versions[pkg] = slices.Insert(r.versions[pkg], i, v)
	}
}

// addImage takes the versions of one image's packages.
func (r *release) addImage(packages map[string]string) {
	r.images++
	for name, text := range packages {
		r.having[name]++
		r.addVersion(name, text)
	}
}

// system is an OS with its releases. OpenShift's go by major*100+minor.
type system struct {
	name     string
	releases map[int]*release
}

func newSystem(name string) system { return system{name, map[int]*release{}} }

func (s system) at(number int) *release {
	if s.releases[number] == nil {
		s.releases[number] = &release{versions: map[string][]version{}, having: map[string]int{}}
	}
	return s.releases[number]
}

func (s system) numbers() []int { return slices.Sorted(maps.Keys(s.releases)) }

func (s system) spell(number int) string {
	if s.name == "rhcos" {
		return version(number).String()
	}
	return strconv.Itoa(number)
}

// readRHCOS reads the output of rpm -qa, which lies in a folder for each release.
func readRHCOS(c clone.Clone) (system, error) {
	rhcos := newSystem("rhcos")
	return rhcos, c.ReadFolder("HEAD", "outputs", ".txt", func(name, data string) error {
		number, ok := parseVersion(path.Base(path.Dir(name)))
		packages := map[string]string{}
		for line := range strings.FieldsSeq(data) {
			// NAME-VERSION-RELEASE.ARCH, where only the name may hold a hyphen.
			parts := strings.Split(line, "-")
			if last := len(parts) - 2; last > 0 {
				packages[strings.Join(parts[:last], "-")] = parts[last]
			}
		}
		if ok && len(packages) > 0 {
			rhcos.at(int(number)).addImage(packages)
		}
		return nil
	})
}

const fcosBranch = "testing-devel"

var (
	architectures = []string{"x86_64", "aarch64", "ppc64le", "s390x"}
	fedoraTag     = regexp.MustCompile(`\.fc(\d+)\.`)
)

// readFCOS reads each lock file that there has been. Its release is the Fedora that its systemd was built for.
func readFCOS(c clone.Clone) (system, error) {
	fcos := newSystem("fcos")
	addLock := func(data string) error {
		var lock struct {
			Packages map[string]struct{ EVRA string }
		}
		if err := json.Unmarshal([]byte(data), &lock); err != nil {
			return err
		}
		tag := fedoraTag.FindStringSubmatch(lock.Packages["systemd"].EVRA)
		if tag == nil {
			return errors.New("the lock file has no systemd of Fedora's")
		}
		packages := map[string]string{}
		for name, pkg := range lock.Packages {
			packages[name] = pkg.EVRA
		}
		number, _ := strconv.Atoi(tag[1])
		fcos.at(number).addImage(packages)
		return nil
	}
	for _, architecture := range architectures {
		if err := c.ReadHistory(fcosBranch, "manifest-lock."+architecture+".json", addLock); err != nil {
			return fcos, err
		}
	}
	return fcos, nil
}
