package ignitionrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// partition is an item of a disk's partitions. A number, start or size of 0 is left to Ignition.
type partition struct {
	*source.Node
	label               string
	number, start, size int64
}

// disk is an item of storage.disks, with the partitions that should exist in the order in which they are made.
type disk struct {
	*source.Node
	on         *node.Node
	wiped      bool
	partitions []partition
}

func disksOf(n *node.Node) []disk {
	var disks []disk
	for _, item := range n.Storage("disks") {
		if len(item.Get("partitions").List()) > config.MostPartitions {
			continue
		}
		d := disk{Node: item, on: n, wiped: item.Get("wipeTable").IsTrue()}
		var numberless []partition
		for _, entry := range item.Get("partitions").List() {
			number, _ := entry.Get("number").Int()
			part := partition{
				Node:   entry,
				label:  entry.Get("label").Str(),
				number: number,
				start:  mebibytes(entry, "start"),
				size:   mebibytes(entry, "size"),
			}
			switch {
			case entry.Get("shouldExist").IsFalse():
			case number == 0:
				numberless = append(numberless, part)
			default:
				d.partitions = append(d.partitions, part)
			}
		}
		d.partitions = append(d.partitions, numberless...)
		disks = append(disks, d)
	}
	return disks
}

// isOpen reports whether a template has yet to give the value of a key.
func isOpen(item *source.Node, key string) bool { return item.Get(key) != nil && item.Get(key).Unknown }

// mebibytes reads a start or size, which spec 2 may give in sectors.
func mebibytes(part *source.Node, key string) int64 {
	if value, given := part.Get(key + "MiB").Int(); given {
		return value
	}
	sectors, _ := part.Get(key).Int()
	return (sectors + sectorsPerMiB - 1) / sectorsPerMiB
}

func forDisks(check func(*rule.Pass, disk)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for _, d := range disksOf(n) {
				if !slices.ContainsFunc(d.partitions, partition.mayBeAny) {
					check(p, d)
				}
			}
		}
	}
}

// mayBeAny reports whether a template has yet to say which partition it is.
func (p partition) mayBeAny() bool { return isOpen(p.Node, "number") || template.IsWhole(p.label) }

func (d disk) isBootDisk() bool { return d.Get("device").Str() == bootDiskLink }

// mayBeTwo reports whether two partitions were written under two entries with one stand-in for their devices.
// The entries were merged, and whoever fills them in names two disks.
func (d disk) mayBeTwo(first, second partition) bool {
	device := d.Get("device")
	if template.In(device) == template.None || template.HasVariable(device.Span()) {
		return false
	}
	from, to := first.at("label"), second.at("label")
	return from.Text == to.Text && from.End < to.Start && strings.Contains(from.Text.Span(from.End, to.Start).String(), device.Value)
}

// stockNumber returns the number that a label has on the boot disk of an OS that is left, or 0.
func (d disk) stockNumber(label string) int64 {
	for _, os := range d.on.Target.OS {
		if i := slices.IndexFunc(d.on.Image(os).Partitions(), func(p stock.Partition) bool { return p.Label == label }); i >= 0 {
			return int64(d.on.Image(os).Partitions()[i].Number)
		}
	}
	return 0
}

// root returns the entry for the image's own root partition.
func (d disk) root() (partition, bool) {
	i := slices.IndexFunc(d.partitions, func(part partition) bool {
		switch {
		case part.number == 0:
			return false
		case part.label == "":
			return d.isBootDisk() && part.number == d.stockNumber("root")
		}
		return (part.label == "root" || part.label == "ROOT") && part.number == d.stockNumber(part.label)
	})
	if i < 0 || d.wiped {
		return partition{}, false
	}
	return d.partitions[i], true
}

func (part partition) String() string {
	if part.label == "" {
		return fmt.Sprintf("partition %d", part.number)
	}
	return "partition " + say.Quote(part.label)
}

func (part partition) at(key string) source.Span {
	for _, key := range [...]string{key, "label", "number"} {
		if value := part.Get(key); value != nil {
			return value.Span()
		}
	}
	return part.Span().Slice(0, 1)
}
