package ifcfg

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

const protocols table.Words = "none static dhcp bootp autoip shared"

func (r *reader) addressing() {
	protocol, v4 := r.values["BOOTPROTO"], &r.link.IP[hostnet.IPv4]
	r.link.IP[hostnet.IPv6].Method = hostnet.Off
	if r.isOn("IPV6INIT", false) {
		r.link.IP[hostnet.IPv6].Method = hostnet.Unstated
	}
	v4.At = protocol.At
	switch {
	case protocol.IsKnown() && !protocols.HasFold(protocol.Value):
		r.refuse(check.BadValue, protocol.At, say.Quote(protocol.Value)+" is not a valid value of BOOTPROTO",
			"write dhcp, or none for a static address")
		return
	case r.is("BOOTPROTO", "dhcp") || r.is("BOOTPROTO", "bootp"):
		v4.Method = hostnet.Dynamic
	case protocol.Unknown:
		return
	case r.is("BOOTPROTO", "autoip") || r.is("BOOTPROTO", "shared"):
	case len(r.numbered("IPADDR")) == 0:
		v4.Method = hostnet.Off
		return
	default:
		v4.Method = hostnet.Static
	}
	r.addresses(v4)
	r.nameServers()
}

// address returns the value of a key, and refuses one that is not an IPv4 address.
func (r *reader) address(key string) (netip.Addr, bool) {
	written := r.values[key]
	address, err := netip.ParseAddr(strings.TrimSpace(written.Value))
	// libnm has read numbers with a leading zero as octal in some versions.
	isDoubtful := strings.Contains("."+written.Value, ".0") && strings.Trim(written.Value, digits+".") == ""
	if written.IsKnown() && !address.Is4() && !isDoubtful {
		r.refuse(check.BadValue, written.At, say.Quote(written.Value)+" is not a valid value of "+key,
			"write one IPv4 address alone; the length of a prefix goes in PREFIX")
	}
	return address, err == nil && address.Is4()
}

// addresses reads IPADDR, then IPADDR0 and on, up to the first gap after IPADDR1.
func (r *reader) addresses(ip *hostnet.IP) {
	for i := -1; !r.isRefused; i++ {
		number := strings.TrimPrefix(strconv.Itoa(i), "-1")
		written := r.values["IPADDR"+number]
		if !written.IsSet() && i > 1 {
			return
		} else if !written.IsSet() {
			continue
		}
		address, isAddress := r.address("IPADDR" + number)
		if len(r.host.Routes) == 0 {
			r.gateway("GATEWAY" + number)
		}
		bits, isKnown := r.prefixLength(number, address)
		if !isAddress || !isKnown || r.link.Unknown {
			ip.Unknown = true
			continue
		}
		ip.Addresses = append(ip.Addresses, hostnet.Address{At: written.At, Prefix: netip.PrefixFrom(address, bits)})
	}
}

func (r *reader) gateway(key string) {
	if gateway, ok := r.address(key); ok && r.isOn("DEFROUTE", true) {
		at := r.values[key].At
		r.host.Routes = []hostnet.Route{{At: at, To: hostnet.IPv4.Everywhere(), Gateway: gateway, GatewayAt: at, Link: r.link}}
	}
}

func (r *reader) prefixLength(number string, address netip.Addr) (bits int, isKnown bool) {
	written := r.values["PREFIX"+number]
	switch {
	case written.IsSet():
		bits, err := strconv.Atoi(strings.TrimSpace(written.Value))
		isKnown = err == nil && bits >= 0 && bits <= hostnet.IPv4.Bits()
		if !isKnown && !written.Unknown {
			r.refuse(check.BadValue, written.At, say.Quote(written.Value)+" is not a valid value of PREFIX"+number,
				"write a number up to 32; a mask goes in NETMASK"+number)
		}
		return bits, isKnown
	case r.values["NETMASK"+number].IsSet():
		if mask, ok := r.address("NETMASK" + number); ok {
			return hostnet.MaskLength(mask), true
		}
		return 0, false
	}
	return hostnet.Classful(address).Bits(), true
}

// nameServers reads DNS1 and on, up to the first gap.
func (r *reader) nameServers() {
	read := map[string]bool{}
	for i := 1; r.values["DNS"+strconv.Itoa(i)].IsSet() && !r.is("BOOTPROTO", "shared"); i++ {
		key := "DNS" + strconv.Itoa(i)
		written := r.values[key]
		read[key] = true
		if server, err := netip.ParseAddr(written.Value); err == nil {
			r.host.NameServers = append(r.host.NameServers, hostnet.NameServer{At: written.At, IP: server})
		} else if strings.ContainsAny(strings.TrimSpace(written.Value), " ,") {
			r.refuse(check.BadValue, written.At, say.Quote(written.Value)+" is not the address of a DNS server",
				"write one in DNS1, and the next in DNS2")
		}
	}
	for _, key := range r.numbered("DNS") {
		if !read[key] && !r.link.Unknown && !r.isRefused && !r.HasTooManyFaults() {
			r.Skips(check.NoEffect, r.values[key].At, key+" is not in the row DNS1, DNS2 and so on",
				"number the servers from 1, with no gap")
		}
	}
}
