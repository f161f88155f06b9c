package install

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
)

func (k *checker) checkVSphere(section Value) {
	vcenters := section.Get("vcenters")
	servers := map[string]bool{}
	for _, vcenter := range vcenters.Items() {
		servers[vcenter.Get("server").Text()] = true
		if !k.mayBeAgent {
			k.require(vcenter.Get("server"), "this vCenter")
			k.require(vcenter.Get("datacenters"), "this vCenter")
		}
	}
	allKnown := vcenters.isWhole() && len(servers) > 0 && !servers[""]
	names := map[string]bool{}
	for _, domain := range section.Get("failureDomains").Items() {
		if server := domain.Get("server"); allKnown && server.Text() != "" && !servers[server.Text()] {
			k.refuse(BadPlatform, server, "the failure domain's server "+say.Quote(server.Text())+" is not in vcenters",
				"name one of the vcenters")
		}
		name := domain.Get("name")
		if name.Text() != "" && names[name.Text()] {
			k.refuse(BadPlatform, name, "two failure domains are named "+say.Quote(name.Text()), "give each its own name").unsure()
		}
		names[name.Text()] = true
		k.checkTopology(domain.Get("topology"))
		if k.Method == Agent && len(servers) > 0 {
			k.require(domain.Get("topology", "folder"),
				"this failure domain, in an agent-based install,").on("agent-wants-vsphere-folder")
		}
	}
	if k.Method != Agent {
		k.checkVSphereHosts(section.Get("hosts"))
	}
}

// checkTopology judges the paths in vCenter's inventory. The installer looks a bare name up.
func (k *checker) checkTopology(topology Value) {
	datacenter := topology.Get("datacenter").Text()
	for _, part := range [...]struct{ key, folder string }{
		{"computeCluster", "/host/"}, {"datastore", "/datastore/"}, {"folder", "/vm/"}, {"resourcePool", "/host/"},
	} {
		v := topology.Get(part.key)
		before, _, found := strings.Cut(v.Text(), part.folder)
		hint := "write /DATACENTER" + part.folder + "NAME"
		switch {
		case !strings.HasPrefix(v.Text(), "/"):
		case !found:
			k.refuse(BadPlatform, v, part.key+" "+say.Quote(v.Text())+" is not a full path", hint).on("checks-failure-domains")
		case !strings.Contains(v.Text(), datacenter) && before != "":
			k.refuse(BadPlatform, v, part.key+" "+say.Quote(v.Text())+" is not in the datacenter "+say.Quote(datacenter), hint).
				on("checks-failure-domains")
		}
	}
}

// checkVSphereHosts is for the machines that are given static addresses.
func (k *checker) checkVSphereHosts(list Value) {
	roles := map[string]int64{}
	taken := map[netip.Addr]bool{}
	for _, host := range list.Items() {
		roles[host.Get("role").Text()]++
		for _, v := range host.Get("networkDevice", "ipAddrs").Items() {
			ip := v.prefix().Addr()
			switch {
			case v.Text() == "":
			case !ip.IsValid():
				k.refuse(BadValue, v, say.Quote(v.Text())+" is not an address with a prefix length", "write it as in 192.0.2.10/24")
			case taken[ip]:
				k.fail(Repeated, v.At(), "two hosts have the address "+ip.String(), "both answer for it, and neither is reached",
					"give each its own")
			}
			taken[ip] = true
		}
		k.checkIP(host.Get("networkDevice", "gateway"))
	}
	if !list.IsGiven() || !list.isWhole() || roles[""] > 0 {
		return
	}
	for _, pool := range [...]struct {
		role  string
		count Count
	}{{"bootstrap", Count{N: 1, Known: true}}, {"control-plane", k.ControlPlane}, {"compute", k.Workers}} {
		if pool.count.Known && roles[pool.role] != pool.count.N {
			k.refuse(HostCount, list, fmt.Sprintf("the hosts with the role %s number %d, and the replicas %d", pool.role,
				roles[pool.role], pool.count.N),
				"list one host for the bootstrap machine, and one for each replica")
		}
	}
}
