package diff

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/input"
)

// version is one of the two inputs.
type version struct {
	root  root
	load  input.Options
	scope *input.Scope
	// jobs has its files, by their folder below the root.
	jobs map[string][]input.Job
	// isJoined is set when all is one cluster.
	isJoined bool
	// mustBeDump is the path, if it is to hold a running cluster.
	mustBeDump string
}

func newVersion(r root, options Options) *version {
	// The copy shares its targets, so that equal ones are the same.
	scope := *options.Scope
	v := &version{root: r, load: options.Options, scope: &scope, jobs: map[string][]input.Job{}}
	v.load.AsGiven = true
	return v
}

// knownAs makes the config file take the version's files for those of another root.
func (v *version) knownAs(other root) {
	v.scope.As = func(name string) string {
		if !other.isFolder || !v.root.isFolder {
			return other.path
		}
		return other.at(v.root.below(name))
	}
}

// readsOwnCopies makes the options that name files of another root name this one's, where it has them.
func (v *version) readsOwnCopies(other root) {
	from, err := folder.At(other.path)
	if err != nil || !other.isFolder || !v.root.isFolder {
		return
	}
	own := func(name string) string {
		if below := from.Relative(name); name != "" && folder.Holds(".", below) && exists(v.load.FS, v.root.at(below)) {
			return v.root.at(below)
		}
		return name
	}
	v.load.FilesDir, v.load.Values, v.load.Remote = own(v.load.FilesDir), slices.Clone(v.load.Values), maps.Clone(v.load.Remote)
	for i, name := range v.load.Values {
		v.load.Values[i] = own(name)
	}
	for url, name := range v.load.Remote {
		v.load.Remote[url] = own(name)
	}
	if v.load.FilesDir == "" {
		v.load.FilesDir = own(v.scope.FilesDir)
	}
}

func (v *version) existing(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !exists(v.load.FS, name) })
}

func (v *version) find(ctx context.Context, paths []string, oneCluster bool) error {
	groups, err := v.scope.Find(ctx, v.load.FS, paths)
	if err != nil {
		return err
	}
	if oneCluster {
		return v.join(groups)
	}
	jobs, err := v.scope.Jobs(groups, v.load)
	for _, job := range jobs {
		name := v.root.below(job.Name)
		v.jobs[name] = append(v.jobs[name], job)
	}
	return err
}

func (v *version) join(groups []*input.Group) error {
	job, err := v.scope.Joined(groups, v.load)
	v.jobs["."], v.isJoined = []input.Job{job}, true
	return err
}

// has reports whether the version has a folder, by its name below the root.
func (v *version) has(name string) bool { return exists(v.load.FS, v.root.at(name)) }

// root is the path from which a version's folders are named.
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

// at is the opposite of below.
func (r root) at(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(r.path, name)
}
