package ignitionrule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const waitsInVain = "Ignition times out waiting for it, and the node stops in the emergency shell"

var deviceNeverMade = &rule.Rule{
	ID:       "ignition/device-never-made",
	Severity: fault.Error,
	Summary:  "A device path names a label, array or volume that nothing creates",
	Explanation: `/dev/disk/by-partlabel holds the labels of partitions, by-label those of filesystems, /dev/md the names
of arrays and /dev/mapper those of LUKS volumes. Ignition and systemd wait 90 seconds for a device,
and then fail. A disk may come with its own labels, so bootvet speaks only when the config makes a
device that nothing uses, and that was likely meant.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {
  "disks": [{"device": "/dev/vdb", "wipeTable": true, "partitions": [{"label": "var-data"}]}],
  "filesystems": [{"device": "/dev/disk/by-partlabel/var_data", "format": "xfs"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {
  "disks": [{"device": "/dev/vdb", "wipeTable": true, "partitions": [{"label": "var-data"}]}],
  "filesystems": [{"device": "/dev/disk/by-partlabel/var-data", "format": "xfs"}]}}`,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for _, missing := range n.MissingDevices() {
				finding := fault.Fault{
					At:      missing.Span(),
					Outcome: fault.Fails,
					Message: fmt.Sprintf("nothing creates the device %s: %s", say.Quote(missing.Value), missing.Lacks),
					Effect:  waitsInVain,
					Hint:    say.DidYouMean(missing.Meant),
				}
				if missing.InUnit {
					finding.Effect = "systemd times out waiting for it, and the mount fails"
				}
				if !missing.Sure {
					finding.Doubt = fault.Unsure
				}
				p.Report(finding)
			}
		}
		for _, n := range p.Nodes {
			devices := map[string][]*source.Node{}
			for _, filesystem := range n.Storage("filesystems") {
				device := filesystem.Get("device")
				stem := strings.TrimRight(device.Str(), "0123456789")
				devices[stem] = append(devices[stem], device)
			}
			for _, d := range disksOf(n) {
				checkNumberedDevices(p, d, devices)
			}
		}
	},
}

// checkNumberedDevices looks for a filesystem on a partition, such as /dev/vdb2, that a wiped disk does not get.
// The devices of the node's filesystems are given by their paths less the number.
func checkNumberedDevices(p *rule.Pass, d disk, devices map[string][]*source.Node) {
	if !d.wiped || d.Get("device").Str() == "" || !d.on.Complete {
		return
	}
	made := map[int64]bool{}
	free := int64(1)
	for _, part := range d.partitions {
		for ; part.number == 0; free++ {
			if !made[free] {
				part.number = free
			}
		}
		made[part.number] = true
	}
	stem := partitionStem(d.Get("device").Value)
	for _, device := range devices[stem] {
		number, err := strconv.ParseInt(device.Value[len(stem):], 10, 64)
		if err == nil && !made[number] {
			p.Report(fault.Fault{
				At:      device.Span(),
				Outcome: fault.Fails,
				Message: fmt.Sprintf("nothing creates the device %s: its disk is wiped, and gets no partition %d",
					say.Quote(device.Value), number),
				Effect: waitsInVain,
				Hint:   "add that partition, or name another by its label, as " + node.ByPartitionLabel + "LABEL",
			})
		}
	}
}

// partitionStem returns what comes before the number in the path of a disk's partition.
func partitionStem(disk string) string {
	switch last := disk[len(disk)-1]; {
	case strings.HasPrefix(disk, "/dev/disk/"):
		return disk + "-part"
	case last >= '0' && last <= '9':
		return disk + "p"
	}
	return disk
}

var stockFilesystem = &rule.Rule{
	ID:       "ignition/filesystem-conflict",
	Severity: fault.Error,
	Summary:  "A filesystem cannot be made as asked on this OS",
	Explanation: `Ignition replaces an existing filesystem, such as the image's root, only with wipeFilesystem. The
OS finds its root by label, so a new one must be labelled root (ROOT on Flatcar). RHCOS has no
btrfs.`,
	Bad: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"filesystems": [
  {"device": "/dev/disk/by-partlabel/root", "format": "ext4", "label": "root"}]}}`,
	Good: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"filesystems": [
  {"device": "/dev/disk/by-partlabel/root", "format": "ext4", "label": "root", "wipeFilesystem": true}]}}`,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for _, filesystem := range n.Storage("filesystems") {
				checkFormat(p, n, filesystem.Get("format"))
				checkRootFilesystem(p, n, filesystem)
			}
		}
	},
}

func checkFormat(p *rule.Pass, n *node.Node, format *source.Node) {
	lacks := func(os target.OS) bool { return n.Image(os).Program("mkfs."+format.Str()) == stock.Absent }
	if on, found := rule.FailsOnOS(n, lacks); found {
		reportOn(p, on, fault.Fault{
			At:      format.Span(),
			Outcome: fault.Fails,
			Message: fmt.Sprintf("there is no mkfs.%s%s", format.Value, on.Where),
			Effect:  stopsBoot,
			Hint:    "use xfs or ext4",
		})
	}
}

