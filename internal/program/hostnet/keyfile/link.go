package keyfile

import (
	"strconv"

	"github.com/bootvet/bootvet/internal/program/hostnet"
)

func (p *profile) link() *hostnet.Link {
	connection, own := p.settings["connection"], p.settings[p.kind]
	link := &hostnet.Link{
		At:         p.typeAt(),
		Kind:       hostnet.Kind(p.kind),
		Name:       p.interfaceName().Word,
		UUID:       connection.get("uuid").Word,
		Controller: p.controller().Word,
		Parent:     own.get("parent").Word,
		VLAN:       p.get("vlan", "id").decimal(),
		MTU:        p.get(wired, "mtu").or(own.get("mtu")).decimal(),
		Bond:       p.bondOptions(),
		Down:       connection.get("autoconnect").is("false"),
		Priority:   connection.get("autoconnect-priority").number,
		Unknown:    connection.get("autoconnect").Unknown || connection.get("autoconnect-priority").Unknown,
	}
	switch p.kind {
	case wired:
		link.Kind = hostnet.Ethernet
	case wireless:
		link.Kind = hostnet.WiFi
	}
	if link.Kind.IsPhysical() {
		link.MAC = own.get("mac-address").Word
		link.ByHardware = link.MAC.IsSet() || p.settings["match"] != nil
	}
	for _, alias := range [...]value{connection.get("id"), connection.get("uuid")} {
		if alias.IsKnown() {
			link.Aliases = append(link.Aliases, alias.Value)
		}
	}
	if !link.Name.IsSet() && link.VLAN.IsKnown() {
		// NetworkManager names such a VLAN itself.
		link.Aliases = append(link.Aliases, link.Parent.Value+"."+link.VLAN.Value)
	}
	return link
}

func (p *profile) bondOptions() map[string]hostnet.Word {
	bond := p.settings["bond"]
	if bond == nil {
		return nil
	}
	options := hostnet.DefaultBond()
	for option, v := range bond.values {
		options[option] = v.Word
	}
	return options
}

// decimal returns a number as the model has it.
func (v value) decimal() hostnet.Word {
	if v.IsKnown() {
		v.Value = strconv.FormatInt(v.number, 10)
	}
	return v.Word
}

// fill gives the host the link, with its addresses, routes and name servers.
func (p *profile) fill(host *hostnet.Host) {
	link := p.link()
	host.Links = []*hostnet.Link{link}
	// A profile with a mistake is still what the others mean to refer to.
	host.Unknown = link.Name.Unknown || link.UUID.Unknown || !link.Name.IsSet() && len(p.lost) > 0
	if p.isRefused {
		link.Down, link.Unknown = true, true
		host.Unknown = true
		return
	}
	if p.hasHoles {
		link.Parent.Unknown = link.Parent.IsSet()
		link.Controller.Unknown = link.Controller.IsSet()
		host.Unknown = true
	}
	for _, family := range hostnet.Families {
		s := p.settings[family.Key()]
		link.IP[family] = hostnet.IP{At: link.At, Method: p.methodOf(s)}
		if s != nil && p.hasIP() {
			p.fillIP(host, link, s, family)
		}
	}
}

func (p *profile) methodOf(s *setting) hostnet.Method {
	switch method := s.get("method"); {
	case !p.hasIP(), method.is("disabled", "link-local"), s == nil && (p.kind == "dummy" || p.kind == "wireguard"):
		return hostnet.Off
	case s == nil, method.is("auto", "dhcp"):
		return hostnet.Dynamic
	case method.is("manual"):
		return hostnet.Static
	}
	return hostnet.Unstated
}

func (p *profile) fillIP(host *hostnet.Host, link *hostnet.Link, s *setting, family hostnet.Family) {
	_, hasLost := p.lost[name{s.name, "address"}]
	ip := &link.IP[family]
	ip.At, ip.Addresses, ip.Unknown = s.get("method").At, s.ip.addresses, s.ip.isUnknown || hasLost
	host.NameServers = append(host.NameServers, s.ip.servers...)
	routes := s.ip.routes
	gateway, isValid := parseAddress(s.ip.gateway.Value, family)
	if isValid && !gateway.IsUnspecified() && !s.get("never-default").is("true") {
		at, table := s.ip.gateway.At, s.get("route-table").number
		routes = append(routes, hostnet.Route{At: at, To: family.Everywhere(), Gateway: gateway, GatewayAt: at, Table: table})
	}
	for _, route := range routes {
		route.Link = link
		if route.Table == hostnet.MainTable {
			route.Table = 0
		}
		host.Routes = append(host.Routes, route)
	}
}
