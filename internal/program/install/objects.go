package install

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
)

// The kinds that describe an install.
const (
	siteConfig          = "SiteConfig"
	clusterInstance     = "ClusterInstance"
	agentClusterInstall = "AgentClusterInstall"
	infraEnv            = "InfraEnv"
	nmStateConfig       = "NMStateConfig"
	clusterDeployment   = "ClusterDeployment"
)

// isOurs reports whether an object is of a kind that describes an install.
func isOurs(o *input.Object) bool {
	switch o.Kind {
	case siteConfig:
		return o.Group == "ran.openshift.io"
	case clusterInstance:
		return o.Group == "siteconfig.open-cluster-management.io"
	case agentClusterInstall:
		return o.Group == "extensions.hive.openshift.io"
	case infraEnv, nmStateConfig:
		// The installer does not look at the apiVersion.
		return o.Group == "agent-install.openshift.io" || isAgents(o)
	case clusterDeployment, "ClusterImageSet":
		return o.Group == "hive.openshift.io"
	}
	return false
}

// isAgents reports whether the object is in cluster-manifests/, where no API server gets it.
func isAgents(o *input.Object) bool { return path.Dir(o.File.InstallPath) == input.AgentFolder }

func methodOf(o *input.Object) Method {
	if isAgents(o) {
		return Agent
	}
	return Hub
}

// specOf returns an object's spec. A policy's template only says what must be there.
func specOf(o *input.Object) Value { return document(o.Root, o.Partial).Get("spec") }

func (r *reader) readObjects() {
	byKind := map[string][]*input.Object{}
	for _, o := range r.in.Objects {
		if isOurs(o) {
			byKind[o.Kind] = append(byKind[o.Kind], o)
		}
	}
	for _, o := range byKind[siteConfig] {
		for _, spec := range specOf(o).Get("clusters").Items() {
			c := r.readSite(o, spec)
			c.BaseDomain, c.siteImageSet = specOf(o).Get("baseDomain"), specOf(o).Get("clusterImageSetNameRef").Text()
		}
	}
	for _, o := range byKind[clusterInstance] {
		r.readSite(o, specOf(o))
	}
	r.readAgentClusterInstalls(byKind)
}

// readSite reads a ClusterInstance, or one of a SiteConfig's clusters.
func (r *reader) readSite(o *input.Object, spec Value) *Cluster {
	c := r.addSpec(o, spec)
	c.Name, c.BaseDomain = spec.Get("clusterName"), spec.Get("baseDomain")
	c.NTPSources = spec.Get("additionalNTPSources")
	c.readNetworking(spec)
	isUnassisted := func(ref Value) bool { return lists.Get("unassisted-templates").Has(ref.Get("name").Text()) }
	c.unassisted = slices.ContainsFunc(spec.Get("templateRefs").Items(), isUnassisted) ||
		spec.Get("clusterType").Text() == "HostedControlPlane"
	c.HostList = spec.Get("nodes")
	known := c.HostList.isWhole() && c.HostList.IsGiven()
	counts := map[Role]int64{}
	for i, entry := range c.HostList.Items() {
		h := &Host{Entry: entry, Name: entry.Get("hostName"), Role: Master, BootMAC: entry.Get("bootMACAddress"),
			BMC: entry.Get("bmcAddress")}
		r.addHost(c, h, "nodes["+strconv.Itoa(i)+"]", entry.Get("nodeNetwork", "interfaces"), entry.Get("nodeNetwork", "config"))
		if role := entry.Get("role"); role.Text() == "" && !role.IsAbsent() {
			h.Role, known = "", false
		}
		counts[h.Role]++
	}
	count := func(role Role) Count { return Count{N: counts[role], Value: c.HostList, Known: known} }
	c.ControlPlane, c.Arbiters, c.Workers = count(Master), count(Arbiter), count(Worker)
	// A site's own templates may set up a load balancer that its spec does not show.
	c.UserNetworking = c.UserNetworking || c.isSingleNode() || len(c.APIVIPs.List) == 0
	return c
}

// addSpec starts a cluster with what the kinds have in common.
func (r *reader) addSpec(o *input.Object, spec Value) *Cluster {
	c := r.add(methodOf(o))
	c.Spec, c.kind = spec, o.Kind
	c.Proxy = spec.Get("proxy")
	c.Platform = strings.ToLower(spec.Get("platformType").Text())
	c.UserNetworking = c.Platform == none || c.Platform == external
	c.UserBalancer = isUserBalancer(spec.Get("loadBalancer", "type"))
	c.readVIPs(spec)
	return c
}

