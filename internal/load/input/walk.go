package input

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/gitignore"
	"github.com/bootvet/bootvet/internal/load/kustomize"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Group is the files of one cluster, before any is read.
type Group struct {
	// Name is the folder, or "-".
	Name    string
	members []member
	install bool
	// gathered is set for a must-gather.
	gathered bool
	// roots are the kustomizations to build.
	roots   []string
	shared  sharedFiles
	joined  bool
	skipped []Skipped
	// index is shared by all the groups of one walk.
	index sourceIndex
	// given are the folders that the user named, or named a file in.
	given map[string]bool
	build *buildFiles
	// files are those that the group may reach.
	files *boundary.Files
}

type member struct {
	name string
	// as is set for the output of a template, to the name that it would have.
	as string
	// named is set for a file that the user gave by name.
	named       bool
	installPath string
	// isLink is set for a symbolic link that a walk came upon.
	isLink bool
	// unlisted is set for a file in or below the folder of a kustomization that does not name it.
	unlisted bool
	// unused is set for one of those that lies right beside it, and that it does not even mention.
	unused bool
	// partial is set for what may be a patch.
	partial bool
	// dumped is set for a file that is known to come from a running cluster.
	dumped bool
	// module is set for the one member that stands for a Terraform module.
	module *module
	// chart is set for a template or the values of a Helm chart.
	chart *chartFile
}

// kindName returns the name that says what the member holds.
func (m member) kindName() string { return cmp.Or(m.as, m.name) }

// FindExcept walks the paths and groups their files by cluster, less each file or folder for which leftOut gives a reason.
func FindExcept(ctx context.Context, fsys fs.FS, paths []string, leftOut func(name string) string) ([]*Group, error) {
	// Standard input is taken to lie in the working folder, as a file of its name would.
	files := boundary.Of(fsys).Checking(paths...)
	fsys = files.Beneath(fsys)
	w := walker{
		files:   files,
		ctx:     ctx,
		fsys:    fsys,
		leftOut: leftOut,
		folders: map[string]*Group{},
		gathers: map[string]*Group{},
		seen:    map[string]bool{},
		several: len(paths) > 1,
		index:   sourceIndex{},
		given:   map[string]bool{},
		named:   map[string]bool{},
	}
	for _, name := range paths {
		w.named[path.Clean(name)] = true
	}
	var single []string
	for _, name := range paths {
		if name == Stdin {
			w.add(w.folder(Stdin), member{name: Stdin, named: true})
			continue
		}
		info, err := fs.Stat(fsys, name)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", name, cause(err))
		}
		if reason := leftOut(name); reason != "" {
			w.folder(name).skipped = []Skipped{{name, reason}}
		} else if info.IsDir() {
			w.given[path.Clean(name)] = true
			w.walk(path.Clean(name), nil)
		} else {
			single = append(single, name)
		}
	}
	// Files come last, so that one inside a folder that was also given stays with its cluster.
	for _, name := range single {
		w.given[path.Dir(name)] = true
		w.add(w.folder(path.Dir(name)), member{name: name, named: true})
	}
	w.groupKustomizations()
	w.groupModules()
	w.groupCharts()
	w.groupLoose()
	for _, g := range w.groups {
		g.index = w.index
		g.given = w.given
		g.build = &w.build
		g.files = files.From(g.Name)
	}
	return w.groups, ctx.Err()
}

// Join returns one group that holds the files of all.
func Join(groups []*Group) *Group {
	joined := &Group{joined: true}
	var reaches []*boundary.Files
	for _, g := range groups {
		reaches = append(reaches, g.files)
		if joined.Name == "" && g.HasFiles() {
			joined.Name = g.Name
		}
		joined.members = append(joined.members, g.members...)
		joined.roots = append(joined.roots, g.roots...)
		joined.skipped = append(joined.skipped, g.skipped...)
		joined.install = joined.install || g.install
		joined.index = g.index
		joined.given = g.given
	}
	joined.files = boundary.Join(reaches)
	return joined
}

type walker struct {
	ctx context.Context
	// fsys is files, with what a fix has changed on top.
	fsys    fs.FS
	files   *boundary.Files
	leftOut func(name string) string
	groups  []*Group
	folders map[string]*Group
	gathers map[string]*Group
	// seen keeps a file from being read twice when several paths lead to it.
	seen    map[string]bool
	several bool
	index   sourceIndex
	// given are the folders that the user named, or named a file in.
	given map[string]bool
	build buildFiles
	// named are the paths themselves.
	named          map[string]bool
	kustomizations []string
}

