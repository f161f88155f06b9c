package validate

import (
	"io/fs"
	"slices"

	"github.com/bootvet/bootvet/internal/fix"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// watch keeps the clusters that read some files, which a check would otherwise let go. A nil watch keeps none.
type watch struct {
	// files are by their real names.
	files    map[string]bool
	clusters []fix.Cluster
}

// note keeps a cluster with its group's result, if it reads a file that is watched.
func (w *watch) note(r *result, pass *rule.Pass, fsys fs.FS) {
	if w == nil || len(w.files) == 0 {
		return
	}
	cluster := fix.Cluster{Cluster: pass.Cluster, Reads: fix.Reads(pass.Cluster, pass.AllNodes)}
	files := boundary.Of(fsys)
	for name := range cluster.Reads {
		if w.files[files.Real(name)] {
			r.watched = append(r.watched, cluster)
			return
		}
	}
}

// gather takes the clusters from the results, in an order that is the same for each check.
func (w *watch) gather(results []result) {
	for i := 0; w != nil && i < len(results); i++ {
		w.clusters = append(w.clusters, results[i].watched...)
	}
}

// doubtOfFix says why a fault's fix is not even tried, if it is not.
func doubtOfFix(f fault.Fault) string {
	hasHole := func(edit source.Edit) bool { return template.Within(edit.At) != template.None }
	switch {
	case len(f.Fix) == 0:
	case f.Doubt != fault.Sure:
		return "the finding is not certain"
	case slices.ContainsFunc(f.Fix, hasHole):
		return "it would edit what may be a template's placeholder"
	}
	return ""
}
