package format

import (
	"net"
	"net/netip"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

var keyfileKeys = lazyShape("keyfile")

func keyfile() format {
	return format{program: "NetworkManager", refusal: "NetworkManager ignores the keyfile, and the connection does not come up", access: keyfileAccess, read: readKeyfile}
}

// isKeyfile tells a profile from the certificates and keys that may lie beside it.
func (r *reading) isKeyfile() bool { return !hasAnySuffix(r.Path, ".pem .der .crt .key .p12 .nmmeta") }

func keyfileAccess(r *reading) {
	// NetworkManager takes a suffix of six characters for that of a temporary file.
	if _, suffix, _ := strings.Cut(r.name()[max(len(r.name())-len(".XXXXXX"), 0):], "."); len(suffix) == len("XXXXXX") && !strings.ContainsAny(suffix, ".-_") {
		r.neverRead("NetworkManager takes the name for that of a temporary file", "give it the suffix .nmconnection", everywhere)
	} else if r.isKeyfile() {
		private(r)
	}
}

func readKeyfile(r *reading) {
	if !r.isKeyfile() {
		return
	}
	sections, sound := readINI(r, "#", false)
	if !sound {
		return
	}
	for _, s := range sections {
		name := s.name.String()
		if hasAnyPrefix(name, "wireguard-peer. .nmmeta") {
			continue
		}
		want := knownSection(r.skips, keyfileKeys(), s.name)
		for _, entry := range s.settings {
			if want != nil && !r.isHopeless() && !checkNumberedKey(r, name, entry) {
				checkKeyfileValue(r, name, entry, knownKey(r.skips, keyfileKeys(), want, s.name, entry.key))
			}
		}
	}
	checkProfile(r, sections)
}

// checkNumberedKey checks address1, route1 and their like, and reports whether the key is one.
func checkNumberedKey(r *reading, family string, entry setting) bool {
	if family != "ipv4" && family != "ipv6" {
		return false
	}
	switch stem := strings.TrimRight(strings.TrimSuffix(entry.key.String(), "_options"), "0123456789"); {
	case stem == "routing-rule" || (stem == "route" || stem == "routes") && strings.HasSuffix(entry.key.String(), "_options"):
	case names("address addresses route routes").has(stem):
		checkKeyfileAddress(r, family, entry, strings.HasPrefix(stem, "address"))
	default:
		return false
	}
	return true
}

// checkKeyfileAddress checks ADDRESS/PREFIX,GATEWAY, and a route's metric after them.
func checkKeyfileAddress(r *reading, family string, entry setting, isAddress bool) {
	parts := strings.FieldsFunc(entry.value.String(), func(c rune) bool { return c == '/' || c == ',' || c == ';' })
	if len(parts) == 0 {
		return
	}
	sound := isOfFamily(parts[0], family) && (len(parts) < 3 || isOfFamily(parts[2], family) || !isAddress && isDigits(parts[2]))
	if len(parts) > 1 {
		_, err := netip.ParsePrefix(parts[0] + "/" + parts[1])
		sound = sound && err == nil
	}
	if !sound || isAddress && len(parts) > 3 {
		r.skips(BadValue, entry.value, entry.key.String()+"="+show(entry.value)+" is not an "+family+" ADDRESS/PREFIX with an optional gateway",
			"write one address in each numbered key, as in address1=192.0.2.10/24,192.0.2.1")
	}
}

func isOfFamily(text, family string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4() == (family == "ipv4")
}

func checkKeyfileValue(r *reading, sectionName string, entry setting, want *shape) {
	if want == nil || entry.value.Start == entry.value.End {
		return
	}
	key, value := entry.key.String(), entry.value.String()
	subject := show(entry.value) + " is not a valid value of " + sectionName + "." + key
	switch choices := want.choices(); {
	case choices != "" && !choices.has(value):
		r.refuses(BadValue, entry.value, subject, choices.suggest(value))
	case want.kind == "bool" && !names("true false 1 0").has(value):
		r.skips(BadValue, entry.value, subject, "write true or false")
	case want.kind == "int" && !isInteger(value):
		r.skips(BadValue, entry.value, subject, "write a number")
	case key == "gateway" && !isOfFamily(value, sectionName):
		r.refuses(BadValue, entry.value, subject, "write one IP address, with no prefix length")
	case key == "dns":
		for server := range items(entry.value, ";") {
			if address := uncommented(server).String(); !isOfFamily(address, sectionName) && !strings.Contains(address, "://") {
				r.skips(BadValue, server, show(server)+" is not an "+sectionName+" address of a DNS server", "separate the addresses with semicolons, as in dns=192.0.2.1;192.0.2.2;")
			}
		}
	case key == "mac-address" && !strings.Contains(value, ";"):
		if _, err := net.ParseMAC(value); err != nil {
			r.skips(BadValue, entry.value, subject, "write it as in 52:54:00:12:34:56")
		}
	case key == "uuid" && sectionName == "connection" && (len(value) < len("00000000000000000000000000000000") || isQuoted(value)) && !strings.ContainsAny(value, "$<{"):
		r.refuses(BadValue, entry.value, subject, "write the output of uuidgen, or remove the line")
	case key == "interface-name" && (len(value) > maxInterfaceName && !strings.Contains(r.Text.Data, "ovs-") || strings.ContainsAny(value, " /:")):
		r.refuses(BadValue, entry.value, subject, "write at most 15 characters, with no space, slash or colon")
	case isQuoted(value) && names("interface-name master controller parent").has(key):
		r.suspects(BadValue, entry.value, "the quotes are a part of the value of "+key, "the profile matches no device", "remove the quotes").
			replace(entry.value, value[1:len(value)-1])
	}
}

// checkProfile looks for what makes a whole profile invalid.
func checkProfile(r *reading, sections []section) {
	if len(r.problems) > 0 && r.problems[len(r.problems)-1].Kind != Permissions || r.Appended {
		return
	}
	get := func(name, key string) source.Span { return lookup(sections, name, key) }
	switch kind := get("connection", "type"); {
	case kind.IsZero() && !hasTypeSection(sections):
		r.refuses(Missing, r.end(), "connection.type is missing", "add type=ethernet or the like to [connection]")
	case names("bond bridge team dummy wireguard vrf").has(kind.String()) && get("connection", "interface-name").IsZero() && get(kind.String(), "interface-name").IsZero():
		r.refuses(Missing, kind, "a profile of type "+kind.String()+" needs connection.interface-name", "add interface-name to [connection]")
	case get("connection", "slave-type").String()+get("connection", "port-type").String() != "" &&
		get("connection", "master").String()+get("connection", "controller").String() == "":
		r.refuses(Missing, kind.Or(r.end()), "the profile has a slave-type or port-type, and no master or controller", "add controller=NAME to [connection]")
	case kind.String() == "vlan" && get("vlan", "parent").IsZero() && get("ethernet", "mac-address").IsZero():
		r.refuses(Missing, kind, "a profile of type vlan needs vlan.parent", "add parent and id to [vlan]")
	}
	for _, s := range sections {
		if name := s.name.String(); name == "ipv4" || name == "ipv6" {
			checkAddressing(r, s)
		}
	}
}

// hasTypeSection reports whether NetworkManager can tell the type from a section.
func hasTypeSection(sections []section) bool {
	types := keyfileKeys().get("connection").get("type").choices()
	for _, s := range sections {
		if types.has(s.name.String()) {
			return true
		}
	}
	return false
}

func checkAddressing(r *reading, s section) {
	hasAddress, hasRoute := false, false
	for _, entry := range s.settings {
		hasAddress = hasAddress || strings.HasPrefix(entry.key.String(), "address")
		hasRoute = hasRoute || strings.HasPrefix(entry.key.String(), "rout")
	}
	family := s.name.String()
	switch method := s.get("method"); {
	case method.String() == "manual" && !hasAddress && !hasRoute:
		r.refuses(Missing, method, family+".method is manual, but there is no address", "add address1=ADDRESS/PREFIX")
	case names("disabled ignore link-local").has(method.String()) && (hasAddress || s.get("dns").String() != ""):
		r.refuses(BadValue, method, family+".method="+method.String()+" allows no address or DNS server", "write method=manual, or remove them")
	case s.get("gateway").String() != "" && !hasAddress:
		r.refuses(BadValue, s.get("gateway"), family+".gateway is set, but there is no address", "add address1=ADDRESS/PREFIX, or remove the gateway")
	}
}
