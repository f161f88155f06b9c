package keyfile

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// ipSettings is what [ipv4] or [ipv6] has beside plain values.
type ipSettings struct {
	// numbered are address1, route1 and their like, as they are written.
	numbered  []value
	addresses []hostnet.Address
	routes    []hostnet.Route
	servers   []hostnet.NameServer
	gateway   value
	// hasAddress, hasRoute and hasServer also count those that are not known.
	hasAddress, hasRoute, hasServer bool
	// isUnknown is set when an address or a route is a placeholder.
	isUnknown bool
}

func familyOf(setting string) (hostnet.Family, bool) {
	if setting == "ipv4" {
		return hostnet.IPv4, true
	}
	return hostnet.IPv6, setting == "ipv6"
}

// stemOf returns address, route, routing-rule or options for a key that may end in a number, and otherwise "".
func stemOf(key string) string {
	key, isOptions := strings.CutSuffix(key, "_options")
	stem := strings.TrimRight(key, "0123456789")
	isPadded := len(key) > len(stem)+1 && key[len(stem)] == '0'
	switch {
	case !lists.Get("numbered-keys").Has(stem) || isPadded:
		return ""
	case stem == "route" || stem == "routes":
		if isOptions {
			return "options"
		}
		return "route"
	case isOptions:
		return ""
	}
	return strings.TrimSuffix(stem, "es")
}

func indexOf(v value) int {
	key := v.key.String()
	index, err := strconv.Atoi(key[len(strings.TrimRight(key, "0123456789")):])
	if err != nil {
		return -1
	}
	return index
}

func (p *profile) readIP(s *setting, family hostnet.Family) {
	slices.SortStableFunc(s.ip.numbered, func(a, b value) int { return cmp.Compare(indexOf(a), indexOf(b)) })
	byKey := map[string]value{}
	for _, v := range s.ip.numbered {
		byKey[v.key.String()] = v
	}
	for _, v := range s.ip.numbered {
		key := v.key.String()
		switch stem := stemOf(key); {
		case p.HasTooManyFaults():
			return
		case v.Unknown:
			s.ip.hasAddress = s.ip.hasAddress || stem == "address"
			s.ip.hasRoute = s.ip.hasRoute || stem == "route"
			s.ip.isUnknown = true
		case v.Value == "" && stem == "options":
		case v.Value == "":
			p.drop(name{s.name, stem}, v.key, key+" is empty", "give it a value, or remove the line")
		case stem == "address":
			p.readAddress(s, family, v)
		case stem == "route":
			p.readRoute(s, family, v, byKey[key+"_options"])
		case stem == "routing-rule":
			p.checkRoutingRule(family, v)
		case !byKey[strings.TrimSuffix(key, "_options")].exists():
			p.Skips(check.NoEffect, v.key, "there is no "+strings.TrimSuffix(key, "_options")+" for "+key,
				"give it the number of its route")
		}
	}
	p.readGateway(s)
	p.readServers(s, family)
}

// fields are the parts of ADDRESS/PREFIX,GATEWAY,METRIC.
type fields struct {
	address, length, gateway, metric source.Span
}

const (
	addressCharacters = "0123456789abcdefABCDEF:.%"
	digitCharacters   = "0123456789"
)

// splitFields reads a value as libnm does: any of "/;," ends a field, and a second field that is no number is the gateway.
func splitFields(at source.Span, isRoute bool) (found fields, ok bool) {
	take := func(characters string) (field source.Span, ok bool) {
		text := at.String()
		end := len(text) - len(strings.TrimLeft(text, characters))
		if text == "" || end < len(text) && !strings.ContainsRune("/;,", rune(text[end])) {
			return source.Span{}, text == ""
		}
		field = at.Slice(0, end)
		at = at.Slice(min(end+1, len(text)), len(text))
		return field, true
	}
	found.address, ok = take(addressCharacters)
	if !ok {
		return found, false
	}
	found.length, _ = take(digitCharacters)
	found.gateway, ok = take(addressCharacters)
	if ok && isRoute {
		found.metric, ok = take(digitCharacters)
	}
	return found, ok && at.Start == at.End
}

