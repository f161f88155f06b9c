package installrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/install"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const secondHost = `- interfaces: [{name: eno1, macAddress: "00:00:5e:00:53:11"}]`

var invalidHostname = &rule.Rule{
	ID:       "install/invalid-hostname",
	Severity: fault.Error,
	Summary:  "A host's name is one that the install does not take",
	Explanation: `The assisted service wants a DNS name in lower case, of at most 63 characters, that is no form of
localhost. The agent-based installer does not check it, so the host boots and never becomes ready.`,
	Bad:   dhcpHost + "  hostname: Node-1",
	Good:  dhcpHost + "  hostname: node-1",
	Check: reports(install.BadHostname),
}

var repeatedHost = &rule.Rule{
	ID:       "install/repeated-host",
	Severity: fault.Error,
	Summary:  "Two hosts have the same name, IP address, MAC address or BMC",
	Explanation: `It comes of copying a host's entry. The agent-based installer compares only the MAC addresses, and
those by their spelling, so it lets the same one through in another letter case.`,
	Bad:   dhcpHost + `- interfaces: [{name: eno1, macAddress: "00:00:5E:00:53:10"}]`,
	Good:  dhcpHost + secondHost,
	Check: reports(install.Repeated),
}

var macTable = &rule.Rule{
	ID:       "install/mac-table",
	Severity: fault.Error,
	Summary:  "A host's table of interfaces and MAC addresses is missing, malformed, or lacks a link",
	Explanation: `A host is recognised by the MAC addresses under interfaces, and the names there are put in place of
those in its network. From 4.17 the assisted service refuses an Ethernet link that is not in the table, unless
its name is one of udev's, such as eno1. From 4.18 that holds for the ports of a bond too.`,
	Bad:   dhcpHost + "- hostname: node-2",
	Good:  dhcpHost + secondHost,
	Check: reports(install.MACTable),
}

var diskHint = &rule.Rule{
	ID:       "install/root-device-hint",
	Severity: fault.Error,
	Summary:  "A root device hint is one that the installer does not take",
	Explanation: `deviceName must be directly in /dev/ or in /dev/disk/by-path/. The agent-based installer takes no WWN
extensions.`,
	Bad:   dhcpHost + "  rootDeviceHints: {deviceName: /dev/disk/by-id/wwn-0x5000c500a1b2c3d4}",
	Good:  dhcpHost + `  rootDeviceHints: {wwn: "0x5000c500a1b2c3d4"}`,
	Check: reports(install.DiskHint),
}

var hostCount = &rule.Rule{
	ID:       "install/host-count",
	Severity: fault.Error,
	Summary:  "The hosts do not match the replicas",
	Explanation: `An installer that boots the hosts itself needs one for each replica. The agent-based installer refuses
more hosts than replicas, and with fewer waits without end. That is only a warning, since a host that uses DHCP
need not be listed. If compute is left out, it waits for three workers.`,
	Bad:   noPlatform + machineNetwork + oneNode + dhcpHost + secondHost,
	Good:  noPlatform + machineNetwork + oneNode + dhcpHost,
	Check: reports(install.HostCount),
}

var rendezvous = &rule.Rule{
	ID:       "install/rendezvous",
	Severity: fault.Error,
	Summary:  "The rendezvous address is no control-plane host's",
	Explanation: `Each host compares rendezvousIP with its own addresses, and the one that has it starts the service that
the others wait for. It then bootstraps the control plane, so it cannot be a worker.`,
	Bad:   noPlatform + machineNetwork + oneNode + agentConfig + "rendezvousIP: 192.0.2.80\n" + staticHost + defaultRoute,
	Good:  noPlatform + machineNetwork + oneNode + agentConfig + "rendezvousIP: 192.0.2.10\n" + staticHost + defaultRoute,
	Check: reports(install.BadRendezvous),
}

var outsideMachineNetwork = &rule.Rule{
	ID:       "install/outside-machine-network",
	Severity: fault.Error,
	Summary:  "A host has no address in a machine network",
	Explanation: `The assisted service wants each host in every machine network, whose default is 10.0.0.0/16. With no
virtual addresses it asks that only of a single node and of the rendezvous host. With them, it takes for the
machine network the hosts' subnet that holds them.`,
	Bad:   noPlatform + oneNode + agentConfig + staticHost + defaultRoute,
	Good:  noPlatform + machineNetwork + oneNode + agentConfig + staticHost + defaultRoute,
	Check: reports(install.OutsideNetwork),
}

var unreachableHost = &rule.Rule{
	ID:       "install/unreachable-host",
	Severity: fault.Error,
	Summary:  "A host with static addresses lacks a default route or a DNS server, or has two links in one subnet",
	Explanation: `The assisted service wants a default route with a gateway on every host, even in an isolated network,
and no two interfaces whose subnets overlap. Hosts whose MTUs differ are a warning.`,
	Bad:   agentConfig + staticHost,
	Good:  agentConfig + staticHost + defaultRoute,
	Check: reports(install.Unreachable),
}
