package networkrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// policy starts an example, which goes on with the desired state.
const policy = `-- storage.yaml --
apiVersion: nmstate.io/v1
kind: NodeNetworkConfigurationPolicy
metadata:
  name: storage
spec:
  desiredState:
`

var unknownKey = &rule.Rule{
	ID:       "network/unknown-key",
	Severity: fault.Error,
	Summary:  "An NMState document has a key that NMState does not know there",
	Explanation: `NMState refuses the whole document for one unknown key, and the API server checks nothing below desiredState or
networkConfig. It is an error where the key is a misspelling of a known one, or stands in the wrong place. Any other may be
newer than bootvet's tables, and is a warning.`,
	Bad: policy + `    interfaces:
    - name: eno1.20
      type: vlan
      vlan: {base-interface: eno1, id: 20}`,
	Good: policy + `    interfaces:
    - name: eno1.20
      type: vlan
      vlan: {base-iface: eno1, id: 20}`,
	Check: reports(check.UnknownKey),
}

var badValue = &rule.Rule{
	ID:       "network/bad-value",
	Severity: fault.Error,
	Summary:  "A setting of a host's network has a value that cannot be used",
	Explanation: `NMState takes numbers and booleans in quotes, but an address only bare. It does not check a VLAN's id or the length
of an interface's name, for which NetworkManager then refuses the profile. Of a kernel argument such as ip= or bond=,
NetworkManager drops the field that it cannot read, or all of it.`,
	Bad: policy + `    interfaces:
    - name: enp175s0f1np1.20
      type: vlan
      vlan: {base-iface: enp175s0f1np1, id: 20}`,
	Good: policy + `    interfaces:
    - name: vlan20
      type: vlan
      vlan: {base-iface: enp175s0f1np1, id: 20}`,
	Check: reports(check.BadValue, hostnet.Unusable),
}

var missingSetting = &rule.Rule{
	ID:       "network/missing-setting",
	Severity: fault.Error,
	Summary:  "An NMState document lacks a setting that NMState needs",
	Explanation: `An address needs its prefix-length, and a route its next-hop-interface. A new bond needs its mode, and a new VLAN
its base-iface and id; a policy may leave those out for an interface that the node has already.`,
	Bad: policy + `    routes:
      config:
      - {destination: 198.51.100.0/24, next-hop-address: 192.0.2.1}`,
	Good: policy + `    routes:
      config:
      - {destination: 198.51.100.0/24, next-hop-address: 192.0.2.1, next-hop-interface: br-ex}`,
	Check: reports(check.Missing),
}

var noEffect = &rule.Rule{
	ID:          "network/no-effect",
	Severity:    fault.Warning,
	Summary:     "A part of an NMState document is only ever reported, and sets nothing",
	Explanation: `nmstatectl show prints routes and name servers under both running and config. Only config is applied.`,
	Bad: policy + `    dns-resolver:
      running:
        server: [192.0.2.53]`,
	Good: policy + `    dns-resolver:
      config:
        server: [192.0.2.53]`,
	Check: reports(check.NoEffect),
}
