package workspace

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/readlog"
)

// mostEntries bounds a walk, since an editor may have a whole home folder open. Past it each file is checked alone.
const mostEntries = 200_000

// tree is one walk of a project, and which files each of its clusters reads. It keeps none of their texts.
type tree struct {
	place
	// soundConfig is the config file's last text that had no mistake.
	soundConfig string
	filesDir    string
	// readers has the clusters that read each file, in order. It is nil when it has to be made again.
	readers  map[string][]*cluster
	clusters []*cluster
	// walked are the files whose content decided the walk, such as kustomizations.
	walked   stamps
	isWalked bool
}

// cluster is a group of the walk, and what loading it has shown.
type cluster struct {
	group     *input.Group
	signature string
	// folders are those of its members. A file that comes or goes changes their stamps.
	folders stamps
	// members are the files that the walk gave it, and reads all that it is made from. Both are nil until it is loaded.
	members []string
	reads   stamps
	// missed are the files that it looked for in vain.
	missed stamps
	survey input.Survey
	// isEdited is set when it may now read other files.
	isEdited bool
}

func (c *cluster) has(real string) bool {
	_, found := c.reads[real]
	return found
}

func (t *tree) changed(real string) {
	for _, c := range t.clusters {
		c.isEdited = c.isEdited || c.has(real)
	}
}

// dependsOn reports whether a file may decide which clusters there are.
func (t *tree) dependsOn(real string) bool {
	if t == nil {
		return false
	}
	_, found := t.walked[real]
	return found
}

// clustersOf returns the clusters that read a file. It walks and loads as much as has changed.
func (r *run) clustersOf(ctx context.Context, real string) ([]*cluster, error) {
	t := r.tree
	hasMoved := func(c *cluster) bool { return c.has(real) && !r.holds(r.disk, c.folders) }
	if !t.isWalked || !r.holds(r.disk, t.walked) || slices.ContainsFunc(t.clusters, hasMoved) {
		if err := r.walk(ctx); err != nil {
			return nil, err
		}
	}
	// A cluster that read the file is about to be checked anyway.
	unknown := slices.DeleteFunc(slices.Clone(t.clusters), func(c *cluster) bool { return c.reads != nil && (!c.isEdited || c.has(real)) })
	if len(unknown) > 0 {
		t.readers = nil
		r.surveyAll(ctx, unknown)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if t.readers == nil {
		t.readers = map[string][]*cluster{}
		for _, c := range t.clusters {
			for name := range c.reads {
				t.readers[name] = append(t.readers[name], c)
			}
		}
	}
	return t.readers[real], nil
}

func (r *run) walk(ctx context.Context) error {
	t, log, entries := r.tree, new(readlog.Log), 0
	t.isWalked = false
	paths := t.paths()
	if paths == nil {
		paths = []string{input.Stdin}
	}
	groups, err := input.FindExcept(ctx, r.files.logging(log), paths, func(name string) string {
		entries++
		if t.only == "" && entries > mostEntries || t.isApart(r.files, name) {
			return "far from the open file"
		}
		return r.scope.LeavesOut(name)
	})
	if err != nil {
		return err
	}
	if t.only == "" && entries > mostEntries {
		groups = nil
	}
	t.walked, _ = r.stampAll(log)
	old := map[string]*cluster{}
	for _, c := range t.clusters {
		old[c.signature] = c
	}
	t.clusters, t.readers = nil, nil
	for _, group := range groups {
		if !group.HasFiles() {
			continue
		}
		signature := group.Signature()
		c := old[signature]
		if c == nil || !r.holds(r.disk, c.reads) || !r.holds(r.disk, c.missed) {
			c = &cluster{signature: signature}
		}
		c.group, c.folders = group, r.foldersOf(group)
		t.clusters = append(t.clusters, c)
	}
	t.isWalked = true
	return nil
}

func (r *run) foldersOf(group *input.Group) stamps {
	folders := stamps{}
	for _, name := range group.Members() {
		if _, known := folders[path.Dir(name)]; !known && isFile(name) {
			folders[path.Dir(name)] = savedStamp(r.disk, path.Dir(name))
		}
	}
	return folders
}

func (r *run) stampAll(log *readlog.Log) (opened, missed stamps) {
	opened, missed = stamps{}, stamps{}
	for real, isOpened := range r.filesIn(log) {
		if isOpened {
			opened[real] = r.stampOf(r.disk, real)
		} else {
			missed[real] = r.stampOf(r.disk, real)
		}
	}
	return opened, missed
}

// surveyAll learns what the clusters read. What it finishes before ctx ends is kept.
func (r *run) surveyAll(ctx context.Context, clusters []*cluster) {
	groups := r.renewed(clusters)
	ahead.Each(ctx, len(clusters), func(i int) { r.survey(clusters[i], groups[i]) })
}

func (r *run) survey(c *cluster, group *input.Group) {
	job := input.Job{Group: group, Options: r.load}
	job.Options.FilesDir = cmp.Or(r.load.FilesDir, r.scope.FilesDir)
	found := job.Footprint(len(r.load.Remote) > 0, func(*input.Cluster) {})
	c.members, c.survey, c.isEdited = nil, found.Survey, false
	for _, name := range found.Members {
		c.members = append(c.members, r.disk.Real(name))
		found.Reads.Add(name, readlog.Opened)
	}
	c.reads, c.missed = r.stampAll(found.Reads)
}

func (r *run) renewed(clusters []*cluster) []*input.Group {
	return input.Renew(groupsOf(clusters), r.files, r.tree.paths())
}

func groupsOf(clusters []*cluster) []*input.Group {
	groups := make([]*input.Group, len(clusters))
	for i, c := range clusters {
		groups[i] = c.group
	}
	return groups
}

// around returns the clusters with those that take one of their members for their own, as a Butane source takes its
// local files, and then all the rest. Without the former, such a file would be judged as what it only looks like.
func (t *tree) around(clusters []*cluster) (near, rest []*cluster) {
	isNear := map[*cluster]bool{}
	for _, c := range clusters {
		isNear[c] = true
		for _, real := range c.members {
			for _, reader := range t.readers[real] {
				isNear[reader] = true
			}
		}
	}
	for _, c := range t.clusters {
		if isNear[c] {
			near = append(near, c)
		} else {
			rest = append(rest, c)
		}
	}
	return near, rest
}