func checkRootFilesystem(p *rule.Pass, n *node.Node, filesystem *source.Node) {
	device, format := filesystem.Get("device").Str(), filesystem.Get("format")
	for _, os := range n.Target.OS {
		partitions := n.Image(os).Partitions()
		root := partitions[len(partitions)-1]
		if device != node.ByPartitionLabel+root.Label && device != node.ByLabel+root.Label || format == nil {
			continue
		}
		switch wipes := filesystem.Get("wipeFilesystem").IsTrue(); {
		case wipes && !formats(n, root.Label) && n.Complete && !n.HasSpec2():
			p.Report(fault.Fault{
				At:      filesystem.Nearest("label"),
				Outcome: fault.Fails,
				Doubt:   n.DoubtOfOS(),
				Message: "the root filesystem is wiped, and no new one has the label " + say.Quote(root.Label),
				Effect:  "the OS cannot find its root, and the node stops in the emergency shell",
				Hint:    "set label to " + say.Quote(root.Label),
			})
		case !wipes && format.Value != root.Format && len(n.Storage("disks")) == 0:
			p.Report(fault.Fault{
				At:      format.Span(),
				Outcome: fault.Fails,
				Doubt:   n.DoubtOfOS(),
				Message: fmt.Sprintf("on %s the root partition holds %s and not %s, and wipeFilesystem is not true",
					os, root.Format, say.Quote(format.Value)),
				Effect: stopsBoot,
				Hint:   "write " + root.Format + " to keep the root filesystem; wipeFilesystem would erase it and make a new one",
			})
		}
		return
	}
}

var neverMounted = &rule.Rule{
	ID:       "ignition/filesystem-never-mounted",
	Severity: fault.Warning,
	Summary:  "Nothing mounts a filesystem once Ignition has finished",
	Explanation: `A filesystem's path says only where Ignition mounts it while it writes files. The running system
needs a mount unit or a line in /etc/fstab, and swap needs a swap unit. Butane writes the unit
when with_mount_unit is true.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"filesystems": [
  {"device": "/dev/vdb", "format": "xfs", "path": "/var/data"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"},
 "storage": {"filesystems": [{"device": "/dev/vdb", "format": "xfs", "path": "/var/data"}]},
 "systemd": {"units": [{"name": "var-data.mount", "enabled": true,
   "contents": "[Mount]\nWhat=/dev/vdb\nWhere=/var/data\n[Install]\nRequiredBy=local-fs.target\n"}]}}`,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for _, filesystem := range n.Storage("filesystems") {
				if (n.Complete || n.IsManaged() && !hasUnitOfType(n, ".mount", ".swap")) && !isMounted(n, filesystem) {
					p.Report(describeUnmounted(n, filesystem))
				}
			}
		}
	},
}

func isMounted(n *node.Node, filesystem *source.Node) bool {
	at := mountPath(filesystem)
	isSwap := filesystem.Get("format").Str() == "swap"
	switch {
	case !isSwap && at == "", n.Entry("/etc/fstab") != nil:
		return true
	case lists.Get("os.mount-points").Has(at), lists.Get("os.labels").Has(filesystem.Get("label").Str()):
		return true
	case isSwap && (hasUnitOfType(n, ".swap") || n.IsNamed("swapon")):
		return true
	case !isSwap && (n.MountUnit(at) != nil || n.IsNamed(at) && n.IsNamed("mount")):
		return true
	}
	return n.IsNamed(filesystem.Get("device").Str()) || n.IsUsedByUnit(filesystem)
}

func hasUnitOfType(n *node.Node, suffixes ...string) bool {
	for _, entry := range n.Config.Entries {
		if slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(entry.Path, suffix) }) {
			return true
		}
	}
	return false
}

func describeUnmounted(n *node.Node, filesystem *source.Node) fault.Fault {
	finding := fault.Fault{
		At:      filesystem.Nearest("path"),
		Outcome: fault.Unintended,
		Message: fmt.Sprintf("no mount unit mounts %s after Ignition has finished", say.Quote(mountPath(filesystem))),
		Effect:  "the running node uses the root disk there, and does not see the files that Ignition wrote into it",
		Hint:    "add an enabled mount unit for it; in Butane, set with_mount_unit to true",
	}
	if filesystem.Get("format").Str() == "swap" {
		finding.At = filesystem.Get("format").Span()
		finding.Effect = "the node runs without it"
		finding.Message = fmt.Sprintf("no swap unit turns on the swap space on %s", say.Quote(filesystem.Get("device").Str()))
		finding.Hint = "add an enabled swap unit for it; in Butane, set with_mount_unit to true"
	}
	if !n.Complete {
		finding.Hint += "; if another MachineConfig has it, check them together"
	}
	return finding
}
