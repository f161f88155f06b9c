package install

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

const (
	ovn = "OVNKubernetes"
	sdn = "OpenShiftSDN"
)

func (k *checker) checkNetworks() {
	for _, networks := range []Networks{k.Machines, k.Pods, k.Services} {
		for _, v := range networks.malformed {
			if v.IsAbsent() {
				k.refuse(BadNetwork, v, "this item of "+networks.Value.Key+" has no cidr", "write it as in - cidr: 192.0.2.0/24")
			} else {
				k.refuse(BadNetwork, v, say.Quote(v.Text())+" is not the CIDR of a subnet",
					"write an address and a prefix length, such as 192.0.2.0/24")
			}
		}
		for i, network := range networks.List {
			k.checkHostBits(network)
			k.checkOverlap(networks.only(networks.List[:i]...), networks.only(network))
		}
		k.checkReserved(networks)
	}
	k.checkOverlap(k.Machines, k.Pods)
	k.checkOverlap(k.Machines, k.Services)
	k.checkOverlap(k.Pods, k.Services)
	k.checkSizes()
	k.checkShares()
	k.checkPlugin()
	mtu := k.Networking.Get("clusterNetworkMTU")
	if n, _ := mtu.Node.Int(); n != 0 && k.Platform != "" && k.Platform != aws {
		k.refuse(BadNetwork, mtu, "clusterNetworkMTU is only for platform aws",
			"remove it; the pods' MTU follows from that of the hosts")
	}
}

func (k *checker) checkHostBits(network Network) {
	written := network.Value.prefix()
	if written.IsValid() && written != network.Prefix {
		k.refuse(BadNetwork, network.Value, written.String()+" has host bits set, and so is not a network's address",
			"write "+network.Prefix.String())
	}
}

// checkOverlap blames the later of two networks, unless that is a default.
func (k *checker) checkOverlap(earlier, later Networks) {
	if later.Defaulted {
		earlier, later = later, earlier
	}
	for _, network := range later.List {
		i := slices.IndexFunc(earlier.List, func(other Network) bool { return other.Prefix.Overlaps(network.Prefix) })
		if i >= 0 {
			other := earlier.only(earlier.List[i])
			k.refuse(BadNetwork, network.Value, fmt.Sprintf("%s %s overlaps %s", later.Value.Key, network.Prefix, other),
				"give each a range of its own")
		}
	}
}

// checkReserved is for the subnets that OVN-Kubernetes uses inside each node.
func (k *checker) checkReserved(networks Networks) {
	if !k.usesPlugin(ovn) {
		return
	}
	join := k.Networking.Get("ovnKubernetesConfig", "ipv4", "internalJoinSubnet")
	for i, cidr := range slices.Collect(lists.Get("ovn.subnets").All()) {
		reserved := netip.MustParsePrefix(cidr)
		if i == 0 && join.IsGiven() {
			reserved = join.prefix()
		}
		for _, network := range networks.List {
			if !network.Prefix.Overlaps(reserved) {
				continue
			}
			message := fmt.Sprintf("%s %s overlaps %s, which OVN-Kubernetes keeps for itself", networks.Value.Key, network.Prefix,
				reserved)
			k.refuse(BadNetwork, network.Value, message, "choose another range").onlyOn("checks-ovn-subnets")
			if i == 0 {
				k.fail(BadNetwork, network.Value.At(), message,
					"the network operator does not start, unless a manifest moves that subnet",
					"choose another range").unsure()
			}
		}
	}
}

// usesPlugin reports whether the cluster surely has the network plugin. OVN-Kubernetes is the default wherever that matters.
func (k *checker) usesPlugin(name string) bool {
	return strings.EqualFold(k.networkType(), name) || name == ovn && k.networkTypeValue().IsAbsent()
}

// The least numbers of host bits that the assisted service wants in a network.
const (
	leastPodBits        = 7
	leastMachineBits    = 4
	leastSingleNodeBits = 1
)

func (k *checker) checkSizes() {
	widest := [...]int{hostnet.IPv4: 12, hostnet.IPv6: 108}
	for _, network := range k.Services.List {
		if network.Prefix.Bits() < widest[network.family()] {
			k.refuse(BadNetwork, network.Value, "the service network "+network.Prefix.String()+" is too large",
				"use a /16 for IPv4, and a /112 for IPv6").on("checks-service-size")
		}
	}
	if !k.isAssisted() {
		return
	}
	atLeast := func(networks Networks, bits int) {
		for _, network := range networks.List {
			if longest := network.family().Bits() - bits; network.Prefix.Bits() > longest {
				k.reject(BadNetwork, network.Value, networks.Value.Key+" "+network.Prefix.String()+" is too small",
					fmt.Sprintf("use a /%d or a wider one", longest))
			}
		}
	}
	atLeast(k.Services, leastPodBits)
	if k.ControlPlane.Known && !k.isSingleNode() && !k.UserBalancer {
		atLeast(k.Machines, leastMachineBits)
	} else {
		atLeast(k.Machines, leastSingleNodeBits)
	}
}

