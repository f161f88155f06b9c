package diff

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/revision"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Options adjust a comparison.
type Options struct {
	input.Options
	// Scope gives each path its target.
	Scope *input.Scope
	// Root is the boundary that the user gave, if any.
	Root string
	// OneCluster takes each side as one cluster, and not folder by folder.
	OneCluster  bool
	ShowSecrets bool
}

// Compare compares two files, or two folders, whose clusters are paired by their path below them.
func Compare(ctx context.Context, oldPath, newPath string, options Options) (*Report, error) {
	if oldPath == input.Stdin && newPath == input.Stdin {
		return nil, errors.New("only one of the two can be standard input")
	}
	before, after := newVersion(newRoot(options.FS, oldPath), options), newVersion(newRoot(options.FS, newPath), options)
	// The config file speaks of the new side, unless that has no name.
	if newPath == input.Stdin {
		after.knownAs(before.root)
	} else {
		before.knownAs(after.root)
	}
	before.readsOwnCopies(after.root)
	oneCluster := options.OneCluster || !before.root.isFolder || !after.root.isFolder
	if err := cmp.Or(before.find(ctx, []string{oldPath}, oneCluster), after.find(ctx, []string{newPath}, oneCluster)); err != nil {
		return nil, err
	}
	return run(ctx, [2]*version{before, after}, options.ShowSecrets, oldPath+" or "+newPath)
}

// Since compares the paths as a Git revision has them with the working tree.
func Since(ctx context.Context, base string, paths []string, options Options) (report *Report, err error) {
	if slices.Contains(paths, input.Stdin) {
		return nil, errors.New("standard input has no Git revision: name files or folders")
	}
	r, err := revision.Open(ctx, paths[0], base)
	if err != nil {
		return nil, err
	}
	// A file that Git could not give would look like one that is new.
	defer func() { err = cmp.Or(r.Close(), err) }()
	now := boundary.Of(options.FS)
	for _, name := range paths {
		if _, err := now.Stat(name); err != nil && !r.Knows(now.Real(name)) {
			return nil, fmt.Errorf("%s is neither in %s nor in the working tree", name, base)
		} else if !r.Knows(now.Real(name)) {
			return nil, fmt.Errorf("%s is not kept in the repository at %s, so %s has nothing to compare it with", name, r.Top, base)
		}
	}
	before, after := newVersion(root{".", true}, options), newVersion(root{".", true}, options)
	before.load.FS = r.Files()
	before.load.Values = before.existing(options.Values)
	then, err := before.load.Confine(options.Root)
	if err != nil {
		return nil, err
	}
	defer then.Close()
	err = cmp.Or(before.find(ctx, before.existing(paths), options.OneCluster), after.find(ctx, after.existing(paths), options.OneCluster))
	if err != nil {
		return nil, err
	}
	return run(ctx, [2]*version{before, after}, options.ShowSecrets, strings.Join(paths, ", "), unreadIn(r, now, options.Scope)...)
}

// unreadIn lists what Git has only a pointer to. A kustomization anywhere may pull it in.
func unreadIn(r *revision.Revision, now *boundary.Files, scope *input.Scope) (all []NotCompared) {
	working, _ := folder.At(now.Real("."))
	for _, u := range r.Unread() {
		if name := working.Relative(u.Name); scope.LeavesOut(name) == "" {
			all = append(all, NotCompared{File: name, Reason: u.Reason})
		}
	}
	return all
}

// Onto compares a dump of a running cluster with the same after the objects at the paths are applied to it.
func Onto(ctx context.Context, dump string, paths []string, options Options) (*Report, error) {
	if dump == input.Stdin && slices.Contains(paths, input.Stdin) {
		return nil, errors.New("only one of the two can be standard input")
	}
	before, after := newVersion(root{".", true}, options), newVersion(root{".", true}, options)
	if dump == input.Stdin {
		data, err := io.ReadAll(io.LimitReader(options.Stdin, source.MaxSize+1))
		if err != nil {
			return nil, err
		}
		before.load.Stdin, after.load.Stdin = bytes.NewReader(data), bytes.NewReader(data)
	}
	// Found together, both are inside the boundary, and a dump that lies among the paths is read once.
	here, _ := folder.At(".")
	isDump := func(name string) bool { return folder.Holds(here.Relative(dump), here.Relative(name)) }
	running, err := before.scope.Find(ctx, options.FS, []string{dump})
	if err != nil {
		return nil, err
	}
	both, err := after.scope.Find(ctx, options.FS, slices.Concat([]string{dump}, paths))
	if err != nil {
		return nil, err
	}
	for _, g := range slices.Concat(running, both) {
		g.MarkDump(isDump)
	}
	if err := after.join(both); err != nil {
		return nil, err
	}
	before.load.Target, before.load.Complete = after.jobs["."][0].Options.Target, after.jobs["."][0].Options.Complete
	before.jobs["."] = []input.Job{{Group: input.Join(running), Options: before.load}}
	before.mustBeDump = dump
	return run(ctx, [2]*version{before, after}, options.ShowSecrets, strings.Join(paths, ", "))
}

// run compares the folders in parallel, and then what only one version has in its folder.
func run(ctx context.Context, versions [2]*version, showSecrets bool, where string, known ...NotCompared) (*Report, error) {
	names := union(versions[0].jobs, versions[1].jobs)
	p := &plan{versions: versions, showSecrets: showSecrets, folders: make([]*folderPair, len(names))}
	ahead.Each(ctx, len(names), func(i int) { p.folders[i] = p.compareFolder(names[i]) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	pairs := p.pairLeftovers()
	parts := make([]outcome, len(pairs))
	ahead.Each(ctx, len(pairs), func(i int) { parts[i] = pairs[i].compare() })
	all := outcome{err: ctx.Err()}
	for _, f := range p.folders {
		all.add(f.outcome)
	}
	for _, part := range parts {
		all.add(part)
	}
	if all.err != nil {
		return nil, all.err
	}
	notCompared := slices.Concat(known, p.indirect(), p.withoutMoves(all.notCompared))
	if len(all.pools)+len(notCompared) == 0 && !slices.ContainsFunc(p.folders, (*folderPair).mayHaveNodes) {
		return nil, errors.New("there is nothing for a node in " + where)
	}
	return newReport(all.pools, notCompared), nil
}

// outcome is a part of a report.
type outcome struct {
	pools       []Pool
	notCompared []unknown
	err         error
}

func (o *outcome) add(other outcome) {
	o.pools, o.notCompared = append(o.pools, other.pools...), append(o.notCompared, other.notCompared...)
	o.err = cmp.Or(o.err, other.err)
}

func newReport(pools []Pool, notCompared []NotCompared) *Report {
	r := &Report{Pools: append([]Pool{}, pools...)}
	slices.SortStableFunc(r.Pools, func(a, b Pool) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Within, b.Within))
	})
	// A base is met once for each cluster that pulls it in.
	r.NotCompared = slices.Compact(slices.SortedFunc(slices.Values(notCompared), func(a, b NotCompared) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Reason, b.Reason))
	}))
	for _, n := range r.NotCompared {
		r.Unread = append(r.Unread, n.File)
	}
	r.Unread = slices.Compact(r.Unread)
	return r
}

func union[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(boundary.Of(fsys).Checking(name), name)
	return err == nil
}
