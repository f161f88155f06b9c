package ignitionrule

import (
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// placedEntry is an entry of storage, with where it is written on one OS.
type placedEntry struct {
	*config.Entry
	node *node.Node
	os   target.OS
	// resolved is its path with the symlinks of that OS followed.
	resolved string
}

// storageEntries holds each entry of storage on each node, once for every OS that the node may run.
var storageEntries = rule.Shared(func(p *rule.Pass) [][]placedEntry {
	var all [][]placedEntry
	for _, n := range p.Nodes {
		places := make([]placedEntry, 0, len(n.Config.Entries)*len(n.Target.OS))
		for _, entry := range n.Config.Entries {
			if entry.FromUnit || entry.Node.Get("path").Unknown {
				continue
			}
			for _, os := range n.Target.OS {
				places = append(places, placedEntry{entry, n, os, n.Landing(os, entry.Path)})
			}
			all = append(all, places[len(places)-len(n.Target.OS):])
		}
	}
	return all
})

// forEntries returns a check that tries each entry on each OS, and describes a failure on the likeliest OS that has it.
func forEntries(fails func(placedEntry) bool, describe func(placedEntry, rule.OnOS) fault.Fault) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, places := range storageEntries(p) {
			n := places[0].node
			entryOn := func(os target.OS) placedEntry { return places[slices.Index(n.Target.OS, os)] }
			if on, found := rule.FailsOnOS(n, func(os target.OS) bool { return fails(entryOn(os)) }); found {
				entry := entryOn(on.OS)
				_, own := entry.fileAbove()
				reportOn(p, on.Regardless(own != nil), describe(entry, on))
			}
		}
	}
}

// onOwnFilesystem reports whether the entry goes to a filesystem that the configs mount.
func (e placedEntry) onOwnFilesystem() bool {
	for folder := e.resolved; folder != "/"; folder = path.Dir(folder) {
		if e.node.MountedByIgnition(folder) {
			return true
		}
	}
	return false
}
