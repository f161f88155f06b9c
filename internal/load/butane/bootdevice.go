package butane

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// This file checks boot_device, and expands it into the disks, arrays, volume and filesystems that it stands for.

// layout is how the image of one architecture is partitioned.
type layout struct {
	name string
	// leading are the partitions before boot and root, on each disk of a mirror.
	leading []partition
	// onZ is set for IBM Z, which has no mirror, and which spec 3.5 brought.
	onZ bool
	// disk is the pattern of the disk to encrypt, where the source must name it, and root the number of its partition.
	disk, root string
}

type partition struct {
	label   string
	sizeMiB int
	guid    string
}

var (
	biosBoot = partition{"bios", 1, "21686148-6449-6E6F-744E-656564454649"}
	prepBoot = partition{"prep", 4, "9E1A2D38-C612-4316-AA26-8B49521E5A8B"}
	esp      = partition{"esp", 127, "C12A7328-F81F-11D2-BA4B-00A0C93EC93B"}
	reserved = partition{"reserved", 1, "8DA63339-0007-60C0-C436-083AC8230908"}
)

// layouts start with the one that Butane takes if none is named.
var layouts = []layout{
	{name: "x86_64", leading: []partition{biosBoot, esp}},
	{name: "aarch64", leading: []partition{reserved, esp}},
	{name: "ppc64le", leading: []partition{prepBoot, reserved}},
	{name: "s390x-eckd", onZ: true, disk: "/dev/dasd", root: "2"},
	{name: "s390x-zfcp", onZ: true, disk: "/dev/sd", root: "4"},
	{name: "s390x-virt", onZ: true},
}

const firstSpecOnZ = 35

// bootDevice is the section, decoded.
type bootDevice struct {
	source.Field
	layout     layout
	luks       *source.Node
	mirror     []*source.Node
	clevis     bool
	cex        bool
	layoutName *source.Node
}

// expandBootDevice lays the source's own storage over what boot_device makes, as Butane does.
func (t *translator) expandBootDevice(tree *source.Node) {
	section := tree.Field("bootDevice")
	if section.Key == nil {
		return
	}
	luks := section.Value.Get("luks")
	b := bootDevice{
		Field:      section,
		layoutName: section.Value.Get("layout"),
		luks:       luks,
		mirror:     section.Value.Get("mirror", "devices").List(),
		clevis:     luks.Get("tpm2").IsTrue() || len(luks.Get("tang").List()) > 0,
		cex:        luks.Get("cex", "enabled").IsTrue(),
	}
	// A value that a template fills in may turn either on.
	if t.Incomplete && !b.clevis && !b.cex && len(b.mirror) == 0 {
		return
	}
	t.chooseLayout(&b)
	t.checkMirror(b)
	t.checkEncryption(b)
	if b.clevis || b.cex || len(b.mirror) > 0 {
		layUnder(tree, b.storage())
	}
}

func (t *translator) chooseLayout(b *bootDevice) {
	known := slices.DeleteFunc(slices.Clone(layouts), func(l layout) bool { return l.onZ && t.spec < firstSpecOnZ })
	i := slices.IndexFunc(known, func(l layout) bool { return l.name == b.layoutName.Str() })
	b.layout = known[max(i, 0)]
	if i >= 0 || b.layoutName == nil || template.Holds(b.layoutName.Value) {
		return
	}
	var names []string
	for _, l := range known {
		names = append(names, l.name)
	}
	t.refuse(b.layoutName.Span(), b.layoutName.Value, "is not a layout of boot_device in Butane's "+t.String(), "write "+say.Or(names))
}

func (t *translator) checkMirror(b bootDevice) {
	at := b.Value.Field("mirror").Key.Span()
	switch {
	case len(b.mirror) == 0:
	case len(b.mirror) == 1 && !template.Holds(b.mirror[0].Value):
		t.refuse(b.mirror[0].Span(), "", "a mirror of the boot disk needs two devices, and has one", "list each disk, the boot disk too")
	case b.layout.onZ:
		t.refuse(at, "", "the boot disk cannot be mirrored in the layout "+b.layout.name, "remove mirror")
	case b.layoutName == nil && slices.Contains(t.refuses, "loose-boot-device"):
		t.refuse(at, "", "a mirror needs boot_device.layout in Butane's "+t.String(), "add layout: x86_64, aarch64 or ppc64le")
	}
}

