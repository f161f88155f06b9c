package install

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

// managesVIPs reports whether the cluster's own hosts answer for its virtual addresses.
func (c *Cluster) managesVIPs() bool {
	return !c.UserNetworking && !c.UserBalancer && len(c.APIVIPs.List) > 0
}

func (c *Cluster) allVIPs() []Value { return slices.Concat(c.APIVIPs.List, c.IngressVIPs.List) }

func (k *checker) checkIP(v Value) {
	if v.Text() == "" || v.IP().IsValid() {
		return
	}
	hint := "write one IPv4 or IPv6 address"
	if prefix := v.prefix(); prefix.IsValid() {
		hint = "write " + prefix.Addr().String()
	}
	k.refuse(BadValue, v, v.Key+" "+say.Quote(v.Text())+" is not an IP address", hint)
}

func (k *checker) checkVIPs() {
	k.checkVIPsGiven()
	k.checkVIPList(k.APIVIPs)
	k.checkVIPList(k.IngressVIPs)
	if k.UserNetworking || k.UserBalancer {
		return
	}
	isAPIs := map[netip.Addr]bool{}
	for _, v := range k.APIVIPs.List {
		isAPIs[v.IP()] = v.IP().IsValid()
	}
	for _, v := range k.IngressVIPs.List {
		if isAPIs[v.IP()] {
			k.refuse(BadVIP, v, "the ingress VIP "+v.Text()+" is also the API VIP", "give each a free address of its own")
		}
	}
	holders := map[netip.Addr]string{}
	for _, h := range k.Hosts {
		for _, address := range h.Network.Addresses() {
			holders[address.Prefix.Addr()] = "address of " + h.String()
		}
		for _, family := range hostnet.Families {
			for _, route := range h.Network.DefaultRoutes(family) {
				holders[route.Gateway] = "gateway of " + h.String()
			}
		}
	}
	for _, v := range k.allVIPs() {
		if v.IP().IsValid() {
			k.checkVIP(v, holders[v.IP()])
		}
	}
}

func (k *checker) checkVIPsGiven() {
	api, ingress := k.APIVIPs, k.IngressVIPs
	const hint = "add apiVIPs and ingressVIPs, each with a free address in the machine network"
	switch {
	case k.UserNetworking && k.kind != "" && len(api.List) > 0:
		k.reject(BadVIP, api.List[0], "a virtual address is given, which a single node or user-managed networking cannot have",
			"remove the API's and the ingress's").unsureIf(k.kind != agentClusterInstall || k.isSingleNode())
	case k.UserNetworking || k.Platform == openStack || k.isSingleNode():
	case api.isAbsent() && ingress.isAbsent():
		if k.Platform == bareMetal || k.isAssisted() && (k.Platform != "" || k.ControlPlane.Known && k.kind != "") {
			// For bare metal the installer looks the cluster's names up in DNS.
			k.refuse(BadVIP, api.Value, "the cluster has no virtual addresses", hint).unsureIf(k.Platform == bareMetal ||
				k.Method == Hub)
		}
	case api.isAbsent() && len(ingress.List) > 0:
		k.refuse(BadVIP, ingress.List[0], "there is an ingress VIP, but none for the API", hint).unsureIf(k.Platform == bareMetal)
	case ingress.isAbsent() && len(api.List) > 0:
		k.refuse(BadVIP, api.List[0], "there is an API VIP, but none for ingress", hint).unsureIf(k.Platform == bareMetal)
	case k.isAssisted() && !api.Value.open && len(api.List)*len(ingress.List) > 0 && len(api.List) != len(ingress.List):
		k.reject(BadVIP, ingress.Value.Or(ingress.Single),
			fmt.Sprintf("the API has %s, and ingress %d", say.Count(len(api.List), "VIP"), len(ingress.List)),
			"give both one of each family").on("service-pairs-vips")
	}
}

func (k *checker) checkVIPList(vips VIPs) {
	seen := map[hostnet.Family]bool{}
	for _, v := range vips.List {
		k.checkIP(v)
		if !v.IP().IsValid() {
			continue
		}
		family := hostnet.FamilyOf(v.IP())
		if seen[family] {
			k.refuse(BadVIP, v, vips.Value.Key+" has a second "+family.String()+" address", "keep one of each family")
		}
		seen[family] = true
	}
	texts, known := vips.Value.texts()
	if single := vips.Single.Text(); single != "" && known && len(texts) > 0 && !slices.Contains(texts, single) {
		k.refuse(BadVIP, vips.Single, vips.Single.Key+" is not among the "+vips.Value.Key, "remove the older "+vips.Single.Key)
	}
	// The installer puts the IPv4 address first for oVirt and Nutanix.
	if len(vips.List) == 0 || !vips.List[0].IP().IsValid() || !k.Services.Whole || !k.Services.isDual() ||
		k.Platform == "ovirt" || k.Platform == "nutanix" {
		return
	}
	if primary := k.Services.List[0].family(); hostnet.FamilyOf(vips.List[0].IP()) != primary {
		// Some older installers sort two addresses.
		k.refuse(BadVIP, vips.List[0], fmt.Sprintf("the first of the %s is not %s, as the first service network is",
			vips.Value.Key, primary),
			"put the same family first in each list").unsureIf(len(vips.List) > 1)
	}
}

func (k *checker) checkVIP(v Value, holder string) {
	ip := v.IP()
	name := "the virtual address " + ip.String() + " in " + v.Key
	effect := "two machines answer for it, and the install does not finish"
	if k.isAssisted() {
		effect = waits("of the virtual addresses")
	}
	const hint = "choose a free address in the machine network"
	i := slices.IndexFunc(k.Machines.List, func(n Network) bool { return n.Prefix.Contains(ip) })
	switch {
	case holder != "":
		k.fail(BadVIP, v.At(), name+" is also the "+holder, effect, hint)
	case ip == k.RendezvousIP.IP():
		k.fail(BadVIP, v.At(), name+" is also the rendezvousIP, which is a host's own", effect, hint)
	case i >= 0 && ip.Is4() && ip == broadcast(k.Machines.List[i].Prefix):
		k.fail(BadVIP, v.At(), name+" is the broadcast address of "+k.Machines.List[i].Prefix.String(),
			"no machine can answer for it", hint)
	case i >= 0 && ip.Is4() && ip == k.Machines.List[i].Prefix.Addr():
		k.fail(BadVIP, v.At(), name+" is the address of the network itself", "no machine can answer for it", hint).unsure()
	case i >= 0 || !k.Machines.Whole || !k.isAssisted() && !lists.Get("platforms.vips-in-machine-network").Has(k.Platform):
	case k.Machines.Defaulted:
		k.refuse(BadVIP, k.Machines.Value, "the virtual addresses are outside "+k.Machines.String(),
			"add the hosts' subnet as networking.machineNetwork")
	default:
		k.refuse(BadVIP, v, name+" is outside "+k.Machines.String(), hint)
	}
}

// broadcast returns the last address of an IPv4 network.
func broadcast(network netip.Prefix) netip.Addr {
	address := network.Addr().As4()
	binary.BigEndian.PutUint32(address[:], binary.BigEndian.Uint32(address[:])|math.MaxUint32>>network.Bits())
	return netip.AddrFrom4(address)
}
