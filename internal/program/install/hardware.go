package install

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

// This file is about settings that are sound in form, but that the host's other settings or the other hosts belie.

var partition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(/dev/(?:[sv]d[a-z]+))\d+$|^(/dev/nvme\d+n\d+)p\d+$|^(/dev/disk/by-path/.+)-part\d+$`)
})

func (k *checker) checkWholeDisk(h *Host) {
	device := h.DiskHints.Get("deviceName")
	if device.Text() == "" {
		return
	}
	if parts := partition().FindStringSubmatch(device.Text()); parts != nil {
		k.blame(DiskHint, device, "the deviceName "+say.Quote(device.Text())+" is a partition",
			"a hint is held against whole disks only, so the host finds none to install on",
			"name a disk that may be wiped whole, such as "+parts[1]+parts[2]+parts[3])
	}
}

func (k *checker) checkBMCApart(h *Host) {
	address, err := url.Parse(h.BMC.Text())
	if err != nil {
		return
	}
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil && h.holds(ip) {
		k.fail(Repeated, h.BMC.At(), "the BMC of "+h.String()+" has the host's own address, "+ip.String(),
			"either no BMC answers there, or the two collide", "write the address of the management controller").unsure()
	}
}

// checkBondPorts reports a port that the table of MAC addresses lacks, where that has the bond's other port and an unused row.
func (k *checker) checkBondPorts(h *Host) {
	if h.Network == nil || h.Network.Unknown || !h.table.isWhole() {
		return
	}
	used, listed := map[string]bool{}, map[string]bool{}
	for _, link := range h.Network.Links {
		used[link.Name.Value], used[link.Parent.Value] = true, true
		for _, port := range link.Ports {
			used[port.Value] = true
		}
	}
	unused := ""
	for _, row := range h.Interfaces {
		name := row.Name.Text()
		listed[name] = true
		if name != "" && !used[name] {
			unused = name
		}
	}
	isListed := func(port hostnet.Word) bool { return listed[port.Value] }
	for link := range h.Network.Active() {
		if unused == "" || link.Kind != hostnet.Bond || !slices.ContainsFunc(link.Ports, isListed) {
			continue
		}
		for _, port := range link.Ports {
			// checkMapped has the other names.
			if port.IsKnown() && !isListed(port) && isPredictable(port.Value) {
				k.warn(MACTable, port.At, "the port "+say.Quote(port.Value)+" of "+link.String()+" on "+h.String()+
					" is not in its table of MAC addresses, whose "+say.Quote(unused)+" nothing uses",
					"the bond lacks that port, unless the host itself gives one that name", "write the same name in both places")
			}
		}
	}
}

// checkVLANs reports the hosts that are in a subnet by another VLAN than most are.
func (k *checker) checkVLANs() {
	type tagged struct {
		subnet netip.Prefix
		id     string
	}
	each := func(visit func(*Host, *hostnet.Link, tagged)) {
		for _, h := range k.Hosts {
			for link, address := range h.Network.Addresses() {
				vip := k.apiVIP(hostnet.FamilyOf(address.Prefix.Addr())).IP()
				isClusters := k.Machines.contains(address.Prefix.Addr()) || address.Prefix.Contains(vip)
				// A wrong id that breaks the host's own network is reported there.
				if isClusters && link.VLAN.IsKnown() && len(h.NetworkFaults) == 0 {
					visit(h, link, tagged{address.Prefix.Masked(), link.VLAN.Value})
				}
			}
		}
	}
	counts, usual := map[tagged]int{}, map[netip.Prefix]tagged{}
	each(func(_ *Host, _ *hostnet.Link, t tagged) {
		counts[t]++
		if counts[t] > counts[usual[t.subnet]] {
			usual[t.subnet] = t
		}
	})
	each(func(h *Host, link *hostnet.Link, t tagged) {
		if other := usual[t.subnet]; t != other {
			k.fail(Unreachable, link.VLAN.At,
				h.String()+" is in "+t.subnet.String()+" by VLAN "+say.Value(t.id)+", and another host by VLAN "+say.Value(other.id),
				"they do not reach each other, unless a switch translates the tag", "give every host the same VLAN id").unsure()
		}
	})
}
