package ignitionrule

import (
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// bootRules are about what Ignition finds only when it meets the OS and the disks.
var bootRules = []*rule.Rule{
	mountPathSymlink, readOnlyPath, newTopLevel, notADirectory, pathsMeet, missingOverwrite, overwritesFolder,
	emptiesFile, hiddenByMount, rootOwnedParent,
	unknownOwner, unknownGroup, accountExists,
	partitionNumber, bootDisk, partitionRoom, rootTooSmall, deviceNeverMade, stockFilesystem, neverMounted,
	raidMembers, deviceUsedTwice, luksVolume, mkfsOptions, secondBoot,
	linkTarget, remoteSource, lacksExecBit, userSetting, kernelArgument,
}

const stopsBoot = "Ignition fails, and the node stops in the emergency shell"

// writeFails says what a failed write does to a node.
func writeFails(n *node.Node) string {
	if n.IsManaged() {
		return "a new node stops in the emergency shell, and a running one is degraded"
	}
	return stopsBoot
}

// landed is an entry of storage, with where it is written on one OS.
type landed struct {
	*config.Entry
	on      *node.Node
	os      target.OS
	landing string
}

// storageEntries holds, for each entry of storage on each node, its landing on every OS that is left.
var storageEntries = rule.Shared(func(p *rule.Pass) [][]landed {
	var all [][]landed
	for _, n := range p.Nodes {
		places := make([]landed, 0, len(n.Config.Entries)*len(n.Target.OS))
		for _, entry := range n.Config.Entries {
			if entry.FromUnit || entry.Node.Get("path").Unknown {
				continue
			}
			for _, os := range n.Target.OS {
				places = append(places, landed{entry, n, os, n.Landing(os, entry.Path)})
			}
			all = append(all, places[len(places)-len(n.Target.OS):])
		}
	}
	return all
})

// forEntries makes a check of a test that one entry fails on one OS, and the words for that.
func forEntries(fails func(landed) bool, describe func(landed, rule.OnOS) fault.Fault) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, places := range storageEntries(p) {
			n := places[0].on
			on := func(os target.OS) landed { return places[slices.Index(n.Target.OS, os)] }
			if failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return fails(on(os)) }); found {
				p.Report(describe(on(failing.OS), failing))
			}
		}
	}
}

// mountPath returns where Ignition mounts a filesystem while it writes files, or "".
func mountPath(filesystem *source.Node) string {
	at := filesystem.Get("path")
	switch filesystem.Get("format").Str() {
	case "", "none", "swap":
		return ""
	}
	if !path.IsAbs(at.Str()) || at.Unknown {
		return ""
	}
	return path.Clean(at.Value)
}

// onOwnFilesystem reports whether the entry goes to a filesystem that the configs mount.
func (e landed) onOwnFilesystem() bool {
	for folder := e.landing; folder != "/"; folder = path.Dir(folder) {
		if e.on.MountedByIgnition(folder) {
			return true
		}
	}
	return false
}