// checkShares judges the part of the pod network that each node gets.
func (k *checker) checkShares() {
	if !k.usesPlugin(ovn) && !k.usesPlugin(sdn) {
		return
	}
	const ipv6Share = 64
	var first int64
	for _, network := range k.Pods.List {
		v := network.HostPrefix
		share, known := v.Node.Int()
		switch {
		case v.IsAbsent():
			k.refuse(BadNetwork, network.Value, "clusterNetwork "+network.Prefix.String()+" has no hostPrefix",
				"add hostPrefix: 23, or 64 for IPv6")
		case !known || v.Key != "hostPrefix":
		case share < int64(network.Prefix.Bits()):
			k.refuse(BadNetwork, v, fmt.Sprintf("a hostPrefix of %d gives each node more than the whole clusterNetwork %s", share,
				network.Prefix),
				fmt.Sprintf("write a number above %d", network.Prefix.Bits()))
		case network.family() == hostnet.IPv6 && share != ipv6Share:
			k.refuse(BadNetwork, v, fmt.Sprintf("the hostPrefix of an IPv6 network is %d", share), "write 64").on("checks-ipv6-share")
		case network.family() == hostnet.IPv4 && first != 0 && share != first:
			k.refuse(BadNetwork, v, fmt.Sprintf("the IPv4 networks have both the hostPrefix %d and %d", first, share),
				"give all the same one").
				onlyOn("wants-equal-shares")
		default:
			k.checkShare(network, int(min(share, int64(hostnet.IPv6.Bits()+1))))
		}
		if network.family() == hostnet.IPv4 && first == 0 {
			first = share
		}
	}
}

func (k *checker) checkShare(network Network, share int) {
	const (
		validation = "network-prefix-valid"
		// The service leaves room for a bootstrap machine beside the least control plane.
		leastSubnets = 4
	)
	v, longest := network.HostPrefix, network.family().Bits()-leastPodBits
	switch {
	case share > network.family().Bits():
		k.fail(BadNetwork, v.At(), "hostPrefix is longer than an address", "the network operator does not start", "write 23")
		return
	case share > longest && k.isAssisted():
		k.fail(BadNetwork, v.At(), fmt.Sprintf("a hostPrefix of %d gives each node fewer than 128 addresses", share), waits(validation),
			fmt.Sprintf("write %d or less", longest))
		return
	}
	machines, known := k.size()
	effect := "the other nodes get no subnet, and stay NotReady"
	if k.isAssisted() {
		effect = waits(validation)
		if machines > 1 {
			machines = max(machines, leastSubnets)
		}
	}
	subnets := int64(1) << min(share-network.Prefix.Bits(), 62)
	if known && subnets < machines && (k.isAssisted() || len(k.Pods.of(network.family())) == 1) {
		k.fail(BadNetwork, v.At(), fmt.Sprintf("with a hostPrefix of %d, clusterNetwork %s has %s, and the cluster needs %d",
			share, network.Prefix, say.Count(int(subnets),
				"subnet"), machines), effect, "make the network wider").unsureIf(!k.isAssisted())
	}
}

func (k *checker) checkPlugin() {
	v := k.networkTypeValue()
	name := v.Text()
	const useOVN = "use " + ovn
	_, isMisspelt := spelling.Nearest(name, maps.Keys(discovery.NetworkTypes()))
	switch {
	case name == "" || k.usesPlugin(ovn):
		return
	case k.usesPlugin(sdn) && (k.Services.has(hostnet.IPv6) || k.Pods.has(hostnet.IPv6)):
		k.refuse(BadNetwork, v, sdn+" does not support IPv6", useOVN)
	case k.isSingleNode() && k.Method == Agent && k.Config.Node != nil:
		k.refuse(BadNetwork, v, "a single node cannot have the networkType "+say.Quote(name), useOVN)
	case k.usesPlugin(sdn) || strings.EqualFold(name, "Kuryr"):
		// Most files that name it are for the releases that had it.
		if k.in.Target.Known.Release {
			k.refuse(BadNetwork, v, "a new cluster cannot have the networkType "+name, useOVN).onlyOn("refuses-sdn")
		}
	case k.Method == Agent && k.in.Agent && !isMisspelt && !slices.ContainsFunc(k.in.Files, (*input.File).IsInstalled):
		k.blame(BadNetwork, v, "the networkType "+say.Quote(name)+" is a third party's plugin, and openshift/ has no manifests for it",
			"no network plugin is deployed, and the nodes stay NotReady",
			"put the plugin's manifests in openshift/, or "+useOVN).Doubted(k.doubtOfManifests())
	}
	if config := k.Networking.Get("ovnKubernetesConfig"); config.IsGiven() && !isMisspelt {
		k.refuse(BadNetwork, config, "ovnKubernetesConfig needs the networkType "+ovn, "remove it")
	}
}

// doubtOfManifests says how likely it is that manifests are added later, as they are to a copy in a repository.
func (k *checker) doubtOfManifests() fault.Doubt {
	if k.in.IsBeingInstalled() {
		return fault.Unsure
	}
	return fault.Unlikely
}
