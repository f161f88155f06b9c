package input

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

// manifestFolders are the folders of an install directory that hold manifests.
var manifestFolders = []string{"manifests", "openshift"}

// bootstrapFolder is where bootstrap.ign carries those folders.
const bootstrapFolder = "/opt/openshift/"

// agentFolder is where the agent-based installer keeps its own objects, which no API server gets.
const agentFolder = "cluster-manifests"

// installFolders reports whether a folder is an install directory, at any
// stage, and which of the folders in it the installer has yet to read.
func installFolders(fsys fs.FS, folder string, entries []fs.DirEntry) (read []string, isInstall bool) {
	has := func(name string) bool {
		top, _, below := strings.Cut(name, "/")
		if found := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == top }); !found || !below {
			return found
		}
		_, err := fs.Stat(fsys, path.Join(folder, name))
		return err == nil
	}
	switch {
	case has("manifests/cluster-config.yaml"), has("manifests/cvo-overrides.yaml"):
		return manifestFolders, true
	case (has("bootstrap.ign") || has("bootstrap-in-place-for-live-iso.ign")) && (has("metadata.json") || has("auth")):
		// The installer has consumed its folders, so any that are here now are for later.
		return nil, true
	case has("install-config.yaml") && has("agent-config.yaml"), has(agentFolder + "/agent-cluster-install.yaml"):
		return append([]string{agentFolder}, manifestFolders...), true
	case has(".openshift_install_state.json") && has("auth"):
		return nil, true
	}
	return manifestFolders, has(".openshift_install_state.json") || has("openshift/openshift-install-manifests.yaml")
}

// isInstallFile reports whether a file at the top of an install directory is the installer's.
func isInstallFile(name string) bool {
	return slices.Contains([]string{
		"bootstrap.ign", "master.ign", "worker.ign", "arbiter.ign", "bootstrap-in-place-for-live-iso.ign",
		"install-config.yaml", "agent-config.yaml", "metadata.json",
	}, name)
}

// isManifestPath reports whether a place in an install directory is among its manifests.
func isManifestPath(installPath string) bool {
	folder, _, below := strings.Cut(installPath, "/")
	return below && slices.Contains(manifestFolders, folder)
}

// Omission is why a file among the manifests never reaches the cluster.
type Omission uint8

// The omissions.
const (
	Taken Omission = iota
	InSubfolder
	WrongExtension
	// Hidden is a dotfile in openshift/, which the bootstrap's copy passes over.
	Hidden
	// NotForAgent is a file that the agent-based installer does not read.
	NotForAgent
	// Overwritten is a file in manifests/ with the name of one in openshift/.
	Overwritten
)

const (
	// oneFolderFrom is the first release that copies openshift/ into manifests/. Earlier ones give it to oc create.
	oneFolderFrom target.Release = 403
	// FiltersFrom is the first release whose installer chooses files by name. Earlier ones take all.
	FiltersFrom target.Release = 406
)

// omissionByName says why the installer leaves a file among the manifests out, if it does.
func omissionByName(installPath string) Omission {
	switch {
	case strings.Count(installPath, "/") > 1:
		return InSubfolder
	case strings.HasPrefix(installPath, "openshift/."):
		return Hidden
	case !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(installPath)):
		return WrongExtension
	}
	return Taken
}

// IsInstalled reports whether bootkube will try to create what the file holds.
func (f *File) IsInstalled() bool { return isManifestPath(f.InstallPath) && f.Omission == Taken }

// omitFiles takes the objects of the files that never reach the cluster out of it.
func (c *Cluster) omitFiles() {
	if !c.Install {
		return
	}
	release, places := c.Target.NewestRelease(), map[string]bool{}
	for _, f := range c.Files {
		places[f.InstallPath] = true
	}
	for _, f := range c.Files {
		if !isManifestPath(f.InstallPath) {
			continue
		}
		name, inManifests := strings.CutPrefix(f.InstallPath, "manifests/")
		f.Split = c.Agent || !inManifests && release < oneFolderFrom
		switch f.Omission = omissionByName(f.InstallPath); {
		case f.Omission == WrongExtension && release < FiltersFrom && slices.ContainsFunc(f.Documents, (*source.Node).IsSet):
			f.Omission = Taken
		case f.Omission != Taken:
		case c.Agent && (inManifests || path.Ext(f.InstallPath) == ".json"):
			f.Omission = NotForAgent
		case inManifests && places["openshift/"+name] && name[0] != '.' && release >= oneFolderFrom:
			f.Omission = Overwritten
		}
	}
	c.Objects = slices.DeleteFunc(c.Objects, func(o *Object) bool { return o.File.Omission != Taken })
}

// noteInstall works out how much of an install the cluster's files are.
func (c *Cluster) noteInstall() {
	generated := c.hasPlace("manifests/cluster-config.yaml", "manifests/cvo-overrides.yaml")
	c.Agent = !generated && c.hasPlace("agent-config.yaml", agentFolder+"/agent-cluster-install.yaml")
	c.Complete = generated || c.Agent
}

func (c *Cluster) hasPlace(places ...string) bool {
	return slices.ContainsFunc(c.Files, func(f *File) bool { return slices.Contains(places, f.InstallPath) })
}

// addIgnition adds a machine. The manifests inside a bootstrap.ign come with
// it, into a cluster of their own if this one has some already.
func (l *loader) addIgnition(c *Cluster, machine *Ignition, file *File) {
	var manifests []*config.Entry
	if carriesManifests(machine.Config) {
		for _, entry := range c.Configs.Merge(machine.Config).Entries {
			if below, found := strings.CutPrefix(entry.Path, bootstrapFolder); found && isManifestPath(below) && entry.Text != nil {
				manifests = append(manifests, entry)
			}
		}
	}
	if machine.Bootstrap = len(manifests) > 0; machine.Bootstrap {
		if c.Install || len(c.Objects) > 0 {
			c = l.newCluster(machine.Name)
		}
		c.Install = true
	}
	l.clusters[0].Ignitions = append(l.clusters[0].Ignitions, machine)
	inner := make([]*File, len(manifests))
	for i, entry := range manifests {
		inner[i] = &File{Text: entry.Text, InstallPath: strings.TrimPrefix(entry.Path, bootstrapFolder), depth: file.depth + 1}
	}
	parseAhead(inner)
	for i, entry := range manifests {
		l.recognise(c, inner[i], member{name: machine.Name + ":" + entry.Path})
	}
}

func carriesManifests(c *config.Config) bool {
	return slices.ContainsFunc(c.Tree.Get("storage", "files").List(), func(file *source.Node) bool {
		return strings.HasPrefix(file.Get("path").Str(), bootstrapFolder)
	}) || slices.ContainsFunc(c.Merges, carriesManifests) || c.Replacement != nil && carriesManifests(c.Replacement)
}
