package node

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The folders in which udev names what a config makes.
const (
	ByPartitionLabel = "/dev/disk/by-partlabel/"
	ByLabel          = "/dev/disk/by-label/"
	byArray          = "/dev/md/"
	byVolume         = "/dev/mapper/"
)

// Storage returns a list of the merged storage section, such as "disks".
func (n *Node) Storage(list string) []*source.Node { return n.Config.Tree.Get("storage", list).List() }

// MountedByIgnition reports whether Ignition mounts a filesystem at a folder while it writes files.
func (n *Node) MountedByIgnition(folder string) bool {
	n = n.System()
	if n.mounts == nil {
		n.mounts = map[string]bool{}
		for _, filesystem := range n.Storage("filesystems") {
			if at := filesystem.Get("path").Str(); path.IsAbs(at) {
				n.mounts[path.Clean(at)] = true
				n.mounts[n.Real(at)] = true
			}
		}
	}
	return n.mounts[folder]
}

// MountUnit returns the mount unit that the configs give for a folder, or nil.
func (n *Node) MountUnit(folder string) *Unit {
	n = n.System()
	if !n.started().hasMounts {
		return nil
	}
	if u := n.Unit(systemd.NameForPath(folder, "mount")); u != nil && u.Main.Path != "" {
		return u
	}
	return nil
}

// Device returns what a mount or swap unit uses, with a tag such as LABEL= spelled as a path.
func Device(u *systemd.Unit) source.Word {
	setting := u.Get("What")
	if setting == nil {
		return source.Word{}
	}
	tag, value, tagged := strings.Cut(setting.Value.Value, "=")
	if tagged && !setting.Value.Unknown && !strings.Contains(tag, "/") {
		return setting.Value.Span().As("/dev/disk/by-" + strings.ToLower(tag) + "/" + strings.Trim(value, `"`))
	}
	return setting.Value
}

// filesystemPaths returns the device paths that an item of storage.filesystems has once it is made.
func filesystemPaths(filesystem *source.Node) []string {
	paths := []string{filesystem.Get("device").Str()}
	if label := filesystem.Get("label").Str(); label != "" {
		paths = append(paths, ByLabel+label)
	}
	if uuid := filesystem.Get("uuid").Str(); uuid != "" {
		paths = append(paths, "/dev/disk/by-uuid/"+uuid)
	}
	return paths
}

// FilesystemOn returns the item of storage.filesystems that a device path leads to, or nil.
func (n *Node) FilesystemOn(device string) *source.Node {
	n = n.System()
	if n.filesystems == nil {
		n.filesystems = map[string]*source.Node{}
		for _, filesystem := range n.Storage("filesystems") {
			for _, name := range filesystemPaths(filesystem) {
				n.filesystems[name] = filesystem
			}
		}
	}
	return n.filesystems[device]
}

// IsUsedByUnit reports whether a mount or swap unit uses an item of storage.filesystems.
func (n *Node) IsUsedByUnit(filesystem *source.Node) bool {
	return slices.ContainsFunc(filesystemPaths(filesystem), func(device string) bool { return n.started().devices[device] })
}

// MissingDevice is a device path that nothing creates, where the configs make another that nothing uses.
type MissingDevice struct {
	source.Word
	// Lacks says what would have created it, and Meant is the device that is not used.
	Lacks, Meant string
	// InUnit is set if a unit names it, and not Ignition.
	InUnit bool
	// Sure is set if the input is complete, and the two names are all but the same.
	Sure bool
}

// devices are those that the configs make, and the places that use one.
type devices struct {
	// made are the partitions, arrays and volumes.
	made []string
	// formatted are the labels of filesystems, which only units can use.
	formatted []string
	// isMade and isFormatted index those two lists.
	isMade, isFormatted map[string]bool
	uses                []MissingDevice
	inUse               map[string]bool
	// unknown is set if a template has yet to name one.
	unknown bool
}

// MissingDevices returns the devices that Ignition or systemd would wait for in vain.
func (n *Node) MissingDevices() []MissingDevice {
	if len(n.Storage("disks"))+len(n.Storage("raid"))+len(n.Storage("luks"))+len(n.Storage("filesystems")) == 0 {
		return nil
	}
	d := n.devices()
	forIgnition := d.unused(d.made)
	forUnits := d.unused(slices.Concat(d.formatted, d.made))
	var missing []MissingDevice
	for _, use := range d.uses {
		folder, lacks := namespaceOf(use.Value)
		exists := d.isMade[use.Value] || use.InUnit && d.isFormatted[use.Value]
		if folder == "" || use.Unknown || d.unknown || exists || n.isStockLabel(use.Value[len(folder):]) {
			continue
		}
		unused := forIgnition
		if use.InUnit {
			unused = forUnits
		}
		use.Lacks = lacks
		use.Meant = unused.nearest(use.Value)
		if use.Meant != "" {
			use.Sure = n.Complete && (!use.InUnit || !n.NamesAny(lists.Get("device-makers")))
		} else if sibling := unused.byFolder[folder]; sibling != "" && n.Complete && !n.IsNamed(use.Value[len(folder):]) {
			use.Meant = sibling
		}
		if use.Meant != "" {
			missing = append(missing, use)
		}
	}
	return missing
}

