package ignitionrule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	bootDiskLink = "/dev/disk/by-id/coreos-boot-disk"
	// leastRootMiB is the size below which RHCOS and Fedora CoreOS warn that updates may fail.
	leastRootMiB = 8192
	// imageEndMiB is less than where the root partition of any of their images ends.
	imageEndMiB   = 2048
	sectorsPerMiB = 2048
)

var partitionNumber = &rule.Rule{
	ID:       "ignition/partition-number",
	Severity: fault.Warning,
	Summary:  "An existing partition is named by its label, and not by its number",
	Explanation: `Ignition finds an existing partition only by number. An entry without the right one makes a
second partition with the same label. Root is number 4 on RHCOS and Fedora CoreOS, and 9 on Flatcar.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"disks": [{"device": "/dev/disk/by-id/coreos-boot-disk",
  "partitions": [{"label": "root", "sizeMiB": 20480, "resize": true}]}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"disks": [{"device": "/dev/disk/by-id/coreos-boot-disk",
  "partitions": [{"label": "root", "number": 4, "sizeMiB": 20480, "resize": true}]}]}}`,
	Check: forDisks(func(p *rule.Pass, d disk) {
		for _, part := range d.partitions {
			number := d.stockNumber(part.label)
			resizes := part.Get("resize").IsTrue()
			switch {
			case d.wiped:
			case number != 0 && number != part.number && (resizes || d.isBootDisk() && !d.redefines(number) || !formats(d.on, part.label)):
				p.Report(fault.Fault{
					At:      part.at("number"),
					Outcome: fault.Unintended,
					Message: fmt.Sprintf("%s is not given its number, %d", part, number),
					Effect:  "Ignition makes a second partition with that label, and leaves the real one as it is",
					Hint:    fmt.Sprintf("set number to %d", number),
				})
			case resizes && part.number == 0:
				p.Report(fault.Fault{
					At:      part.at("resize"),
					Outcome: fault.Harmless,
					Message: fmt.Sprintf("resize does nothing for %s, which has no number and so is always a new partition", part),
					Hint:    "give the number of the partition to resize",
				})
			}
		}
	}),
}

// redefines reports whether the disk has an entry for a number, even one that deletes it.
func (d disk) redefines(number int64) bool {
	return slices.ContainsFunc(d.Get("partitions").List(), func(entry *source.Node) bool {
		given, _ := entry.Get("number").Int()
		return given == number
	})
}

// formats reports whether the configs make a filesystem with a label, which is how the OS moves to another partition.
func formats(n *node.Node, label string) bool {
	return slices.ContainsFunc(n.Storage("filesystems"), func(filesystem *source.Node) bool {
		return filesystem.Get("label").Str() == label || filesystem.Get("label") != nil && filesystem.Get("label").Unknown ||
			slices.ContainsFunc(filesystem.Get("options").List(), func(option *source.Node) bool { return option.Value == label })
	})
}

var bootDisk = &rule.Rule{
	ID:       "ignition/boot-disk-conflict",
	Severity: fault.Error,
	Summary:  "The partitions asked for do not fit those that the boot disk has",
	Explanation: `The image is already on the boot disk when Ignition runs. An entry with the number of one of its
partitions must match that partition, unless resize or wipePartitionEntry allows the change. Wiping
the table destroys the OS, unless the config also makes a new root filesystem.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"disks": [{"device": "/dev/disk/by-id/coreos-boot-disk",
  "partitions": [{"label": "root", "number": 4, "sizeMiB": 20480}]}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"disks": [{"device": "/dev/disk/by-id/coreos-boot-disk",
  "partitions": [{"label": "root", "number": 4, "sizeMiB": 20480, "resize": true}]}]}}`,
	Check: forDisks(func(p *rule.Pass, d disk) {
		if d.isBootDisk() && d.wiped && !formats(d.on, "root") {
			p.Report(fault.Fault{
				At:      d.Get("wipeTable").Span(),
				Outcome: fault.Fails,
				Message: "wipeTable erases the boot disk, and nothing makes a new filesystem labelled root",
				Effect:  "the OS is gone, and the node stops in the emergency shell",
				Hint:    "set wipeTable to false",
			})
		}
		checkRootSize(p, d)
		if d.isBootDisk() && !d.wiped {
			checkNewPartitions(p, d)
		}
	}),
}

func checkRootSize(p *rule.Pass, d disk) {
	root, found := d.root()
	if !found || root.Get("sizeMiB") == nil || root.Get("resize").IsTrue() || root.Get("wipePartitionEntry").IsTrue() {
		return
	}
	needs := config.FirstSpecWith("storage", "disks", "partitions", "resize")
	finding := fault.Fault{
		At:      root.at("sizeMiB"),
		Outcome: fault.Fails,
		Message: "the root partition is given another size, but resize is not true",
		Effect:  `Ignition fails with "size did not match", and the node stops in the emergency shell`,
		Hint:    fmt.Sprintf("set resize to true, which needs spec %s or later", needs),
	}
	// A disk of another name may not be the one that holds the image.
	if !d.isBootDisk() {
		finding.Doubt = fault.Unsure
	}
	p.Report(finding)
}