func parseAddress(text string, family hostnet.Family) (netip.Addr, bool) {
	address, ok := hostnet.ParseAddress(text)
	return address, ok && hostnet.FamilyOf(address) == family
}

func (p *profile) dropNumbered(s *setting, v value) {
	hint := "write one address in each numbered key, as in address1=192.0.2.10/24,192.0.2.1"
	stem := stemOf(v.key.String())
	switch {
	case strings.TrimSpace(v.Value) != v.Value:
		hint = "remove the white space at the end of the line, which is a part of the value"
	case stem == "route":
		hint = "write NETWORK/PREFIX,GATEWAY,METRIC with no spaces, and anything else in " + v.key.String() + "_options"
	case s.name == "ipv6":
		hint = "write one address in each numbered key, as in address1=2001:db8::10/64,2001:db8::1"
	}
	p.drop(name{s.name, stem}, v.At.Trim(), shown(v)+" is not an "+s.name+" ADDRESS/PREFIX with an optional gateway", hint)
}

func shown(v value) string { return v.key.String() + "=" + say.Quote(v.Value) }

// prefixOf returns an address with its length, or with the one that libnm takes in place of a missing or a bad one.
func (p *profile) prefixOf(v value, address netip.Addr, length source.Span, fallback int) netip.Prefix {
	bits, err := strconv.Atoi(length.String())
	if err == nil && bits <= address.BitLen() {
		return netip.PrefixFrom(address, bits)
	}
	p.Suspects(check.BadValue, v.At.Trim(), shown(v)+" has no valid length of its prefix",
		"NetworkManager takes it for /"+strconv.Itoa(fallback),
		"write the length as a number after a slash; a netmask is read as the gateway")
	return netip.PrefixFrom(address, fallback)
}

func (p *profile) readAddress(s *setting, family hostnet.Family, v value) {
	found, ok := splitFields(v.At, false)
	address, isValid := parseAddress(found.address.String(), family)
	if !ok || !isValid {
		p.dropNumbered(s, v)
		return
	}
	before := len(p.Faults)
	prefix := p.prefixOf(v, address, found.length, [...]int{24, 64}[family])
	s.ip.isUnknown = s.ip.isUnknown || len(p.Faults) > before
	s.ip.hasAddress = true
	s.ip.addresses = append(s.ip.addresses, hostnet.Address{At: found.address, Prefix: prefix})
	if found.gateway.String() != "" && !s.ip.gateway.exists() {
		s.ip.gateway = value{Word: hostnet.Word{Value: found.gateway.String(), At: found.gateway}, key: v.key}
	}
}

func (p *profile) readGateway(s *setting) {
	given, earlier := s.get("gateway"), s.ip.gateway
	if given.IsKnown() && earlier.exists() && given.Value != earlier.Value {
		p.Skips(check.NoEffect, earlier.At, "the key gateway takes the place of the gateway in "+earlier.key.String(),
			"keep one of the two")
	}
	s.ip.gateway = given.or(earlier)
}

func (p *profile) readServers(s *setting, family hostnet.Family) {
	if search := s.get("dns-search"); search.IsKnown() && strings.ContainsAny(strings.TrimSpace(search.Value), ", ") {
		p.Suspects(check.BadValue, search.At.Trim(), shown(search)+" has a comma or a space",
			"most versions of NetworkManager take that for a part of a domain", "separate the domains with semicolons")
	}
	servers := s.get("dns")
	s.ip.hasServer = servers.Unknown
	if !servers.IsKnown() {
		return
	}
	for _, server := range servers.items() {
		// A server may be ADDRESS#NAME, or a URL.
		text, _, _ := strings.Cut(server.String(), "#")
		address, isValid := parseAddress(text, family)
		switch {
		case isValid:
			s.ip.servers = append(s.ip.servers, hostnet.NameServer{At: server, IP: address})
			s.ip.hasServer = true
		case strings.HasPrefix(text, "dns+udp://") || strings.HasPrefix(text, "dns+tls://"):
			s.ip.hasServer = true
		case text != "" && !p.HasTooManyFaults():
			p.Skips(check.BadValue, server.Trim(), check.Show(server)+" is not an "+s.name+" address of a DNS server",
				"separate the addresses with semicolons and no spaces, as in dns=192.0.2.1;192.0.2.2;")
		}
	}
}
