package install

import (
	"net"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

func (k *checker) checkHosts() {
	for _, h := range k.Hosts {
		k.checkHostname(h)
		k.checkDiskHints(h)
		k.checkWholeDisk(h)
		k.checkBMC(h)
		k.checkBMCApart(h)
		k.checkMAC(h.BootMAC)
		k.checkTable(h)
		k.checkBondPorts(h)
		if k.isAssisted() {
			k.checkRoutes(h)
			k.checkSubnets(h)
		} else if k.provisions() && k.isOnMachineNetwork(h) {
			k.checkRoutes(h)
		}
		if h.Role == Arbiter && k.AgentConfig.Node != nil {
			k.refuse(BadValue, h.Entry.Get("role"), "the role arbiter is unknown", "use three masters").before("agent-arbiter")
		}
	}
	k.checkRepeats()
	k.checkMTUs()
	k.checkVLANs()
}

// longestHostname is the assisted service's limit, for a name with its domain too.
const longestHostname = 63

func (k *checker) checkHostname(h *Host) {
	name := h.Name.Text()
	if name == "" {
		return
	}
	const characters = "use lower-case letters, digits, hyphens and dots"
	invalid := func(reason, hint string) draft {
		message := "the host name " + say.Quote(name) + " " + reason
		if k.Method == Agent {
			return k.blame(BadHostname, h.Name, message, waits("hostname-valid"), hint)
		}
		return k.refuse(BadHostname, h.Name, message, hint)
	}
	// An agent's host sets its name with hostnamectl, which drops what a name cannot have.
	cleaned := strings.Trim(strings.NewReplacer("_", "", " ", "").Replace(name), ".-")
	switch {
	case !k.isAssisted():
		if k.provisions() && !label.IsDNSSubdomain(name) {
			invalid("is not a DNS name", characters).on("checks-host-names")
		}
	case name != strings.ToLower(name):
		invalid("has capital letters", "write it in lower case")
	case len(name) > longestHostname:
		invalid("is longer than 63 characters", "shorten it, or leave the domain out")
	case lists.Get("forbidden-hostnames").Has(name):
		invalid("is forbidden", "give the host a name of its own")
	case label.IsDNSSubdomain(name):
	case k.Method == Agent && label.IsDNSSubdomain(cleaned):
		k.warn(BadHostname, h.Name.At(), "the host name "+say.Quote(name)+" is not a DNS name",
			"hostnamectl changes it, so the node has another", characters)
	default:
		invalid("is not a DNS name", characters).unsureIf(k.Method == Agent)
	}
}

func (k *checker) checkDiskHints(h *Host) {
	if k.kind == siteConfig {
		// The generator passes them on as they are.
		k.checkSchema(h.DiskHints, schema.Lookup("hub", clusterInstance).Field("spec", "nodes", "rootDeviceHints"), apiServer,
			h.DiskHints.Key)
	}
	device := h.DiskHints.Get("deviceName")
	name, inDev := strings.CutPrefix(device.Text(), "/dev/")
	if device.Text() != "" && (!inDev || strings.Contains(strings.TrimPrefix(name, "disk/by-path/"), "/")) {
		d := k.refuse(DiskHint, device, "the deviceName "+say.Quote(device.Text())+" is not directly in /dev/ or /dev/disk/by-path/",
			"use such a path, or name the disk by wwn or serialNumber")
		if k.Method == Hub {
			// Newer hubs match more of a disk's names.
			d.unsureIf(inDev)
		} else {
			d.on("checks-device-name")
		}
	}
	for _, key := range [...]string{"wwnWithExtension", "wwnVendorExtension"} {
		if v := h.DiskHints.Get(key); v.IsGiven() && k.Method == Agent {
			k.refuse(DiskHint, v.keyAt(), "the agent-based installer takes no "+key+" among the rootDeviceHints",
				"give the disk's whole WWN as wwn")
		}
	}
}

// macOf returns a MAC address in one spelling, or "" if the setting is none.
func macOf(text string) string {
	const length = 6
	mac, err := net.ParseMAC(text)
	if err != nil || len(mac) != length {
		return ""
	}
	return mac.String()
}

func (k *checker) checkMAC(v Value) {
	mac, _ := net.ParseMAC(v.Text())
	switch {
	case v.Text() == "":
	case macOf(v.Text()) == "":
		k.refuse(MACTable, v, v.Key+" "+say.Quote(v.Text())+" is not a MAC address",
			"write six pairs of hexadecimal digits, with colons between them")
	case mac[0]&1 == 1:
		k.refuse(MACTable, v, v.Key+" "+v.Text()+" is a multicast address, which no interface has", "copy the address from the host").
			unsureIf(k.Method != Agent)
	}
}

// checkTable judges a host's table of MAC addresses, and holds its network against that.
func (k *checker) checkTable(h *Host) {
	if h.table.IsAbsent() && (k.AgentConfig.Node != nil || h.Network != nil) {
		k.refuse(MACTable, h.Entry.Get("hostname").Or(h.NetworkConfig).Or(h.Entry),
			h.String()+" has no interfaces, by whose MAC addresses it is recognised",
			"add interfaces, each with a name and a macAddress").unsureIf(k.Method == Hub && !k.in.Kustomized && k.kind == "")
		return
	}
	rows := map[string]Interface{}
	allKnown := h.table.isWhole()
	for _, row := range h.Interfaces {
		k.checkMAC(row.MAC)
		k.require(row.MAC, "this interface")
		name := row.Name.Text()
		if _, repeated := rows[name]; repeated && name != "" && h.Network != nil {
			k.reject(MACTable, row.Name, h.String()+" lists the interface "+say.Quote(name)+" twice",
				"give each MAC address its own name")
		}
		rows[name] = row
		allKnown = allKnown && (name != "" || row.Name.IsAbsent())
	}
	if allKnown && h.Network != nil {
		k.checkMapped(h, rows)
	}
}

// checkMapped is for the service's demand that each Ethernet link is in the table, or has a name that udev gives.
func (k *checker) checkMapped(h *Host, rows map[string]Interface) {
	links := map[string]*hostnet.Link{}
	for _, link := range h.Network.Links {
		links[link.Name.Value] = link
	}
	unmapped := func(name hostnet.Word, behaviour string) {
		link := links[name.Value]
		if _, isMapped := rows[name.Value]; isMapped || !name.IsKnown() || isPredictable(name.Value) || link != nil && link.ByHardware {
			return
		}
		message := "the interface " + say.Quote(name.Value) + " of " + h.String() + " is not in its table of MAC addresses"
		hint := "add it to interfaces with its macAddress, or use one of the names there"
		at := Value{at: name.At}
		k.reject(MACTable, at, message, hint).onlyOn(behaviour)
		k.fail(MACTable, name.At, message, "it stays down, unless the host itself gives it that name", hint).unsure()
	}
	for _, link := range h.Network.Links {
		if link.Kind == hostnet.Ethernet {
			unmapped(link.Name, "service-checks-mac-table")
			k.checkOwnMAC(h, link, rows[link.Name.Value])
		}
		for _, port := range link.Ports {
			if link.Kind == hostnet.Bond && links[port.Value] == nil {
				unmapped(port, "service-checks-bond-ports")
			}
		}
	}
}

// isPredictable reports whether the service takes a name for one of udev's.
func isPredictable(name string) bool {
	rest, found := strings.CutPrefix(name, "en")
	return found && strings.IndexAny(rest, "PsvxXbucaipod") == 0
}

// checkOwnMAC reports a link whose mac-address is not the one that the table has for it.
func (k *checker) checkOwnMAC(h *Host, link *hostnet.Link, row Interface) {
	own, listed := macOf(link.MAC.Value), macOf(row.MAC.Text())
	if own != "" && listed != "" && own != listed && !link.ByHardware {
		k.warn(MACTable, link.MAC.At, "the mac-address of "+link.String()+" on "+h.String()+" is not "+listed+", which its table has",
			"the interface takes this address in place of its own", "write the same address in both places, or remove mac-address")
	}
}

// checkRepeats reports each name and address that an earlier host has too.
func (k *checker) checkRepeats() {
	type identity struct{ kind, value string }
	owners := map[identity]*Host{}
	earlier := func(h *Host, kind, value string) *Host {
		owner := owners[identity{kind, value}]
		if owner == nil && value != "" {
			owners[identity{kind, value}] = h
		}
		return owner
	}
	const hint = "give each host its own"
	for _, h := range k.Hosts {
		if earlier(h, "name", h.Name.Text()) != nil {
			d := k.refuse(Repeated, h.Name, "two hosts are named "+say.Quote(h.Name.Text()), hint)
			if k.Method == Agent {
				d.Effect = waits("hostname-unique")
			}
		}
		if other := earlier(h, "bmc", h.BMC.Text()); other != nil {
			k.refuse(Repeated, h.BMC, h.String()+" has the same BMC address as "+other.String(), hint)
		}
		wwn := h.DiskHints.Get("wwn")
		if other := earlier(h, "wwn", wwn.Text()); other != nil {
			// Virtual machines may be given the same one.
			k.blame(Repeated, wwn, h.String()+" has the same wwn among its rootDeviceHints as "+other.String(),
				"a WWN names one disk, so one of the two finds none to install on", hint).unsure()
		}
		macs := []Value{h.BootMAC}
		for _, row := range h.Interfaces {
			macs = append(macs, row.MAC)
		}
		inTable := map[string]bool{}
		for i, v := range macs {
			mac := macOf(v.Text())
			if other := earlier(h, "mac", mac); other != nil && other != h {
				k.blame(Repeated, v, h.String()+" has the same MAC address as "+other.String()+": "+mac,
					"the install is refused, or one machine gets the settings of both", hint)
			} else if inTable[mac] {
				k.refuse(Repeated, v, h.String()+" lists the MAC address "+mac+" twice", "give each interface its own")
			}
			inTable[mac] = i > 0 && mac != ""
		}
		for _, address := range slices.Concat(h.addresses(hostnet.IPv4), h.addresses(hostnet.IPv6)) {
			ip := address.Prefix.Addr()
			if other := earlier(h, "ip", ip.String()); other != nil && other != h && !ip.IsLoopback() {
				k.repeatedAddress(h, other, address)
			}
		}
	}
}

func (k *checker) repeatedAddress(h, other *Host, address hostnet.Address) {
	ip := address.Prefix.Addr()
	effect := "both answer for it, and neither is reached"
	if k.isAssisted() {
		effect = waits("no-ip-collisions-in-network")
	}
	// Links that join nothing but their own host may well be alike.
	isApart := k.Machines.Whole && !k.Machines.contains(ip)
	k.fail(Repeated, address.At, h.String()+" has the same IP address as "+other.String()+": "+ip.String(), effect,
		"give each host its own").
		unsureIf(isApart && len(h.addresses(hostnet.FamilyOf(ip))) > 1)
}
