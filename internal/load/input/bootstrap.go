package input

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
)

// addIgnition adds a machine. The manifests inside a bootstrap.ign come with
// it, into a cluster of their own if this one has some already.
func (l *loader) addIgnition(c *Cluster, machine *Ignition, file *File) {
	manifests := manifestsIn(c.Configs, machine.Config)
	machine.Bootstrap = len(manifests) > 0
	if machine.Bootstrap {
		if c.Install || len(c.Objects) > 0 {
			c = l.newCluster(machine.Name)
		}
		c.Install = true
	}
	l.clusters[0].Ignitions = append(l.clusters[0].Ignitions, machine)
	inner := make([]*File, len(manifests))
	for i, entry := range manifests {
		inner[i] = &File{Text: entry.Text, InstallPath: strings.TrimPrefix(entry.Path, BootstrapFolder), depth: file.depth + 1}
	}
	parseAhead(inner)
	for i, entry := range manifests {
		l.recognise(c, inner[i], member{name: machine.Name + ":" + entry.Path})
	}
}

// manifestsIn returns the manifests that a config carries for the bootstrap machine.
func manifestsIn(configs *config.Loader, c *config.Config) []*config.Entry {
	if !writesToBootstrapFolder(c) {
		return nil
	}
	var manifests []*config.Entry
	for _, entry := range configs.Merge(c).Entries {
		below, found := strings.CutPrefix(entry.Path, BootstrapFolder)
		if found && isManifestPath(below) && entry.Text != nil {
			manifests = append(manifests, entry)
		}
	}
	return manifests
}

// writesToBootstrapFolder is a quick test that saves merging any other config.
func writesToBootstrapFolder(c *config.Config) bool {
	for _, file := range c.Tree.Get("storage", "files").List() {
		if strings.HasPrefix(file.Get("path").Str(), BootstrapFolder) {
			return true
		}
	}
	if c.Replacement != nil && writesToBootstrapFolder(c.Replacement) {
		return true
	}
	return slices.ContainsFunc(c.Merges, writesToBootstrapFolder)
}
