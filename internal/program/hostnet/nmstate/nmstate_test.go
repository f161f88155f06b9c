package nmstate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/testkit/faulttest"
	"github.com/bootvet/bootvet/internal/text/source"
)

const bonded = `interfaces:
- {name: bond0, type: bond, mtu: 9000, link-aggregation: {mode: 802.3ad, options: {miimon: 100}, port: [eno1, eno2]}}
- {name: eno1, type: ethernet, mac-address: "52:54:00:00:00:01"}
- name: bond0.10
  type: vlan
  vlan: {base-iface: bond0, id: 10}
  ipv4: {enabled: true, dhcp: false, address: [{ip: 192.0.2.10, prefix-length: 24}]}
  ipv6: {enabled: false}
routes:
  config:
  - {destination: 0.0.0.0/0, next-hop-address: 192.0.2.1, next-hop-interface: bond0.10, table-id: 254}
dns-resolver: {config: {server: [192.0.2.53]}}
`

func read(t *testing.T, text string, use Use) *hostnet.Host {
	t.Helper()
	documents, err := source.ParseYAML(source.NewFile("state.yml", text))
	if err != nil {
		t.Fatal(err)
	}
	return Read(documents[0], Options{Use: use})
}

func TestModel(t *testing.T) {
	host := read(t, bonded, Install)
	var got []string
	for link, address := range host.Addresses() {
		got = append(got, fmt.Sprint(link, " ", link.Kind, " on ", link.Parent.Value, " ", address.Prefix, " at ", address.At))
	}
	for _, route := range host.DefaultRoutes(hostnet.IPv4) {
		got = append(got, fmt.Sprint(route.Gateway, " through ", route.Link))
	}
	want := []string{"bond0.10 vlan on bond0 192.0.2.10/24 at 192.0.2.10", "192.0.2.1 through bond0.10"}
	if !slices.Equal(got, want) || !host.IsStatic(hostnet.IPv4) || len(host.NameServers) != 1 || len(host.Links[0].Ports) != 2 {
		t.Errorf("got %q from %+v", got, host)
	}
	for _, hole := range []string{`ip: "{{ address }}"`, "ip: banana"} {
		if read(t, strings.Replace(bonded, "ip: 192.0.2.10", hole, 1), Install).IsStatic(hostnet.IPv4) {
			t.Errorf("with %s, the addresses are taken for known", hole)
		}
	}
}

func TestFaults(t *testing.T) {
	severities := map[fault.Severity]string{fault.Info: "info", fault.Warning: "warning", fault.Error: "error"}
	for _, c := range []struct {
		use            Use
		old, new, want string
	}{
		{Install, "", "", ""},
		{Install, "mode: 802.3ad", "mode: 4", ""},
		{Install, "mode: 802.3ad", "mode: lacp", ""},
		{Install, "miimon: 100", "miimon: '0x64', arp_interval: 0, lacp_rate: 1", ""},
		{Install, "enabled: true", "enabled: 'Yes'", ""},
		{Install, "port:", "ports:", ""},
		{Install, "base-iface: bond0", "base-iface: ens3f0np0", ""},
		{Install, "base-iface: bond0", "base-iface: '${PARENT}'", ""},
		{Install, "{name: eno1, type: ethernet,", "{name: eno1,", ""},
		{Install, "prefix-length: 24", "prefix-length: 32", ""},
		{Policy, "base-iface: bond0", "base-iface: bond1", ""},
		{Policy, "next-hop-interface: bond0.10", "next-hop-interface: br-ex", ""},
		{Policy, "192.0.2.53", "'2001:db8::53'", ""},
		{Policy, "mode: 802.3ad, ", "", ""},
		{Policy, "{name: eno1, type: ethernet,", "{name: old, type: vlan, state: absent, anything: 1,", ""},

		{Install, "prefix-length", "prefix_length", "error unknown-key prefix_length"},
		{Install, "prefix-length", "prefix", "error unknown-key prefix"},
		{Install, ", prefix-length: 24}]", "}], prefix-length: 24", "error unknown-key prefix-length"},
		{Install, "base-iface", "base-interface", "error unknown-key base-interface"},
		{Install, "next-hop-interface", "next-hop-iface", "error unknown-key next-hop-iface"},
		{Install, "dhcp: false", "gateway: 192.0.2.1", "error unknown-key gateway"},
		{Install, "dhcp: false", "future-setting: 1", "warning unknown-key future-setting"},
		{Install, "dhcp: false", "autoconf: false", "error unknown-key autoconf"},
		{Install, "type: vlan", "type: ethernet", "error unknown-key vlan"},
		{Install, "type: bond", "type: bonding", "error bad-value bonding"},
		{Install, "type: bond,", "", "error missing {"},
		{Install, "mode: 802.3ad", "mode: active-passive", "error bad-value active-passive"},
		{Install, "mode: 802.3ad, ", "", "error missing link-aggregation"},
		{Install, "ip: 192.0.2.10", "ip: 192.0.2.10/24", "error bad-value 192.0.2.10/24"},
		{Install, "prefix-length: 24", "prefix-length: '64'", "error bad-value '64'"},
		{Install, "id: 10", "id: 4095", "error unusable 4095"},
		{Install, "enabled: true, ", "", "warning family-off ipv4"},
		{Install, "miimon: 100", "miimon: 100, arp_interval: 50", "error bond-options 100"},
		{Install, "802.3ad, options: {", "active-backup, options: {lacp_rate: fast, ", "error bond-options fast"},
		{Install, "802.3ad, options: {", "active-backup, options: {primary: eno3, ", "warning bond-options eno3"},
		{Install, "[eno1, eno2]", "[eno1, eno1]", "error link-conflict eno1"},
		{Install, `mac-address: "52:54:00:00:00:01"`, "ipv6: {enabled: true}", "error link-conflict true"},
		{Install, "base-iface: bond0", "base-iface: bond1", "error absent-link bond1"},
		{Install, "base-iface: bond0", "base-iface: uplink", "warning absent-link uplink"},
		{Policy, "base-iface: bond0", "base-iface: bnod0", "warning absent-link bnod0"},
		{Install, "next-hop-interface: bond0.10", "next-hop-interface: ens192", "error absent-link ens192"},
		{Install, "next-hop-interface: bond0.10", "next-hop-interface: bond0", "error family-off bond0"},
		{Install, "next-hop-interface: bond0.10", "next-hop-interface: eno2", "error family-off eno2"},
		{Install, ", next-hop-interface: bond0.10", "", "error missing 0.0.0.0/0"},
		{Install, "0.0.0.0/0", "0.0.0.0/24", "error bad-value 0.0.0.0/24"},
		{Install, "0.0.0.0/0", "default", "error bad-value default"},
		{Install, "address: 192.0.2.1,", "address: 192.0.3.1,", "warning gateway 192.0.3.1"},
		{Install, "  type: vlan", "  type: vlan\n  mtu: 9100", "warning link-conflict 9100"},
		{Install, "[192.0.2.53]", "[192.0.2.53, '2001:db8::53']", "error family-off '2001:db8::53'"},
		{Install, "[192.0.2.53]", "[ns.example.com]", "error bad-value ns.example.com"},
		{Install, "{config: {server", "{running: {server", "warning no-effect running"},
		{Install, "- {name: eno1,", "- {name: eno1}\n- {name: eno1,", "warning link-conflict eno1"},
		{Install, bonded, "interfaces: [{name: eno1, type: ethernet}]", "warning no-address eno1"},
		{Install, bonded, "interfaces: banana", "error bad-value banana"},
		{Policy, bonded, "ovn: {bridge-mappings: [{localnet: a}]}", "error missing a"},
		{
			Policy, bonded, "interfaces: [{name: br1, type: linux-bridge, bridge: {port: [{name: eno1, vlan: {mode: trunk}}]}}]",
			"error missing trunk",
		},
	} {
		if !strings.Contains(bonded, c.old) {
			t.Fatalf("the document lacks %q", c.old)
		}
		host := read(t, strings.Replace(bonded, c.old, c.new, 1), c.use)
		var got []string
		for _, f := range slices.Concat(host.Faults, host.Misfits(nil)) {
			got = append(got, fmt.Sprint(severities[f.Severity()], " ", f.Code, " ", f.At))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", c.new, got, c.want)
		}
	}
}

