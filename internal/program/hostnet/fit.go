package hostnet

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Surroundings is what is known of a machine beside its network's documents.
type Surroundings interface {
	// MayMake reports whether something else on the machine may make a link of that name, or rename one to it.
	MayMake(link string) bool
}

// Misfits returns what does not fit together, though each piece is sound. It leaves out the places that
// are among the host's Faults. Without surroundings, the documents are all that the machine has.
func (h *Host) Misfits(around Surroundings) []fault.Fault {
	if h == nil {
		return nil
	}
	c := fit{Host: h, around: around, byName: map[string]*Link{}, subnets: map[*IP]string{}}
	for _, link := range h.Links {
		for _, name := range append([]string{link.Name.Value}, link.Aliases...) {
			if other := c.byName[name]; name != "" && (other == nil || other.Down || !other.Kind.IsInKernel()) {
				c.byName[name] = link
			}
		}
	}
	if h.Complete && around == nil {
		c.vital = h.onlyWayOut()
	}
	for link := range h.Active() {
		c.checkName(link)
		c.checkReferences(link)
		c.checkVLAN(link)
		c.faults = append(c.faults, link.BondMisfits()...)
	}
	c.checkRivals()
	c.checkNetworkd()
	c.checkAddresses()
	c.checkRoutes()
	c.checkNameServers()
	c.checkIdleLinks()

	for i := range c.faults {
		c.faults[i].Doubted(h.Doubt)
	}
	said := map[source.Span]bool{}
	for _, f := range h.Faults {
		said[f.At] = true
	}
	return slices.DeleteFunc(c.faults, func(f fault.Fault) bool { return said[f.At] })
}

type fit struct {
	*Host
	around Surroundings
	// byName has each link under all its names, and nearby the same names for the search for typos.
	byName map[string]*Link
	nearby *spelling.Index
	// subnets has what subnetsOf has listed so far.
	subnets map[*IP]string
	// vital is the link without which the host surely has no network.
	vital  *Link
	faults []fault.Fault
}

// add records a fault that is short of a failure. The result is valid until the next one.
func (c *fit) add(code fault.Code, at source.Span, message, effect, hint string) *fault.Fault {
	f := fault.Fault{Code: code, At: at, Outcome: fault.Unintended, Message: message, Effect: effect, Hint: hint}
	c.faults = append(c.faults, f)
	return &c.faults[len(c.faults)-1]
}

// checkName is for the links that a profile makes. A physical link's name may be a label or an alternative name.
func (c *fit) checkName(link *Link) {
	isMade := link.Kind != "" && !link.Kind.IsPhysical() && link.Kind.IsInKernel() && link.Kind != OVSInterface
	if !isMade || !link.Name.IsKnown() || IsValidName(link.Name.Value) {
		return
	}
	f := c.add(Unusable, link.Name.At, say.Quote(link.Name.Value)+" is not a valid name of an interface",
		link.Manager.String()+" refuses the profile, and the link is not made",
		"write at most 15 characters, with no space, slash or colon")
	f.Outcome = fault.Fails
	if slices.Contains(c.Hardware, link.Parent.Value) && !IsHardwareName(link.Parent.Value) {
		// The host puts the real name in place of the label, here too.
		f.Doubt = fault.Unsure
	}
}

func (c *fit) checkReferences(link *Link) {
	c.checkExists(link.Parent, "the parent of "+link.String(), link.String()+" is never made", link == c.vital)
	c.checkExists(link.Controller, "the controller of "+link.String(), link.String()+" never comes up", false)
	for _, port := range link.Ports {
		// Open vSwitch makes an internal interface for a port that names no other.
		if link.Kind != OVSBridge || port.Value != link.Name.Value && IsVirtualName(port.Value) {
			c.checkExists(port, "a port of "+link.String(), link.String()+" comes up without it",
				len(link.Ports) == 1 && link == c.vital)
		}
	}
	c.checkPrimary(link)
}

// onlyWayOut returns the one link that has a default route, or else the one that has addresses, or nil.
func (h *Host) onlyWayOut() *Link {
	hasDefault := map[*Link]bool{}
	for _, route := range h.Routes {
		hasDefault[route.Link] = hasDefault[route.Link] || route.IsDefault()
	}
	var routed, addressed []*Link
	for link := range h.Active() {
		if hasDefault[link] || link.IP[IPv4].Method == Dynamic || link.IP[IPv6].Method == Dynamic {
			routed = append(routed, link)
		}
		if link.hasIP() {
			addressed = append(addressed, link)
		}
	}
	switch {
	case len(routed) == 1:
		return routed[0]
	case len(addressed) == 1:
		return addressed[0]
	}
	return nil
}

func (l *Link) hasIP() bool { return l.IP[IPv4].Method > Off || l.IP[IPv6].Method > Off }

