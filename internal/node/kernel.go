package node

import (
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// MachineConfigs returns the objects that the node is made from.
func (n *Node) MachineConfigs() []*input.Object {
	switch {
	case n.Pool != nil:
		return n.Pool.MachineConfigs
	case n.MachineConfig != nil:
		return []*input.Object{n.MachineConfig}
	}
	return nil
}

// KernelArguments returns the items that the configs add to the kernel's command line.
func (n *Node) KernelArguments() (items []*source.Node) {
	for _, o := range n.MachineConfigs() {
		items = append(items, o.Root.Get("spec", "kernelArguments").List()...)
	}
	return append(items, n.Config.Tree.Get("kernelArguments", "shouldExist").List()...)
}