func (n *Node) devices() *devices {
	d := &devices{isMade: map[string]bool{}, isFormatted: map[string]bool{}, inUse: map[string]bool{}}
	for _, disk := range n.Storage("disks") {
		for _, partition := range disk.Get("partitions").List() {
			if label := partition.Get("label"); !n.isStockLabel(label.Str()) && !partition.Get("shouldExist").IsFalse() {
				d.make(ByPartitionLabel, label)
			}
		}
	}
	for _, array := range n.Storage("raid") {
		d.make(byArray, array.Get("name"))
		d.use(array.Get("devices").List()...)
	}
	for _, volume := range n.Storage("luks") {
		d.make(byVolume, volume.Get("name"))
		name := volume.Get("name").Str()
		// A filesystem may name the volume by its other path.
		d.inUse[byVolume+name] = n.FilesystemOn("/dev/disk/by-id/dm-name-"+name) != nil
		d.use(volume.Get("device"))
	}
	for _, filesystem := range n.Storage("filesystems") {
		d.use(filesystem.Get("device"))
		if label := filesystem.Get("label"); label.Str() != "" && !n.isStockLabel(label.Value) {
			d.formatted = append(d.formatted, ByLabel+label.Value)
			d.unknown = d.unknown || label.Unknown
			d.isFormatted[ByLabel+label.Value] = true
			d.inUse[ByLabel+label.Value] = n.IsUsedByUnit(filesystem)
		}
	}
	for _, u := range n.Units() {
		if kind := u.Name.Type(); kind == "mount" || kind == "swap" {
			d.uses = append(d.uses, MissingDevice{Word: Device(u.Newest()), InUnit: true})
		}
	}
	return d
}

func (d *devices) make(folder string, name *source.Node) {
	if name.Str() != "" {
		// udev escapes what cannot be in a file name.
		device := folder + strings.NewReplacer("/", `\x2f`, " ", `\x20`).Replace(name.Value)
		d.made = append(d.made, device)
		d.isMade[device] = true
		d.unknown = d.unknown || name.Unknown
	}
}

func (d *devices) use(paths ...*source.Node) {
	for _, device := range paths {
		if device.Str() != "" {
			d.uses = append(d.uses, MissingDevice{Word: device.Span().As(device.Value)})
			d.inUse[device.Value] = true
		}
	}
}

func (n *Node) isStockLabel(label string) bool {
	for _, os := range n.Target.OS {
		if slices.ContainsFunc(n.Image(os).Partitions(), func(p stock.Partition) bool { return p.Label == label }) {
			return true
		}
	}
	return false
}

// namespaceOf returns the folder of names that a device is in, and what it means that it is not there.
func namespaceOf(device string) (folder, lacks string) {
	switch {
	case strings.HasPrefix(device, ByPartitionLabel):
		return ByPartitionLabel, "no partition has that label"
	case strings.HasPrefix(device, ByLabel):
		return ByLabel, "no filesystem has that label yet"
	case strings.HasPrefix(device, byArray):
		return byArray, "no RAID array has that name"
	case strings.HasPrefix(device, byVolume):
		return byVolume, "no LUKS volume has that name"
	}
	return "", ""
}

// unusedDevices indexes the devices that the configs make and nothing uses.
type unusedDevices struct {
	// byLetters has each under the letters and digits of its name, in whichever folder it is.
	byLetters map[string]string
	letters   *spelling.Index
	// byFolder has the first of each folder.
	byFolder map[string]string
}

func (d *devices) unused(made []string) unusedDevices {
	unused := unusedDevices{byLetters: map[string]string{}, byFolder: map[string]string{}}
	for _, device := range slices.Backward(made) {
		if !d.inUse[device] {
			folder, _ := namespaceOf(device)
			unused.byLetters[lettersOf(device)] = device
			unused.byFolder[folder] = device
		}
	}
	unused.letters = spelling.NewIndex(maps.Keys(unused.byLetters))
	return unused
}

func (unused unusedDevices) nearest(device string) string {
	letters := lettersOf(device)
	if same := unused.byLetters[letters]; same != "" {
		return same
	}
	if near, found := unused.letters.Nearest(letters, nil); found {
		return unused.byLetters[near]
	}
	return ""
}

func lettersOf(device string) string {
	folder, _ := namespaceOf(device)
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.ReplaceAll(device[len(folder):], `\x2f`, ""))
}
