package ignition

// Install is a cluster that is about to be installed. In it and in its hosts, "?" stands for what a template has
// yet to fill in, or what cannot be read.
type Install struct {
	// Name has the base domain too. It is empty for hosts whose cluster is not in the input.
	Name string `json:"name"`
	// Method is installer, agent or hub.
	Method   string `json:"method"`
	Platform string `json:"platform,omitempty"`
	// ControlPlane, Arbiters and Workers are how many machines the install waits for. They are nil if that is not known.
	ControlPlane    *int     `json:"controlPlane,omitempty"`
	Arbiters        *int     `json:"arbiters,omitempty"`
	Workers         *int     `json:"workers,omitempty"`
	MachineNetworks []string `json:"machineNetworks"`
	APIVIPs         []string `json:"apiVIPs"`
	IngressVIPs     []string `json:"ingressVIPs"`
	RendezvousIP    string   `json:"rendezvousIP,omitempty"`
	Hosts           []Host   `json:"hosts"`
	Origin          Origin   `json:"origin"`
}

// Host is a machine that an install lists.
type Host struct {
	// Name is empty if DHCP or DNS is to give it, and Role if the installer is to choose it.
	Name string `json:"name"`
	Role string `json:"role"`
	// Object is set for a host that is in no list, but has an object of its own, as in "NMStateConfig node-1".
	Object     string      `json:"object,omitempty"`
	Interfaces []Interface `json:"interfaces"`
	Origin     Origin      `json:"origin"`
}

// Interface is a link of a host.
type Interface struct {
	// Name is empty for one that is known only by its MAC address, or not at all.
	Name string `json:"name"`
	// Type is NMState's, such as ethernet, bond or vlan.
	Type string `json:"type,omitempty"`
	MAC  string `json:"mac,omitempty"`
	// Over are the ports of a bond or a bridge, or the parent of a VLAN.
	Over []string `json:"over,omitempty"`
	VLAN string   `json:"vlan,omitempty"`
	Down bool     `json:"down,omitempty"`
	// Addresses are the static ones, as CIDRs.
	Addresses []string `json:"addresses"`
	// Dynamic are the families, ipv4 and ipv6, in which DHCP or a router gives it an address.
	Dynamic []string `json:"dynamic,omitempty"`
	// Gateways are those of the default routes through it.
	Gateways []string `json:"gateways"`
}
