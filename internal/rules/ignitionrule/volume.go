package ignitionrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// storageExample is an Ignition config with the given members of storage.
func storageExample(members string) rule.Example {
	return rule.Example("--os fcos\n-- node.ign --\n" + `{"ignition": {"version": "3.4.0"}, "storage": {` + "\n  " + members + "}}")
}

// forStorage runs a check on each item of a list of storage, on each node.
func forStorage(list string, check func(*rule.Pass, *node.Node, *source.Node)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for _, item := range n.Storage(list) {
				check(p, n, item)
			}
		}
	}
}

var raidMembers = &rule.Rule{
	ID:       "ignition/raid-members",
	Severity: fault.Error,
	Summary:  "An array has too few devices for its level",
	Explanation: `Ignition gives mdadm the devices less the spares as the active ones. mdadm wants two of them for RAID 4,
5 and 10, and four for RAID 6. It makes a mirror of one, which protects nothing.`,
	Bad:  storageExample(`"raid": [{"name": "data", "level": "raid6", "devices": ["/dev/vdb", "/dev/vdc", "/dev/vdd"]}]`),
	Good: storageExample(`"raid": [{"name": "data", "level": "raid5", "devices": ["/dev/vdb", "/dev/vdc", "/dev/vdd"]}]`),
	Check: forStorage("raid", func(p *rule.Pass, _ *node.Node, array *source.Node) {
		devices := array.Get("devices").List()
		level := array.Get("level").Str()
		finding := fault.Fault{
			At:      array.Nearest("devices"),
			Outcome: fault.Fails,
			Effect:  "mdadm refuses it, and the node stops in the emergency shell",
			Hint:    "add devices, or choose another level",
		}
		least := int64(2)
		switch strings.TrimPrefix(level, "raid") {
		case "6":
			least = 4
		case "4", "5", "10":
		case "1", "mirror":
			finding.Outcome = fault.Unintended
			finding.Effect = "the array has no second copy"
		default:
			return
		}
		standby, _ := array.Get("spares").Int()
		active := int64(len(devices)) - standby
		if active < least && len(devices) > 0 && !slices.ContainsFunc(devices, func(d *source.Node) bool { return d.Unknown }) {
			finding.Message = fmt.Sprintf("the RAID level %s needs at least %d active devices, and has %d besides its spares",
				say.Quote(level), least, active)
			p.Report(finding)
		}
	}),
}

var deviceUsedTwice = &rule.Rule{
	ID:       "ignition/device-used-twice",
	Severity: fault.Error,
	Summary:  "A filesystem is made on a member of an array, or under a LUKS volume",
	Explanation: `Ignition assembles arrays and opens LUKS volumes before it makes filesystems, so their devices are busy
by then. The filesystem belongs on /dev/md/NAME or /dev/mapper/NAME.`,
	Bad:  storageExample(dataVolume + `"filesystems": [{"device": "/dev/vdb", "format": "xfs"}]`),
	Good: storageExample(dataVolume + `"filesystems": [{"device": "/dev/mapper/data", "format": "xfs"}]`),
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			holders := deviceHolders(n)
			for _, filesystem := range n.Storage("filesystems") {
				device := filesystem.Get("device")
				format := filesystem.Get("format").Str()
				holder := holders[device.Str()]
				if holder == "" || device.Str() == "" || format == "" || format == "none" || isLabelPath(device.Value) {
					continue
				}
				p.Report(fault.Fault{
					At:      device.Span(),
					Outcome: fault.Fails,
					Message: fmt.Sprintf("the device %s is already in use by the RAID array or LUKS volume %s",
						say.Quote(device.Value), say.Quote(holder)),
					Effect: stopsBoot,
					Hint:   "make the filesystem on " + say.Quote(holder),
				})
			}
		}
	},
}

const dataVolume = `"luks": [{"name": "data", "device": "/dev/vdb", "clevis": {"tpm2": true}}],` + "\n  "

// isLabelPath reports whether a path follows a filesystem's label, and so may come to mean another device.
func isLabelPath(device string) bool { return strings.HasPrefix(device, node.ByLabel) }

// deviceHolders maps each device of an array or a LUKS volume to the device that is made of it.
func deviceHolders(n *node.Node) map[string]string {
	holders := map[string]string{}
	for _, array := range n.Storage("raid") {
		for _, device := range array.Get("devices").List() {
			holders[device.Str()] = "/dev/md/" + array.Get("name").Str()
		}
	}
	for _, volume := range n.Storage("luks") {
		holders[volume.Get("device").Str()] = "/dev/mapper/" + volume.Get("name").Str()
	}
	return holders
}

