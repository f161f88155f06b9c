// Package nmstate reads an NMState document into the model of a host's network, with what NMState refuses or drops.
package nmstate

import (
	_ "embed"
	"slices"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

//go:embed lists.tsv
var listsTable string

var lists = table.Lists{Table: listsTable}

// Use is the way in which a document reaches a host.
type Use uint8

// The uses.
const (
	// Install is a host's networkConfig or an NMStateConfig. nmstatectl gc turns it into keyfiles
	// far from the host, so the document is all that there is.
	Install Use = iota
	// Boot is a file that nmstate.service applies to the node as it finds it.
	Boot
	// Policy is the desiredState of a NodeNetworkConfigurationPolicy, which changes a node that is running.
	Policy
)

var refusals = [...]string{
	Install: "NMState refuses the host's network, and the host is not installed",
	Boot:    "nmstate fails, and the network is not configured",
	Policy:  "NMState refuses the policy, which stays Degraded",
}

// Options say where a document stands.
type Options struct {
	Use Use
	// Path names the document in messages, as hosts[0].networkConfig does.
	Path string
	// Hardware are the names in the host's table of interfaces and MAC addresses.
	Hardware []string
	// Target may be nil.
	Target *target.Set
}

// Read returns the network that a document describes, or nil if there is no document.
// The network/ rules report the result's Faults and Misfits.
func Read(document *source.Node, options Options) *hostnet.Host {
	if !document.IsSet() && !document.HasUnknown() {
		return nil
	}
	isWhole := options.Use == Install
	host := &hostnet.Host{At: document.Span(), Hardware: options.Hardware, Complete: isWhole, Amends: !isWhole}
	r := reader{Options: options, host: host, byName: map[string]*entry{}}
	state, sound := r.decode(document, types().state, options.Path)
	host.Unknown = !sound || state.HasUnknown() || host.At.IsRendered()
	if host.At.IsRendered() {
		host.Doubt = fault.Unlikely
	}
	r.readInterfaces(state.Get("interfaces"))
	r.checkPorts()
	r.readRoutes(state.Field("routes"))
	r.checkRouteRules(state.Get("route-rules", "config"))
	r.readResolver(state.Field("dns-resolver"))
	r.checkBridgeMappings(state.Get("ovn", "bridge-mappings"))
	r.doubtOnOldReleases()
	for i, f := range host.Faults {
		// A wrong key or value is wrong in whichever branch of a template it stands.
		if f.Code != check.UnknownKey && f.Code != check.BadValue {
			host.Faults[i].Doubted(host.Doubt)
		}
	}
	return host
}

type reader struct {
	Options
	host    *hostnet.Host
	entries []*entry
	// byName has the entries for the kernel's links, under each of their names.
	byName map[string]*entry
}

// refuse records a fault for which NMState takes nothing of the document. The result is valid until the next one.
func (r *reader) refuse(code fault.Code, at source.Span, message, hint string) *fault.Fault {
	f := r.drop(code, at, message, refusals[r.Use], hint)
	f.Outcome = fault.Fails
	return f
}

// drop records a fault with which NMState goes on.
func (r *reader) drop(code fault.Code, at source.Span, message, effect, hint string) *fault.Fault {
	f := fault.Fault{Code: code, At: at, Outcome: fault.Unintended, Message: message, Effect: effect, Hint: hint}
	r.host.Faults = append(r.host.Faults, f)
	return &r.host.Faults[len(r.host.Faults)-1]
}

// unsupported records what NMState refuses as not yet implemented, and a later release may take.
func (r *reader) unsupported(at source.Span, message, hint string) {
	f := r.refuse(check.BadValue, at, message, hint)
	f.Effect += ", unless it is newer than bootvet's tables"
	f.Doubt = fault.Unsure
}

// doubtOnOldReleases is for RHEL 8, whose NMState 1 is another program, and takes more.
func (r *reader) doubtOnOldReleases() {
	const firstRHELWithVersion2 = 9
	if r.Target == nil || !r.Target.OpenShift || r.Target.NewestRelease().Facts().RHEL >= firstRHELWithVersion2 {
		return
	}
	for i := range r.host.Faults {
		r.host.Faults[i].Doubted(fault.Unsure)
	}
}

// word returns a scalar, which may be absent, for the model.
func word(n *source.Node) hostnet.Word {
	if n == nil {
		return hostnet.Word{}
	}
	return hostnet.Word{Value: n.Value, At: n.Span(), Unknown: n.Unknown || template.In(n) != template.None}
}

// isKnown reports whether a value is a scalar that can be judged.
func isKnown(n *source.Node) bool {
	return n.IsSet() && !n.Unknown && n.Kind != source.Map && n.Kind != source.List
}

// isOneOf reports whether a value is known to be among the choices.
func isOneOf(n *source.Node, choices ...string) bool {
	return isKnown(n) && slices.Contains(choices, n.Value)
}

// portList returns the list under either of its two names.
func portList(section *source.Node) *source.Node {
	if list := section.Get("port"); list != nil {
		return list
	}
	return section.Get("ports")
}
