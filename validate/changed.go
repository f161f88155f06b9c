package validate

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/reach"
	"github.com/bootvet/bootvet/internal/load/readlog"
	"github.com/bootvet/bootvet/internal/text/secret"
)

// Changed says what a run of the command with --changed-since or --changed has left out.
type Changed struct {
	// Since is the revision that --changed-since names.
	Since string `json:"since,omitempty"`
	// Files counts the files that have changed.
	Files int `json:"files"`
	// LeftOut counts the clusters that none of them reaches. The rest of the report is about the others.
	LeftOut int `json:"leftOut"`
}

// checkChanged checks the clusters that some changes reach.
func (r *run) checkChanged(ctx context.Context, request reach.Request) (*Report, error) {
	// Git works while the paths are walked.
	find := sync.OnceValues(func() (*reach.Changes, error) { return reach.Find(ctx, cmp.Or(r.paths...), request) })
	ahead.Run([]func() (*reach.Changes, error){find})
	walked := new(readlog.Log)
	groups, jobs, err := r.findJobs(ctx, readlog.FS{Base: r.load.FS, Log: walked})
	changes, failure := find()
	if failure != nil {
		return nil, failure
	}
	defer func() { _ = changes.Close() }()
	if err != nil {
		return nil, err
	}
	n := narrowing{run: r, jobs: jobs, groups: groups, results: make([]result, len(jobs)), isChecked: make([]bool, len(jobs))}
	defer n.closeEarlier()
	n.Selection = changes.Select(ctx, reach.Run{Jobs: jobs, Walked: walked, Settings: []string{r.config.Name, r.config.Baseline},
		Earlier: func(files fs.FS, walk bool) ([]input.Job, error) { return n.earlierJobs(ctx, files, walk) },
		Loaded:  func(i int, c *input.Cluster) { n.results[i].outline(c) }})
	if n.leavesOutCluster() {
		// What the config file says of the rest cannot be judged.
		r.config.paths = nil
		n.check(ctx)
	} else {
		n.results = r.checkWhole(ctx, jobs)
	}
	report := assemble(n.results, r.config)
	s := &report.Summary
	s.Changed = &Changed{Files: changes.Count()}
	if !request.OnlyFiles {
		s.Changed.Since = request.Since
	}
	for _, each := range n.results {
		if each.isLeftOut {
			s.Changed.LeftOut += len(each.summary.Clusters)
		}
	}
	for _, note := range n.Notes {
		s.Notes = append(s.Notes, secret.Prose(note))
	}
	return report, nil
}

// narrowing is a run that reports only on the jobs that are reached. The result of another
// is an outline, unless its findings may be folded with theirs.
type narrowing struct {
	*run
	reach.Selection
	groups    []*input.Group
	jobs      []input.Job
	results   []result
	isChecked []bool
	// earlier are the files of the revision, once they are asked for.
	earlier *boundary.Files
}

func (n *narrowing) earlierJobs(ctx context.Context, files fs.FS, walk bool) (jobs []input.Job, err error) {
	load := n.load
	load.FS = files
	if n.earlier, err = load.Confine(n.options.Root); err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(slices.Clone(n.paths), func(name string) bool {
		_, err := fs.Stat(n.earlier.Checking(name), name)
		return err != nil
	})
	var groups []*input.Group
	if !walk {
		groups = input.Renew(n.groups, load.FS, paths)
	} else if groups, err = input.FindExcept(ctx, load.FS, paths, n.config.leavesOut); err != nil {
		return nil, err
	}
	// A target that only the revision's files match is not in use.
	scope, config := *n.config.Scope, *n.config
	scope.Used, config.Scope = map[int]bool{}, &scope
	return config.jobs(groups, load, n.options.OneCluster)
}

func (n *narrowing) closeEarlier() {
	if n.earlier != nil {
		n.earlier.Close()
	}
}

// outline notes what a cluster has, as a check of it would, and no finding.
func (r *result) outline(c *input.Cluster) {
	r.count(c)
	if !c.IsEmpty() {
		r.trace(c, nil)
		r.traceLoose(c, nil)
	}
}

func (n *narrowing) leavesOutCluster() bool {
	for i, isReached := range n.Reached {
		if !isReached && (n.Footprints[i].IsPlain || len(n.results[i].summary.Clusters)+len(n.results[i].loose) > 0) {
			return true
		}
	}
	return false
}

// check checks the jobs that are reached, and then as many more as it takes to fold their findings as a whole run does.
func (n *narrowing) check(ctx context.Context) {
	for i, f := range n.Footprints {
		if f.IsPlain {
			n.results[i] = result{reading: reading{own: f.Members}, summary: Summary{Clusters: []Cluster{{Name: n.jobs[i].Name}}}}
		}
	}
	parts := reach.PartsOf(n.Footprints)
	n.checkThose(ctx, parts, func(i int) bool { return n.Reached[i] })
	files, hasFindings := n.filesAtFault()
	n.checkThose(ctx, parts, func(i int) bool {
		isAtFault := func(name string) bool { return files[name] }
		return hasFindings && n.Footprints[i].HasCopies || len(files) > 0 && reach.Reads(n.Footprints[i], isAtFault)
	})
	if n.mayFoldAnywhere(files) {
		n.checkThose(ctx, parts, func(int) bool { return true })
	}
	for i := range n.results {
		n.results[i].isLeftOut = !n.Reached[i]
	}
}

func (n *narrowing) checkThose(ctx context.Context, parts input.Parts, isNeeded func(i int) bool) {
	var jobs []input.Job
	var places []int
	for i, job := range n.jobs {
		if !n.isChecked[i] && isNeeded(i) {
			jobs, places = append(jobs, job), append(places, i)
		}
	}
	results := checkAll(ctx, jobs, n.options)
	recheckParts(ctx, jobs, results, parts, n.options)
	for k, i := range places {
		n.results[i], n.isChecked[i] = results[k], true
	}
}

// filesAtFault returns the files that have a finding so far, or an ignore with no use so far.
func (n *narrowing) filesAtFault() (files map[string]bool, hasFindings bool) {
	files = map[string]bool{}
	for _, r := range n.results {
		for _, f := range r.findings {
			files[path.Clean(f.File)], hasFindings = true, true
		}
		for _, each := range r.inPlace {
			if !each.used {
				files[path.Clean(each.unused.File)] = true
			}
		}
	}
	return files, hasFindings
}

// mayFoldAnywhere reports whether a finding in one of the files is a copy, has one, or is given once for the run.
// What it is folded with may then lie in any cluster.
func (n *narrowing) mayFoldAnywhere(files map[string]bool) bool {
	inFiles, folding := map[copyKey]bool{}, map[copyKey]bool{}
	for _, r := range n.results {
		for i := range r.findings {
			f := &r.findings[i]
			key := copyKeyOf(f, false)
			inFiles[key] = inFiles[key] || files[path.Clean(f.File)]
			folding[key] = folding[key] || f.generated || f.wrapped || f.once
			if inFiles[key] && folding[key] {
				return true
			}
		}
	}
	return false
}
