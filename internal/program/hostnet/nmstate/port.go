package nmstate

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

// checkPorts holds the entries against each other, as NMState does before it changes anything.
func (r *reader) checkPorts() {
	controllers := map[string]*entry{}
	for _, e := range r.entries {
		if e.Kind == hostnet.OVSBridge || controllers[e.Name.Value] == nil {
			controllers[e.Name.Value] = e
		}
		for _, port := range e.Ports {
			if port.IsKnown() && !e.Down {
				r.attach(e, port)
			}
		}
	}
	for _, e := range r.entries {
		if e.Down {
			continue
		}
		if e.Controller.IsKnown() {
			r.checkController(e, controllers[e.Controller.Value])
		}
		r.checkPortHasNoIP(e)
		r.checkParent(e)
		r.checkCopiedMAC(e)
	}
}

// attach makes a link the port of a bond or a bridge.
func (r *reader) attach(controller *entry, name hostnet.Word) {
	port := r.byName[name.Value]
	if port == nil {
		// The link is the host's, or with nmstatectl gc is taken for Ethernet.
		port = &entry{Link: &hostnet.Link{At: name.At, Name: name, Amends: true}}
		r.byName[name.Value] = port
	}
	switch {
	case port.within == controller:
		r.refuse(hostnet.Conflict, name.At, controller.String()+" lists the port "+port.String()+" twice",
			"correct the name, or remove it")
	case port.within != nil:
		r.refuse(hostnet.Conflict, name.At,
			port.String()+" is a port of both "+port.within.String()+" and "+controller.String(),
			"correct the name, or remove it from one of them")
	case port.Kind == hostnet.InfiniBand && controller.Kind != hostnet.Bond:
		r.refuse(hostnet.Conflict, name.At,
			"the InfiniBand interface "+port.String()+" cannot be a port of "+controller.String(),
			"put it into a bond of mode active-backup, or into none")
	}
	port.within = controller
}

func (r *reader) checkController(e, controller *entry) {
	name := say.Name(e.Controller.Value)
	switch {
	case e.within != nil && e.within.Name.Value != e.Controller.Value && !slices.Contains(e.within.Aliases, e.Controller.Value):
		r.refuse(hostnet.Conflict, e.Controller.At,
			e.String()+" has the controller "+name+", and is a port of "+e.within.String(),
			"make the two agree, or remove controller")
	case controller == nil:
		if r.Use == Install && !r.host.Unknown {
			r.refuse(hostnet.AbsentLink, e.Controller.At,
				"the controller "+name+" of "+e.String()+" is not among the interfaces",
				"correct the name, or add the interface")
		}
	case e.within == nil && controller.portList() != nil && !controller.Down && !r.host.Unknown:
		r.refuse(hostnet.Conflict, e.Controller.At, e.String()+" has the controller "+name+", whose list of ports lacks it",
			"add it to that list, or remove controller")
	default:
		e.within = controller
	}
}

// canHaveIP is false for a port, whose addresses belong on its bond or bridge.
func (e *entry) canHaveIP() bool {
	return e.within == nil || e.within.Kind == hostnet.VRF || e.within.Kind == "" || e.Kind == hostnet.OVSInterface || e.Kind == ""
}

func (r *reader) checkPortHasNoIP(e *entry) {
	for _, family := range hostnet.Families {
		enabled := e.tree.Get(family.Key(), "enabled")
		if enabled.IsTrue() && !e.canHaveIP() {
			r.refuse(hostnet.Conflict, enabled.Span(),
				e.String()+" has "+family.String()+" enabled, and is a port of "+e.within.String(),
				"write enabled: false, and give the addresses to "+e.within.String())
			r.host.Unknown = true
			return
		}
	}
}

func (r *reader) checkParent(e *entry) {
	parent := r.byName[e.Parent.Value]
	if e.Parent.IsKnown() && parent != nil && parent.isAbsent && parent.Kind != hostnet.Ethernet && parent.Kind != "" {
		r.refuse(hostnet.AbsentLink, e.Parent.At, e.String()+" is up, and its base "+parent.String()+" is marked absent",
			"mark both absent, or neither")
	}
}

// checkCopiedMAC is for nmstatectl gc, which cannot ask the host for an address.
func (r *reader) checkCopiedMAC(e *entry) {
	from := word(e.tree.Get("copy-mac-from"))
	copies := e.Kind == hostnet.Bond || e.Kind == hostnet.Bridge || e.Kind == hostnet.OVSInterface
	if r.Use != Install || !copies || !from.IsKnown() || r.host.Unknown {
		return
	}
	other := r.byName[from.Value]
	if other == nil || !other.MAC.IsSet() && other.tree.Get("permanent-mac-address") == nil {
		r.unsupported(from.At, "copy-mac-from names "+say.Name(from.Value)+", whose address the document does not give",
			"write the address as mac-address")
	}
}
