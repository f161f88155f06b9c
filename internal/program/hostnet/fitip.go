package hostnet

import (
	"net/netip"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
)

// checkAddresses looks for addresses that a host cannot use.
func (c *fit) checkAddresses() {
	owners := map[netip.Addr]*Link{}
	for link, address := range c.Addresses() {
		ip := address.Prefix.Addr()
		other := owners[ip]
		owners[ip] = link
		switch {
		case address.Prefix.IsSingleIP():
			// Such an address is often shared on purpose.
		case other != nil && other.Name.IsKnown() && link.Name.IsKnown() && other.Name.Value != link.Name.Value:
			c.add(Conflict, address.At, link.String()+" has the same address as "+other.String()+", "+ip.String(),
				"replies leave by whichever of the two came up first", "give each interface its own address")
		case ip.Is4() && address.Prefix.Bits() < IPv4.Bits()-1 && !address.Prefix.Contains(ip.Next()):
			c.add(Unusable, address.At, ip.String()+" is the broadcast address of "+address.Prefix.Masked().String(),
				"other hosts cannot reach it", "correct the address or the length of its prefix")
		case ip.Is4() && address.Prefix.Bits() < IPv4.Bits()-1 && address.Prefix == address.Prefix.Masked() && link.hasNeighbours():
			// To networkd, the unspecified address asks for one from its pool.
			if !ip.IsUnspecified() {
				c.add(Unusable, address.At, ip.String()+" is the address of the network "+address.Prefix.String()+" itself",
					"many routers and hosts take it for a broadcast address, and cannot reach it",
					"write the host's own address, or correct the length of the prefix")
			}
		}
	}
}

// hasNeighbours reports whether the link may be on a segment with other machines, as a tunnel or a dummy is not.
func (l *Link) hasNeighbours() bool {
	return l.Name.Value != "lo" && (l.Kind.IsPhysical() || slices.Contains([]Kind{"", Bond, Bridge, Team, VLAN, OVSInterface}, l.Kind))
}

func (c *fit) checkRoutes() {
	// A route without a gateway makes all of its destination neighbours.
	direct := map[*Link][]netip.Prefix{}
	for _, route := range c.Routes {
		if route.GatewayAt.IsZero() || route.Gateway.IsUnspecified() {
			direct[route.Link] = append(direct[route.Link], route.To)
		}
	}
	type hop struct {
		link    *Link
		gateway netip.Addr
	}
	// One wrong gateway is one mistake, however many routes have it.
	judged := map[hop]bool{}
	for _, route := range c.Routes {
		switch {
		case judged[hop{route.Link, route.Gateway}]:
		case route.Link == nil:
			c.checkExists(route.Interface, "the interface of a route", "the route is not set", false)
		case route.Gateway.IsValid() && !route.Gateway.IsUnspecified() && route.To.IsValid() && !route.Link.Down:
			judged[hop{route.Link, route.Gateway}] = true
			c.checkGateway(route, direct[route.Link])
		}
	}
}

func (c *fit) checkGateway(route Route, direct []netip.Prefix) {
	gateway, family := route.Gateway, FamilyOf(route.To.Addr())
	if FamilyOf(gateway) != family {
		if route.Link.Manager == NetworkManager {
			c.add(Gateway, route.GatewayAt, "the gateway "+gateway.String()+" is not of the family of "+route.To.String(),
				"NetworkManager does not take the route", "give the route a gateway and a destination of one family")
		}
		return
	}
	ip := route.Link.IP[family]
	isReached := func(network netip.Prefix) bool { return !network.IsValid() || network.Contains(gateway) }
	if ip.isOpen() || len(ip.Addresses) == 0 || route.OnLink || gateway.IsLinkLocalUnicast() || slices.ContainsFunc(direct, isReached) {
		return
	}
	for _, address := range ip.Addresses {
		switch {
		case address.Prefix.Addr() == gateway && route.IsDefault():
			c.add(Gateway, route.GatewayAt, "the gateway "+gateway.String()+" is the address of "+route.Link.String()+" itself",
				"the host looks for every destination on its own link", "write the router's address")
			return
		case address.Prefix.Contains(gateway), address.Prefix.IsSingleIP() && route.Link.Manager == NetworkManager:
			// Hosting providers give out single addresses, with a gateway elsewhere. NetworkManager adds a route to it.
			return
		}
	}
	f := c.add(Gateway, route.GatewayAt,
		"the gateway "+gateway.String()+" is outside the subnets of "+route.Link.String()+": "+c.subnetsOf(route.Link, family),
		"the route to "+route.To.String()+" leads nowhere, unless that router is on the same link all the same",
		"correct the gateway, the route's interface, or the address and its prefix")
	if route.Link.Manager == Networkd {
		f.Effect = "systemd-networkd never sets the route to " + route.To.String()
		f.Hint = "correct the gateway or the address; if the router is on the link, use a [Route] with GatewayOnLink=yes"
	}
}

// subnetsOf lists a link's subnets for a message, and does so once however many gateways are outside them.
func (c *fit) subnetsOf(link *Link, family Family) string {
	ip := &link.IP[family]
	if c.subnets[ip] == "" {
		var subnets []string
		for _, address := range ip.Addresses {
			subnets = append(subnets, address.Prefix.Masked().String())
		}
		c.subnets[ip] = say.List(slices.Compact(subnets))
	}
	return c.subnets[ip]
}

func (c *fit) checkNameServers() {
	// A link without a profile may get the family by itself, so only a host's own document tells.
	if !c.Complete || c.Unknown || c.around != nil {
		return
	}
	var has [len(Families)]bool
	for link := range c.Active() {
		for _, family := range Families {
			has[family] = has[family] || link.IP[family].Method != Off
		}
	}
	for _, server := range c.NameServers {
		family := FamilyOf(server.IP)
		if !has[family] && (has[IPv4] || has[IPv6]) && !server.IP.IsLoopback() && !server.IP.IsLinkLocalUnicast() {
			c.add(FamilyOff, server.At,
				"the DNS server "+server.IP.String()+" is "+family.String()+", which no interface that is up has",
				"the host cannot reach it", "remove the server, or give an interface an "+family.String()+" address")
			has[family] = true
		}
	}
}

// checkIdleLinks looks for a profile that takes a link from the default one, which has DHCP, and says nothing of addresses.
func (c *fit) checkIdleLinks() {
	if c.Unknown {
		return
	}
	serves := map[*Link]bool{}
	hasIP := false
	for link := range c.Active() {
		hasIP = hasIP || link.IP[IPv4].Method != Off || link.IP[IPv6].Method != Off
		serves[c.byName[link.Parent.Value]] = true
		serves[link] = serves[link] || link.Controller.IsSet() || len(link.File.Stacked) > 0
		for _, port := range link.Ports {
			serves[c.byName[port.Value]] = true
		}
	}
	routed := map[*Link]bool{}
	for _, route := range c.Routes {
		routed[route.Link] = routed[route.Link] || route.Gateway.IsValid() && !route.OnLink
	}
	for link := range c.Active() {
		isSilent := func(family Family) bool { return link.IP[family].Method == Off && link.IP[family].At.IsZero() }
		if isSilent(IPv4) && isSilent(IPv6) && !serves[link] && !link.Unknown && link.Kind.IsInKernel() && (routed[link] || !hasIP) {
			c.add(NoAddress, link.At, link.String()+" is given no address and no DHCP",
				"the profile takes the place of the default one, which has DHCP, and the link has no address",
				"give it an address or DHCP, or turn both families off if that is meant")
		}
	}
}
