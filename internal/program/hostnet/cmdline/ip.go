package cmdline

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

const methods table.Words = "none off dhcp single-dhcp dhcp6 auto6 link6 auto on any ibft fw"

const ipForm = "write ip=ADDRESS::GATEWAY:MASK:HOSTNAME:INTERFACE:none, with each IPv6 address in brackets"

// methodOf returns the plain name of a method, or "" if it is none.
func methodOf(text string) string {
	var parts []string
	for part := range strings.SplitSeq(text, ",") {
		switch part {
		case "off":
			part = "none"
		case "single-dhcp":
			part = "dhcp"
		case "auto6":
			part = "dhcp6"
		case "on", "any":
			part = "auto"
		case "fw":
			part = "ibft"
		case "":
			continue
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	switch joined := strings.Join(slices.Compact(parts), ","); {
	case text == "" || joined == "dhcp,dhcp6" || joined == "auto,dhcp6":
		return "auto"
	case methods.Has(joined):
		return joined
	}
	return ""
}

// ipFields are those of the long form of ip=.
type ipFields struct{ address, peer, gateway, mask, device, method source.Span }

func (r *reader) ip(a argument) {
	var f ipFields
	first := a.next(':')
	if a.rest.String() == "" {
		f.method = first
	} else if second := a.next(':'); second.String() != "" && methodOf(second.String()) != "" {
		f.device, f.method = first, second
	} else {
		f = ipFields{address: first, peer: second, gateway: a.next(':'), mask: a.next(':')}
		a.next(':')
		f.device, f.method = a.next(':'), a.next(':')
	}
	if _, _, ok := hostnet.ParsePrefix(f.address.String()); !ok && f.address.String() != "" {
		r.dropAddress(a, f)
		return
	}
	if f.peer.String() != "" {
		r.drop(a, f.peer, check.Show(f.peer)+" stands in the second field of ip=, which is for a peer", ignoresField, ipForm)
	}
	method := methodOf(f.method.String())
	if method == "ibft" {
		// The firmware has the settings.
		r.Unknown = true
		return
	}
	p := r.profile(a, f.device)
	p.isStated = true
	r.addAddress(a, p, f)
	p.setMethod(method)
	if gateway, ok := hostnet.ParseAddress(f.gateway.String()); ok {
		family := hostnet.FamilyOf(gateway)
		p.gateways[family] = hostnet.Route{At: f.gateway, To: family.Everywhere(), Gateway: gateway, GatewayAt: f.gateway, Link: p.Link}
	} else if f.gateway.String() != "" {
		r.drop(a, f.gateway, check.Show(f.gateway)+" is not the address of a gateway", ignoresField, ipForm)
	}
	if methods.Has(f.device.String()) && f.method.String() == "" {
		r.drop(a, f.device, check.Show(f.device)+" stands in the field of ip= that names the interface",
			"NetworkManager waits for a device of that name", ipForm)
	}
	// An unknown method counts as auto, which leaves a static address as it is.
	if method == "" && (f.address.String() == "" || f.method.String() != "static") {
		r.drop(a, f.method, check.Show(f.method)+" is not a method of ip=", "NetworkManager takes it for auto",
			"write dhcp, dhcp6 or none; for a static address, "+ipForm)
	}
	r.lastFields(a, p)
}

func (r *reader) dropAddress(a argument, f ipFields) {
	if hostnet.IsHardwareName(f.address.String()) || hostnet.IsVirtualName(f.address.String()) {
		r.drop(a, f.peer.Or(f.address), check.Show(f.peer)+" is not a method of ip=", ignoresArgument,
			check.Suggest(methods, f.peer.String()))
		return
	}
	r.drop(a, f.address, check.Show(f.address)+" is not an address", ignoresArgument, ipForm)
}

func (r *reader) addAddress(a argument, p *profile, f ipFields) {
	prefix, hasLength, ok := hostnet.ParsePrefix(f.address.String())
	if !ok {
		if f.mask.String() != "" {
			r.drop(a, f.mask, "the mask "+check.Show(f.mask)+" goes with no address", ignoresField, ipForm)
		}
		return
	}
	address := prefix.Addr()
	bits, err := strconv.Atoi(f.mask.String())
	if mask, isMask := hostnet.ParseAddress(f.mask.String()); isMask && mask.Is4() && address.Is4() {
		bits, err = hostnet.MaskLength(mask), nil
	}
	if err == nil && bits >= 0 && bits <= address.BitLen() {
		prefix = netip.PrefixFrom(address, bits)
	} else {
		if !hasLength || f.mask.String() != "" {
			prefix = hostnet.Classful(address)
		}
		if f.mask.String() != "" {
			r.drop(a, f.mask, check.Show(f.mask)+" is neither a netmask nor the length of a prefix",
				"NetworkManager takes the address as "+prefix.String(), ipForm)
		}
	}
	ip := &p.IP[hostnet.FamilyOf(address)]
	ip.Method = hostnet.Static
	ip.Addresses = append(ip.Addresses, hostnet.Address{At: f.address, Prefix: prefix})
}

func (p *profile) setMethod(method string) {
	v4, v6 := &p.IP[hostnet.IPv4], &p.IP[hostnet.IPv6]
	unlessStatic := func(ip *hostnet.IP, method hostnet.Method) {
		if len(ip.Addresses) == 0 {
			ip.Method = method
		}
	}
	switch method {
	case "none":
		unlessStatic(v4, hostnet.Off)
		unlessStatic(v6, hostnet.Off)
	case "dhcp":
		v4.Method = hostnet.Dynamic
		unlessStatic(v6, hostnet.Dynamic)
	case "dhcp6":
		v6.Method = hostnet.Dynamic
		unlessStatic(v4, hostnet.Off)
	case "link6":
		v6.Method = hostnet.Off
		unlessStatic(v4, hostnet.Off)
	}
}

// lastFields reads two DNS servers, or else an MTU and a MAC address.
func (r *reader) lastFields(a argument, p *profile) {
	field := a.next(':')
	server, isServer := hostnet.ParseAddress(field.String())
	if !isServer {
		r.mtu(a, p, field, "is neither a DNS server nor an MTU")
		return
	}
	p.servers = append(p.servers, hostnet.NameServer{At: field, IP: server})
	field = a.next(':')
	server, isServer = hostnet.ParseAddress(field.String())
	if isServer {
		p.servers = append(p.servers, hostnet.NameServer{At: field, IP: server})
	} else if field.String() != "" {
		r.drop(a, field, check.Show(field)+" is not the address of a DNS server", ignoresField, "correct it, or remove it")
	}
	r.dropRest(a)
}

func (r *reader) mtu(a argument, p *profile, field source.Span, otherwise string) {
	if check.IsDigits(field.String()) {
		p.MTU = word(field)
	} else if field.String() != "" {
		r.drop(a, field, check.Show(field)+" "+otherwise, ignoresField, "correct it, or count the colons before it")
	}
}

// verifyIP looks for what is of a family that cannot have it.
func (p *profile) verifyIP() {
	for _, family := range hostnet.Families {
		ip, gateway := p.IP[family], p.gateways[family]
		if gateway.Gateway.IsValid() && len(ip.Addresses) == 0 {
			p.refuse(hostnet.FamilyOff, gateway.At,
				"the gateway "+gateway.Gateway.String()+" goes with no "+family.String()+" address", ipForm)
		}
	}
	for _, server := range p.servers {
		if family := hostnet.FamilyOf(server.IP); p.IP[family].Method == hostnet.Off {
			p.refuse(hostnet.FamilyOff, server.At,
				"the DNS server "+server.IP.String()+" is "+family.String()+", which is off on "+p.String(),
				"name it in a nameserver= of its own, or remove it")
		}
	}
}

// dropAddresses is for a port, whose controller has the addresses.
func (r *reader) dropAddresses(p *profile) {
	for _, family := range hostnet.Families {
		for _, address := range p.IP[family].Addresses {
			r.Faults = append(r.Faults, fault.Fault{
				Code: hostnet.Conflict, At: address.At, Outcome: fault.Unintended,
				Message: p.String() + " is a port, and has an address", Effect: ignoresField,
				Hint: "give the address to " + p.Controller.Value,
			})
		}
		p.IP[family] = hostnet.IP{At: p.At, Method: hostnet.Off}
		p.gateways[family] = hostnet.Route{}
	}
	p.routes, p.servers = nil, nil
}
