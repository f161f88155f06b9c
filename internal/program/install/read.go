package install

import (
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/hostnet/nmstate"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Read returns the clusters that the input is about to install. Hosts whose cluster is not in the input get one of their own.
func Read(in *input.Cluster) []*Cluster {
	r := reader{in: in}
	r.readInstallConfigs()
	r.readObjects()
	return r.clusters
}

type reader struct {
	in       *input.Cluster
	clusters []*Cluster
}

// add starts a cluster of which nothing is known.
func (r *reader) add(method Method) *Cluster {
	c := &Cluster{Method: method}
	for _, v := range []*Value{
		&c.Name, &c.BaseDomain, &c.Networking, &c.HostList, &c.RendezvousIP, &c.NTPSources, &c.Proxy, &c.Config,
		&c.AgentConfig, &c.Spec, &c.APIVIPs.Value, &c.IngressVIPs.Value,
	} {
		*v = hidden
	}
	r.clusters = append(r.clusters, c)
	return c
}

func (r *reader) readInstallConfigs() {
	// The copy in cluster-config-v1 has been accepted already.
	configs := slices.DeleteFunc(slices.Clone(r.in.InstallConfigs), func(n *source.Node) bool { return n.Span().Text.File == "" })
	agents := r.in.AgentConfigs
	partners := pair(configs, agents)
	paired := map[*source.Node]bool{}
	for _, root := range configs {
		c := r.add(Installer)
		c.mayBeAgent = len(agents) > 0
		r.readInstallConfig(c, file(root))
		if agent := partners[root]; agent != nil {
			paired[agent] = true
			r.readAgentConfig(c, file(agent))
		}
	}
	for _, root := range agents {
		if !paired[root] {
			r.readAgentConfig(r.add(Agent), file(root))
		}
	}
}

// file returns the root of one of the installer's own files.
func file(root *source.Node) Value { return document(root, input.IsPartialFile(root.Span().Text.File)) }

// pair returns the agent config of each install config that has one. The files of a pair are in one folder, and named
// alike but for the installer's own names: install-config.yaml and agent-config.yaml, or sno-install-config.yml.j2.
func pair(configs, agents []*source.Node) map[*source.Node]*source.Node {
	byFile := map[string][]*source.Node{}
	for _, agent := range agents {
		byFile[agent.Span().Text.File] = append(byFile[agent.Span().Text.File], agent)
	}
	partners := map[*source.Node]*source.Node{}
	for _, config := range configs {
		folder, name := path.Split(config.Span().Text.File)
		partner := folder + strings.Replace(name, "install-config", "agent-config", 1)
		if found := byFile[partner]; len(found) == 1 {
			partners[config] = found[0]
			delete(byFile, partner)
		}
	}
	return partners
}

// defaultReplicas is the size of the control plane and of the worker pool, where the install config gives none.
const defaultReplicas = 3

func (r *reader) readInstallConfig(c *Cluster, config Value) {
	// A script joins such a part to the rest.
	config.open = config.open || !config.Get("platform").IsGiven() && !config.Get("metadata").IsGiven()
	c.Config = config
	c.Name, c.BaseDomain = config.Get("metadata", "name"), config.Get("baseDomain")
	c.Proxy = config.Get("proxy")
	for name := range lists.Get("platforms").All() {
		if config.Get("platform", name).IsGiven() && c.Platform == "" {
			c.Platform = name
		}
	}
	c.readNetworking(config.Get("networking"))
	c.readPools()
	for _, set := range slices.Concat(config.Get("imageDigestSources").Items(), config.Get("imageContentSources").Items()) {
		c.Mirrors = append(c.Mirrors, Mirror{Source: set.Get("source"), Mirrors: set.Get("mirrors")})
	}
	if c.Platform == "" {
		return
	}
	platform := config.Get("platform", c.Platform)
	c.readVIPs(platform)
	c.UserNetworking = c.Platform == none || c.Platform == external
	c.UserBalancer = isUserBalancer(platform.Get("loadBalancer", "type"))
	if c.Platform == bareMetal {
		c.HostList = platform.Get("hosts")
		for i, entry := range c.HostList.Items() {
			h := &Host{Entry: entry, Name: entry.Get("name"), BootMAC: entry.Get("bootMACAddress"), BMC: entry.Get("bmc", "address")}
			r.addHost(c, h, "platform.baremetal.hosts["+strconv.Itoa(i)+"]", hidden, entry.Get("networkConfig"))
		}
	}
}

// isUserBalancer takes a placeholder for the choice that asks least of the addresses.
func isUserBalancer(choice Value) bool {
	return choice.Text() == "UserManaged" || choice.Text() == "" && choice.IsGiven()
}

func (c *Cluster) readNetworking(networking Value) {
	c.Networking = networking
	c.Machines = readNetworks(networking.Get("machineNetwork").Or(networking.Get("machineCIDR")))
	c.Pods = readNetworks(networking.Get("clusterNetwork").Or(networking.Get("clusterNetworks")))
	c.Services = readNetworks(networking.Get("serviceNetwork").Or(networking.Get("serviceCIDR")))
	if c.Config.Node == nil {
		return
	}
	// Power VS has a default of its own, which no check here needs.
	if c.Platform != "powervs" {
		c.Machines.setDefault("10.0.0.0/16")
	}
	c.Pods.setDefault("10.128.0.0/14")
	c.Services.setDefault("172.30.0.0/16")
}

// mostNetworks bounds the comparison of every network with every other.
const mostNetworks = 64

// readNetworks takes a list of CIDRs or of maps that have one, or the single CIDR of an older key.
func readNetworks(list Value) Networks {
	networks := Networks{Value: list, Whole: !list.open && list.IsGiven()}
	items := list.Items()
	if strings.HasSuffix(list.Key, "CIDR") {
		items = []Value{list}
	}
	for _, item := range items {
		cidr := item
		if item.Node.Is(source.Map) {
			cidr = item.Get("cidr")
		}
		prefix := cidr.prefix()
		switch {
		case !prefix.IsValid() || prefix.Addr().IsUnspecified():
			if cidr.Text() != "" || cidr.IsAbsent() {
				networks.malformed = append(networks.malformed, cidr)
			}
		case len(networks.List) < mostNetworks:
			networks.List = append(networks.List,
				Network{prefix.Masked(), cidr, item.Get("hostPrefix").Or(item.Get("hostSubnetLength"))})
		}
	}
	networks.Whole = networks.Whole && len(items) > 0 && len(networks.List) == len(items)
	return networks
}

func (n *Networks) setDefault(cidr string) {
	if n.Value.IsAbsent() {
		n.List = []Network{{Prefix: netip.MustParsePrefix(cidr), Value: n.Value, HostPrefix: hidden}}
		n.Whole, n.Defaulted = true, true
	}
}

func (c *Cluster) readVIPs(parent Value) {
	read := func(single, inOvirt string) VIPs {
		if c.Platform == "ovirt" {
			single = inOvirt
		}
		vips := VIPs{Value: parent.Get(single + "s"), Single: parent.Get(single)}
		vips.List = vips.Value.Items()
		if !vips.Value.IsGiven() && vips.Single.IsGiven() {
			vips.List = []Value{vips.Single}
		}
		return vips
	}
	c.APIVIPs, c.IngressVIPs = read("apiVIP", "api_vip"), read("ingressVIP", "ingress_vip")
}

func readCount(replicas Value, otherwise int64) Count {
	if replicas.IsAbsent() {
		return Count{N: otherwise, Value: replicas, Known: true, Defaulted: true}
	}
	n, known := replicas.Node.Int()
	return Count{N: n, Value: replicas, Known: known && n >= 0}
}

func (c *Cluster) readPools() {
	c.ControlPlane = readCount(c.Config.Get("controlPlane", "replicas"), defaultReplicas)
	c.Arbiters = readCount(c.Config.Get("arbiter", "replicas"), 0)
	compute := c.Config.Get("compute")
	c.Workers = Count{N: defaultReplicas, Value: compute, Known: compute.IsAbsent(), Defaulted: true}
	if pools := compute.Items(); len(pools) == 1 && compute.isWhole() {
		c.Workers = readCount(pools[0].Get("replicas"), defaultReplicas)
	}
}

func (r *reader) readAgentConfig(c *Cluster, config Value) {
	c.Method, c.AgentConfig = Agent, config
	c.RendezvousIP, c.NTPSources = config.Get("rendezvousIP"), config.Get("additionalNTPSources")
	list := config.Get("hosts")
	takesOthers := behaviours.Get("agent-takes-hosts").In(r.in.Target.NewestRelease())
	if list.IsAbsent() && len(c.Hosts) > 0 && takesOthers {
		return
	}
	c.HostList, c.Hosts = list, nil
	for i, entry := range list.Items() {
		h := &Host{Entry: entry, Name: entry.Get("hostname"), BMC: entry.Get("bmc", "address")}
		r.addHost(c, h, "hosts["+strconv.Itoa(i)+"]", entry.Get("interfaces"), entry.Get("networkConfig"))
	}
}

// addHost reads what all the ways of listing a host have in common.
func (r *reader) addHost(c *Cluster, h *Host, label string, table, network Value) {
	h.label, h.table, h.NetworkConfig = label, table, network
	h.DiskHints = h.Entry.Get("rootDeviceHints")
	if role := h.Entry.Get("role"); role.Text() != "" {
		h.Role = Role(role.Text())
	}
	var names []string
	for _, row := range table.Items() {
		h.Interfaces = append(h.Interfaces, Interface{Name: row.Get("name"), MAC: row.Get("macAddress")})
		names = append(names, row.Get("name").Node.Str())
	}
	// The release of a hub, whose NMState reads the document, is not that of the cluster.
	var release *target.Set
	if c.Method != Hub {
		release = r.in.Target
	}
	if len(network.Node.Entries()) > 0 || network.isOpaque(source.Map) {
		h.Network = nmstate.Read(network.Node,
			nmstate.Options{Use: nmstate.Install, Path: network.Key, Hardware: names, Target: release})
	}
	if h.Network != nil {
		h.Network.Unknown = h.Network.Unknown || network.open
		h.NetworkFaults = slices.Concat(h.Network.Faults, h.Network.Misfits(nil))
		r.doubtNetwork(c, h)
	}
	c.Hosts = append(c.Hosts, h)
}
