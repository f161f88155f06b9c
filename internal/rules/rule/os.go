package rule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
)

// OnOS is a failure that depends on the operating system.
type OnOS struct {
	Outcome fault.Outcome
	// Where ends a sentence, as " on Flatcar" does.
	Where string
	// OS is the likeliest of those on which it fails.
	OS target.OS
}

// FailsOnOS judges a failure on each OS that the node may run. A config is
// written for one OS, so a failure that spares the likeliest is only an info.
func FailsOnOS(n *node.Node, fails func(target.OS) bool) (failure OnOS, found bool) {
	var failing [3]target.OS
	count := 0
	for _, os := range n.Target.OS {
		if fails(os) {
			failing[count], count = os, count+1
		}
	}
	if count == 0 {
		return OnOS{}, false
	}
	failed := func(os target.OS) bool { return os == failing[0] || os == failing[1] || os == failing[2] }
	reach := n.Target.OnOS(failed)
	if !failed(n.LikelyOS()) {
		return OnOS{fault.Harmless, reach.Where, failing[0]}, true
	}
	return OnOS{Failure(reach), reach.Where, n.LikelyOS()}, true
}
