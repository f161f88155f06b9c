package install

import (
	"net/netip"
	"slices"

	"github.com/bootvet/bootvet/internal/program/hostnet"
)

// checkServices reports a host that looks for its router or its DNS server in the cluster, which is not there yet.
func (k *checker) checkServices() {
	holders := map[netip.Addr]*Host{}
	for _, h := range k.Hosts {
		for _, address := range h.Network.Addresses() {
			holders[address.Prefix.Addr()] = h
		}
	}
	isVIP := map[netip.Addr]bool{}
	for _, v := range k.allVIPs() {
		isVIP[v.IP()] = v.IP().IsValid() && k.managesVIPs()
	}
	// One wrong gateway is one mistake, however many hosts have it.
	judged := map[netip.Addr]bool{}
	for _, h := range k.Hosts {
		for _, route := range slices.Concat(h.Network.DefaultRoutes(hostnet.IPv4), h.Network.DefaultRoutes(hostnet.IPv6)) {
			other := holders[route.Gateway]
			// A host that is its own gateway has a fault in its network already.
			if other == nil || other.hasRouteVia(route.Gateway) || judged[route.Gateway] {
				continue
			}
			judged[route.Gateway] = true
			k.fail(Unreachable, route.GatewayAt,
				"the gateway "+route.Gateway.String()+" of "+h.String()+" is the address of "+other.String(),
				"that host is no router, so nothing beyond the subnet is reached", "write the router's address").unsure()
		}
		isOther := func(server hostnet.NameServer) bool { return !isVIP[server.IP] }
		if h.isAllStatic() && len(h.Network.NameServers) > 0 && !slices.ContainsFunc(h.Network.NameServers, isOther) {
			server := h.Network.NameServers[0]
			k.fail(Unreachable, server.At, "the DNS server "+server.IP.String()+" of "+h.String()+" is a virtual address of the cluster",
				"nothing answers there until the install is under way, so the host resolves no name",
				"write the address of a DNS server outside the cluster").unsure()
		}
	}
}

func (h *Host) hasRouteVia(gateway netip.Addr) bool {
	isVia := func(route hostnet.Route) bool { return route.Gateway == gateway }
	return slices.ContainsFunc(h.Network.DefaultRoutes(hostnet.FamilyOf(gateway)), isVia)
}
