package input

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/gitignore"
)

// This file asks what a folder shows of the files that a build writes there, so that an absent one may be excused.

// SampleEndings yields what people put after a file's name to name a sample of it.
func SampleEndings() iter.Seq[string] { return lists.Get("aside.samples").All() }

// BuildAdds reports whether a tree delivers a sample, such as app.env.example, and the build has the real file beside it.
func (c *Cluster) BuildAdds(entry *config.Entry) bool {
	// Only an entry of a tree is written in a file of its own name.
	sample := entry.At.File()
	if c.loader.Complete || path.Base(sample) != path.Base(entry.Path) {
		return false
	}
	return c.loader.whySupplied(sample, strings.TrimSuffix(sample, path.Ext(sample))) != ""
}

// IsBesideKube reports whether a file lies beside a .kube Quadlet, and so is for podman's kube play.
func (c *Cluster) IsBesideKube(file string) bool {
	return file != Stdin && !c.Kustomized && c.loader.supplyIn(path.Dir(file)).hasKube
}

// excuseAbsent lowers the fault of a path that does not exist, if the build supplies it.
func (l *loader) excuseAbsent(f *fault.Fault, name string) {
	if f.Doubt == fault.Sure || l.Complete {
		return
	}
	if reason := l.whySupplied(f.At.File(), name); reason != "" {
		f.Doubt = fault.Unlikely
		f.Hint = "nothing, if the build writes it: " + reason
	}
}

// whySupplied says what shows that a path, which a file names, is there when the build runs.
func (l *loader) whySupplied(file, name string) string {
	// A folder that is absent as a whole is what the build would make.
	for path.Dir(name) != name && !l.has(path.Dir(name)) {
		if l.supplyIn(path.Dir(name)).git.Ignores(path.Base(name), false) {
			return "Git ignores it"
		}
		name = path.Dir(name)
	}
	base, supply := path.Base(name), l.supplyIn(path.Dir(name))
	switch {
	case supply.git.Ignores(base, false) || supply.git.Ignores(base, true):
		return "Git ignores it"
	case lists.Get("kustomize.flux-files").Has(base):
		return "flux bootstrap does"
	case supply.rendered[base]:
		return "its template lies beside it"
	case !lists.Get("build.common-names").Has(base) && l.buildSays(file, base, namesIt):
		return "a build file names it"
	case l.isInTemplates(file):
		return "a folder of templates is copied elsewhere first"
	}
	return ""
}

// supply is what a folder shows of the files that a build writes there, and of what they are for.
type supply struct {
	git      *gitignore.Folder
	rendered map[string]bool
	// hasEnvironment is set if it has a folder such as prod, and hasKube if a Quadlet gives its YAML to podman.
	hasEnvironment, hasKube bool
}

func (l *loader) supplyIn(folder string) supply {
	if found, done := l.supplies[folder]; done {
		return found
	}
	found := supply{git: gitFolder(l.FS, folder), rendered: map[string]bool{}}
	entries, _ := fs.ReadDir(l.FS, folder)
	for _, entry := range entries {
		output := OutputName(entry.Name())
		if output != entry.Name() {
			found.rendered[output] = true
		}
		found.hasEnvironment = found.hasEnvironment || entry.IsDir() && lists.Get("aside.environments").Has(output)
		found.hasKube = found.hasKube || !entry.IsDir() && path.Ext(output) == ".kube"
	}
	if l.supplies == nil {
		l.supplies = map[string]supply{}
	}
	l.supplies[folder] = found
	return found
}

func (l *loader) isInTemplates(file string) bool {
	folders := l.foldersAbove(path.Dir(file))
	return slices.ContainsFunc(folders[:len(folders)-1], func(folder string) bool { return path.Base(folder) == "templates" })
}

func (l *loader) has(name string) bool {
	_, err := fs.Lstat(l.FS, name)
	return err == nil
}
