package main

import (
	"log"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// version is major*100+minor.
type version int

func (v version) String() string {
	if v/100 >= oldestSystemd {
		return strconv.Itoa(int(v / 100))
	}
	return strconv.Itoa(int(v/100)) + "." + strconv.Itoa(int(v%100))
}

// release is a minor version. Keys are backported, so it has what any of its revisions has.
type release struct {
	version   version
	revisions []string
}

// releasesIn returns the minor versions from the oldest on, each with its first and last tag and its branch.
// The pattern matches the names of those, and captures the major and the minor number.
func releasesIn(c clone.Clone, pattern string, oldest version) []release {
	name := regexp.MustCompile(`^refs/(heads|tags)/(?:` + pattern + `)$`)
	tags := map[version][]string{}
	revisions := map[version][]string{}
	for _, ref := range c.Refs() {
		match := name.FindStringSubmatch(ref)
		if match == nil {
			continue
		}
		v := version(clone.Must(strconv.Atoi(match[2]))*100 + clone.Must(strconv.Atoi(match[3])))
		switch {
		case v < oldest:
		case match[1] == "tags":
			tags[v] = append(tags[v], ref)
		default:
			revisions[v] = append(revisions[v], ref)
		}
	}
	for v, list := range tags {
		revisions[v] = slices.Compact(append(revisions[v], list[0], list[len(list)-1]))
	}
	var all []release
	for _, v := range slices.Sorted(maps.Keys(revisions)) {
		all = append(all, release{v, revisions[v]})
	}
	if len(all) == 0 {
		log.Fatalf("%s has no tag or branch like %s", c, pattern)
	}
	return all
}

// objectsIn returns the object of each file directly in a folder, by name. It is empty if there is no such folder.
func objectsIn(c clone.Clone, revision, folder string) map[string]string {
	objects := map[string]string{}
	for line := range strings.Lines(c.Git("ls-tree", revision, folder+"/")) {
		words := strings.Fields(line)
		if words[1] == "blob" {
			objects[strings.TrimPrefix(words[3], folder+"/")] = words[2]
		}
	}
	return objects
}
