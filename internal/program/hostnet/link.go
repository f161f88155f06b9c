package hostnet

import (
	"net/netip"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Word is a name or a value, and where it is written. The zero Word is one that is not given.
type Word struct {
	Value string
	At    source.Span
	// Unknown is set when a template has yet to fill it in.
	Unknown bool
}

// IsSet reports whether the word is given.
func (w Word) IsSet() bool { return w.Value != "" || w.Unknown }

// IsKnown reports whether the word is given, and is no placeholder.
func (w Word) IsKnown() bool { return w.Value != "" && !w.Unknown }

// Kind is the type of a link. A reader gives one that is not listed its program's name for it.
type Kind string

// The kinds that the model tells apart. The empty one is not stated.
const (
	Ethernet     Kind = "ethernet"
	InfiniBand   Kind = "infiniband"
	WiFi         Kind = "wifi"
	Bond         Kind = "bond"
	Bridge       Kind = "bridge"
	Team         Kind = "team"
	VLAN         Kind = "vlan"
	VRF          Kind = "vrf"
	IPsec        Kind = "ipsec"
	OVSBridge    Kind = "ovs-bridge"
	OVSPort      Kind = "ovs-port"
	OVSInterface Kind = "ovs-interface"
)

// IsPhysical reports whether links of the kind exist without a profile.
func (k Kind) IsPhysical() bool { return k == Ethernet || k == InfiniBand || k == WiFi }

// IsInKernel reports whether the kernel has a link of that name. Open vSwitch and Libreswan keep theirs to themselves.
func (k Kind) IsInKernel() bool { return k != OVSBridge && k != OVSPort && k != IPsec }

// Manager is the program that sets a link up.
type Manager uint8

// The managers. NMState, ifcfg files and kernel arguments all end as NetworkManager's profiles.
const (
	NetworkManager Manager = iota
	Networkd
)

func (m Manager) String() string { return [...]string{"NetworkManager", "systemd-networkd"}[m] }

// Link is one interface as a profile sets it up. Two profiles for one device are two Links.
type Link struct {
	// At stands for the whole profile.
	At      source.Span
	Manager Manager
	Kind    Kind
	// Name is the interface's. A profile that picks its device in another way, or takes any, has none.
	Name Word
	// Aliases are the further names by which others may refer to it, such as the profile's name and UUID.
	Aliases []string
	// UUID is the profile's.
	UUID Word
	// MAC is the address that the profile gives or looks for. ByHardware is set when it picks its device
	// by that or by another property, so that Name may be only a label.
	MAC        Word
	ByHardware bool
	// Parent is what a VLAN or its like lies on.
	Parent Word
	// A bond or a bridge may list its Ports, or each port name its Controller.
	Ports      []Word
	Controller Word
	// VLAN is the tag.
	VLAN Word
	MTU  Word
	// Bond has a bond's options by the kernel's names, the mode among them.
	Bond map[string]Word
	IP   [len(Families)]IP
	// File is set for systemd-networkd.
	File NetworkdFile
	// Down is set when the profile does not come up by itself.
	Down bool
	// Priority decides between profiles for one device.
	Priority int64
	// Amends is set when the link may exist already, and keeps what is not said here.
	Amends bool
	// Unknown is set when a placeholder or a refused part may hide any of its settings.
	Unknown bool
}

// String names the link in a message.
func (l *Link) String() string {
	name := l.Name.Value
	if name == "" && len(l.Aliases) > 0 {
		name = l.Aliases[0]
	}
	if name == "" {
		return "the profile's link"
	}
	return say.Name(name)
}

// Method is how a link gets its addresses of one family.
type Method uint8

// The methods.
const (
	// Unstated stays as it is on the host, or is a placeholder.
	Unstated Method = iota
	// Off has no address, but perhaps a link-local one.
	Off
	Static
	// Dynamic is DHCP or a router's advertisement. Static addresses may come on top.
	Dynamic
)

// IP is a link's settings for one family.
type IP struct {
	// At is what states the method, or else the section.
	At        source.Span
	Method    Method
	Addresses []Address
	// Unknown is set when there are further static addresses, which are not known.
	Unknown bool
}

// isOpen reports whether the link may have addresses beside those listed.
func (ip IP) isOpen() bool { return ip.Unknown || ip.Method == Unstated || ip.Method == Dynamic }

// Address is a static address, with the length of its subnet's prefix.
type Address struct {
	At     source.Span
	Prefix netip.Prefix
}

// STPTimers are the timers of a bridge's spanning tree, with their bounds in seconds.
var STPTimers = [...]struct {
	Key         string
	Least, Most int64
}{{"forward-delay", 2, 30}, {"hello-time", 1, 10}, {"max-age", 6, 40}}

// LargestVLAN is the largest tag.
const LargestVLAN = 4094