// name is an object's, within its kind. The objects in cluster-manifests/ belong together whatever their names.
type name struct {
	agents          bool
	namespace, name string
}

func nameOf(o *input.Object, namespace, referred string) name {
	if isAgents(o) {
		return name{agents: true}
	}
	return name{namespace: cmp.Or(namespace, o.Namespace), name: referred}
}

// readAgentClusterInstalls gives each the hosts of the NMStateConfigs that its InfraEnvs select.
func (r *reader) readAgentClusterInstalls(byKind map[string][]*input.Object) {
	byDeployment := map[name]*Cluster{}
	for _, o := range byKind[agentClusterInstall] {
		c := r.readAgentClusterInstall(o)
		deployment := nameOf(o, "", c.Spec.Get("clusterDeploymentRef", "name").Node.Str())
		if _, repeated := byDeployment[deployment]; repeated {
			// They are alternatives, and it cannot be told whose the hosts are.
			c = nil
		}
		byDeployment[deployment] = c
	}
	for _, o := range byKind[clusterDeployment] {
		if c := byDeployment[nameOf(o, "", o.Name)]; c != nil {
			c.Name, c.BaseDomain = specOf(o).Get("clusterName"), specOf(o).Get("baseDomain")
		}
	}
	selected := map[selection]*Cluster{}
	for _, o := range byKind[infraEnv] {
		cluster := specOf(o).Get("clusterRef")
		c := byDeployment[nameOf(o, cluster.Get("namespace").Text(), cluster.Get("name").Node.Str())]
		labels := specOf(o).Get("nmStateConfigLabelSelector", "matchLabels").Node.Entries()
		if len(labels) == 1 {
			selected[selection{o.Namespace, labels[0].Key.Value, labels[0].Value.Value}] = c
		}
	}
	r.readNMStateConfigs(byKind[nmStateConfig], byDeployment[name{agents: true}], selected)
}

// selection is the one label by which an InfraEnv picks NMStateConfigs in its namespace.
type selection struct{ namespace, key, value string }

func (r *reader) readAgentClusterInstall(o *input.Object) *Cluster {
	spec := specOf(o)
	c := r.addSpec(o, spec)
	c.readNetworking(spec.Get("networking"))
	needs := spec.Get("provisionRequirements")
	c.ControlPlane = readCount(needs.Get("controlPlaneAgents"), 0)
	c.ControlPlane.Known = c.ControlPlane.Known && !c.ControlPlane.Defaulted
	c.Arbiters, c.Workers = readCount(needs.Get("arbiterAgents"), 0), readCount(needs.Get("workerAgents"), 0)
	choice := c.Networking.Get("userManagedNetworking")
	c.UserNetworking = c.UserNetworking || c.isSingleNode() || choice.IsGiven() && !choice.Node.IsFalse()
	return c
}

func (r *reader) readNMStateConfigs(objects []*input.Object, agents *Cluster, selected map[selection]*Cluster) {
	// Those of one file that have the same labels are for one InfraEnv.
	type group struct {
		file              *input.File
		namespace, labels string
	}
	strays := map[group]*Cluster{}
	seen := map[name]bool{}
	for _, o := range objects {
		var c *Cluster
		for _, each := range o.Labels().Entries() {
			c = cmp.Or(c, selected[selection{o.Namespace, each.Key.Value, each.Value.Value}])
		}
		id := name{namespace: o.Namespace, name: o.Name}
		stray := group{o.File, o.Namespace, label.SetOf(o.Labels()).String()}
		switch {
		case isAgents(o) && agents != nil:
			c = agents
		case seen[id]:
			// It takes the place of an earlier one.
			c = r.add(methodOf(o))
		case c == nil:
			if strays[stray] == nil {
				strays[stray] = r.add(methodOf(o))
			}
			c = strays[stray]
		}
		seen[id] = true
		spec := specOf(o)
		r.addHost(c, &Host{Entry: spec}, "the host of "+nmStateConfig+" "+say.Name(o.Name), spec.Get("interfaces"), spec.Get("config"))
	}
}
