package network

import (
	"net"
	"net/netip"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var keyfileKeys = check.LazyShape(tables, "keyfile")

func keyfile() check.Format {
	return check.Format{Program: "NetworkManager", Refusal: "NetworkManager ignores the keyfile, and the connection does not come up", Access: keyfileAccess, Read: readKeyfile}
}

// isKeyfile tells a profile from the certificates and keys that may lie beside it.
func isKeyfile(r *check.Reading) bool {
	return !check.HasAnySuffix(r.Path, ".pem .der .crt .key .p12 .nmmeta")
}

func keyfileAccess(r *check.Reading) {
	// NetworkManager takes a suffix of six characters for that of a temporary file.
	if _, suffix, _ := strings.Cut(r.Name()[max(len(r.Name())-len(".XXXXXX"), 0):], "."); len(suffix) == len("XXXXXX") && !strings.ContainsAny(suffix, ".-_") {
		r.NeverRead("NetworkManager takes the name for that of a temporary file", "give it the suffix .nmconnection", check.Everywhere)
	} else if isKeyfile(r) {
		check.RequirePrivate(r)
	}
}

func readKeyfile(r *check.Reading) {
	if !isKeyfile(r) {
		return
	}
	sections, sound := check.ReadINI(r, "#", false)
	if !sound {
		return
	}
	for _, s := range sections {
		name := s.Name.String()
		if check.HasAnyPrefix(name, "wireguard-peer. .nmmeta") {
			continue
		}
		want := check.KnownSection(r.Skips, keyfileKeys(), s.Name)
		for _, entry := range s.Settings {
			if want != nil && !r.HasTooManyProblems() && !checkNumberedKey(r, name, entry) {
				checkKeyfileValue(r, name, entry, check.KnownKey(r.Skips, keyfileKeys(), want, s.Name, entry.Key))
			}
		}
	}
	checkProfile(r, sections)
}

// checkNumberedKey checks address1, route1 and their like, and reports whether the key is one.
func checkNumberedKey(r *check.Reading, family string, entry check.Setting) bool {
	if family != "ipv4" && family != "ipv6" {
		return false
	}
	switch stem := strings.TrimRight(strings.TrimSuffix(entry.Key.String(), "_options"), "0123456789"); {
	case stem == "routing-rule" || (stem == "route" || stem == "routes") && strings.HasSuffix(entry.Key.String(), "_options"):
	case table.Words("address addresses route routes").Has(stem):
		checkKeyfileAddress(r, family, entry, strings.HasPrefix(stem, "address"))
	default:
		return false
	}
	return true
}

// checkKeyfileAddress checks ADDRESS/PREFIX,GATEWAY, and a route's metric after them.
func checkKeyfileAddress(r *check.Reading, family string, entry check.Setting, isAddress bool) {
	parts := strings.FieldsFunc(entry.Value.String(), func(c rune) bool { return c == '/' || c == ',' || c == ';' })
	if len(parts) == 0 {
		return
	}
	sound := isOfFamily(parts[0], family) && (len(parts) < 3 || isOfFamily(parts[2], family) || !isAddress && check.IsDigits(parts[2]))
	if len(parts) > 1 {
		_, err := netip.ParsePrefix(parts[0] + "/" + parts[1])
		sound = sound && err == nil
	}
	if !sound || isAddress && len(parts) > 3 {
		r.Skips(check.BadValue, entry.Value, entry.Key.String()+"="+check.Show(entry.Value)+" is not an "+family+" ADDRESS/PREFIX with an optional gateway",
			"write one address in each numbered key, as in address1=192.0.2.10/24,192.0.2.1")
	}
}

func isOfFamily(text, family string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4() == (family == "ipv4")
}

func checkKeyfileValue(r *check.Reading, sectionName string, entry check.Setting, want *check.Shape) {
	if want == nil || entry.Value.Start == entry.Value.End {
		return
	}
	key, value := entry.Key.String(), entry.Value.String()
	subject := check.Show(entry.Value) + " is not a valid value of " + sectionName + "." + key
	switch choices := want.Choices(); {
	case choices != "" && !choices.Has(value):
		r.Refuses(check.BadValue, entry.Value, subject, check.Suggest(choices, value))
	case want.Kind == "bool" && !table.Words("true false 1 0").Has(value):
		r.Skips(check.BadValue, entry.Value, subject, "write true or false")
	case want.Kind == "int" && !check.IsInteger(value):
		r.Skips(check.BadValue, entry.Value, subject, "write a number")
	case key == "gateway" && !isOfFamily(value, sectionName):
		r.Refuses(check.BadValue, entry.Value, subject, "write one IP address, with no prefix length")
	case key == "dns":
		for server := range check.Items(entry.Value, ";") {
			if address := check.Uncommented(server).String(); !isOfFamily(address, sectionName) && !strings.Contains(address, "://") {
				r.Skips(check.BadValue, server, check.Show(server)+" is not an "+sectionName+" address of a DNS server", "separate the addresses with semicolons, as in dns=192.0.2.1;192.0.2.2;")
			}
		}
	case key == "mac-address" && !strings.Contains(value, ";"):
		if _, err := net.ParseMAC(value); err != nil {
			r.Skips(check.BadValue, entry.Value, subject, "write it as in 52:54:00:12:34:56")
		}
	case key == "uuid" && sectionName == "connection" && (len(value) < len("00000000000000000000000000000000") || check.IsQuoted(value)) && !strings.ContainsAny(value, "$<{"):
		r.Refuses(check.BadValue, entry.Value, subject, "write the output of uuidgen, or remove the line")
	case key == "interface-name" && (len(value) > maxInterfaceName && !strings.Contains(r.Text.Data, "ovs-") || strings.ContainsAny(value, " /:")):
		r.Refuses(check.BadValue, entry.Value, subject, "write at most 15 characters, with no space, slash or colon")
	case check.IsQuoted(value) && table.Words("interface-name master controller parent").Has(key):
		r.Suspects(check.BadValue, entry.Value, "the quotes are a part of the value of "+key, "the profile matches no device", "remove the quotes").
			Replace(entry.Value, value[1:len(value)-1])
	}
}

// checkProfile looks for what makes a whole profile invalid.
func checkProfile(r *check.Reading, sections []check.Section) {
	if len(r.Problems) > 0 && r.Problems[len(r.Problems)-1].Kind != check.Permissions || r.Appended {
		return
	}
	get := func(name, key string) source.Span { return check.LastSetting(sections, name, key) }
	switch kind := get("connection", "type"); {
	case kind.IsZero() && !hasTypeSection(sections):
		r.Refuses(check.Missing, r.End(), "connection.type is missing", "add type=ethernet or the like to [connection]")
	case table.Words("bond bridge team dummy wireguard vrf").Has(kind.String()) && get("connection", "interface-name").IsZero() && get(kind.String(), "interface-name").IsZero():
		r.Refuses(check.Missing, kind, "a profile of type "+kind.String()+" needs connection.interface-name", "add interface-name to [connection]")
	case get("connection", "slave-type").String()+get("connection", "port-type").String() != "" &&
		get("connection", "master").String()+get("connection", "controller").String() == "":
		r.Refuses(check.Missing, kind.Or(r.End()), "the profile has a slave-type or port-type, and no master or controller", "add controller=NAME to [connection]")
	case kind.String() == "vlan" && get("vlan", "parent").IsZero() && get("ethernet", "mac-address").IsZero():
		r.Refuses(check.Missing, kind, "a profile of type vlan needs vlan.parent", "add parent and id to [vlan]")
	}
	for _, s := range sections {
		if name := s.Name.String(); name == "ipv4" || name == "ipv6" {
			checkAddressing(r, s)
		}
	}
}

// hasTypeSection reports whether NetworkManager can tell the type from a section.
func hasTypeSection(sections []check.Section) bool {
	types := keyfileKeys().Get("connection").Get("type").Choices()
	for _, s := range sections {
		if types.Has(s.Name.String()) {
			return true
		}
	}
	return false
}

func checkAddressing(r *check.Reading, s check.Section) {
	hasAddress, hasRoute := false, false
	for _, entry := range s.Settings {
		hasAddress = hasAddress || strings.HasPrefix(entry.Key.String(), "address")
		hasRoute = hasRoute || strings.HasPrefix(entry.Key.String(), "rout")
	}
	family := s.Name.String()
	switch method := s.Get("method"); {
	case method.String() == "manual" && !hasAddress && !hasRoute:
		r.Refuses(check.Missing, method, family+".method is manual, but there is no address", "add address1=ADDRESS/PREFIX")
	case table.Words("disabled ignore link-local").Has(method.String()) && (hasAddress || s.Get("dns").String() != ""):
		r.Refuses(check.BadValue, method, family+".method="+method.String()+" allows no address or DNS server", "write method=manual, or remove them")
	case s.Get("gateway").String() != "" && !hasAddress:
		r.Refuses(check.BadValue, s.Get("gateway"), family+".gateway is set, but there is no address", "add address1=ADDRESS/PREFIX, or remove the gateway")
	}
}
