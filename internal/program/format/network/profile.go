package network

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// checkProfile looks for what makes a whole keyfile invalid, if each of its lines is sound.
func checkProfile(r *check.Reading, sections []check.Section) {
	hasBadLine := len(r.Faults) > 0 && r.Faults[len(r.Faults)-1].Code != check.Permissions
	if hasBadLine || r.Appended {
		return
	}
	checkRequiredSettings(r, sections)
	for _, section := range sections {
		if isFamily(section.Name.String()) {
			checkAddressing(r, section)
		}
	}
}

func checkRequiredSettings(r *check.Reading, sections []check.Section) {
	has := func(section, key string) bool { return !check.LastSetting(sections, section, key).IsZero() }
	connection := func(key string) string { return check.LastSetting(sections, "connection", key).String() }
	at := check.LastSetting(sections, "connection", "type")
	kind := at.String()
	isNamed := has("connection", "interface-name") || has(kind, "interface-name")
	isPort := connection("slave-type") != "" || connection("port-type") != ""
	switch {
	case at.IsZero() && !hasTypeSection(sections):
		r.Refuses(check.Missing, r.End(), "connection.type is missing", "add type=ethernet or the like to [connection]")
	case !isNamed && lists.Get("keyfile.virtual-types").Has(kind):
		r.Refuses(check.Missing, at, "a profile of type "+kind+" needs connection.interface-name",
			"add interface-name to [connection]")
	case isPort && connection("master") == "" && connection("controller") == "":
		r.Refuses(check.Missing, at.Or(r.End()), "the profile has a slave-type or port-type, and no master or controller",
			"add controller=NAME to [connection]")
	case kind == "vlan" && !has("vlan", "parent") && !has("ethernet", "mac-address") && !has("802-3-ethernet", "mac-address"):
		r.Refuses(check.Missing, at, "a profile of type vlan needs vlan.parent", "add parent and id to [vlan]")
	}
}

// hasTypeSection reports whether NetworkManager can tell the type from a section.
func hasTypeSection(sections []check.Section) bool {
	types := keyfileKeys().Field("connection", "type").Choices()
	return slices.ContainsFunc(sections, func(section check.Section) bool { return types.Has(section.Name.String()) })
}

// checkAddressing holds the method of [ipv4] or [ipv6] against the section's other settings.
func checkAddressing(r *check.Reading, section check.Section) {
	family := section.Name.String()
	method := section.Get("method")
	gateway := section.Get("gateway")
	hasAddress := hasKeyStarting(section, "address")
	hasRoute := hasKeyStarting(section, "rout") // route1 or routing-rule1
	hasDNS := section.Get("dns").String() != ""
	switch {
	case method.String() == "manual" && !hasAddress && !hasRoute:
		r.Refuses(check.Missing, method, family+".method is manual, but there is no address", "add address1=ADDRESS/PREFIX")
	case lists.Get("keyfile.addressless-methods").Has(method.String()) && (hasAddress || hasDNS):
		r.Refuses(check.BadValue, method, family+".method="+method.String()+" allows no address or DNS server",
			"write method=manual, or remove them")
	case gateway.String() != "" && !hasAddress:
		r.Refuses(check.BadValue, gateway, family+".gateway is set, but there is no address",
			"add address1=ADDRESS/PREFIX, or remove the gateway")
	}
}

func hasKeyStarting(section check.Section, prefix string) bool {
	return slices.ContainsFunc(section.Settings, func(setting check.Setting) bool {
		return strings.HasPrefix(setting.Key.String(), prefix)
	})
}
