// Package install is the model of a cluster that is about to be installed, whichever files describe it: install-config.yaml
// and agent-config.yaml, the agent's cluster-manifests/, or a hub's SiteConfig, ClusterInstance and NMStateConfig.
// Read fills it. Check says what the installer refuses at once, and what it lets through to fail after the hosts boot.
package install

import (
	"net/netip"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

// Method is what installs a cluster.
type Method uint8

// The methods.
const (
	// Installer is openshift-install with no agent, on machines that it or the user provides.
	Installer Method = iota
	// Agent is openshift-install agent, which runs the assisted service on one of the hosts.
	Agent
	// Hub is the assisted service of another cluster.
	Hub
)

// The platforms that the model tells apart, by their keys in install-config.yaml.
const (
	aws       = "aws"
	azure     = "azure"
	bareMetal = "baremetal"
	external  = "external"
	none      = "none"
	openStack = "openstack"
	vSphere   = "vsphere"
)

// Cluster is one cluster that is about to be installed. What its files do not show is hidden, and not absent.
type Cluster struct {
	Method           Method
	Name, BaseDomain Value
	// Platform is in lower case, and empty if it is not known.
	Platform string
	// Networking holds clusterNetwork, serviceNetwork and networkType.
	Networking               Value
	Machines, Pods, Services Networks
	APIVIPs, IngressVIPs     VIPs
	// UserNetworking is set where the cluster has no virtual addresses, and UserBalancer where the user answers for them.
	UserNetworking, UserBalancer    bool
	ControlPlane, Arbiters, Workers Count
	Hosts                           []*Host
	// HostList is where the hosts are listed.
	HostList     Value
	RendezvousIP Value
	NTPSources   Value
	Proxy        Value
	Mirrors      []Mirror
	// Config is install-config.yaml, and AgentConfig is agent-config.yaml. Spec is what describes a cluster in their place.
	Config, AgentConfig, Spec Value
	// siteImageSet names the image set of those clusters of a SiteConfig that name none.
	siteImageSet string

	// kind is that of the object which holds Spec.
	kind string
	// unassisted is set where a hub installs from an image, or hosts the control plane.
	unassisted bool
	// mayBeAgent is set when an agent-config.yaml nearby may belong to Config.
	mayBeAgent bool
}

// Role is what a host is for. The empty one is left to the installer.
type Role string

// The roles.
const (
	Master  Role = "master"
	Arbiter Role = "arbiter"
	Worker  Role = "worker"
)

// Host is one machine that the files list.
type Host struct {
	// Entry is its item in the list of hosts, or the spec of its NMStateConfig.
	Entry Value
	Name  Value
	Role  Role
	// Interfaces is the table that gives names to MAC addresses.
	Interfaces []Interface
	BootMAC    Value
	// BMC is the address of its management controller.
	BMC       Value
	DiskHints Value
	// Network is nil for a host that uses DHCP. NetworkConfig is where it is written.
	Network       *hostnet.Host
	NetworkConfig Value
	// NetworkFaults are what NMState refuses or drops of it, and what does not fit together in it.
	NetworkFaults []fault.Fault

	// table is where Interfaces are listed.
	table Value
	// label stands for a host that has no name.
	label string
}

// Interface is a row of a host's table of MAC addresses.
type Interface struct{ Name, MAC Value }

// String names the host in a message.
func (h *Host) String() string {
	if name := h.Name.Text(); name != "" {
		return say.Name(name)
	}
	return h.label
}

// isStatic reports whether all the host's addresses of the family are written down.
func (h *Host) isStatic(family hostnet.Family) bool {
	return h.Network.IsStatic(family) && !h.NetworkConfig.open
}

// addresses returns the host's static addresses of the family.
func (h *Host) addresses(family hostnet.Family) (addresses []hostnet.Address) {
	for _, address := range h.Network.Addresses() {
		if hostnet.FamilyOf(address.Prefix.Addr()) == family && !address.Prefix.Addr().IsLinkLocalUnicast() {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// addressIn returns the first of the host's static addresses that lies in a network.
func (h *Host) addressIn(network netip.Prefix) (hostnet.Address, bool) {
	for _, address := range h.Network.Addresses() {
		if network.Contains(address.Prefix.Addr()) {
			return address, true
		}
	}
	return hostnet.Address{}, false
}

// holds reports whether the address is one of the host's static ones.
func (h *Host) holds(ip netip.Addr) bool { return h.isIn(netip.PrefixFrom(ip, ip.BitLen())) }

func (h *Host) isIn(network netip.Prefix) bool {
	_, found := h.addressIn(network)
	return found
}

// Count is a number of machines.
type Count struct {
	N int64
	// Value is where it is written, or should be.
	Value            Value
	Known, Defaulted bool
}

func (c Count) is(n int64) bool { return c.Known && c.N == n }

// Networks is one of the cluster's lists of CIDRs.
type Networks struct {
	// List has those that are known and well formed.
	List []Network
	// Value is where they are listed, or should be.
	Value Value
	// Whole is set when List has all of them, and Defaulted when the installer has chosen them.
	Whole, Defaulted bool
	// malformed are the entries that are no CIDR.
	malformed []Value
}

// Network is one CIDR of a list.
type Network struct {
	// Prefix has no host bits, whatever Value has.
	Prefix netip.Prefix
	Value  Value
	// HostPrefix is the length of each node's share of a pod network.
	HostPrefix Value
}

func (n Network) family() hostnet.Family { return hostnet.FamilyOf(n.Prefix.Addr()) }

func (n Networks) of(family hostnet.Family) []Network {
	return slices.DeleteFunc(slices.Clone(n.List), func(each Network) bool { return each.family() != family })
}

// only returns the list as if it had just these networks.
func (n Networks) only(networks ...Network) Networks {
	n.List = networks
	return n
}

func (n Networks) has(family hostnet.Family) bool {
	return slices.ContainsFunc(n.List, func(each Network) bool { return each.family() == family })
}

func (n Networks) isDual() bool { return n.has(hostnet.IPv4) && n.has(hostnet.IPv6) }

func (n Networks) contains(ip netip.Addr) bool {
	return slices.ContainsFunc(n.List, func(each Network) bool { return each.Prefix.Contains(ip) })
}

func (n Networks) String() string {
	names := make([]string, len(n.List))
	for i, each := range n.List {
		names[i] = each.Prefix.String()
	}
	if n.Defaulted {
		return "the default " + n.Value.Key + " " + say.List(names)
	}
	return n.Value.Key + " " + say.List(names)
}

// VIPs are the virtual addresses of the API or of ingress.
type VIPs struct {
	List []Value
	// Value is where they are listed, or should be. Single is the older key, which takes one.
	Value, Single Value
}

func (v VIPs) isAbsent() bool { return v.Value.IsAbsent() && v.Single.IsAbsent() }

// Mirror is where the images of one repository or registry are to be pulled from.
type Mirror struct {
	Source  Value
	Mirrors Value
}

// isSingleNode reports whether the control plane is surely one machine.
func (c *Cluster) isSingleNode() bool { return c.ControlPlane.is(1) }

// isAssisted reports whether the assisted service judges the cluster and its hosts.
func (c *Cluster) isAssisted() bool { return c.Method != Installer && !c.unassisted }

// size returns how many machines the install needs, if that is known.
func (c *Cluster) size() (machines int64, known bool) {
	return c.ControlPlane.N + c.Arbiters.N + c.Workers.N, c.ControlPlane.Known && c.Arbiters.Known && c.Workers.Known
}

// networkType returns the plugin's name, which is empty for the default and for a placeholder.
func (c *Cluster) networkType() string { return c.networkTypeValue().Text() }

func (c *Cluster) networkTypeValue() Value {
	return c.Networking.Get("networkType").Or(c.Networking.Get("type"))
}
