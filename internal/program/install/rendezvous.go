package install

import (
	"cmp"
	"slices"

	"github.com/bootvet/bootvet/internal/program/hostnet"
)

// rendezvousHost returns the listed host that runs the service, or nil.
func (c *Cluster) rendezvousHost() *Host {
	if ip := c.RendezvousIP.IP(); ip.IsValid() {
		return c.firstHost(func(h *Host) bool { return h.holds(ip) })
	}
	if !c.RendezvousIP.IsAbsent() {
		return nil
	}
	// The installer takes the first static address of a master, or else of any host.
	return cmp.Or(c.firstHost(func(h *Host) bool { return h.Role == Master && h.hasAddress() }), c.firstHost((*Host).hasAddress))
}

func (c *Cluster) firstHost(fits func(*Host) bool) *Host {
	if i := slices.IndexFunc(c.Hosts, fits); i >= 0 {
		return c.Hosts[i]
	}
	return nil
}

func (h *Host) hasAddress() bool {
	return len(h.addresses(hostnet.IPv4))+len(h.addresses(hostnet.IPv6)) > 0
}

func (k *checker) checkRendezvous() {
	v := k.RendezvousIP
	k.checkIP(v)
	host := k.rendezvous
	const hint = "write the address of a control-plane host"
	switch {
	case k.AgentConfig.Node == nil:
	case host != nil && host.Role == Worker:
		k.refuse(BadRendezvous, v, "the rendezvous host is "+host.String()+", which is a worker",
			"set rendezvousIP to the address of a control-plane host")
	case host != nil:
	case v.IsAbsent():
		mayHaveAddress := func(h *Host) bool { return h.Network != nil && (h.Network.Unknown || len(h.Network.Faults) > 0) }
		if k.HostList.isWhole() && k.firstHost(mayHaveAddress) == nil {
			// Without the install config, the hosts may be listed there.
			k.refuse(BadRendezvous, v, "there is no rendezvousIP, and no host has a static address to take for it",
				"add rendezvousIP, with the address that DHCP gives a control-plane host").unsureIf(k.Config.Node == nil)
		}
	case !v.IP().IsValid():
	case k.isControlPlaneStatic(hostnet.FamilyOf(v.IP())):
		k.fail(BadRendezvous, v.At(), "no host has the rendezvousIP "+v.Text()+", and the control plane's addresses are all static",
			"no host starts the service that the others wait for", hint).unsureIf(!k.ControlPlane.Known)
	case k.Machines.Whole && !k.Machines.contains(v.IP()):
		// Where there are virtual addresses, the service takes the subnet that holds them.
		k.fail(BadRendezvous, v.At(), "the rendezvousIP "+v.Text()+" is outside "+k.Machines.String(), waits("belongs-to-machine-cidr"),
			hint+", and that host's subnet as the machineNetwork").unsureIf(!k.UserNetworking)
	}
}

// isControlPlaneStatic reports whether every host that could run the service is listed, with all its addresses of the family.
func (k *checker) isControlPlaneStatic(family hostnet.Family) bool {
	var candidates int64
	for _, h := range k.Hosts {
		if h.Role == Worker {
			continue
		}
		if !k.isComparable(h, family) || len(h.Network.Faults) > 0 {
			return false
		}
		candidates++
	}
	return k.HostList.isWhole() && candidates > 0 && (!k.ControlPlane.Known || candidates >= k.ControlPlane.N)
}
