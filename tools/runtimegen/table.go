package main

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
)

// keyTable gathers the keys of each release, and writes them as docs/extending.md describes a key table.
type keyTable struct {
	// component is empty in a table without versions.
	component string
	releases  []release
	keys      map[place]*sighting
	// keepsLatest is set if a key whose type has changed has the latest one. Otherwise it takes any value.
	keepsLatest bool
}

// place is a key in its section.
type place struct{ section, key string }

type sighting struct {
	kind     string
	versions map[version]bool
}

func newKeyTable(component string, releases []release) *keyTable {
	return &keyTable{component: component, releases: releases, keys: map[place]*sighting{}}
}

// add notes that a version has a key.
func (t *keyTable) add(v version, section, key, kind string) {
	at := place{section, key}
	if t.keys[at] == nil {
		t.keys[at] = &sighting{kind: kind, versions: map[version]bool{}}
	}
	if t.keepsLatest {
		t.keys[at].kind = kind
	} else if t.keys[at].kind != kind {
		t.keys[at].kind = "any"
	}
	t.keys[at].versions[v] = true
}

// addAlways notes a key that is not to be judged by version.
func (t *keyTable) addAlways(section, key, kind string) {
	for _, r := range t.releases {
		t.add(r.version, section, key, kind)
	}
}

// rangeOf writes the versions of a key. A range is open where it reaches the oldest or the newest release.
func (t *keyTable) rangeOf(versions map[version]bool) string {
	var ranges []string
	first := ""
	for i, r := range t.releases {
		if !versions[r.version] {
			continue
		}
		if i > 0 && !versions[t.releases[i-1].version] {
			first = r.version.String()
		}
		if i == len(t.releases)-1 {
			ranges = append(ranges, first+"..")
		} else if !versions[t.releases[i+1].version] {
			ranges = append(ranges, first+".."+r.version.String())
		}
	}
	if ranges[0] == ".." {
		return "-"
	}
	return strings.Join(ranges, ",")
}

// versionsOf is rangeOf for a key. One that lives as long as its section gives none, so that only the section is blamed.
func (t *keyTable) versionsOf(at place) string {
	parent := place{key: strings.TrimSuffix(at.section, "[]")}
	if dot := strings.LastIndexByte(parent.key, '.'); dot >= 0 {
		parent = place{parent.key[:dot], parent.key[dot+1:]}
	}
	if section := t.keys[parent]; section != nil && maps.Equal(section.versions, t.keys[at].versions) {
		return "-"
	}
	return t.rangeOf(t.keys[at].versions)
}

func (t *keyTable) text(subject, repository string) string {
	if len(t.keys) == 0 {
		log.Fatalf("%s gives nothing for: %s", repository, subject)
	}
	type row struct{ section, kind, versions string }
	keys := map[row][]string{}
	for at, seen := range t.keys {
		r := row{section: at.section, kind: seen.kind}
		if r.section == "" {
			r.section = "-"
		}
		if t.component != "" {
			r.versions = "\t" + t.versionsOf(at)
		}
		keys[r] = append(keys[r], at.key)
	}
	var lines []string
	for r, names := range keys {
		slices.Sort(names)
		for part := range slices.Chunk(names, 6) {
			lines = append(lines, r.section+"\t"+r.kind+"\t"+strings.Join(part, " ")+r.versions+"\n")
		}
	}
	slices.Sort(lines)
	columns := strings.TrimSpace("section\ttype\tkeys\t" + t.component)
	return fmt.Sprintf("# Written by make runtimes from %s, %s to %s. Do not edit.\n# %s\n%s\n%s",
		repository, t.releases[0].version, t.releases[len(t.releases)-1].version, subject, columns, strings.Join(lines, ""))
}