// checkExists looks for a link that something names. A physical one is there without a profile, and a host
// that is not complete may have any other, so there only a typo is evidence.
func (c *fit) checkExists(name Word, role, effect string, isVital bool) {
	if !name.IsKnown() || c.byName[name.Value] != nil || c.Unknown {
		return
	}
	if IsHardwareName(name.Value) || slices.Contains(c.Hardware, name.Value) {
		return
	}
	if c.nearby == nil {
		c.nearby = spelling.NewIndex(maps.Keys(c.byName))
	}
	meant, isNear := c.nearby.Nearest(name.Value, nil)
	// bond0 and bond0.1 or br1 and br10 are as likely two links.
	isTypo := isNear && spelling.IsTypo(name.Value, meant) && !IsVirtualName(name.Value)
	if !c.Complete && !isTypo || c.around != nil && c.around.MayMake(name.Value) {
		return
	}
	hint := "correct the name, or add that interface"
	if isNear {
		hint = say.DidYouMean(meant)
	}
	f := c.add(AbsentLink, name.At, say.Name(name.Value)+", "+role+", is not among the host's interfaces", effect, hint)
	if isVital && IsVirtualName(name.Value) {
		f.Outcome = fault.Fails
		f.Effect += ", and the host has no way to the network"
	}
}

func (c *fit) checkPrimary(bond *Link) {
	primary := bond.Bond["primary"]
	if !primary.IsKnown() || len(bond.Ports) == 0 || bond.Unknown || bond.BondOption("mode") != "active-backup" {
		return
	}
	for _, port := range bond.Ports {
		link := c.byName[port.Value]
		if port.Unknown || port.Value == primary.Value || link != nil && link.ByHardware || !IsHardwareName(port.Value) {
			return
		}
	}
	c.add(BondOptions, primary.At, "the primary "+say.Name(primary.Value)+" is not a port of "+bond.String(),
		"the bond prefers none of its ports", "name one of them")
}

func (c *fit) checkVLAN(link *Link) {
	if link.Kind != VLAN {
		return
	}
	if tag, _ := strconv.Atoi(link.VLAN.Value); tag > LargestVLAN {
		f := c.add(Unusable, link.VLAN.At, "the VLAN id "+link.VLAN.Value+" is out of range",
			link.Manager.String()+" refuses the profile, and "+link.String()+" is never made", "write at most 4094")
		f.Outcome = fault.Fails
	}
	parent := c.byName[link.Parent.Value]
	switch {
	case parent == nil || !link.Parent.IsKnown():
	case parent == link && link.Name.Value == link.Parent.Value:
		f := c.add(AbsentLink, link.Parent.At, link.String()+" is its own parent", "it is never made",
			"name the interface that it lies on")
		f.Outcome = fault.Fails
	default:
		own, _ := strconv.Atoi(link.MTU.Value)
		if most, _ := strconv.Atoi(parent.MTU.Value); most > 0 && own > most {
			c.add(Conflict, link.MTU.At,
				"the MTU of "+link.String()+" is larger than that of its parent "+parent.String()+", "+parent.MTU.Value,
				"the kernel does not give a VLAN more than its parent has", "raise the parent's MTU, or lower this one")
		}
	}
}

// device is what a profile asks for, and how strongly.
type device struct {
	name, mac string
	// kind is set for what has names of its own, apart from the kernel's.
	kind     Kind
	priority int64
}

// deviceOf returns the one device that a profile is for, and the word that says so, if that can be told.
func deviceOf(link *Link) (device, Word) {
	switch {
	case link.Unknown || link.Kind == WiFi || link.Manager == Networkd:
		return device{}, Word{}
	case !link.Kind.IsInKernel():
		return device{name: link.Name.Value, kind: link.Kind, priority: link.Priority}, link.Name
	case link.ByHardware:
		return device{mac: strings.ToLower(link.MAC.Value), priority: link.Priority}, link.MAC
	}
	return device{name: link.Name.Value, priority: link.Priority}, link.Name
}

// checkRivals looks for two profiles that want one device, with nothing to decide between them.
func (c *fit) checkRivals() {
	uuids := map[string]bool{}
	for _, link := range c.Links {
		uuid := strings.ToLower(link.UUID.Value)
		if link.UUID.IsKnown() && uuids[uuid] {
			c.add(Conflict, link.UUID.At, "the profile of "+link.String()+" has the uuid of another profile",
				"NetworkManager takes the two for one, and loads only one of them", "remove the line, or write the output of uuidgen")
		}
		uuids[uuid] = true
	}
	taken := map[device]bool{}
	for link := range c.Active() {
		wanted, by := deviceOf(link)
		if by.IsKnown() && taken[wanted] {
			c.add(Conflict, by.At, "a second profile is for the device "+say.Name(by.Value),
				link.Manager.String()+" uses only one of them",
				"correct the device, or join the two")
		}
		taken[wanted] = true
	}
}
