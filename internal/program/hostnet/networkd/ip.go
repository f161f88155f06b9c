package networkd

import (
	"net/netip"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// deliberate are the keys that show that a file's author has thought of the link's addresses.
const deliberate table.Words = "DHCP LinkLocalAddressing IPv6AcceptRA KeepConfiguration KeepMaster ConfigureWithoutCarrier " +
	"ActivationPolicy RequiredForOnline DHCPServer DHCPPrefixDelegation DHCPv6PrefixDelegation IPv4LL BitRate"

func (f File) addressing(host *hostnet.Host, link *hostnet.Link) {
	f.methods(link)
	written := f.list("Network", "Address")
	for _, section := range f.sections("Address") {
		if section.last("Address", "Peer").IsSet() {
			link.IP[hostnet.IPv4].Unknown, link.IP[hostnet.IPv6].Unknown = true, true
			link.IP[hostnet.IPv4].Method = hostnet.Unstated
		} else if address := section.last("Address", "Address"); address.IsSet() {
			written = append(written, address)
		}
	}
	if bond := f.last("Network", "Bond"); bond.IsKnown() && len(written) > 0 && !f.last("Network", "KeepMaster").IsSet() {
		f.Suspects(hostnet.Conflict, written[0].At, "the link is a port of "+say.Name(bond.Value)+", and has an address",
			"systemd-networkd ignores its addresses and routes", "move them to the file of the bond")
		return
	}
	host.Routes = f.routes(link)
	for _, address := range written {
		f.address(host, link, address)
	}
	// A router's advertisements count unless they are turned off.
	v6, accepts := &link.IP[hostnet.IPv6], f.last("Network", "IPv6AcceptRA")
	if isTrue(accepts) || v6.Method == hostnet.Static && !accepts.IsSet() {
		v6.Method = hostnet.Dynamic
	}
}

func (f File) methods(link *hostnet.Link) {
	dhcp := f.last("Network", "DHCP")
	isDeliberate := slices.ContainsFunc(f.Lines, func(line systemd.Line) bool { return deliberate.Has(line.Key) })
	// Only a physical link would have had DHCP without the file.
	isMade := link.Name.IsSet() && (!hostnet.IsHardwareName(link.Name.Value) || link.Name.Value == "lo")
	for _, family := range hostnet.Families {
		ip := &link.IP[family]
		ip.Method = hostnet.Off
		switch {
		case f.IsPartial || dhcp.Unknown:
			ip.Method = hostnet.Unstated
		case isTrue(dhcp) || dhcp.Value == "both" || dhcp.Value == family.Key() || "ip"+dhcp.Value == family.Key():
			ip.Method = hostnet.Dynamic
		}
		if isDeliberate || isMade {
			ip.At = link.At
		}
	}
}

func (f File) routes(link *hostnet.Link) (routes []hostnet.Route) {
	add := func(destination, gateway hostnet.Word, isOnLink bool) {
		route := hostnet.Route{At: destination.At.Or(gateway.At), GatewayAt: gateway.At, Link: link, OnLink: isOnLink}
		route.Gateway, _ = netip.ParseAddr(gateway.Value)
		route.To, _, _ = hostnet.ParsePrefix(destination.Value)
		if !destination.IsSet() && route.Gateway.IsValid() {
			route.To = hostnet.FamilyOf(route.Gateway).Everywhere()
		}
		routes = append(routes, route)
	}
	for _, gateway := range f.list("Network", "Gateway") {
		add(hostnet.Word{}, gateway, false)
	}
	for _, section := range f.sections("Route") {
		isOnLink := isTrue(section.last("Route", "GatewayOnLink")) || isTrue(section.last("Route", "GatewayOnlink"))
		add(section.last("Route", "Destination"), section.last("Route", "Gateway"), isOnLink)
	}
	return routes
}

func (f File) address(host *hostnet.Host, link *hostnet.Link, written hostnet.Word) {
	prefix, err := netip.ParsePrefix(written.Value)
	bare, _ := netip.ParseAddr(written.Value)
	if bare.IsValid() {
		prefix = netip.PrefixFrom(bare, bare.BitLen())
		f.guessedPrefix(host, link, written, bare)
	} else if err != nil {
		link.IP[hostnet.IPv4].Method, link.IP[hostnet.IPv6].Method = hostnet.Unstated, hostnet.Unstated
		return
	}
	ip := &link.IP[hostnet.FamilyOf(prefix.Addr())]
	if ip.Method == hostnet.Off {
		ip.Method = hostnet.Static
	}
	// For 0.0.0.0, systemd-networkd picks a free subnet.
	if bare.IsValid() || prefix.Addr().IsUnspecified() {
		ip.Unknown = true
		return
	}
	ip.Addresses = append(ip.Addresses, hostnet.Address{At: written.At, Prefix: prefix})
}

// guessedPrefix judges an address with no prefix length. That is harmless unless the guess cuts the link off.
func (f File) guessedPrefix(host *hostnet.Host, link *hostnet.Link, written hostnet.Word, address netip.Addr) {
	if f.HasTooManyFaults() {
		return
	}
	family := hostnet.FamilyOf(address)
	// Nothing else gives the link neighbours.
	isAlone := link.IP[family].Method == hostnet.Off && !slices.ContainsFunc(host.Routes, func(route hostnet.Route) bool {
		return route.OnLink || !route.Gateway.IsValid() || route.Gateway.IsLinkLocalUnicast()
	}) && len(f.list("Network", "Address"))+len(f.list("Address", "Address")) == 1
	isPhysical := !link.Name.IsSet() || hostnet.IsHardwareName(link.Name.Value) && link.Name.Value != "lo"
	isCutOff := isAlone && (len(host.Routes) > 0 || isPhysical)
	isOutside := func(route hostnet.Route) bool {
		return address.Is4() && !hostnet.Classful(address).Contains(route.Gateway)
	}

	found := f.Suspects(check.BadValue, written.At, "the Address "+say.Quote(written.Value)+" has no prefix length",
		"from systemd 253 it stands alone, as a /32 or /128, and earlier versions guess its subnet",
		"add the length of its subnet's prefix, as in "+hostnet.Classful(address).String())
	if address.Is4() {
		found.Hint = "add the length of its subnet's prefix, as in " + written.Value + "/24"
	}
	reach := f.On(check.BareAddressStandsAlone)
	switch {
	case isCutOff && slices.ContainsFunc(host.Routes, isOutside):
		found.Effect = "the gateway is outside the subnet that systemd-networkd guesses, and its route is never set"
	case isCutOff && reach.Extent != target.Nowhere:
		found.Reach = &reach
		found.Effect = "systemd-networkd gives it no subnet, so it reaches no neighbour and no gateway"
	default:
		found.Outcome = fault.Harmless
	}
}
