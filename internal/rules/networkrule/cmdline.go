package networkrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/hostnet/cmdline"
)

// argumentFaults judges the network of a node's kernel arguments. Its profiles yield to those in files, and so stand apart.
func argumentFaults(n *node.Node) []fault.Fault {
	host := cmdline.Read(n.KernelArguments(), n.Complete)
	if host == nil {
		return nil
	}
	// Flatcar reads these arguments with a program of its own.
	reach := n.Target.OnOS(func(os target.OS) bool { return os != target.Flatcar })
	found := append(host.Misfits(&surroundings{node: n}), host.Faults...)
	for i := range found {
		found[i].Reach = &reach
	}
	return found
}
