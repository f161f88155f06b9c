package node

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Image returns what the node has before its configs, if it runs the OS.
func (n *Node) Image(os target.OS) stock.Image {
	for _, image := range n.images {
		if image.OS == os {
			return image
		}
	}
	image := stock.Of(os, n.Target)
	if n.IsManaged() || n.served || n.IsLoose() {
		image = image.Managed()
	}
	n.images = append(n.images, image)
	return image
}

// HasOperatorConfigs reports whether the Machine Config Operator's own configs are among the node's.
func (n *Node) HasOperatorConfigs() bool {
	byOperator := func(o *input.Object) bool {
		return o.Annotation(input.GeneratedBy) != nil || mco.IsRendered(o)
	}
	return n.served || slices.ContainsFunc(n.MachineConfigs(), byOperator)
}

// Ships returns the most that any OS that is left has of something.
func (n *Node) Ships(presence func(stock.Image) stock.Presence) stock.Presence {
	most := stock.Absent
	for _, os := range n.Target.OS {
		most = max(most, presence(n.Image(os)))
	}
	return most
}

// ShipsUnit is Ships for a unit.
func (n *Node) ShipsUnit(name systemd.Name) stock.Presence {
	return n.Ships(func(image stock.Image) stock.Presence { return n.shipsUnit(image.OS, name) })
}

type stockUnit struct {
	os   target.OS
	name systemd.Name
}

// shipsUnit says whether an OS has a unit. Most units name the same few.
func (n *Node) shipsUnit(os target.OS, name systemd.Name) stock.Presence {
	return cached(&n.System().stockUnits, stockUnit{os, name}, func() stock.Presence {
		_, presence := n.Image(os).Unit(string(name))
		return presence
	})
}

// LikelyOS returns the OS that the configs are most likely for. Where several
// are left, the spec decides: Fedora CoreOS never read spec 2.
func (n *Node) LikelyOS() target.OS {
	switch {
	case len(n.Target.OS) == 1:
		return n.Target.OS[0]
	case n.HasSpec2():
		return target.Flatcar
	}
	return target.FCOS
}

// DoubtOfOS says how likely it is that the node runs an OS that is not in the tables. Ignition has other users, such as SUSE.
func (n *Node) DoubtOfOS() fault.Doubt { return n.doubtOfOS }

// showsOtherOS reports whether the configs do what makes sense on no OS of the tables.
func (n *Node) showsOtherOS() bool {
	isForeign := func(entry *config.Entry) bool {
		for folder := range lists.Get("foreign-paths").All() {
			if entry.Path == folder || IsBelow(entry.Path, folder) {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(n.Config.Entries, isForeign) || slices.ContainsFunc(n.Storage("filesystems"), mountsStockSubvolume)
}

// mountsStockSubvolume reports whether a filesystem is a subvolume of a root that the image brings.
func mountsStockSubvolume(filesystem *source.Node) bool {
	isRoot := strings.EqualFold(filesystem.Get("device").Str(), ByLabel+"root")
	isSubvolume := func(option *source.Node) bool { return strings.HasPrefix(option.Str(), "subvol=") }
	return isRoot && !filesystem.Get("wipeFilesystem").IsTrue() && slices.ContainsFunc(filesystem.Get("mountOptions").List(), isSubvolume)
}

// IsBootstrap reports whether the node is openshift-install's bootstrap machine.
func (n *Node) IsBootstrap() bool { return n.Ignition != nil && n.Ignition.Bootstrap }

// HasSpec2 reports whether any of the configs is of spec 2.
func (n *Node) HasSpec2() bool {
	return slices.ContainsFunc(n.Config.Configs, func(c *config.Config) bool { return c.Spec.Major() == 2 })
}

// HasUnusedKeys reports whether Ignition ignores a key or refuses a value, either of which may hold what seems to be missing.
func (n *Node) HasUnusedKeys() bool {
	hides := func(f fault.Fault) bool { return f.Code == config.UnusedKey || f.Code == config.WrongType }
	return slices.ContainsFunc(n.Config.Configs, func(c *config.Config) bool { return slices.ContainsFunc(c.Faults, hides) })
}

// narrow takes the OS and the kubelet that the configs show, and works out how sure the OS is.
func (n *Node) narrow() {
	if !n.IsLoose() {
		byOperator := func(entry *config.Entry) bool { return stock.IsOperatorPath(entry.Path) }
		n.served = !n.IsManaged() && !n.IsBootstrap() && slices.ContainsFunc(n.Config.Entries, byOperator)
	}
	if n.served {
		n.Target = n.Target.ForOpenShift()
	}
	if n.Target.OpenShift {
		return
	}
	if !n.IsLoose() {
		if !n.Target.Named.OS {
			n.narrowOS()
		}
		n.narrowKubelet()
		var newest target.Spec
		for _, c := range n.Config.Configs {
			newest = max(newest, c.Spec)
		}
		n.Target = n.Target.Reading(newest)
	}
	if !n.Target.Known.OS {
		n.doubtOfOS = max(n.doubtOfOS, fault.Unsure)
	}
}

// narrowOS takes the OS that the configs show, if all their evidence agrees.
func (n *Node) narrowOS() {
	switch shown := n.shownOS(); {
	case n.showsOtherOS():
		n.doubtOfOS = fault.Unlikely
		// Nothing is known of what such an OS brings.
		n.Complete = false
	case len(shown) != 1:
	case !n.Target.Known.OS:
		n.Target = n.Target.WithOS(shown[0])
	case shown[0] != n.Target.OS[0]:
		// People write Flatcar's configs in Butane's variant fcos, whose output works there too.
		n.doubtOfOS = fault.Unsure
		// A unit's name or /etc/coreos may be left over from Container Linux. Flatcar's own settings are not.
		if slices.ContainsFunc(n.Config.Entries, func(e *config.Entry) bool { return IsBelow(e.Path, "/etc/flatcar") }) {
			n.Target = n.Target.WithOtherOS(target.Flatcar)
		}
	}
}

// shownOS returns the OS of each piece of evidence in the configs.
func (n *Node) shownOS() []target.OS {
	var shown []target.OS
	for _, entry := range n.Config.Entries {
		shown = append(shown, stock.OSOfPath(entry.Path))
	}
	for _, unit := range n.Config.Tree.Get("systemd", "units").List() {
		name := unit.Get("name").Str()
		supplied := unit.Get("contents").Str() != "" || n.entries[config.UnitFolder+"/"+name] != nil
		if !supplied || unit.Get("mask").IsTrue() {
			shown = append(shown, stock.OSOfUnit(name))
		}
	}
	return slices.Compact(slices.DeleteFunc(shown, func(os target.OS) bool { return os == "" }))
}