func checkNewPartitions(p *rule.Pass, d disk) {
	last := d.stockNumber("root")
	for _, part := range d.partitions {
		switch {
		case d.stockNumber(part.label) != 0 || part.Get("wipePartitionEntry").IsTrue():
		// Numbers below the boot partition's are not used on every architecture.
		case part.number > 0 && part.number <= last && part.label != "" && part.label != "reserved":
			p.Report(fault.Fault{
				At:      part.at("number"),
				Outcome: fault.Fails,
				Message: fmt.Sprintf("%s has the number %d, which the OS uses on the boot disk", part, part.number),
				Effect:  `Ignition fails with "label did not match", and the node stops in the emergency shell`,
				Hint:    fmt.Sprintf("leave number out, or use %d or higher", last+1),
			})
		case (part.number == 0 || part.number > last) && part.start > 0 && part.start < imageEndMiB && !d.redefines(last):
			p.Report(fault.Fault{
				At:      part.at("startMiB"),
				Outcome: fault.Fails,
				Message: fmt.Sprintf("%s starts at %d MiB, and overlaps the OS's own partitions", part, part.start),
				Effect:  stopsBoot,
				Hint:    "start it well after the root partition, at 25000 MiB or later",
			})
		}
	}
}

var partitionRoom = &rule.Rule{
	ID:       "ignition/partition-has-no-room",
	Severity: fault.Error,
	Summary:  "A partition lands on space that an earlier one has taken",
	Explanation: `Ignition makes partitions in order, those without a number last. One with no size takes all of the
largest free block, and one with no start follows on. Ignition's validation compares only partitions
that have both, so other overlaps fail at boot with "Could not create partition".`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"disks": [{"device": "/dev/vdb", "wipeTable": true,
  "partitions": [{"label": "data"}, {"label": "logs", "sizeMiB": 4096}]}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"disks": [{"device": "/dev/vdb", "wipeTable": true,
  "partitions": [{"label": "logs", "sizeMiB": 4096}, {"label": "data"}]}]}}`,
	Check: forDisks(func(p *rule.Pass, d disk) {
		checkFiller(p, d)
		if d.wiped {
			checkFollowingOn(p, d)
		}
	}),
}

// checkFiller looks for a partition that takes the rest of the disk before another is placed.
func checkFiller(p *rule.Pass, d disk) {
	placed := false
	for i, part := range d.partitions[:max(len(d.partitions)-1, 0)] {
		next := d.partitions[i+1]
		// Without a size, a partition that exists keeps its own.
		fills := part.size == 0 && !isOpen(part.Node, "sizeMiB") && (d.wiped || part.number == 0 || part.Get("sizeMiB") != nil)
		// An earlier start leaves a gap, or splits the free space.
		placed = placed || part.start != 0 || isOpen(part.Node, "startMiB")
		nextMayExist := !d.wiped && next.number != 0 && !d.isBootDisk()
		if !fills || placed || nextMayExist || d.mayBeTwo(part, next) {
			continue
		}
		finding := fault.Fault{
			At:      part.at("sizeMiB"),
			Outcome: fault.Fails,
			Message: fmt.Sprintf("%s has no size and fills the disk, which leaves no space for %s", part, next),
			Effect:  stopsBoot,
			Hint:    "give it a sizeMiB, or make it the last partition",
		}
		// A disk whose table is not known may have a second free block.
		if next.start != 0 || !d.wiped && !d.isBootDisk() {
			finding.Doubt = fault.Unsure
		}
		p.Report(finding)
		return
	}
}

// checkFollowingOn looks for a start inside the partitions that follow on from the head of an empty disk.
func checkFollowingOn(p *rule.Pass, d disk) {
	end := int64(1)
	for _, part := range d.partitions {
		switch {
		case part.start > 0 && part.start < end:
			p.Report(fault.Fault{
				At:      part.at("startMiB"),
				Outcome: fault.Fails,
				Message: fmt.Sprintf("%s starts at %d MiB, and overlaps those before it, which end at %d MiB", part, part.start, end),
				Effect:  stopsBoot,
				Hint:    fmt.Sprintf("set startMiB to %d or more, or leave it out", end),
			})
			return
		case part.start > 0 || part.size == 0:
			return
		}
		end += part.size
	}
}

var rootTooSmall = &rule.Rule{
	ID:       "ignition/root-too-small",
	Severity: fault.Warning,
	Summary:  "The root partition is left with less than 8 GiB",
	Explanation: `On RHCOS and Fedora CoreOS root grows at first boot until it meets the next partition. A new partition
with no start is put right behind the image, so root cannot grow at all, and updates run out of
space. Start the new partition at 25000 MiB or later, or resize root.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"disks": [{"device": "/dev/disk/by-id/coreos-boot-disk",
  "partitions": [{"label": "var"}]}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"disks": [{"device": "/dev/disk/by-id/coreos-boot-disk",
  "partitions": [{"label": "var", "startMiB": 25000}]}]}}`,
	Check: forDisks(func(p *rule.Pass, d disk) {
		root, listed := d.root()
		finding := fault.Fault{
			Outcome: fault.Unintended,
			Effect:  "the root filesystem is too small, and OS updates fail for lack of space",
		}
		i := slices.IndexFunc(d.partitions, func(part partition) bool { return part.number == 0 || part.number > d.stockNumber("root") })
		switch {
		case d.wiped || listed && root.label == "ROOT" || !listed && !d.isBootDisk():
			return
		case listed && root.size > 0 && root.size < leastRootMiB:
			finding.At = root.at("sizeMiB")
			finding.Hint = fmt.Sprintf("give it at least %d MiB", leastRootMiB)
			finding.Message = fmt.Sprintf("the root partition gets only %d MiB", root.size)
		case (!listed || root.Get("sizeMiB") == nil) && i >= 0 && d.partitions[i].start < leastRootMiB && !formats(d.on, "root"):
			finding.At = d.partitions[i].at("startMiB")
			finding.Hint = "set startMiB to 25000 or more, or resize partition 4, root"
			finding.Message = fmt.Sprintf("%s starts so soon after the root partition that root cannot grow to 8 GiB", d.partitions[i])
		default:
			return
		}
		p.Report(finding)
	}),
}
