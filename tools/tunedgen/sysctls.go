package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

var assignment = regexp.MustCompile(`(?m)^ +([\w.-]+) *= *(.*\S)`)

// sysctlTable has a row for each run of releases in which a file gives a sysctl one value.
func sysctlTable(operator clone.Clone) string {
	type run struct{ setting, first, last string }
	var runs []*run
	latest := map[string]*run{}
	previous := ""
	for _, branch := range refsLike(operator, `release-(?:4\.[1-9]\d*|[5-9]\.\d+)`) {
		release := strings.TrimPrefix(branch, "release-")
		for _, text := range textsOf(operator, branch, "templates/*sysctl*") {
			paths := captures(`(?m)^path: "?(/etc/sysctl\.d/[^"\s]+)`, text)
			if len(paths) == 0 || strings.Contains(text, "{{") {
				// Only some clusters get a file with a condition.
				continue
			}
			for _, match := range assignment.FindAllStringSubmatch(text, -1) {
				setting := paths[0] + "\t" + match[1] + "\t" + match[2]
				if r := latest[setting]; r == nil || r.last != previous && r.last != release {
					latest[setting] = &run{setting: setting, first: release}
					runs = append(runs, latest[setting])
				}
				latest[setting].last = release
			}
		}
		previous = release
	}
	var lines []string
	for _, r := range runs {
		if r.last == previous {
			r.last = ""
		}
		lines = append(lines, r.setting+"\t"+r.first+".."+r.last+"\n")
	}
	slices.Sort(lines)
	return "# Written by make tuned from the templates of openshift/machine-config-operator, up to " + previous + ". Do not edit.\n" +
		"# The sysctls that every node has in a file.\nfile\tname\tvalue\treleases\n" + strings.Join(lines, "")
}