// Any value in any place gives faults that lie in the document, and no panic.
func TestAnyValueAnywhere(t *testing.T) {
	const others = `ovn: {bridge-mappings: [{localnet: a, bridge: br1}]}
route-rules: {config: [{family: ipv4, ip-to: 192.0.2.0/24}]}
`
	const bridge = `- {name: br1, type: linux-bridge, copy-mac-from: eno1, controller: red, identifier: mac-address,
  bridge: {port: [{name: eno3, vlan: {mode: trunk, trunk-tags: [{id: 5}]}}]}}
routes:`
	whole := strings.Replace(bonded, "routes:", bridge, 1) + others
	documents, _ := source.ParseYAML(source.NewFile("state.yml", whole))
	for n := range documents[0].Walk() {
		for _, other := range []string{"null", `""`, "[]", "{}", "[null]", "[[1]]", "{a: 1}", "-1", "1.5", "true", `"{{ x }}"`, "eno2"} {
			text := whole[:n.Span().Start] + other + whole[n.Span().End:]
			changed, err := source.ParseYAML(source.NewFile("state.yml", text))
			if err != nil {
				continue
			}
			for _, use := range []Use{Install, Policy} {
				host := Read(changed[0], Options{Use: use})
				if host == nil {
					continue
				}
				for _, f := range slices.Concat(host.Faults, host.Misfits(nil)) {
					if f.At.File() == "" || f.Hint == "" || other == `"{{ x }}"` && f.At.String() == other {
						t.Errorf("%s\ngot %+v", text, f)
					}
				}
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for i, seed := range []string{
		bonded,
		bonded + "route-rules: {config: [{ip-from: 192.0.2.0/24, family: ipv4}]}\novn: {bridge-mappings: [{localnet: a, bridge: b}]}\n",
		strings.Replace(bonded, "port:", "ports-config: [{name: eno1, queue-id: 1}], port:", 1),
		"interfaces:\n- name: br1\n  type: linux-bridge\n  copy-mac-from: eno1\n  bridge:\n    options: {stp: {enabled: true, max-age: 6}}\n" +
			"    port: [{name: eno1, vlan: {mode: trunk, trunk-tags: [{id: 1}, {id-range: {min: 2, max: 9}}]}}]\n",
		"interfaces:\n- {name: a, type: ovs-interface, controller: b, patch: {peer: c}, ipv6: {enabled: true, autoconf: true}}\n" +
			"- {name: b, type: ovs-bridge, bridge: {port: [{name: c, link-aggregation: {port: [{name: d}]}}]}}\n- {name: e, state: absent}\n",
	} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, use uint8, text string) {
		documents, _ := source.ParseYAML(source.NewFile("state.yml", text))
		for _, document := range documents {
			if host := Read(document, Options{Use: Use(use) % (Policy + 1)}); host != nil {
				faulttest.Placed(t, slices.Concat(host.Faults, host.Misfits(nil))...)
			}
		}
	})
}
