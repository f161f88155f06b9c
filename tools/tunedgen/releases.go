package main

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// byRelease returns a line for each run of releases in which a row is among those that a branch gives, and the newest release.
func byRelease(c clone.Clone, rowsOf func(branch string) []string) (lines, newest string) {
	type run struct{ row, first, last string }
	var runs []*run
	latest := map[string]*run{}
	for _, branch := range refsLike(c, `release-(?:4\.[1-9]\d*|[5-9]\.\d+)`) {
		release := strings.TrimPrefix(branch, "release-")
		for _, row := range rowsOf(branch) {
			if r := latest[row]; r == nil || r.last != newest && r.last != release {
				latest[row] = &run{row: row, first: release}
				runs = append(runs, latest[row])
			}
			latest[row].last = release
		}
		newest = release
	}
	var all []string
	for _, r := range runs {
		if r.last == newest {
			r.last = ""
		}
		all = append(all, r.row+"\t"+r.first+".."+r.last+"\n")
	}
	slices.Sort(all)
	return strings.Join(all, ""), newest
}
