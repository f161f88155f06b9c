package networkrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// These start the examples that are keyfiles.
const (
	bond = `-- /etc/NetworkManager/system-connections/bond0.nmconnection 0600 --
[connection]
type=bond
interface-name=bond0
`
	uplink = `-- /etc/NetworkManager/system-connections/uplink.nmconnection 0600 --
[connection]
type=ethernet
interface-name=eno1
`
)

var absentLink = &rule.Rule{
	ID:       "network/absent-link",
	Severity: fault.Warning,
	Summary:  "A VLAN, a port or a route names an interface that the host does not have",
	Explanation: `Nothing checks such a name: the profile loads, and waits for ever. A physical link is there without a profile, so
names such as eno1 pass. Any other counts as absent where the input is all that the host has, and elsewhere only as a
misspelling of a known one. It is an error where a host that is to be installed is left with no way to the network.`,
	Bad: bond + `-- /etc/NetworkManager/system-connections/vlan20.nmconnection 0600 --
[connection]
type=vlan
[vlan]
id=20
parent=bond1`,
	Good: bond + `-- /etc/NetworkManager/system-connections/vlan20.nmconnection 0600 --
[connection]
type=vlan
[vlan]
id=20
parent=bond0`,
	Check: reportsInFiles(hostnet.AbsentLink),
}

var bondOptions = &rule.Rule{
	ID:       "network/bond-options",
	Severity: fault.Error,
	Summary:  "A bond's options do not fit its mode or each other",
	Explanation: `NetworkManager refuses the profile for some, such as primary without failover, or arp_interval with no target. Others
it drops. NMState also refuses two link monitors at once.`,
	Bad: bond + `[bond]
mode=802.3ad
primary=eno1`,
	Good: bond + `[bond]
mode=active-backup
primary=eno1`,
	Check: reportsInFiles(hostnet.BondOptions),
}

var linkConflict = &rule.Rule{
	ID:       "network/link-conflict",
	Severity: fault.Warning,
	Summary:  "Two parts of a host's network want the same device, port or address",
	Explanation: `Of two profiles for one device with the same autoconnect-priority, or with one uuid, only one is used. NMState keeps
the last entry of a name, and refuses a port that is in two bonds or has addresses of its own.`,
	Bad: uplink + `-- /etc/NetworkManager/system-connections/storage.nmconnection 0600 --
[connection]
type=ethernet
interface-name=eno1`,
	Good: uplink + `-- /etc/NetworkManager/system-connections/storage.nmconnection 0600 --
[connection]
type=ethernet
interface-name=eno2`,
	Check: reportsInFiles(hostnet.Conflict),
}

var familyOff = &rule.Rule{
	ID:       "network/family-off",
	Severity: fault.Error,
	Summary:  "An address, a route or a name server is of an IP family that is off",
	Explanation: `In NMState, ipv4 and ipv6 are off on a new interface unless they say enabled: true. It then drops their addresses, and
refuses a route through that interface. For a host that is to be installed, it also refuses a name server of a family
that no interface has.`,
	Bad: policy + `    interfaces:
    - {name: eno2, type: ethernet, ipv6: {enabled: false}}
    routes:
      config:
      - {destination: "2001:db8:5::/48", next-hop-address: "fe80::1", next-hop-interface: eno2}`,
	Good: policy + `    interfaces:
    - {name: eno2, type: ethernet, ipv6: {enabled: true}}
    routes:
      config:
      - {destination: "2001:db8:5::/48", next-hop-address: "fe80::1", next-hop-interface: eno2}`,
	Check: reportsInFiles(hostnet.FamilyOff),
}

var gateway = &rule.Rule{
	ID:       "network/gateway",
	Severity: fault.Warning,
	Summary:  "A gateway is outside every subnet of its interface",
	Explanation: `The host asks for the gateway on that link, where most likely nothing answers. A link-local gateway passes, and so
does one that is marked onlink, has a route of its own, or goes with a single address such as a /32.`,
	Bad: uplink + `[ipv4]
method=manual
address1=192.0.2.10/25,192.0.2.254`,
	Good: uplink + `[ipv4]
method=manual
address1=192.0.2.10/24,192.0.2.254`,
	Check: reportsInFiles(hostnet.Gateway),
}

var noAddress = &rule.Rule{
	ID:       "network/no-address",
	Severity: fault.Warning,
	Summary:  "A profile takes a link and gives it no address",
	Explanation: `A link without a profile uses DHCP. One that is described gets only what the description says, so an NMState entry
with no ipv4 or ipv6 section leaves it with no address. A port or a VLAN's parent needs none.`,
	Bad: `-- nmstate.yaml --
apiVersion: agent-install.openshift.io/v1beta1
kind: NMStateConfig
metadata: {name: edge-1, namespace: edge}
spec:
  interfaces:
  - {name: eno1, macAddress: "52:54:00:12:34:56"}
  config:
    interfaces:
    - {name: eno1, type: ethernet, mtu: 9000}`,
	Good: `-- nmstate.yaml --
apiVersion: agent-install.openshift.io/v1beta1
kind: NMStateConfig
metadata: {name: edge-1, namespace: edge}
spec:
  interfaces:
  - {name: eno1, macAddress: "52:54:00:12:34:56"}
  config:
    interfaces:
    - {name: eno1, type: ethernet, mtu: 9000, ipv4: {enabled: true, dhcp: true}}`,
	Check: reportsInFiles(hostnet.NoAddress),
}
