package butane

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The keys at the top of a source, and those that only Container Linux Config has there.
const (
	sections         table.Words = "storage systemd passwd ignition kernel_arguments boot_device grub"
	containerLinuxes table.Words = "networkd etcd flannel docker update locksmith"
)

// namedLists are the lists of a source, each with the key that all its items have.
var namedLists = [...]struct{ section, list, key string }{
	{"storage", "files", "path"}, {"storage", "directories", "path"}, {"storage", "links", "path"},
	{"storage", "trees", "local"}, {"storage", "disks", "device"}, {"storage", "filesystems", "device"},
	{"systemd", "units", "name"}, {"networkd", "units", "name"}, {"passwd", "users", "name"}, {"passwd", "groups", "name"},
}

// IsFragment reports whether a document is a source without its variant and version, which a script joins
// to others, or else Container Linux Config. Where the file's name does not say so, it may have no other keys.
func IsFragment(document *source.Node, named bool) bool {
	if document.Get("variant") != nil || document.Get("version") != nil || document.Get("kind") != nil ||
		document.Get("ignition", "version") != nil || document.JSON {
		return false
	}
	isSection := func(f source.Field) bool { return sections.Has(f.Key.Value) || containerLinuxes.Has(f.Key.Value) }
	if named {
		return slices.ContainsFunc(document.Entries(), isSection)
	}
	if slices.ContainsFunc(document.Entries(), func(f source.Field) bool { return !isSection(f) }) {
		return false
	}
	for _, each := range namedLists {
		items := document.Get(each.section, each.list).List()
		if len(items) > 0 && items[0].Get(each.key) != nil {
			return true
		}
	}
	return false
}

// TranslateFragment reads a fragment as the newest Butane would, for no OS in particular.
func TranslateFragment(root *source.Node, folders []Folder) *Result {
	t := &translator{folders: folders, budget: source.MaxSize, guessed: true}
	rows := versionsOf("fcos")
	t.dialect = rows[len(rows)-1]
	t.os = ""
	t.refuses = nil
	t.Partial = true
	t.Incomplete = true
	t.translate(root)
	for i := range t.Faults {
		// The script that joins it may have keys and forms of its own.
		switch f := &t.Faults[i]; {
		case f.Code == UnusedKey && f.Meant == "":
			f.Doubted(fault.Unlikely)
		case f.Code == Refused, f.Code == Outside:
			f.Doubted(fault.Unsure)
		}
	}
	return &t.Result
}

// LacksHeader returns the fault of a fragment that has nothing to be joined to.
func LacksHeader(root *source.Node) fault.Fault {
	at := root.Entries()[0].Key.Span()
	const hint = "start it with variant: fcos and version: 1.6.0, or your OS's"
	f := refusal(at, "", "the only Butane source here has no variant and no version", hint)
	// A script may write those two lines before it.
	f.Doubt = fault.Unsure
	return f
}
