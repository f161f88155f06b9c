package nmstate

import (
	"net/netip"
	"strconv"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// readIP reads an interface's ipv4 or ipv6 section.
func (r *reader) readIP(e *entry, family hostnet.Family) {
	given := e.tree.Field(family.Key())
	section := given.Value
	ip := &e.IP[family]
	if !section.IsSet() && !section.HasUnknown() {
		if !e.Amends && !e.Unknown {
			ip.Method = hostnet.Off
		}
		return
	}
	ip.At = given.Key.Span()
	for _, address := range section.Get("address").List() {
		r.readAddress(ip, address, family)
	}
	ip.Unknown = ip.Unknown || section.Get("address").IsSet() && !section.Get("address").Is(source.List)
	r.host.Unknown = r.host.Unknown || ip.Unknown
	ip.Method = methodOf(e, section)
	enabled := section.Get("enabled")
	switch {
	case enabled.IsFalse() && len(ip.Addresses) > 0:
		f := r.drop(hostnet.FamilyOff, enabled.Span(), e.String()+" has an address, and "+family.String()+" is not enabled",
			"NMState drops the address", "write enabled: true, or remove the address")
		f.Outcome = fault.Harmless
		ip.Addresses = nil
	case enabled == nil && !section.Unknown && !e.Unknown && !e.Down:
		r.checkNotEnabled(e, family)
	}
	if family == hostnet.IPv6 {
		r.checkIPv6(e, section)
	} else if autoconf := section.Field("autoconf"); autoconf.Key != nil {
		r.refuse(check.UnknownKey, autoconf.Key.Span(), "autoconf is not allowed in ipv4", "remove it").Doubted(r.host.Doubt)
	}
}

// methodOf returns the method that a section is meant to have, even if it forgets to enable the family.
func methodOf(e *entry, section *source.Node) hostnet.Method {
	enabled, dhcp, autoconf, addresses := section.Get("enabled"), section.Get("dhcp"), section.Get("autoconf"), section.Get("address")
	switch {
	case enabled.IsFalse():
		return hostnet.Off
	case dhcp.IsTrue() || autoconf.IsTrue():
		return hostnet.Dynamic
	case section.Unknown || enabled.HasUnknown() || dhcp.HasUnknown() || autoconf.HasUnknown():
		return hostnet.Unstated
	case e.Amends && (dhcp == nil || addresses == nil):
		return hostnet.Unstated
	case len(addresses.List()) > 0 || addresses.HasUnknown():
		return hostnet.Static
	case e.Unknown:
		return hostnet.Unstated
	}
	return hostnet.Off
}

func (r *reader) readAddress(ip *hostnet.IP, item *source.Node, family hostnet.Family) {
	written, length := item.Get("ip"), item.Get("prefix-length")
	if isKnown(item.Get("valid-life-time")) && item.Get("valid-life-time").Value != "forever" {
		// It was leased, and comes from the output of nmstatectl show.
		return
	}
	address, ok := r.parseAddress(written, "write the address alone, and its subnet as prefix-length")
	bits, hasLength := length.Int()
	switch {
	case !ok:
	case hostnet.FamilyOf(address) != family:
		r.refuse(check.BadValue, written.Span(), say.Quote(written.Value)+" is not an "+family.String()+" address",
			"move it to the "+hostnet.FamilyOf(address).Key()+" section").Doubted(r.host.Doubt)
	case !hasLength || bits < 0 || bits > 255:
		// The schema has spoken.
	case bits > int64(family.Bits()):
		r.refuse(check.BadValue, length.Span(),
			"the prefix-length "+length.Value+" is too long for an "+family.String()+" address",
			"write at most "+strconv.Itoa(family.Bits()))
	case family == hostnet.IPv6 && address.IsLinkLocalUnicast():
		// NMState leaves these to the kernel.
		return
	default:
		ip.Addresses = append(ip.Addresses, hostnet.Address{At: written.Span(), Prefix: netip.PrefixFrom(address, int(bits))})
		return
	}
	ip.Unknown = true
}

// parseAddress reads a bare IP address, and records a fault if a known value is none. The hint is for one with a prefix.
func (r *reader) parseAddress(n *source.Node, hint string) (netip.Addr, bool) {
	if !isKnown(n) {
		return netip.Addr{}, false
	}
	if address, ok := hostnet.ParseAddress(n.Value); ok {
		return address, true
	}
	if _, err := netip.ParsePrefix(n.Value); err != nil {
		hint = "correct the address"
	}
	r.refuse(check.BadValue, n.Span(), say.Quote(n.Value)+" is not an IP address", hint)
	return netip.Addr{}, false
}

// checkNotEnabled is for a section without enabled, which on a new interface is false.
func (r *reader) checkNotEnabled(e *entry, family hostnet.Family) {
	ip := e.IP[family]
	isNew := !e.Amends || e.Parent.IsSet() || len(e.Ports) > 0 && e.Kind != hostnet.Bond
	if isNew && (ip.Method == hostnet.Dynamic || len(ip.Addresses) > 0) {
		r.drop(hostnet.FamilyOff, ip.At,
			"the "+family.Key()+" section of "+e.String()+" lacks enabled, which on a new interface is false",
			"the interface gets no "+family.String()+" address, and NMState refuses a route that needs one", "add enabled: true")
	}
}

// smallestIPv6MTU is the least that IPv6 runs on.
const smallestIPv6MTU = 1280

func (r *reader) checkIPv6(e *entry, section *source.Node) {
	if !section.Get("enabled").IsTrue() || e.Down {
		return
	}
	if mtu, known := e.tree.Get("mtu").Int(); known && mtu < smallestIPv6MTU {
		r.refuse(check.BadValue, e.MTU.At, "the mtu "+e.MTU.Value+" is too small for IPv6",
			"write at least 1280, or turn IPv6 off")
	}
	dhcp, autoconf, token := section.Get("dhcp"), section.Get("autoconf"), section.Get("token")
	if autoconf.IsTrue() && (dhcp.IsFalse() || dhcp == nil && !e.Amends) {
		r.unsupported(autoconf.Span(), "autoconf is on without dhcp",
			"write dhcp: true, which asks a server only if the router says so")
	}
	if autoconf.IsFalse() && isKnown(token) && !isOneOf(token, "", "::") {
		r.refuse(check.BadValue, token.Span(), "a token needs autoconf", "write autoconf: true, or remove the token")
	}
}
