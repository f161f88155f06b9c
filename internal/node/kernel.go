package node

import (
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// KernelArguments returns the items that the configs add to the kernel's command line.
func (n *Node) KernelArguments() (items []*source.Node) {
	objects := []*input.Object{n.MachineConfig}
	if n.Pool != nil {
		objects = n.Pool.MachineConfigs
	}
	for _, o := range objects {
		if o != nil {
			items = append(items, o.Root.Get("spec", "kernelArguments").List()...)
		}
	}
	return append(items, n.Config.Tree.Get("kernelArguments", "shouldExist").List()...)
}
