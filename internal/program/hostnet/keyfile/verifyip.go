package keyfile

import (
	"math"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

func (p *profile) verifyIP(s *setting, family hostnet.Family) {
	// What is wrong with a family does not follow from a mistake elsewhere, so it is said beside that.
	isRefusedElsewhere := p.isRefused
	p.isRefused = s.isRefused
	if gateway := s.ip.gateway; gateway.exists() && !gateway.Unknown {
		if _, isValid := parseAddress(gateway.Value, family); !isValid && gateway.key.String() == "gateway" {
			p.refuseValue(s, gateway, "write one "+family.String()+" address, with no prefix length")
		} else if !isValid {
			p.refuse(check.BadValue, gateway.At, check.Show(gateway.At)+" is not an "+family.String()+" gateway",
				"correct the address")
		}
	}
	p.verifyMethod(s, family)
	p.verifyDHCP(s, family)
	if token := s.get("token"); token.exists() {
		p.verifyToken(s, token)
	}
	p.isRefused = p.isRefused || isRefusedElsewhere
}

func (p *profile) verifyMethod(s *setting, family hostnet.Family) {
	const disabled, enabled, fallback, forced = 2, 3, 4, 2
	method, linkLocal := s.get("method"), s.get("link-local")
	address := name{s.name, "address"}
	isAddressless := method.is("disabled", "ignore", "link-local")
	lacksResolver := isAddressless || method.is("shared") && family == hostnet.IPv4
	said := s.name + ".method=" + method.Value
	switch {
	case method.is("manual") && !s.ip.hasAddress && !s.ip.hasRoute && s.get("clat").number != forced:
		p.lacks(address, method.At, s.name+".method is manual, but there is no address", "add address1=ADDRESS/PREFIX")
	case isAddressless && s.ip.hasAddress, lacksResolver && s.ip.hasServer:
		p.conflict(method, said+" allows no address or DNS server", "write method=manual, or remove them")
	case lacksResolver && len(s.get("dns-search").items()) > 0:
		p.conflict(s.get("dns-search"), said+" allows no dns-search", "remove it, or move it to the family that is in use")
	case s.ip.gateway.exists() && !s.ip.hasAddress:
		const reason = ".gateway is set, but there is no address"
		if !p.isRefused && !p.blame(address, s.name+reason) {
			p.conflict(s.ip.gateway, s.name+reason, "add address1=ADDRESS/PREFIX, or remove the gateway")
		}
	case method.is("disabled") && (linkLocal.number == enabled || linkLocal.number == fallback),
		method.is("link-local") && linkLocal.number == disabled:
		p.conflict(linkLocal, shown(linkLocal)+" contradicts "+said, "remove link-local")
	case p.settings["wireguard"] != nil && method.is("auto", "dhcp", "shared"),
		p.settings["wireguard"] != nil && method.is("link-local") && family == hostnet.IPv4:
		p.conflict(method, "a profile of type wireguard cannot have "+said, "write manual or disabled")
	case p.settings["loopback"] != nil && method.IsKnown() && !method.is("auto", "manual"):
		p.conflict(method, "a profile of type loopback cannot have "+said, "write manual or auto")
	}
}

func (p *profile) verifyDHCP(s *setting, family hostnet.Family) {
	const iaidBytes, shortestDUID = 4, 3
	for _, key := range [...]string{"dhcp-hostname", "dhcp-client-id"} {
		if s.get(key).is("") {
			p.refuseValue(s, s.get(key), "give it a value, or remove the line")
		}
	}
	iaid := s.get("dhcp-iaid")
	number, isNumber := parseNumber(iaid.Value)
	isNumber = isNumber && number >= 0 && number <= math.MaxUint32 || hexBytes(iaid.Value) == iaidBytes
	if iaid.exists() && !isNumber && !lists.Get("iaid-words").Has(iaid.Value) {
		p.refuseValue(s, iaid, "write mac, perm-mac, ifname, stable or a number")
	}
	duid := s.get("dhcp-duid")
	isHex := hexBytes(duid.Value) >= shortestDUID || len(duid.Value) >= 2*shortestDUID && strings.Trim(duid.Value, addressCharacters) == ""
	if duid.exists() && !isHex && !lists.Get("duid-words").Has(duid.Value) {
		p.refuseValue(s, duid, "write bytes in hexadecimal, or else "+check.Suggest(lists.Get("duid-words"), duid.Value))
	}
	switch fqdn := s.get("dhcp-fqdn"); {
	case !fqdn.exists():
	case !strings.Contains(fqdn.Value, ".") && !fqdn.Unknown:
		p.refuseValue(s, fqdn, "write a name with its domain, or use dhcp-hostname")
	case s.get("dhcp-hostname").exists():
		p.conflict(fqdn, "dhcp-fqdn and dhcp-hostname are both set", "keep one of the two")
	}
	if servers := s.get("dhcp-reject-servers"); family == hostnet.IPv6 && servers.IsSet() {
		p.conflict(servers, "dhcp-reject-servers is only for IPv4", "remove it")
	}
}

func (p *profile) verifyToken(s *setting, token value) {
	address, isValid := parseAddress(token.Value, hostnet.IPv6)
	bytes := address.As16()
	_, isModeLost := p.lost[name{s.name, "addr-gen-mode"}]
	const reason = "a token needs addr-gen-mode=eui64"
	switch {
	case !isValid || [8]byte(bytes[:8]) != [8]byte{} || address.IsUnspecified():
		p.refuseValue(s, token, "write the last 64 bits of an address, as in ::10")
	case isModeLost:
		p.lacks(name{s.name, "addr-gen-mode"}, token.At, reason, "write that, or remove the token")
	case s.get("addr-gen-mode").number != 0:
		p.conflict(token, reason, "write that, or remove the token")
	}
}
