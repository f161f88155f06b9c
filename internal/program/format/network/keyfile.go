package network

import (
	"net"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var keyfileKeys = check.LazyKeys(tables, "keyfile")

func keyfile() check.Format {
	return check.Format{
		Program: "NetworkManager",
		Refusal: "NetworkManager ignores the keyfile, and the connection does not come up",
		Access:  keyfileAccess,
		Read:    readKeyfile,
	}
}

// isKeyfile tells a profile from the certificates and keys that may lie beside it.
func isKeyfile(r *check.Reading) bool {
	return !check.HasAnySuffix(r.Path, lists.Get("keyfile.other-files"))
}

func keyfileAccess(r *check.Reading) {
	switch {
	case looksTemporary(r.Name()):
		r.NeverRead("NetworkManager takes the name for that of a temporary file", "give it the suffix .nmconnection")
	case isKeyfile(r):
		check.RequirePrivate(r)
	}
}

// looksTemporary reports a suffix of six characters, such as mkstemp makes.
func looksTemporary(name string) bool {
	suffix := path.Ext(name)
	return len(suffix) == len(".XXXXXX") && !strings.ContainsAny(suffix, "-_")
}

func readKeyfile(r *check.Reading) {
	if !isKeyfile(r) {
		return
	}
	sections, sound := check.ReadINI(r, "#", false)
	if !sound {
		return
	}
	isOVS := isOVSProfile(sections)
	for _, section := range sections {
		if !check.HasAnyPrefix(section.Name.String(), lists.Get("keyfile.unchecked-sections")) {
			checkKeyfileSection(r, section, isOVS)
		}
	}
	checkProfile(r, sections)
}

func checkKeyfileSection(r *check.Reading, section check.Section, isOVS bool) {
	lookup := check.Lookup{Keys: keyfileKeys()}
	if !lookup.Section(r, r.Skips, section.Name) {
		return
	}
	name := section.Name.String()
	for _, setting := range section.Settings {
		if r.HasTooManyFaults() {
			return
		}
		if isFamily(name) && checkNumberedKey(r, name, setting) {
			continue
		}
		want := lookup.Key(r, r.Skips, name, setting.Key)
		if want != nil && setting.Value.String() != "" {
			checkKeyfileValue(r, name, setting, want, isOVS)
		}
	}
}

func isFamily(section string) bool { return section == "ipv4" || section == "ipv6" }

func isOfFamily(text, family string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4() == (family == "ipv4")
}

// checkNumberedKey checks address1, route1 and their like, and reports whether the key is one.
func checkNumberedKey(r *check.Reading, family string, setting check.Setting) bool {
	key, isOptions := strings.CutSuffix(setting.Key.String(), "_options")
	stem := strings.TrimRight(key, "0123456789")
	isRoute := stem == "route" || stem == "routes"
	if stem == "routing-rule" || isRoute && isOptions {
		return true
	}
	if !lists.Get("keyfile.address-keys").Has(stem) {
		return false
	}
	if !isKeyfileAddress(setting.Value.String(), family, isRoute) {
		shown := setting.Key.String() + "=" + check.Show(setting.Value)
		r.Skips(check.BadValue, setting.Value, shown+" is not an "+family+" ADDRESS/PREFIX with an optional gateway",
			"write one address in each numbered key, as in address1=192.0.2.10/24,192.0.2.1")
	}
	return true
}

// isKeyfileAddress accepts ADDRESS/PREFIX,GATEWAY or a start of it. A route may
// have a metric after the gateway, or in its place.
func isKeyfileAddress(value, family string, isRoute bool) bool {
	parts := strings.FieldsFunc(value, func(c rune) bool { return c == '/' || c == ',' || c == ';' })
	if len(parts) > 0 && !isOfFamily(parts[0], family) {
		return false
	}
	if len(parts) > 1 {
		if _, err := netip.ParsePrefix(parts[0] + "/" + parts[1]); err != nil {
			return false
		}
	}
	if len(parts) < 3 {
		return true
	}
	hasGateway := isOfFamily(parts[2], family)
	if isRoute {
		return hasGateway || check.IsDigits(parts[2])
	}
	return hasGateway && len(parts) == 3
}

func checkKeyfileValue(r *check.Reading, section string, setting check.Setting, want *schema.Type, isOVS bool) {
	key := setting.Key.String()
	at := setting.Value
	value := at.String()
	invalid := say.Quote(value) + " is not a valid value of " + section + "." + key
	choices := want.Choices()
	switch {
	case choices != "" && !choices.Has(value):
		r.Refuses(check.BadValue, at, invalid, check.Suggest(choices, value))
	case want.Syntax == "bool" && !table.Words("true false 1 0").Has(value):
		r.Skips(check.BadValue, at, invalid, "write true or false")
	case want.Syntax == "int" && !check.IsInteger(value):
		r.Skips(check.BadValue, at, invalid, "write a number")
	case key == "gateway" && !isOfFamily(value, section):
		r.Refuses(check.BadValue, at, invalid, "write one IP address, with no prefix length")
	case key == "dns":
		checkDNSServers(r, section, at)
	case key == "mac-address" && !isKeyfileMAC(value):
		r.Skips(check.BadValue, at, invalid, "write it as in 52:54:00:12:34:56")
	case key == "uuid" && section == "connection" && !mayBeUUID(value) && template.Within(at) == template.None:
		r.Refuses(check.BadValue, at, invalid, "write the output of uuidgen, or remove the line")
	case key == "interface-name" && !isInterfaceName(value, isOVS):
		r.Refuses(check.BadValue, at, invalid, "write at most 15 characters, with no space, slash or colon")
	case check.IsQuoted(value) && lists.Get("keyfile.device-keys").Has(key):
		f := r.Suspects(check.BadValue, at, "the quotes are a part of the value of "+key,
			"the profile matches no device", "remove the quotes")
		f.Fix = check.Replace(at, value[1:len(value)-1])
	}
}

func checkDNSServers(r *check.Reading, family string, servers source.Span) {
	for server := range check.Items(servers, ";") {
		// A server may be ADDRESS#NAME, or a URL.
		address := check.Uncommented(server).String()
		if !isOfFamily(address, family) && !strings.Contains(address, "://") {
			r.Skips(check.BadValue, server, check.Show(server)+" is not an "+family+" address of a DNS server",
				"separate the addresses with semicolons, as in dns=192.0.2.1;192.0.2.2;")
		}
	}
}

// isKeyfileMAC also accepts the older form, which is decimal bytes with semicolons between.
func isKeyfileMAC(value string) bool {
	_, err := net.ParseMAC(value)
	return err == nil || strings.Contains(value, ";")
}

func mayBeUUID(value string) bool {
	const hexDigits = 32
	return len(value) >= hexDigits && !check.IsQuoted(value)
}

// isOVSProfile reports whether a profile is of one of Open vSwitch's types, which a section of that name also shows.
func isOVSProfile(sections []check.Section) bool {
	isOVS := func(kind source.Span) bool { return strings.HasPrefix(kind.String(), "ovs-") }
	return isOVS(check.LastSetting(sections, "connection", "type")) ||
		slices.ContainsFunc(sections, func(section check.Section) bool { return isOVS(section.Name) })
}

// isInterfaceName allows any length in a profile for Open vSwitch, whose names need not be the kernel's.
func isInterfaceName(name string, isOVS bool) bool {
	fits := len(name) <= maxInterfaceName || isOVS
	return fits && !strings.ContainsAny(name, " /:")
}
