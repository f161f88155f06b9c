package nmstate

import (
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (r *reader) readRoutes(routes source.Field) {
	r.checkOnlyRunning(routes)
	for _, item := range routes.Value.Get("config").List() {
		if item.Is(source.Map) && !item.Get("state").IsSet() {
			r.readRoute(item)
		}
	}
	if r.Use == Install && !r.host.Unknown {
		r.checkDroppedRoutes()
	}
}

// checkOnlyRunning is for a section that was copied from the output of nmstatectl show.
func (r *reader) checkOnlyRunning(section source.Field) {
	running := section.Value.Field("running")
	isFilled := len(running.Value.List()) > 0 || len(running.Value.Entries()) > 0
	if isFilled && section.Value.Get("config") == nil {
		r.drop(check.NoEffect, running.Key.Span(), section.Key.Value+" has running and no config",
			"NMState only reports running, and sets none of it", "write config")
	}
}

func (r *reader) readRoute(item *source.Node) {
	destination, gateway := item.Get("destination"), item.Get("next-hop-address")
	route := hostnet.Route{At: item.Span().Slice(0, 1), Interface: word(item.Get("next-hop-interface"))}
	if destination.IsSet() {
		route.At = destination.Span()
		route.To = r.parseNetwork(destination)
	}
	if gateway.IsSet() {
		route.GatewayAt = gateway.Span()
		route.Gateway, _ = r.parseAddress(gateway, "write the gateway's address alone")
	}
	r.parseAddress(item.Get("source"), "write the address alone")
	if table, _ := item.Get("table-id").Int(); table != hostnet.MainTable {
		route.Table = table
	}
	if weight, known := item.Get("weight").Int(); known && (weight < 1 || weight > 256) {
		r.refuse(check.BadValue, item.Get("weight").Span(), "a route's weight is out of range", "write 1 to 256")
	}
	if item.Get("route-type").IsSet() {
		r.checkRejectingRoute(route)
		return
	}
	before := len(r.host.Faults)
	r.checkUnicastRoute(item, &route)
	r.host.Unknown = r.host.Unknown || !route.To.IsValid() || gateway.IsSet() && !route.Gateway.IsValid() || len(r.host.Faults) > before
	r.host.Routes = append(r.host.Routes, route)
}

// parseNetwork reads ADDRESS or ADDRESS/LENGTH, and records a fault if a known value is neither.
func (r *reader) parseNetwork(n *source.Node) netip.Prefix {
	if !isKnown(n) || n.Value == "" {
		return netip.Prefix{}
	}
	text, length, hasLength := strings.Cut(n.Value, "/")
	address, _ := netip.ParseAddr(text)
	bits, err := address.BitLen(), error(nil)
	if hasLength {
		bits, err = strconv.Atoi(length)
	}
	network := netip.PrefixFrom(address, bits)
	if err != nil || !network.IsValid() {
		r.refuse(check.BadValue, n.Span(), say.Quote(n.Value)+" is not an IP network",
			"write it as in 198.51.100.0/24; a default route goes to 0.0.0.0/0 or ::/0")
		return netip.Prefix{}
	}
	return network.Masked()
}

func (r *reader) checkRejectingRoute(route hostnet.Route) {
	at := route.GatewayAt
	if route.Interface.IsKnown() && route.Interface.Value != "lo" {
		at = route.Interface.At
	}
	if !at.IsZero() {
		r.refuse(check.BadValue, at, "a route with a route-type cannot have a next hop", "remove one of the two")
	}
}

func (r *reader) checkUnicastRoute(item *source.Node, route *hostnet.Route) {
	const firstByte = 8
	via := r.byName[route.Interface.Value]
	switch {
	case route.To.Addr().Is4() && route.To.Addr().As4()[0] == 0 && route.To.Bits() >= firstByte:
		r.refuse(check.BadValue, route.At,
			say.Quote(item.Get("destination").Value)+" lies in 0.0.0.0/8, to which no route can lead",
			"write 0.0.0.0/0 for a default route")
	case len(r.host.Faults) > 0 && r.host.Unknown && (!route.Interface.IsSet() || !item.Get("destination").IsSet()):
		// The key may be there, and misspelt.
	case !item.Get("destination").IsSet():
		r.drop(check.Missing, route.At, "the route has no destination", "it is not set",
			"add destination; a default route has 0.0.0.0/0")
	case !route.Interface.IsSet() && item.Get("vrf-name") == nil:
		r.refuse(check.Missing, route.At, "the route has no next-hop-interface",
			"add the interface through which the gateway is reached")
	case via != nil && route.Interface.IsKnown():
		r.checkRouteLink(*route, via)
	}
	if via != nil && via.tree != nil && !via.isAbsent {
		route.Link = via.Link
	}
}

func (r *reader) checkRouteLink(route hostnet.Route, via *entry) {
	if !route.To.IsValid() || isOneOf(via.tree.Get("state"), "ignore") {
		return
	}
	family := hostnet.FamilyOf(route.To.Addr())
	what := "the route to " + route.To.String() + " goes through " + via.String()
	isEnabled := via.tree.Get(family.Key(), "enabled").IsTrue()
	switch {
	case via.isAbsent:
		r.refuse(hostnet.AbsentLink, route.Interface.At, what+", which is marked absent",
			"mark the route absent too, or name another interface")
	case !via.canHaveIP() || via.tree == nil && r.Use == Install && via.within.Kind != hostnet.VRF:
		r.refuse(hostnet.FamilyOff, route.Interface.At,
			what+", which is a port of "+via.within.String()+" and so has no address",
			"name the interface that has the address")
	case via.IP[family].Method == hostnet.Off && !isEnabled:
		r.refuse(hostnet.FamilyOff, route.Interface.At, what+", on which "+family.String()+" is not enabled",
			"name the interface that has the address, or enable "+family.Key()+" on this one")
	}
}

// checkDroppedRoutes is for nmstatectl gc, which writes each route into its interface's keyfile.
func (r *reader) checkDroppedRoutes() {
	var kept [len(hostnet.Families)]bool
	for _, family := range hostnet.Families {
		isKept := func(route hostnet.Route) bool { return route.Link != nil }
		kept[family] = r.host.IsDynamic(family) || slices.ContainsFunc(r.host.DefaultRoutes(family), isKept)
	}
	var names *spelling.Index
	for _, route := range r.host.Routes {
		if route.Link != nil || !route.Interface.IsKnown() || route.Interface.Value == "lo" {
			continue
		}
		if names == nil {
			names = spelling.NewIndex(maps.Keys(r.byName))
		}
		hint := "name the interface that has the address"
		if meant, found := names.Nearest(route.Interface.Value, nil); found && r.byName[meant].canHaveIP() {
			hint += ", such as " + say.Name(meant)
		}
		f := r.drop(hostnet.AbsentLink, route.Interface.At,
			"the next-hop-interface "+say.Name(route.Interface.Value)+" is not among the host's interfaces",
			"NMState leaves out the route to "+route.To.String()+" without a word", hint)
		if route.IsDefault() && !kept[hostnet.IPv4] && !kept[hostnet.IPv6] {
			f.Outcome = fault.Fails
			f.Effect += ", and a host with no default route is not installed"
		}
	}
}

func (r *reader) checkRouteRules(rules *source.Node) {
	for _, rule := range rules.List() {
		if !rule.Is(source.Map) || rule.Get("state").IsSet() || rule.HasUnknown() {
			continue
		}
		family := rule.Get("family")
		for _, key := range [...]string{"ip-from", "ip-to"} {
			network := r.parseNetwork(rule.Get(key))
			if network.IsValid() && isOneOf(family, "ipv4", "ipv6") && hostnet.FamilyOf(network.Addr()).Key() != family.Value {
				r.refuse(check.BadValue, rule.Get(key).Span(), "the rule's "+key+" is not of its family, "+family.Value,
					"correct or remove family")
			}
		}
		if family == nil && rule.Get("ip-from") == nil && rule.Get("ip-to") == nil && !r.host.Unknown {
			r.refuse(check.Missing, rule.Span().Slice(0, 1), "the rule has none of ip-from, ip-to and family",
				"add family: ipv4 or family: ipv6")
		}
	}
}
