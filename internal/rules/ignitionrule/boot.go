package ignitionrule

import (
	"path"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// bootRules are about what Ignition finds only when it meets the OS and the disks.
var bootRules = []*rule.Rule{
	strayPathText, mountPathSymlink, readOnlyPath, newTopLevel, notADirectory, pathsMeet, missingOverwrite, overwritesFolder,
	emptiesFile, hiddenByMount, rootOwnedParent,
	unknownOwner, unknownGroup, accountExists,
	partitionNumber, bootDisk, firstDiskWiped, partitionRoom, rootTooSmall, deviceNeverMade, stockFilesystem, neverMounted,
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

// reportOn reports a fault that holds on some operating systems. If it has a narrower reach of its own, that stays.
func reportOn(p *rule.Pass, on rule.OnOS, f fault.Fault) {
	if f.Reach == nil || f.Extent() >= on.Extent {
		f.Reach = on.Reach
	}
	f.Doubted(on.Doubt)
	p.Report(f)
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
