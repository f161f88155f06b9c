package rule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
)

// OnOS says on which operating systems something fails. A rule puts Reach and Doubt into its fault.
type OnOS struct {
	*target.Reach
	Doubt fault.Doubt
	// OS is the likeliest of those on which it fails.
	OS target.OS
}

// FailsOnOS tries something on each OS that the node may run. A config is
// written for one OS, so a failure is Unlikely if the likeliest is free of it. An OS that was only assumed supports no error.
func FailsOnOS(n *node.Node, fails func(target.OS) bool) (failure OnOS, found bool) {
	var failing []target.OS
	for _, os := range n.Target.OS {
		if fails(os) {
			failing = append(failing, os)
		}
	}
	if len(failing) == 0 {
		return OnOS{}, false
	}
	reach := n.Target.OnOS(func(os target.OS) bool { return slices.Contains(failing, os) })
	if !slices.Contains(failing, n.LikelyOS()) {
		return OnOS{Reach: &reach, Doubt: fault.Unlikely, OS: failing[0]}, true
	}
	return OnOS{Reach: &reach, Doubt: n.DoubtOfOS(), OS: n.LikelyOS()}, true
}

// Regardless returns the failure without the doubt of which OS the node runs, if the configs themselves show the mistake.
func (on OnOS) Regardless(shown bool) OnOS {
	if shown && on.Extent == target.Surely {
		on.Doubt = fault.Sure
	}
	return on
}