var luksVolume = &rule.Rule{
	ID:       "ignition/luks-volume",
	Severity: fault.Error,
	Summary:  "A LUKS volume cannot be made as asked",
	Explanation: `Clevis cannot ask for more pins than it has. Ignition encrypts a device that holds a filesystem, as
the root partition does, only with wipeVolume.`,
	Bad:  storageExample(`"luks": [{"name": "data", "device": "/dev/vdb", "clevis": {"tpm2": true, "threshold": 2}}]`),
	Good: storageExample(`"luks": [{"name": "data", "device": "/dev/vdb", "clevis": {"tpm2": true, "threshold": 1}}]`),
	Check: forStorage("luks", func(p *rule.Pass, n *node.Node, volume *source.Node) {
		clevis, device := volume.Get("clevis"), volume.Get("device")
		pins := int64(len(clevis.Get("tang").List()))
		if clevis.Get("tpm2").IsTrue() {
			pins++
		}
		if threshold, _ := clevis.Get("threshold").Int(); threshold > pins && pins > 0 && n.Complete {
			p.Report(fault.Fault{
				At:      clevis.Get("threshold").Span(),
				Outcome: fault.Fails,
				Message: fmt.Sprintf("the Clevis threshold %d is more than the number of pins, %d", threshold, pins),
				Effect:  stopsBoot,
				Hint:    "lower it, or add a Tang server",
			})
		}
		isRoot := strings.EqualFold(device.Str(), node.ByPartitionLabel+"root") || strings.EqualFold(device.Str(), node.ByLabel+"root")
		if isRoot && !volume.Get("wipeVolume").IsTrue() && len(n.Storage("disks")) == 0 {
			finding := fault.Fault{
				At:      device.Span(),
				Outcome: fault.Fails,
				Doubt:   n.DoubtOfOS(),
				Message: "the root partition holds a filesystem, and wipeVolume is not true",
				Effect:  stopsBoot,
				Hint:    "to make the root anew and encrypted, set wipeVolume to true, which erases it; or name another device",
			}
			// With no new filesystem, the config is a part of one, and the rest may set it.
			if len(n.Storage("filesystems")) == 0 {
				finding.Doubted(fault.Unsure)
			}
			p.Report(finding)
		}
	}),
}

var mkfsOptions = &rule.Rule{
	ID:       "ignition/mkfs-options",
	Severity: fault.Warning,
	Summary:  "A filesystem's options are not arguments that mkfs takes",
	Explanation: `Each item of options is one argument of mkfs, and is not split at spaces. Options for mounting go in
mountOptions, and in the mount unit.`,
	Bad:  storageExample(`"filesystems": [{"device": "/dev/vdb", "format": "xfs", "options": ["noatime"]}]`),
	Good: storageExample(`"filesystems": [{"device": "/dev/vdb", "format": "xfs", "mountOptions": ["noatime"]}]`),
	Check: forStorage("filesystems", func(p *rule.Pass, _ *node.Node, filesystem *source.Node) {
		for i, option := range filesystem.Get("options").List() {
			finding := fault.Fault{
				At:      option.Span(),
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				Effect:  "mkfs fails, and the node stops in the emergency shell",
			}
			switch text := option.Str(); {
			case i == 0 && text != "" && text[0] != '-' && text[0] != '/':
				finding.Message = say.Quote(text) + " in options goes to mkfs, which takes it as a device"
				finding.Hint = "put options for mounting in mountOptions"
			case strings.HasPrefix(text, "-") && strings.Contains(text, " -"):
				finding.Message = say.Quote(text) + " in options reaches mkfs as one argument"
				finding.Hint = "give each word an item of its own"
			default:
				continue
			}
			p.Report(finding)
		}
	}),
}

var secondBoot = &rule.Rule{
	ID:          "ignition/second-boot-label",
	Severity:    fault.Warning,
	Summary:     "A filesystem on another disk is labelled boot",
	Explanation: `RHCOS and Fedora CoreOS find /boot by that label, and refuse to go on when two filesystems have it.`,
	Bad:         storageExample(`"filesystems": [{"device": "/dev/vdb", "format": "ext4", "label": "boot"}]`),
	Good:        storageExample(`"filesystems": [{"device": "/dev/vdb", "format": "ext4", "label": "data"}]`),
	Check: forStorage("filesystems", func(p *rule.Pass, n *node.Node, filesystem *source.Node) {
		// A whole disk cannot be the image's own boot partition.
		device, label := filesystem.Get("device").Str(), filesystem.Get("label")
		isWholeDisk := len(device) == len("/dev/sdb") && (strings.HasPrefix(device, "/dev/sd") || strings.HasPrefix(device, "/dev/vd"))
		if label.Str() == "boot" && isWholeDisk && n.Image(n.LikelyOS()).OSTree() {
			p.Report(fault.Fault{
				At:      label.Span(),
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				Message: `the label "boot" is also that of the OS's own boot filesystem`,
				Effect:  "the node stops in the emergency shell",
				Hint:    "choose another label",
			})
		}
	}),
}