func (t *translator) checkEncryption(b bootDevice) {
	device := b.luks.Get("device")
	letter, isOfKind := strings.CutPrefix(device.Str(), b.layout.disk)
	isWholeDisk := isOfKind && len(letter) == 1 && letter >= "a" && letter <= "z"
	switch {
	case b.cex && b.clevis:
		t.refuse(b.luks.Field("cex").Key.Span(), "", "cex cannot be used with tang or tpm2", "keep one way to unlock the disk")
	case b.cex && !b.layout.onZ && !template.Holds(b.layoutName.Str()):
		t.refuse(b.luks.Field("cex").Key.Span(), "", "cex needs a layout of s390x", "write layout: s390x-eckd, s390x-zfcp or s390x-virt")
	case b.layout.disk != "" && device.Str() == "":
		t.refuse(b.layoutName.Span(), b.layout.name, "needs boot_device.luks.device", "name the boot disk, as "+b.layout.disk+"a")
	case b.layout.disk != "" && !template.Holds(device.Value) && !isWholeDisk:
		t.refuse(device.Span(), device.Value, "is not a whole disk of the layout "+b.layout.name, "write it as "+b.layout.disk+"a")
	case device.Str() != "" && !b.cex && !b.clevis && slices.Contains(t.refuses, "loose-boot-device"):
		t.refuse(device.Span(), "", "boot_device.luks has a device, and no way to unlock it", "add tang, tpm2 or cex")
	}
}

// builder makes values that all stand for one place in the source.
type builder struct{ at source.Span }

// object makes a map of strings from keys and values in turn.
func (b builder) object(pairs ...string) *source.Node {
	n := source.New(source.Map, "", b.at)
	for pair := range slices.Chunk(pairs, 2) {
		n = n.With(pair[0], text(pair[1], b.at))
	}
	return n
}

func (b builder) list(items ...*source.Node) *source.Node {
	n := source.New(source.List, "", b.at)
	n.Items = items
	return n
}

func (b builder) yes() *source.Node { return source.New(source.Bool, "true", b.at) }

func (b builder) filesystem(device, format, label string) *source.Node {
	return b.object("device", device, "format", format, "label", label).With("wipeFilesystem", b.yes())
}

const byPartitionLabel = "/dev/disk/by-partlabel/"

func (b bootDevice) storage() *source.Node {
	with := builder{b.Key.Span()}
	storage := with.object()
	root := byPartitionLabel + "root"
	if len(b.mirror) > 0 {
		b.addMirror(storage)
		root = "/dev/md/md-root"
	}
	if b.layout.disk != "" {
		root = b.luks.Get("device").Str() + b.layout.root
	}
	if b.clevis || b.cex {
		storage = storage.With("luks", with.list(b.volume(root)))
		root = "/dev/mapper/root"
	}
	push(storage, "filesystems", with.filesystem(root, "xfs", "root"), with.at)
	return storage
}

func (b bootDevice) addMirror(storage *source.Node) {
	const bootMiB = 384
	with := builder{b.Value.Field("mirror").Key.Span()}
	boot, root := with.list(), with.list()
	for i, device := range b.mirror {
		on, number := builder{device.Span()}, "-"+strconv.Itoa(i+1)
		partitions := on.list()
		for _, p := range append(slices.Clone(b.layout.leading), partition{label: "boot", sizeMiB: bootMiB}) {
			entry := on.object("label", p.label+number).With("sizeMiB", source.New(source.Int, strconv.Itoa(p.sizeMiB), on.at))
			if p.guid != "" {
				entry = entry.With("typeGuid", text(p.guid, on.at))
			}
			partitions.Items = append(partitions.Items, entry)
		}
		partitions.Items = append(partitions.Items, on.object("label", "root"+number))
		push(storage, "disks", on.object().With("device", device).With("partitions", partitions).With("wipeTable", on.yes()), with.at)
		if slices.Contains(b.layout.leading, esp) {
			push(storage, "filesystems", on.filesystem(byPartitionLabel+"esp"+number, "vfat", "esp"+number), with.at)
		}
		member := text
		if len(b.mirror) == 1 {
			// The one device stands for all that a template's loop writes.
			member = unknown
		}
		boot.Items = append(boot.Items, member(byPartitionLabel+"boot"+number, on.at))
		root.Items = append(root.Items, member(byPartitionLabel+"root"+number, on.at))
	}
	put(storage, "raid", with.list(
		with.object("name", "md-boot", "level", "raid1").With("devices", boot).With("options", with.list(text("--metadata=1.0", with.at))),
		with.object("name", "md-root", "level", "raid1").With("devices", root)))
	push(storage, "filesystems", with.filesystem("/dev/md/md-boot", "ext4", "boot"), with.at)
}

func (b bootDevice) volume(device string) *source.Node {
	with := builder{b.Value.Field("luks").Key.Span()}
	volume := with.object("name", "root", "label", "luks-root", "device", device).
		With("wipeVolume", with.yes()).With("discard", b.luks.Get("discard"))
	if b.cex {
		return volume.With("cex", b.luks.Get("cex"))
	}
	return volume.With("clevis", only(b.luks, "tang", "threshold", "tpm2"))
}

// layUnder merges each list of the source's storage over the same one that its sugar made.
func layUnder(tree, made *source.Node) {
	if tree.Get("storage") == nil {
		put(tree, "storage", source.New(source.Map, "", made.Span()))
	}
	storage := tree.Get("storage")
	for _, f := range made.Fields {
		list := f.Key.Value
		put(storage, list, config.MergeTrees([]*source.Node{only(made, list), only(storage, list)}).Get(list))
	}
}
