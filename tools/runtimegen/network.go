package main

import (
	"fmt"
	"log"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// oldestSystemd is the first that bootvet judges the files of.
const oldestSystemd = 239

var (
	gperfKey   = regexp.MustCompile(`(?m)^([\w-]+)\.(\w+),\s+config_parse_(\w+),`)
	systemdTag = regexp.MustCompile(`(?m)^v(\d{3})$`)
	// parserTypes has the parsers that a type of the key table stands for. The others take any string.
	parserTypes = map[string]string{
		"bool": "bool", "tristate": "bool", "unsigned": "int", "uint32": "int", "uint16": "int",
		"sec": "time", "iec_size": "size", "mtu": "size",
	}
	// keyTypes are for keys whose parser is their own, or is shared by a whole section.
	keyTypes = map[string]string{
		"Address.Address": "address", "Network.Address": "address", "Route.Destination": "address",
		"Network.Gateway": "gateway", "Route.Gateway": "gateway", "Route.GatewayOnLink": "bool", "Route.Metric": "int",
		"Match.Name": "servers", "Network.DNS": "servers", "Network.Domains": "servers", "Network.NTP": "servers",
		"Network.DHCP": "yes|no|ipv4|ipv6|both|v4|v6|none", "Network.LinkLocalAddressing": "yes|no|ipv4|ipv6|fallback|ipv4-fallback",
	}
	// choiceTables has the start of the constants in the table of a key's values.
	choiceTables = map[string]string{
		"NetDev.Kind": "NETDEV_KIND_", "Bond.Mode": "NETDEV_BOND_MODE_", "Bond.TransmitHashPolicy": "NETDEV_BOND_XMIT_HASH_POLICY_",
		"Bond.LACPTransmitRate": "NETDEV_BOND_LACP_RATE_", "Link.MACAddressPolicy": "MAC_ADDRESS_POLICY_",
	}
)

// networkdTable reads one of systemd's gperf files at each release.
func networkdTable(source clone.Clone, suffix, gperf string) string {
	var releases []release
	for _, match := range systemdTag.FindAllStringSubmatch(strings.Join(source.Tags(), "\n"), -1) {
		if number := clone.Must(strconv.Atoi(match[1])); number >= oldestSystemd {
			releases = append(releases, release{version(number * 100), match[:1]})
		}
	}
	t := newKeyTable("systemd", releases)
	t.keepsLatest = true
	retired := map[place]bool{}
	for _, r := range releases {
		for _, match := range gperfKey.FindAllStringSubmatch(source.Git("show", r.revisions[0]+":"+gperf), -1) {
			section, key, parser := match[1], match[2], match[3]
			if parser == "warn_compat" || parser == "ip_forward_deprecated" {
				retired[place{section, key}] = true
				continue
			}
			kind := keyTypes[section+"."+key]
			if kind == "" {
				kind = parserTypes[parser]
			}
			if kind == "" {
				kind = "string"
			}
			t.add(r.version, "", section, "map")
			t.add(r.version, section, key, kind)
		}
	}
	for at := range retired {
		if t.keys[at] == nil {
			t.addAlways(at.section, at.key, "obsolete")
		}
	}
	for at, seen := range t.keys {
		if constant := choiceTables[at.section+"."+at.key]; constant != "" {
			seen.kind = choices(source, releases, constant)
		}
	}
	return t.text("The settings of a "+suffix+" file.", "systemd/systemd")
}

// choices returns the names in a table of strings, in the oldest, a middle and the newest release.
func choices(source clone.Clone, releases []release, constant string) string {
	entry := `\[` + constant + `[A-Z0-9_]+\] *= "([^"]+)"`
	args := []string{"grep", "-h", "-E", entry}
	for _, i := range [...]int{0, len(releases) / 2, len(releases) - 1} {
		args = append(args, releases[i].revisions[0])
	}
	args = append(args, "--", "src/network/netdev/netdev.c", "src/network/netdev/bond.c", "src/shared/bond-util.c", "src/udev/net")
	found := source.Git(args...)
	var names []string
	for _, match := range regexp.MustCompile(entry).FindAllStringSubmatch(found, -1) {
		if !slices.Contains(names, match[1]) {
			names = append(names, match[1])
		}
	}
	return strings.Join(names, "|")
}

// lastIfcfg is the NetworkManager of the last RHEL 9 that the tables know.
const lastIfcfg = "1.54.0"

func ifcfgTable(source clone.Clone) string {
	text := source.Git("show", lastIfcfg+":src/core/settings/plugins/ifcfg-rh/nms-ifcfg-rh-utils.c")
	var keys []string
	for _, match := range regexp.MustCompile(`_KEY_TYPE\("(\w+)"`).FindAllStringSubmatch(text, -1) {
		keys = append(keys, match[1])
	}
	if len(keys) == 0 {
		log.Fatal("NetworkManager lists no keys of ifcfg files")
	}
	table := fmt.Sprintf("# Written by make runtimes from NetworkManager %s. Do not edit.\n# The keys of an ifcfg file.\nkeys\n", lastIfcfg)
	for part := range slices.Chunk(keys, 6) {
		table += strings.Join(part, " ") + "\n"
	}
	return table
}
