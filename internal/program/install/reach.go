package install

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

// This file is about whether a host with static addresses can reach the others, and what lies beyond them.

func (h *Host) hasGateway(family hostnet.Family) bool {
	return slices.ContainsFunc(h.Network.DefaultRoutes(family), func(r hostnet.Route) bool { return !r.GatewayAt.IsZero() })
}

// staticFamilies returns the families of which the host has addresses, and only static ones.
func (h *Host) staticFamilies() (families []hostnet.Family) {
	for _, family := range hostnet.Families {
		if h.isStatic(family) && len(h.addresses(family)) > 0 {
			families = append(families, family)
		}
	}
	return families
}

// isAllStatic reports whether the host has addresses, and learns nothing from DHCP or a router.
func (h *Host) isAllStatic() bool {
	return h.isStatic(hostnet.IPv4) && h.isStatic(hostnet.IPv6) && len(h.staticFamilies()) > 0
}

// isOnMachineNetwork tells a host's main network from a further one, beside a link that is left to DHCP.
func (c *Cluster) isOnMachineNetwork(h *Host) bool {
	return slices.ContainsFunc(c.Machines.List, func(n Network) bool { return h.isIn(n.Prefix) })
}

func (k *checker) checkRoutes(h *Host) {
	// With no cluster, the NMStateConfig may be a sample.
	isStray := k.Config.Node == nil && k.AgentConfig.Node == nil && k.Spec.Node == nil
	hasAny := h.hasGateway(hostnet.IPv4) || h.hasGateway(hostnet.IPv6)
	for _, family := range h.staticFamilies() {
		if h.hasGateway(family) {
			continue
		}
		at := h.addresses(family)[0].At
		hint := "add a route to " + family.Everywhere().String() + " with a next-hop-address and a next-hop-interface"
		isNeeded := k.Services.has(family)
		if !hasAny && k.isAssisted() && (h.isAllStatic() || isNeeded) {
			k.fail(Unreachable, h.NetworkConfig.At(), h.String()+" has static addresses, and no default route with a gateway",
				waits("has-default-route"), hint).unsureIf(!h.isAllStatic() || isStray)
			break
		}
		if isNeeded {
			k.fail(Unreachable, at, fmt.Sprintf("%s has no default route for %s, which the cluster uses", h, family),
				"the network plugin finds no gateway, and the node stays NotReady", hint).unsure()
		}
	}
	if h.isAllStatic() && len(h.Network.NameServers) == 0 && !isStray {
		k.fail(Unreachable, h.NetworkConfig.Get("interfaces").At(), h.String()+" has static addresses, and no DNS server",
			"it resolves neither the registry's name nor the cluster's", "add dns-resolver.config.server").unsure()
	}
}

// checkSubnets reports two links of a host in one subnet, of a family that the cluster uses.
func (k *checker) checkSubnets(h *Host) {
	type subnet struct {
		link *hostnet.Link
		hostnet.Address
	}
	var subnets []subnet
	for link, address := range h.Network.Addresses() {
		ip := address.Prefix.Addr()
		if !ip.IsLinkLocalUnicast() && !ip.IsLoopback() && (!k.Services.Whole || k.Services.has(hostnet.FamilyOf(ip))) {
			subnets = append(subnets, subnet{link, address})
		}
	}
	// In this order, a subnet that overlaps an earlier one overlaps the widest that is still open.
	slices.SortStableFunc(subnets, func(a, b subnet) int {
		return cmp.Or(a.Prefix.Masked().Addr().Compare(b.Prefix.Masked().Addr()), a.Prefix.Bits()-b.Prefix.Bits())
	})
	var widest subnet
	for _, each := range subnets {
		if !widest.Prefix.Overlaps(each.Prefix) {
			widest = each
		} else if each.link != widest.link {
			k.fail(Unreachable, each.At, fmt.Sprintf("%s of %s has %s, whose subnet overlaps that of %s", each.link, h,
				each.Prefix, widest.link),
				waits("non-overlapping-subnets"), "put each interface in a subnet of its own, or bond the two")
		}
	}
}

// checkMTUs compares the links on which the hosts reach each other.
func (k *checker) checkMTUs() {
	var first hostnet.Word
	var firstHost *Host
	for _, h := range k.Hosts {
		for link, address := range h.Network.Addresses() {
			switch {
			case !link.MTU.IsKnown() || len(k.Machines.List) == 0 || !k.Machines.List[0].Prefix.Contains(address.Prefix.Addr()):
			case firstHost == nil:
				first, firstHost = link.MTU, h
			case h != firstHost && link.MTU.Value != first.Value:
				k.warn(Unreachable, link.MTU.At, fmt.Sprintf("%s has an MTU of %s in the machine network, and %s one of %s",
					h, say.Value(link.MTU.Value), firstHost, say.Value(first.Value)),
					"large packets between the two are lost", "give every host the same MTU")
			}
		}
	}
}

// checkMembership holds the hosts' static addresses against the machine networks, as the assisted service does.
func (k *checker) checkMembership() {
	if !k.isAssisted() {
		return
	}
	for _, family := range hostnet.Families {
		networks := k.Machines.of(family)
		if !k.Machines.Whole || len(networks) != 1 {
			continue
		}
		network := networks[0]
		subnets := k.subnetsOfVIPs(family)
		if len(subnets) == 0 {
			subnets = []netip.Prefix{network.Prefix}
		}
		var judged, outside []*Host
		for _, h := range k.Hosts {
			if !k.isComparable(h, family) {
				continue
			}
			judged = append(judged, h)
			if !slices.ContainsFunc(subnets, h.isIn) {
				outside = append(outside, h)
			}
		}
		k.reportOutside(network, subnets[0], outside, len(outside) == len(judged))
		if k.managesVIPs() && len(outside) == 0 {
			k.checkPrefixLengths(network, judged)
		}
	}
}

