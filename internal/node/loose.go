package node

import "github.com/bootvet/bootvet/internal/knowledge/fault"

// IsLoose reports whether the node is only some units that no config delivers. It may have anything else too.
func (n *Node) IsLoose() bool { return n.Loose != nil }

// HasKnownOS reports whether the node runs an OS of the tables. Loose units may be for any Linux.
func (n *Node) HasKnownOS() bool { return !n.IsLoose() || n.Target.Known.OS || n.Target.OpenShift }

// KeepsNames reports whether the node has each unit under the name that is seen. What installs a loose one may rename it.
func (n *Node) KeepsNames() bool { return !n.IsLoose() || n.Loose.InTree }

// MayBeLayered reports whether the units lie in a tree, which is mostly copied into an image that adds packages to the OS.
func (n *Node) MayBeLayered() bool { return n.IsLoose() && n.Loose.InTree }

// LacksOnlyPieces reports whether the node is a whole machine's config, of which a merged piece or a local file is not in the input.
func (n *Node) LacksOnlyPieces() bool {
	return n.Ignition != nil && !n.Config.IsPartial() && n.DoubtOfOS() != fault.Unlikely
}
