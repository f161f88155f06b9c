package install

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
)

// provisions reports whether openshift-install itself boots the hosts, through their BMCs.
func (k *checker) provisions() bool {
	hasBMC := func(h *Host) bool { return h.BMC.IsGiven() }
	return k.Platform == bareMetal && k.Method == Installer && !k.mayBeAgent && slices.ContainsFunc(k.Hosts, hasBMC)
}

func (k *checker) checkBareMetal(section Value) {
	for _, key := range [...]string{"clusterProvisioningIP", "bootstrapProvisioningIP", "bootstrapExternalStaticIP"} {
		k.checkIP(section.Get(key))
	}
	k.checkMAC(section.Get("externalMACAddress"))
	k.checkMAC(section.Get("provisioningMACAddress"))
	if !k.provisions() {
		return
	}
	mode := section.Get("provisioningNetwork")
	isDisabled := mode.Text() == "Disabled"
	for _, h := range k.Hosts {
		for _, needed := range []Value{h.Name, h.BootMAC, h.BMC} {
			k.require(needed, h.String())
		}
		if isDisabled && h.BMC.Text() != "" && isDriver(h.BMC) && !lists.Get("bmc.virtual-media").Has(driverOf(h.BMC)) {
			k.refuse(BadPlatform, h.BMC, "the BMC driver "+driverOf(h.BMC)+" needs the provisioning network, which is disabled",
				"use a driver with virtual media, such as redfish-virtualmedia").on("checks-bmc-driver")
		}
	}
	switch {
	case isDisabled:
		k.checkProvisioningIPs(section, k.Machines, "the provisioning network is disabled")
	case mode.IsAbsent() || mode.Text() != "":
		k.checkProvisioningNetwork(section)
	}
}

func (k *checker) checkProvisioningNetwork(section Value) {
	network := readNetworks(section.Get("provisioningNetworkCIDR"))
	network.setDefault("172.22.0.0/24")
	if !network.Whole {
		return
	}
	k.checkHostBits(network.List[0])
	k.checkOverlap(k.Machines, network)
	k.checkProvisioningIPs(section, network, "it is for provisioning")
	dhcp := section.Get("provisioningDHCPRange")
	from, to, _ := strings.Cut(dhcp.Text(), ",")
	first, _ := netip.ParseAddr(from)
	last, _ := netip.ParseAddr(to)
	if dhcp.Text() != "" && (!network.contains(first) || !network.contains(last)) {
		k.refuse(BadPlatform, dhcp, "provisioningDHCPRange is not two addresses of "+network.String(), "write FIRST,LAST with no space")
		return
	}
	for _, v := range provisioningIPs(section) {
		if ip := v.IP(); ip.IsValid() && first.IsValid() && first.Compare(ip) <= 0 && ip.Compare(last) <= 0 {
			k.refuse(BadPlatform, v, v.Key+" "+ip.String()+" is in provisioningDHCPRange", "choose an address outside the range")
		}
	}
}

func provisioningIPs(section Value) []Value {
	return []Value{section.Get("clusterProvisioningIP").Or(section.Get("provisioningHostIP")), section.Get("bootstrapProvisioningIP")}
}

func (k *checker) checkProvisioningIPs(section Value, within Networks, because string) {
	for _, v := range provisioningIPs(section) {
		if v.IP().IsValid() && within.Whole && !within.contains(v.IP()) {
			k.refuse(BadPlatform, v, v.Key+" "+v.Text()+" is outside "+within.String(),
				"choose an address in that network, since "+because)
		}
	}
}

// driverOf returns the driver that a BMC's address names, without its transport. A bare host is IPMI's.
func driverOf(address Value) string {
	scheme, _, found := strings.Cut(address.Text(), "://")
	if !found || strings.Contains(scheme, "@") {
		return "ipmi"
	}
	driver, _, _ := strings.Cut(strings.ToLower(scheme), "+")
	return driver
}

func isDriver(address Value) bool { return lists.Get("bmc.drivers").Has(driverOf(address)) }

// checkBMC leaves the address out of its messages, since it may hold a password.
func (k *checker) checkBMC(h *Host) {
	if h.BMC.Text() == "" || !k.provisions() && k.Method != Hub {
		return
	}
	driver := driverOf(h.BMC)
	if !isDriver(h.BMC) {
		k.blame(BadValue, h.BMC, "the BMC address of "+h.String()+" names the unknown driver "+say.Quote(driver),
			"the host is never registered",
			say.Nearest(driver, lists.Get("bmc.drivers").All(), "start it with a driver, such as redfish-virtualmedia://"))
	}
	if mode := h.Entry.Get("bootMode"); mode.Text() == "UEFISecureBoot" && lists.Get("bmc.no-secure-boot").Has(driver) {
		k.refuse(BadValue, mode, "the BMC driver "+driver+" cannot turn secure boot on", "use a Redfish driver, or bootMode: UEFI")
	}
}
