package main

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

const (
	// oldestFlatcar is the first release whose systemd is as new as any that bootvet assumes.
	oldestFlatcar = 2135

	portage     = "sdk_container/src/third_party"
	overlay     = portage + "/coreos-overlay"
	imageEbuild = overlay + "/coreos-base/coreos/coreos-0.0.1.ebuild"
	keywords    = overlay + "/profiles/coreos/base/package.accept_keywords"
	sysexts     = "build_library/extra_sysexts.sh"
)

var (
	// atom is a package that a line of an ebuild depends on.
	atom = regexp.MustCompile(`(?m)^\s+[a-z0-9]+-[a-z]+/([\w+-]+)`)
	// sysext is the name that starts a line of the list of extensions.
	sysext = regexp.MustCompile(`(?m)^\s+"?([a-z][\w-]*)[:|][a-z0-9]+-[a-z]+/`)
	// stable is the line of an ebuild that needs no leave in package.accept_keywords.
	stable = regexp.MustCompile(`KEYWORDS="(?:[^"]* )?amd64\b`)
)

// readFlatcar takes versions from the release notes, and packages and extensions from the tag of each release.
func readFlatcar(website, scripts clone.Clone) (system, error) {
	flatcar := newSystem("flatcar")
	for _, channel := range []string{"stable", "lts"} {
		err := website.ReadFolder("HEAD", "data/releases/"+channel, ".yml", func(_, data string) error {
			var notes struct {
				Version  string
				Packages map[string]string `json:"image_packages"`
			}
			if err := yaml.Unmarshal([]byte(data), &notes); err != nil {
				return err
			}
			major, _, _ := strings.Cut(notes.Version, ".")
			number, _ := strconv.Atoi(major)
			if number < oldestFlatcar {
				return nil
			}
			for name, text := range notes.Packages {
				flatcar.at(number).addVersion(name, text)
			}
			return flatcar.at(number).addTag(scripts, channel+"-"+notes.Version)
		})
		if err != nil {
			return flatcar, err
		}
	}
	return flatcar, nil
}

// addTag reads the sources of one image. Old tags have the ebuilds in submodules, and give nothing.
func (r *release) addTag(scripts clone.Clone, tag string) error {
	files := map[string]string{}
	err := scripts.Read([]string{tag + ":" + imageEbuild, tag + ":" + keywords, tag + ":" + sysexts}, func(object, data string) error {
		files[object[len(tag)+1:]] = data
		return nil
	})
	if err != nil || files[imageEbuild] == "" {
		return err
	}
	r.images++
	var direct []string
	for _, match := range atom.FindAllStringSubmatch(files[imageEbuild], -1) {
		direct = append(direct, match[1])
	}
	slices.Sort(direct)
	for _, name := range slices.Compact(direct) {
		r.having[name]++
	}
	for _, match := range sysext.FindAllStringSubmatch(files[sysexts], -1) {
		if !slices.Contains(r.extensions, match[1]) {
			r.extensions = append(r.extensions, match[1])
		}
	}
	r.addBuildable(scripts, tag)
	return r.addPodman(scripts, tag, files[keywords])
}

func (r *release) addBuildable(scripts clone.Clone, tag string) {
	if r.buildable == nil {
		r.buildable = map[string]bool{}
	}
	for _, name := range scripts.Files(tag, portage) {
		category := path.Base(path.Dir(path.Dir(name)))
		if path.Ext(name) == ".ebuild" && !strings.HasPrefix(category, "acct-") {
			r.buildable[path.Base(path.Dir(name))] = true
		}
	}
}

// addPodman takes the newest ebuild that is stable or is let in by name, as Portage does.
func (r *release) addPodman(scripts clone.Clone, tag, accepted string) error {
	var newest version
	err := scripts.ReadFolder(tag, portage+"/portage-stable/app-containers/podman", ".ebuild", func(name, data string) error {
		ebuild := strings.TrimSuffix(path.Base(name), ".ebuild")
		if stable.MatchString(data) || strings.Contains(accepted, "=app-containers/"+ebuild+" ") {
			v, _ := parseVersion(strings.TrimPrefix(ebuild, "podman-"))
			newest = max(newest, v)
		}
		return nil
	})
	if newest > 0 {
		r.addVersion("podman", newest.String())
	}
	return err
}
