package ignition

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/program/install"
	"github.com/bootvet/bootvet/internal/text/secret"
)

const notKnown = "?"

var methodNames = [...]string{install.Installer: "installer", install.Agent: "agent", install.Hub: "hub"}

// installs describes the clusters that are about to be installed. Given a name, it keeps only the hosts that have it.
func installs(clusters []*input.Cluster, name string) (all []Install) {
	isOther := func(h Host) bool { return h.Name != name && !strings.HasPrefix(h.Name, name+".") }
	for _, in := range clusters {
		for _, c := range install.Read(in) {
			described := installOf(c)
			if name != "" {
				described.Hosts = slices.DeleteFunc(described.Hosts, isOther)
			}
			if name == "" || len(described.Hosts) > 0 {
				all = append(all, described)
			}
		}
	}
	return all
}

func installOf(c *install.Cluster) Install {
	described := Install{
		Name: strings.Trim(setting(c.Name)+"."+setting(c.BaseDomain), "."), Method: methodNames[c.Method], Platform: c.Platform,
		ControlPlane: count(c.ControlPlane), Arbiters: count(c.Arbiters), Workers: count(c.Workers),
		MachineNetworks: []string{}, APIVIPs: settings(c.APIVIPs.List), IngressVIPs: settings(c.IngressVIPs.List),
		RendezvousIP: setting(c.RendezvousIP), Hosts: []Host{},
		Origin: originOf(c.Config.Or(c.AgentConfig).Or(c.Spec).At()),
	}
	for _, network := range c.Machines.List {
		described.MachineNetworks = append(described.MachineNetworks, network.Prefix.String())
	}
	if !c.Machines.Whole && c.Machines.Value.IsGiven() && len(c.Machines.List) < max(1, len(c.Machines.Value.Items())) {
		described.MachineNetworks = append(described.MachineNetworks, notKnown)
	}
	for _, h := range c.Hosts {
		host := Host{Name: setting(h.Name), Role: cmp.Or(setting(h.Entry.Get("role")), string(h.Role)),
			Interfaces: interfaces(h), Origin: originOf(h.Entry.At())}
		if !c.HostList.IsGiven() {
			host.Object = host.Origin.Config
		}
		described.Hosts = append(described.Hosts, host)
	}
	if described.Origin.File == "" && len(described.Hosts) > 0 {
		described.Origin = described.Hosts[0].Origin
	}
	return described
}

// interfaces returns the links that the host's network sets up, after those that are only in its table of MAC addresses.
func interfaces(h *install.Host) []Interface {
	network := cmp.Or(h.Network, new(hostnet.Host))
	linked := map[string]bool{}
	for _, link := range network.Links {
		linked[word(link.Name)] = true
	}
	all, macs := []Interface{}, map[string]string{}
	unconfigured := func(name, mac string) Interface {
		described := Interface{Name: name, MAC: mac, Addresses: []string{}, Gateways: []string{}}
		if h.Network == nil {
			described.Dynamic = []string{hostnet.IPv4.Key(), hostnet.IPv6.Key()}
		} else if network.Unknown && len(network.Links) == 0 {
			described.Addresses = []string{notKnown}
		}
		return described
	}
	for _, row := range h.Interfaces {
		name := setting(row.Name)
		macs[name] = setting(row.MAC)
		if !linked[name] {
			all = append(all, unconfigured(name, macs[name]))
		}
	}
	if len(all)+len(network.Links) == 0 {
		return []Interface{unconfigured("", setting(h.BootMAC))}
	}
	gateways, ports := gatewaysOf(network), map[string][]string{}
	for _, link := range network.Links {
		if link.Controller.IsKnown() {
			ports[link.Controller.Value] = append(ports[link.Controller.Value], word(link.Name))
		}
	}
	for _, link := range network.Links {
		described := interfaceOf(link)
		described.MAC = cmp.Or(macs[described.Name], word(link.MAC))
		described.Gateways = append(described.Gateways, gateways[link]...)
		if len(described.Over) == 0 {
			described.Over = ports[link.Name.Value]
		}
		all = append(all, described)
	}
	if strays := gateways[nil]; len(strays) > 0 {
		all = append(all, Interface{Addresses: []string{}, Gateways: strays})
	}
	return all
}

// gatewaysOf returns the next hops of the default routes by link. Those of a link that the host lacks are under nil.
func gatewaysOf(network *hostnet.Host) map[*hostnet.Link][]string {
	gateways := map[*hostnet.Link][]string{}
	for _, route := range network.Routes {
		switch {
		case !route.IsDefault() || route.GatewayAt.IsZero():
		case route.Gateway.IsValid():
			gateways[route.Link] = append(gateways[route.Link], route.Gateway.String())
		default:
			gateways[route.Link] = append(gateways[route.Link], notKnown)
		}
	}
	return gateways
}

func interfaceOf(link *hostnet.Link) Interface {
	described := Interface{Name: word(link.Name), Type: string(link.Kind), VLAN: word(link.VLAN), Down: link.Down,
		Addresses: []string{}, Gateways: []string{}}
	for _, lower := range append(slices.Clone(link.Ports), link.Parent) {
		if lower.IsSet() {
			described.Over = append(described.Over, word(lower))
		}
	}
	for _, family := range hostnet.Families {
		ip := link.IP[family]
		for _, address := range ip.Addresses {
			described.Addresses = append(described.Addresses, address.Prefix.String())
		}
		if ip.Unknown {
			described.Addresses = append(described.Addresses, notKnown)
		}
		if ip.Method == hostnet.Dynamic {
			described.Dynamic = append(described.Dynamic, family.Key())
		}
	}
	return described
}

func setting(v install.Value) string {
	return word(hostnet.Word{Value: v.Text(), At: v.At(), Unknown: v.IsGiven() && v.Text() == ""})
}

func settings(list []install.Value) []string {
	all := []string{}
	for _, v := range list {
		all = append(all, setting(v))
	}
	return all
}

// word masks a value, since an alias can put a secret anywhere.
func word(w hostnet.Word) string {
	switch {
	case w.Unknown:
		return notKnown
	case w.Value == "":
		return ""
	}
	return secret.Sentence(w.Value, w.At)
}

func count(c install.Count) *int {
	if !c.Known {
		return nil
	}
	return new(int(c.N))
}
