package network

import (
	"cmp"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	state "github.com/bootvet/bootvet/internal/program/hostnet/nmstate"
)

func nmstate() check.Format {
	return check.Format{
		Program:  "nmstate",
		Refusal:  "nmstate fails, and the network is not configured",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readNMState,
	}
}

// hostStates is where OpenShift looks for cluster.yml, or for a file named after the host.
const hostStates = "/etc/nmstate/openshift"

func readNMState(r *check.Reading) {
	if strings.HasSuffix(r.Path, ".conf") {
		check.ReadTOML(r)
		return
	}
	if short, _, hasDomain := strings.Cut(strings.TrimSuffix(r.Name(), ".yml"), "."); hasDomain && path.Dir(r.Path) == hostStates {
		r.NeverRead("the node looks for the file of its short host name, with no domain", "rename it to "+say.Quote(short+".yml"))
	}
	root := check.ReadYAML(r)
	if root.Get("kind") != nil {
		r.Refuses(check.BadValue, root.Nearest("kind"), "this is a Kubernetes object and not a network state",
			"keep only what is below spec.desiredState")
		return
	}
	// A file may also be a policy, which captures parts of the present state for the one that it asks for.
	document := cmp.Or(root.Get("desiredState"), root.Get("desired"))
	if document == nil && root.Get("capture") == nil {
		document = root
	}
	r.Network = state.Read(document, state.Options{Use: state.Boot, Target: r.Node.Target()})
	if r.Network != nil {
		r.Faults = append(r.Faults, r.Network.Faults...)
	}
}
