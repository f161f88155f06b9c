package node

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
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
		return o != nil && (o.Annotation(input.GeneratedBy) != nil || mco.IsRendered(o))
	}
	return n.served || byOperator(n.MachineConfig) || n.Pool != nil && slices.ContainsFunc(n.Pool.MachineConfigs, byOperator)
}

// Ships returns the most that any OS that is left has of something.
func (n *Node) Ships(presence func(stock.Image) stock.Presence) stock.Presence {
	most := stock.Absent
	for _, os := range n.Target.OS {
		most = max(most, presence(n.Image(os)))
	}
	return most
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

// narrowOS takes the OS that the configs show, if all their evidence agrees.
func (n *Node) narrowOS() {
	if n.IsLoose() {
		return
	}
	byOperator := func(entry *config.Entry) bool { return stock.IsOperatorPath(entry.Path) }
	n.served = !n.IsManaged() && !n.IsBootstrap() && slices.ContainsFunc(n.Config.Entries, byOperator)
	if n.served {
		n.Target = n.Target.ForOpenShift()
	}
	if n.Target.OpenShift || n.Target.Known.OS {
		return
	}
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
	shown = slices.Compact(slices.DeleteFunc(shown, func(os target.OS) bool { return os == "" }))
	if len(shown) == 1 {
		n.Target = n.Target.WithOS(shown[0])
	}
}
