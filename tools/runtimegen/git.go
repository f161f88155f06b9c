package main

import (
	"log"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// clone is the folder of a Git repository, which needs no work tree.
type clone string

func (c clone) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", string(c)}, args...)...).Output()
	if err != nil {
		log.Fatalf("git %s in %s: %v", strings.Join(args, " "), c, err)
	}
	return string(out)
}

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

// releases returns the minor versions from the oldest on, each with its first and last tag and its branch.
// The pattern matches the names of those, and captures the major and the minor number.
func (c clone) releases(pattern string, oldest version) []release {
	name := regexp.MustCompile(`^refs/(heads|tags)/(?:` + pattern + `)$`)
	tags := map[version][]string{}
	revisions := map[version][]string{}
	for ref := range strings.FieldsSeq(c.git("for-each-ref", "--sort=version:refname", "--format=%(refname)")) {
		match := name.FindStringSubmatch(ref)
		if match == nil {
			continue
		}
		v := version(must(strconv.Atoi(match[2]))*100 + must(strconv.Atoi(match[3])))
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

// files returns the object of each file directly in a folder, by name. It is empty if there is no such folder.
func (c clone) files(revision, folder string) map[string]string {
	objects := map[string]string{}
	for line := range strings.Lines(c.git("ls-tree", revision, folder+"/")) {
		words := strings.Fields(line)
		if words[1] == "blob" {
			objects[strings.TrimPrefix(words[3], folder+"/")] = words[2]
		}
	}
	return objects
}
