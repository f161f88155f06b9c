// Package diff compares two versions of an input: what changes on each node,
// and what the Machine Config Operator will do about it.
package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
)

// Report is the result of a comparison.
type Report struct {
	// Pools are sorted by cluster, and include those that do not change.
	Pools []Pool `json:"pools"`
	// Unread are the files that differ and could not be compared: templates, and old ones that do not parse.
	Unread []string `json:"unread,omitempty"`
}

// Pool is a MachineConfigPool, or the machine of one Ignition config.
type Pool struct {
	// Cluster is the cluster's folder below the two roots.
	Cluster string     `json:"cluster"`
	Name    string     `json:"name"`
	Action  mco.Action `json:"action"`
	// Release is the OpenShift release that the action is for.
	Release string   `json:"release,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Changes has the most disruptive first.
	Changes []Change `json:"changes"`
}

// Change is one thing that differs.
type Change struct {
	Kind   Kind       `json:"kind"`
	Name   string     `json:"name"`
	Status Status     `json:"status"`
	Action mco.Action `json:"action"`
	// Reason says why it leads to the action, where that is not the default.
	Reason string `json:"reason,omitempty"`
	// File and Line are where it is written: in the new input, or in the old if it was removed.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Diff is the hunks of a unified diff of the decoded content.
	Diff string `json:"diff,omitempty"`
}

// Status is how a thing differs.
type Status string

// The statuses. What is rewritten is the same on the node, but not to the operator.
const (
	Added     Status = "added"
	Removed   Status = "removed"
	Changed   Status = "changed"
	Rewritten Status = "rewritten"
	Invalid   Status = "invalid"
)

// Worst returns the most disruptive action of any pool.
func (r *Report) Worst() (worst mco.Action) {
	for _, pool := range r.Pools {
		worst = max(worst, pool.Action)
	}
	return worst
}

// Options adjust a comparison.
type Options struct {
	input.Options
	// Scope, if set, gives each path its target in place of Target.
	Scope *input.Scope
	// OneCluster takes each side as one cluster, and not folder by folder.
	OneCluster  bool
	ShowSecrets bool
}

// Compare compares two files, or two folders, whose clusters are paired by their path below them.
func Compare(ctx context.Context, oldPath, newPath string, options Options) (*Report, error) {
	if oldPath == input.Stdin && newPath == input.Stdin {
		return nil, errors.New("only one of the two can be standard input")
	}
	roots := [2]root{newRoot(options.FS, oldPath), newRoot(options.FS, newPath)}
	options.OneCluster = options.OneCluster || !roots[0].isFolder || !roots[1].isFolder
	pairs := map[string][2]*input.Group{}
	for i, root := range roots {
		groups, err := root.groups(ctx, options)
		if err != nil {
			return nil, err
		}
		for key, group := range groups {
			pair := pairs[key]
			pair[i] = group
			pairs[key] = pair
		}
	}
	keys := slices.Sorted(maps.Keys(pairs))
	parts, errs := make([]Report, len(keys)), make([]error, len(keys))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(keys)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(keys) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				name, _, _ := strings.Cut(keys[i], keySeparator)
				parts[i], errs[i] = compareGroups(name, pairs[keys[i]], roots, options)
			}
		})
	}
	workers.Wait()
	if err := cmp.Or(append(errs, ctx.Err())...); err != nil {
		return nil, err
	}
	report := &Report{Pools: []Pool{}}
	for _, part := range parts {
		report.Pools, report.Unread = append(report.Pools, part.Pools...), append(report.Unread, part.Unread...)
	}
	if len(report.Pools)+len(report.Unread) == 0 {
		return nil, fmt.Errorf("there is nothing for a node in %s or %s", oldPath, newPath)
	}
	return report, nil
}

// root is one of the two paths.
type root struct {
	path     string
	isFolder bool
}

func newRoot(fsys fs.FS, name string) root {
	info, err := fs.Stat(fsys, path.Clean(name))
	return root{name, name != input.Stdin && err == nil && info.IsDir()}
}

// below returns a name without the root. Two files that are compared have no name of their own.
func (r root) below(name string) string {
	if rest, inside := strings.CutPrefix(name, r.path); inside && !r.isFolder {
		return rest
	}
	if name == path.Clean(r.path) {
		return "."
	}
	return strings.TrimPrefix(name, strings.TrimSuffix(path.Clean(r.path), "/")+"/")
}

const keySeparator = "\x00"

func (r root) groups(ctx context.Context, options Options) (map[string]*input.Group, error) {
	groups, err := input.Find(ctx, options.FS, []string{r.path})
	if options.OneCluster {
		return map[string]*input.Group{".": input.Join(groups)}, err
	}
	byKey, count := map[string]*input.Group{}, map[string]int{}
	for _, group := range groups {
		// An install directory shares its name with the group of the other files in it.
		name := r.below(group.Name)
		byKey[name+keySeparator+strconv.Itoa(count[name])] = group
		count[name]++
	}
	return byKey, err
}

func compareGroups(name string, groups [2]*input.Group, roots [2]root, options Options) (Report, error) {
	// A group's own cluster has no key. Each further one came out of a bootstrap.ign.
	pairs := map[string][2]*input.Cluster{}
	options.AsGiven = true
	for side, group := range groups {
		for i, cluster := range cmp.Or(group, &input.Group{}).Open(options.Options) {
			if err := cluster.Ambiguity(); err != nil {
				return Report{}, err
			}
			key := ""
			if i > 0 {
				key = roots[side].below(cluster.Name)
			}
			pair := pairs[key]
			pair[side] = cluster
			pairs[key] = pair
		}
	}
	var report Report
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		c := comparison{name: cmp.Or(key, name), showSecrets: options.ShowSecrets}
		for i, cluster := range pairs[key] {
			c.sides[i] = newSide(cmp.Or(cluster, (&input.Group{}).Open(options.Options)[0]), roots[i])
		}
		unread, err := c.unread()
		if err != nil {
			return report, err
		}
		report.Pools, report.Unread = append(report.Pools, c.pools()...), append(report.Unread, unread...)
	}
	return report, nil
}
