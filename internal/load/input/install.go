package input

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// manifestFolders are the folders of an install directory that hold manifests.
var manifestFolders = []string{"manifests", "openshift"}

// BootstrapFolder is where bootstrap.ign carries those folders.
const BootstrapFolder = "/opt/openshift/"

// AgentFolder is where the agent-based installer keeps its own objects, which no API server gets.
const AgentFolder = "cluster-manifests"

const installConfig = "install-config.yaml"

// The files that show the agent-based installer, before and after it has written its own objects.
const (
	agentConfig  = "agent-config.yaml"
	agentInstall = AgentFolder + "/agent-cluster-install.yaml"
)

// installFolders reports whether a folder is an install directory, at any
// stage, and which of the folders in it the installer has yet to read.
func installFolders(fsys fs.FS, folder string, entries []fs.DirEntry) (read []string, isInstall bool) {
	has := func(name string) bool {
		top, _, below := strings.Cut(name, "/")
		found := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == top })
		if !found || !below {
			return found
		}
		_, err := fs.Stat(fsys, path.Join(folder, name))
		return err == nil
	}
	hasAny := func(names table.Words) bool {
		for name := range names.All() {
			if has(name) {
				return true
			}
		}
		return false
	}
	switch {
	case hasAny(lists.Get("stage.manifests")):
		return manifestFolders, true
	case hasAny(lists.Get("stage.bootstrap")) && hasAny(lists.Get("stage.cluster")):
		// The installer has consumed its folders, so any that are here now are for later.
		return nil, true
	case has(installConfig) && has(agentConfig) && !hasJinjaSources(fsys, folder), has(agentInstall):
		return append([]string{AgentFolder}, manifestFolders...), true
	case has(".openshift_install_state.json") && has("auth"):
		return nil, true
	}
	return manifestFolders, hasAny(lists.Get("stage.begun"))
}

// hasJinjaSources reports whether the installer's two files in a folder are what a tool renders its real ones from.
func hasJinjaSources(fsys fs.FS, folder string) bool {
	return slices.ContainsFunc([]string{installConfig, agentConfig}, func(name string) bool {
		text, err := readText(fsys, path.Join(folder, name), largeFile)
		return err == nil && jinjaSigns().statement.MatchString(text.Data) && showsJinja(member{name: name}, text)
	})
}

// isEmptyConfig reports whether one of the installer's own two files holds nothing, as after a failed redirection.
func isEmptyConfig(f *File) bool {
	return (f.InstallPath == installConfig || f.InstallPath == agentConfig) && !slices.ContainsFunc(f.Documents, (*source.Node).IsSet)
}

func emptyConfig(f *File) fault.Fault {
	return fault.Fault{
		Code: BadSyntax, At: f.Text.Span(0, 0), Outcome: fault.Fails,
		// A script may have yet to write it.
		Doubt:   fault.Unsure,
		Message: f.InstallPath + " is empty",
		Effect:  "openshift-install gets none of its settings, and nothing was compared with them",
		Hint:    "write it again, and check the step that made it",
	}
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

// omissionByName says why the installer leaves a file among the manifests out, if it does.
func omissionByName(installPath string) Omission {
	switch {
	case strings.Count(installPath, "/") > 1:
		return InSubfolder
	case strings.HasPrefix(installPath, "openshift/."):
		return Hidden
	case !lists.Get("install.extensions").Has(path.Ext(installPath)):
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
	release := c.Target.NewestRelease()
	places := map[string]bool{}
	for _, f := range c.Files {
		places[f.InstallPath] = true
	}
	for _, f := range c.Files {
		if !isManifestPath(f.InstallPath) {
			continue
		}
		name, inManifests := strings.CutPrefix(f.InstallPath, "manifests/")
		f.Split = c.Agent || !inManifests && !oneFolder.In(release)
		f.Omission = omissionByName(f.InstallPath)
		switch {
		case f.Omission == WrongExtension && !FiltersByName.In(release) && slices.ContainsFunc(f.Documents, (*source.Node).IsSet):
			f.Omission = Taken
		case f.Omission != Taken:
		case c.Agent && (inManifests || path.Ext(f.InstallPath) == ".json"):
			f.Omission = NotForAgent
		case inManifests && places["openshift/"+name] && name[0] != '.' && oneFolder.In(release):
			f.Omission = Overwritten
		}
	}
	c.Objects = slices.DeleteFunc(c.Objects, func(o *Object) bool { return o.File.Omission != Taken })
}

// noteInstall works out how much of an install the cluster's files are.
func (c *Cluster) noteInstall() {
	generated := slices.ContainsFunc(c.Files, func(f *File) bool { return lists.Get("stage.manifests").Has(f.InstallPath) })
	c.Agent = !generated && slices.ContainsFunc(c.Files, func(f *File) bool {
		return f.InstallPath == agentConfig || f.InstallPath == agentInstall
	})
	c.Complete = generated || c.Agent
}

// InstallAround returns the install directory that a folder is, or is among the manifests of. It is "" if there is none.
func InstallAround(fsys fs.FS, folder string) string {
	for at, below := folder, ""; below == "" || at != path.Dir(at); at, below = path.Dir(at), path.Base(at) {
		if below != "" && below != AgentFolder && !slices.Contains(manifestFolders, below) {
			continue
		}
		entries, _ := fs.ReadDir(fsys, at)
		if read, isInstall := installFolders(fsys, at, entries); isInstall && (below == "" || slices.Contains(read, below)) {
			return at
		}
	}
	return ""
}
