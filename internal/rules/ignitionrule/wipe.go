package ignitionrule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var firstDiskWiped = &rule.Rule{
	ID:       "ignition/first-disk-wiped",
	Severity: fault.Warning,
	Summary:  "A config wipes the machine's first disk, which most machines boot from",
	Explanation: `The OS is on the boot disk before Ignition runs. Wiping that disk's table, or making a filesystem on all of it,
destroys the OS unless the config makes a new root filesystem. A machine that runs from memory, or boots from another disk,
is not harmed, and its config can ignore this rule.`,
	Bad:  storageExample(`"disks": [{"device": "/dev/vda", "wipeTable": true, "partitions": [{"label": "data"}]}]`),
	Good: storageExample(`"disks": [{"device": "/dev/vdb", "wipeTable": true, "partitions": [{"label": "data"}]}]`),
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for _, item := range n.Storage("disks") {
				checkFirstDisk(p, n, item, "wipeTable")
			}
			for _, item := range n.Storage("filesystems") {
				checkFirstDisk(p, n, item, "wipeFilesystem")
			}
		}
	},
}

func checkFirstDisk(p *rule.Pass, n *node.Node, item *source.Node, key string) {
	device := item.Get("device").Str()
	isFirst, mayBeFirst := lists.Get("disks.first").Has(device), lists.Get("disks.first-of-a-kind").Has(device)
	if !item.Get(key).IsTrue() || !isFirst && !mayBeFirst || formats(n, "root") || formats(n, "ROOT") {
		return
	}
	holdsOS := func(d disk) bool {
		_, hasRoot := d.root()
		return d.Get("device").Str() != device && (hasRoot || d.isBootDisk())
	}
	if slices.ContainsFunc(disksOf(n), holdsOS) {
		return
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      item.Get(key).Span(),
		Message: key + " erases " + say.Quote(device) + ", which is likely the boot disk, and nothing makes a new root filesystem",
		Effect:  "if the machine boots from it, Ignition fails or the OS is gone",
		Hint:    "name a data disk by its link in /dev/disk/by-id; to add a partition to the boot disk, do not wipe it",
	}
	if !isFirst {
		f.Doubt = fault.Unlikely
	}
	p.Report(f)
}
