package node

import (
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
)

// IsLoose reports whether the node is only some units that no config delivers. It may have anything else too.
func (n *Node) IsLoose() bool { return n.Loose != nil }

// IsUser reports whether the node's units are those of a user's manager, which has none of the system's.
func (n *Node) IsUser() bool { return n.IsLoose() && n.Loose.User }

// HasKnownOS reports whether the node runs an OS of the tables. Loose units may be for any Linux.
func (n *Node) HasKnownOS() bool { return !n.IsLoose() || n.Target.Known.OS || n.Target.OpenShift }

// asUnitPath returns the path by which the model of systemd, which knows the system's folders, finds a user's unit.
func (n *Node) asUnitPath(name string) string {
	if !n.IsUser() {
		return name
	}
	if below, found := strings.CutPrefix(name, input.UserUnitFolder+"/"); found {
		return config.UnitFolder + "/" + below
	}
	return name
}

// KeepsNames reports whether the node has each unit under the name that is seen. What installs a loose one may rename it.
func (n *Node) KeepsNames() bool { return !n.IsLoose() || n.Loose.InTree }

// MayBeLayered reports whether the units lie in a tree, which is mostly copied into an image that adds packages to the OS.
func (n *Node) MayBeLayered() bool { return n.IsLoose() && n.Loose.InTree }