// from returns what may be reached from a folder, which may lie in a work tree though the paths do not.
func (w *walker) from(folder string) fs.FS { return w.files.From(folder).Beneath(w.fsys) }

func (w *walker) folder(name string) *Group {
	if w.folders[name] == nil {
		w.folders[name] = &Group{Name: name}
		w.groups = append(w.groups, w.folders[name])
	}
	return w.folders[name]
}

func (w *walker) add(g *Group, m member) {
	if w.several {
		if w.seen[path.Clean(m.name)] {
			return
		}
		w.seen[path.Clean(m.name)] = true
	}
	g.members = append(g.members, m)
	w.index.add(m.name)
	if kustomize.IsFile(m.name) && !g.install {
		w.kustomizations = append(w.kustomizations, path.Clean(m.name))
	}
}

func (w *walker) walk(folder string, outer *gitignore.Folder) {
	entries := w.list(folder)
	if place, isGathered := w.gatheredAt(folder, entries); isGathered {
		w.walkGathered(w.gather(folder), folder, place)
		return
	}
	git := w.gitIn(outer, folder, entries)
	var install *Group
	read, isInstall := installFolders(w.fsys, folder, entries)
	if isInstall {
		install = &Group{Name: folder, install: true}
		w.groups = append(w.groups, install)
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		isInstallers := install != nil && (slices.Contains(read, entry.Name()) || lists.Get("install.files").Has(entry.Name()))
		reason := w.skipReason(name, entry, install != nil)
		if !isInstallers && (reason == "" || reason == danglingLink || reason == outwardLink) && !w.named[name] {
			reason = cmp.Or(foreignReason(git, entry), reason)
		}
		switch {
		case reason != "":
			w.folder(folder).skipped = append(w.folder(folder).skipped, Skipped{name, reason})
		case entry.IsDir() && install != nil && slices.Contains(read, entry.Name()):
			w.walkManifests(install, name, entry.Name())
		case entry.IsDir():
			w.walk(name, git)
		case install != nil && lists.Get("install.files").Has(entry.Name()):
			w.add(install, member{name: name, installPath: entry.Name()})
		default:
			w.add(w.folder(folder), member{name: name, isLink: !entry.Type().IsRegular()})
		}
	}
}

func (w *walker) walkManifests(install *Group, folder, installPath string) {
	for _, entry := range w.list(folder) {
		name, below := path.Join(folder, entry.Name()), path.Join(installPath, entry.Name())
		if reason := w.skipReason(name, entry, false); reason != "" {
			install.skipped = append(install.skipped, Skipped{name, reason})
		} else if entry.IsDir() {
			w.walkManifests(install, name, below)
		} else {
			w.add(install, member{name: name, installPath: below})
		}
	}
}

func (w *walker) list(folder string) []fs.DirEntry {
	if w.ctx.Err() != nil {
		return nil
	}
	entries, err := fs.ReadDir(w.fsys, folder)
	if err != nil {
		// Reading it as a file fails in the same way, and becomes the finding.
		w.add(w.folder(folder), member{name: folder})
	}
	return entries
}

// skipReason says why an entry of a folder is not looked at, if it is not.
func (w *walker) skipReason(name string, entry fs.DirEntry, inInstall bool) string {
	mode := entry.Type()
	if mode&fs.ModeSymlink != 0 {
		info, err := fs.Stat(w.from(path.Dir(name)), name)
		if err != nil {
			return cmp.Or(w.leftOut(name), w.linkReason(name, err))
		}
		mode = info.Mode()
		if mode.IsDir() {
			return "a symbolic link to a folder"
		}
	}
	switch base := entry.Name(); {
	case mode.IsDir() && lists.Get("foreign.folders").Has(base):
		return "a tool's own folder"
	case mode.IsDir() && inInstall && lists.Get("install.credentials").Has(base):
		return "the installer's credentials"
	case !mode.IsDir() && !mode.IsRegular():
		return "not a regular file"
	case lists.Get("install.records").Has(base):
		return "the installer's own record"
	}
	return w.leftOut(name)
}
