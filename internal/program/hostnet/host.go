// Package hostnet is the model of one host's network, whichever way it was written. The packages below it are the
// readers: each gives a Host, with what its program refuses or drops. Host.Misfits says what does not fit together.
package hostnet

import (
	"iter"
	"net/netip"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Host is the network of one machine, or the part of it that one document sets up.
// The methods that read it accept nil, which is a host that sets up nothing and so uses DHCP.
type Host struct {
	// At is the document.
	At          source.Span
	Links       []*Link
	Routes      []Route
	NameServers []NameServer
	// Hardware are names that are known to stand for physical links, beside those that the kernel and udev give.
	Hardware []string
	// Complete is set when nothing else makes a link on the host.
	Complete bool
	// Amends is set for a document that changes a network which is up already, and so is judged apart from the others.
	Amends bool
	// Unknown is set when a placeholder or a refused part may hide a link, an address, a route or a name server.
	// What is listed still holds, but nothing follows from what is not.
	Unknown bool
	// Doubt is that of a fault which rests on several settings, where a template may never write them together.
	Doubt fault.Doubt
	// Faults are what the program that reads the document refuses or drops.
	Faults []fault.Fault
}

// Add joins another part of the same host's network.
func (h *Host) Add(part *Host) {
	h.Links = append(h.Links, part.Links...)
	h.Routes = append(h.Routes, part.Routes...)
	h.NameServers = append(h.NameServers, part.NameServers...)
	h.Hardware = append(h.Hardware, part.Hardware...)
	h.Unknown = h.Unknown || part.Unknown
}

// Addresses yields the static addresses that are known, with their links, of the links that come up at boot.
func (h *Host) Addresses() iter.Seq2[*Link, Address] {
	return func(yield func(*Link, Address) bool) {
		for link := range h.Active() {
			for _, family := range Families {
				for _, address := range link.IP[family].Addresses {
					if !yield(link, address) {
						return
					}
				}
			}
		}
	}
}

// Active yields the links that come up at boot.
func (h *Host) Active() iter.Seq[*Link] {
	return func(yield func(*Link) bool) {
		if h == nil {
			return
		}
		for _, link := range h.Links {
			if !link.Down && !yield(link) {
				return
			}
		}
	}
}

// IsDynamic reports whether a link gets an address of the family from DHCP or a router.
func (h *Host) IsDynamic(family Family) bool {
	for link := range h.Active() {
		if link.IP[family].Method == Dynamic {
			return true
		}
	}
	return h == nil
}

// IsStatic reports whether all that the links get of the family is written down: none is dynamic, and nothing is unknown.
func (h *Host) IsStatic(family Family) bool {
	if h == nil || h.Unknown {
		return false
	}
	for link := range h.Active() {
		if link.IP[family].isOpen() {
			return false
		}
	}
	return true
}

// DefaultRoutes returns the family's default routes in the main table.
func (h *Host) DefaultRoutes(family Family) (routes []Route) {
	if h == nil {
		return nil
	}
	for _, route := range h.Routes {
		if route.IsDefault() && FamilyOf(route.To.Addr()) == family {
			routes = append(routes, route)
		}
	}
	return routes
}

// Family is a version of IP.
type Family uint8

// The families.
const (
	IPv4 Family = iota
	IPv6
)

// Families are both of them.
var Families = [...]Family{IPv4, IPv6}

// FamilyOf returns the family of a valid address.
func FamilyOf(address netip.Addr) Family {
	if address.Is4() {
		return IPv4
	}
	return IPv6
}

func (f Family) String() string { return [...]string{"IPv4", "IPv6"}[f] }

// Key returns the family as NMState and NetworkManager name its section.
func (f Family) Key() string { return [...]string{"ipv4", "ipv6"}[f] }

// Bits returns the length of an address.
func (f Family) Bits() int { return [...]int{32, 128}[f] }

// Everywhere returns the destination of a default route.
func (f Family) Everywhere() netip.Prefix {
	return netip.PrefixFrom([...]netip.Addr{netip.IPv4Unspecified(), netip.IPv6Unspecified()}[f], 0)
}

// Route is a static route.
type Route struct {
	// At is the route's destination, or else what stands for the whole route.
	At source.Span
	// To is not valid if it is unknown.
	To netip.Prefix
	// Gateway is not valid if there is none or it is unknown. GatewayAt is zero only if there is none.
	Gateway   netip.Addr
	GatewayAt source.Span
	// Interface names the link, if the route is written apart from it. Link is nil if the document lacks that link.
	Interface Word
	Link      *Link
	// Table is zero for the main one.
	Table int64
	// OnLink is set when the gateway is said to be a neighbour, whatever its address.
	OnLink bool
}

// MainTable is the number of the routing table that is used unless a rule picks another.
const MainTable = 254

// IsDefault reports whether the route is a default route in the main table.
func (r Route) IsDefault() bool { return r.To.IsValid() && r.To.Bits() == 0 && r.Table == 0 }

// NameServer is the address of a DNS server.
type NameServer struct {
	At source.Span
	IP netip.Addr
}
