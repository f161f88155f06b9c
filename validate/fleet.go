package validate

import (
	"maps"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
)

// origin is what folding must know of the cluster that gave a finding.
type origin struct {
	cluster string
	// judged is set when the cluster names the finding's file, as a kustomization names its resources.
	judged bool
	// remote is set when that file lies outside the cluster's own folder.
	remote bool
	// wrapped is set in an object that another carries.
	wrapped bool
	// loose is set for a finding on units that are files of their own.
	loose bool
}

// reading is which files the clusters of one group read.
type reading struct {
	// own are those that lie in the group, and borrowed those that its files name, as in input.Cluster.
	own      []string
	borrowed map[string]bool
	// loose are those among them that were read as loose units, and looseCluster what was assumed of these.
	loose        map[string]looseFile
	looseCluster Cluster
}

// trace notes what a cluster read, and the origin of its findings.
func (r *result) trace(c *input.Cluster, findings []pending) {
	generated := map[string]bool{}
	for _, file := range c.Files {
		if name := path.Clean(file.Text.File); file.Text.File != "" && c.Wrapper == nil && !c.Borrowed[name] {
			r.own = append(r.own, name)
		}
		if file.Generated {
			generated[file.Text.File] = true
		}
	}
	if r.borrowed == nil && c.Borrowed != nil {
		r.borrowed = map[string]bool{}
	}
	for name, judged := range c.Borrowed {
		r.borrowed[name] = r.borrowed[name] || judged
	}
	for i := range findings {
		f := &findings[i]
		judged, borrowed := c.Borrowed[path.Clean(f.File)]
		f.origin = origin{judged: judged, wrapped: c.Wrapper != nil}
		f.generated = generated[f.File]
		if !c.Superseded {
			f.cluster, f.remote = c.Name, borrowed && c.Kustomized && path.Dir(f.File) != c.Name
		}
	}
}

// settleSharedFiles leaves a file that a cluster names to that cluster. What
// its own folder made of it, without the patches and the neighbours, is dropped. It returns how many such files the report is about.
func settleSharedFiles(results []result) int {
	borrowed, counted := map[string]bool{}, map[string]bool{}
	for _, r := range results {
		for name, judged := range r.borrowed {
			borrowed[name] = borrowed[name] || judged
			if !r.isLeftOut {
				counted[name] = true
			}
		}
	}
	if len(borrowed) == 0 {
		return 0
	}
	isBorrowed := func(name string) bool { _, found := borrowed[path.Clean(name)]; return found }
	for i := range results {
		r := &results[i]
		r.summary.Skipped = slices.DeleteFunc(r.summary.Skipped, func(s Skipped) bool { return isBorrowed(s.File) })
		r.gaps = slices.DeleteFunc(r.gaps, func(g pendingGap) bool { return !g.judged && borrowed[path.Clean(g.File)] })
		r.findings = slices.DeleteFunc(r.findings, func(f pending) bool { return !f.judged && borrowed[path.Clean(f.File)] })
		owned := len(r.own)
		r.own = slices.DeleteFunc(r.own, isBorrowed)
		r.summary.Files = len(r.own)
		judgesOthers := slices.Contains(slices.Collect(maps.Values(r.borrowed)), true)
		if owned > 0 && len(r.own) == 0 && !judgesOthers && len(r.findings) == 0 {
			r.summary = Summary{Skipped: r.summary.Skipped, Faults: r.summary.Faults}
		}
	}
	return len(counted)
}