// isComparable reports whether all of a host's addresses of the family are known, and nothing else explains that it has none.
func (k *checker) isComparable(h *Host, family hostnet.Family) bool {
	// A hub adds a single node's workers after the install.
	isLater := k.Method == Hub && k.isSingleNode() && len(k.Hosts) > 1 && h.Role != Master
	return h.isStatic(family) && !isLater && (len(h.addresses(family)) > 0 || len(h.NetworkFaults) == 0)
}

// subnetsOfVIPs returns the hosts' subnets that hold the API's virtual address. The service takes one for the machine network.
func (k *checker) subnetsOfVIPs(family hostnet.Family) (subnets []netip.Prefix) {
	vip := k.apiVIP(family)
	if !k.managesVIPs() || !vip.IP().IsValid() {
		return nil
	}
	for _, h := range k.Hosts {
		for _, address := range h.addresses(family) {
			if subnet := address.Prefix.Masked(); subnet.Contains(vip.IP()) && !slices.Contains(subnets, subnet) {
				subnets = append(subnets, subnet)
			}
		}
	}
	return subnets
}

func (c *Cluster) apiVIP(family hostnet.Family) Value {
	for _, v := range c.APIVIPs.List[:min(len(c.APIVIPs.List), len(hostnet.Families))] {
		if v.IP().IsValid() && hostnet.FamilyOf(v.IP()) == family {
			return v
		}
	}
	return Value{}
}

// mustBelong reports whether the service wants the host in every machine network.
func (k *checker) mustBelong(h *Host) bool {
	return !k.UserNetworking || k.isSingleNode() || k.Method == Agent && h == k.rendezvous
}

func (k *checker) reportOutside(network Network, subnet netip.Prefix, outside []*Host, isAll bool) {
	const validation = "belongs-to-machine-cidr"
	family := network.family()
	if isAll && slices.ContainsFunc(outside, k.mustBelong) && len(outside[0].addresses(family)) > 0 &&
		(len(outside) > 1 || k.Machines.Defaulted) {
		k.fail(OutsideNetwork, network.Value.At(), "no host has an address in "+k.Machines.only(network).String(),
			waits(validation), "write the hosts' subnet as the machineNetwork: "+outside[0].addresses(family)[0].Prefix.Masked().String())
		return
	}
	for _, h := range outside {
		addresses := h.addresses(family)
		// A hub adds hosts to a cluster that runs, and then does not compare them.
		mayBeLater := k.Method == Hub && h.Role != Master && !k.isSingleNode() && !k.hasOnlyFirstHosts()
		switch {
		case len(addresses) == 0 && (k.mustBelong(h) || k.Services.has(family)):
			k.fail(OutsideNetwork, h.NetworkConfig.At(),
				fmt.Sprintf("%s has no %s address, but the cluster has the machine network %s", h, family, network.Prefix),
				waits(validation), "give it an address in each machine network").unsureIf(mayBeLater || !k.mustBelong(h))
		case len(addresses) > 0 && k.mustBelong(h):
			k.fail(OutsideNetwork, addresses[0].At,
				fmt.Sprintf("%s has %s, which is outside the machine network %s", h, addresses[0].Prefix.Addr(), subnet),
				waits(validation), "give it an address in that network, or correct machineNetwork").unsureIf(mayBeLater)
		}
	}
}

// hasOnlyFirstHosts reports whether a count of its own says that every host is there for the install.
func (k *checker) hasOnlyFirstHosts() bool {
	size, known := k.size()
	return k.kind == agentClusterInstall && known && int64(len(k.Hosts)) <= size
}

// checkPrefixLengths is for hosts that are in the machine network, but whose subnets are not that network.
func (k *checker) checkPrefixLengths(network Network, hosts []*Host) {
	var odd []hostnet.Address
	for _, h := range hosts {
		if address, found := h.addressIn(network.Prefix); found && address.Prefix.Masked() != network.Prefix {
			odd = append(odd, address)
		}
	}
	vip := k.apiVIP(network.family())
	isOther := func(a hostnet.Address) bool { return a.Prefix.Masked() != odd[0].Prefix.Masked() }
	switch {
	case len(odd) == 0:
	case len(odd) == len(k.Hosts) && network.Prefix.Contains(vip.IP()) && len(k.subnetsOfVIPs(network.family())) == 0:
		k.fail(OutsideNetwork, vip.At(),
			fmt.Sprintf("the API VIP %s is in no host's subnet, such as %s", vip.IP(),
				odd[0].Prefix.Masked()),
			waits("machine-cidr-equals-to-calculated-cidr"),
			fmt.Sprintf("give the hosts the prefix length of machineNetwork, which is %d", network.Prefix.Bits()))
	case len(odd) == len(hosts) && !slices.ContainsFunc(odd, isOther):
		k.warn(OutsideNetwork, network.Value.At(),
			fmt.Sprintf("machineNetwork is %s, but the hosts' subnet is %s", network.Prefix, odd[0].Prefix.Masked()),
			"the service takes the hosts' subnet in its place", "write the same prefix length in both").Outcome = fault.Harmless
	default:
		for _, address := range odd {
			k.fail(OutsideNetwork, address.At,
				fmt.Sprintf("%s has another prefix length than the machine network %s", address.Prefix, network.Prefix),
				"the hosts do not agree on their subnet, and may never become ready",
				fmt.Sprintf("write the prefix-length %d", network.Prefix.Bits())).unsure()
		}
	}
}
