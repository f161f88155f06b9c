package main

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// columns are the components, each with the name of its package.
var columns = []struct{ component, pkg string }{
	{"ignition", "ignition"},
	{"podman", "podman"},
	{"networkmanager", "NetworkManager"},
	{"containerd", "containerd"},
	{"openssh", "openssh-server"},
}

// version is major*100+minor.
type version int

func (v version) String() string { return strconv.Itoa(int(v/100)) + "." + strconv.Itoa(int(v%100)) }

var majorMinor = regexp.MustCompile(`^(?:\d+:)?(\d+)\.(\d+)`)

// parseVersion reads the start of a package's version, after any epoch.
func parseVersion(text string) (v version, ok bool) {
	match := majorMinor.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return version(major*100 + minor), true
}

// shipped holds the versions in which an image had each package, oldest first.
type shipped map[string][]version

func (s shipped) add(pkg, text string) {
	v, ok := parseVersion(text)
	if i, found := slices.BinarySearch(s[pkg], v); ok && !found {
		s[pkg] = slices.Insert(s[pkg], i, v)
	}
}

// readRHCOS reads the output of rpm -qa, which lies in a folder for each release.
func readRHCOS(c clone) (map[version]shipped, error) {
	releases := map[version]shipped{}
	err := c.readFolder("outputs", func(name, data string) error {
		release, ok := parseVersion(path.Base(path.Dir(name)))
		if !ok {
			return nil
		}
		if releases[release] == nil {
			releases[release] = shipped{}
		}
		for line := range strings.FieldsSeq(data) {
			// NAME-VERSION-RELEASE.ARCH, where only the name may hold a hyphen.
			parts := strings.Split(line, "-")
			if last := len(parts) - 2; last > 0 {
				releases[release].add(strings.Join(parts[:last], "-"), parts[last])
			}
		}
		return nil
	})
	return releases, err
}

const fcosBranch = "testing-devel"

func readFCOS(c clone) (shipped, error) {
	all := shipped{}
	return all, c.readHistory(fcosBranch, "manifest-lock.x86_64.json", func(data string) error {
		var lock struct {
			Packages map[string]struct{ EVRA string }
		}
		err := json.Unmarshal([]byte(data), &lock)
		for name, pkg := range lock.Packages {
			all.add(name, pkg.EVRA)
		}
		return err
	})
}

func readFlatcar(c clone) (shipped, error) {
	all := shipped{}
	return all, c.readFolder("data/releases/stable", func(_, data string) error {
		var release struct {
			Packages map[string]string `json:"image_packages"`
		}
		err := yaml.Unmarshal([]byte(data), &release)
		for name, text := range release.Packages {
			all.add(name, text)
		}
		return err
	})
}
