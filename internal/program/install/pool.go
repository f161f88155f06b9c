package install

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// pools returns the machine pools of the install config.
func (c *Cluster) pools() []Value {
	return append(c.Config.Get("compute").Items(), c.Config.Get("controlPlane"), c.Config.Get("arbiter"))
}

func (k *checker) checkPools() {
	for _, pool := range k.pools() {
		replicas := pool.Get("replicas")
		if n, _ := replicas.Node.Int(); n < 0 {
			k.refuse(BadPool, replicas, "replicas is negative", "write 0 or more")
		}
		for name := range lists.Get("platforms").All() {
			other := pool.Get("platform", name)
			if other.Node.Is(source.Map) && k.Platform != "" && name != k.Platform && k.Platform != "powervc" {
				k.refuse(BadPool, other, "the pool has settings for "+name+", but the cluster's platform is "+k.Platform,
					"write platform: {}").
					unsureIf(pool.open)
			}
		}
	}
	names := map[string]bool{}
	for _, pool := range k.Config.Get("compute").Items() {
		name := pool.Get("name")
		switch text := name.Text(); {
		case name.IsAbsent():
			k.refuse(BadPool, name, "the compute pool has no name", "add name: worker")
		case text == "":
		case text != string(Worker) && (text != "edge" || k.Platform != aws && k.Platform != ""):
			k.refuse(BadPool, name, "a compute pool cannot be named "+say.Quote(text),
				"write worker; other pools are made after the install")
		case names[text]:
			k.refuse(BadPool, name, "two compute pools are named "+text, "keep one, with the sum of their replicas")
		}
		names[name.Text()] = true
		k.checkArchitecture(pool.Get("architecture"))
	}
	k.checkControlPlaneSize()
	k.checkTwoNodes()
	inPlace := k.Config.Get("bootstrapInPlace")
	if inPlace.IsGiven() && k.ControlPlane.Known && k.ControlPlane.N > 1 && !k.mayBeAgent {
		// Only create single-node-ignition-config reads it.
		k.refuse(BadPool, inPlace, "bootstrapInPlace needs a control plane of one",
			"write controlPlane: {replicas: 1}, or remove it").unsure()
	}
}

func (k *checker) checkArchitecture(workers Value) {
	// The default is that of the installer's build.
	masters := k.Config.Get("controlPlane", "architecture")
	if masters.Text() == "" || workers.Text() == "" || masters.Text() == workers.Text() {
		return
	}
	d := k.refuse(BadPool, workers, "the workers are "+say.Value(workers.Text())+", but the control plane is "+say.Value(masters.Text()),
		"install with one architecture, and add the other's machines afterwards")
	if lists.Get("platforms.mixed-architectures").Has(k.Platform) {
		d.before("mixes-architectures-" + k.Platform)
	}
}

func (k *checker) checkControlPlaneSize() {
	const most = 5
	masters := k.ControlPlane
	unsupported := func() draft {
		return k.refuse(BadPool, masters.Value, "a control plane of "+say.Count(int(masters.N), "machine")+" is not supported",
			"write 3, or 1 for a single node")
	}
	switch {
	case !masters.Known:
	case masters.N == 0, masters.N > most && k.isAssisted():
		unsupported()
	case k.Method != Agent:
	case masters.N == 2:
		unsupported().before("agent-two-masters")
	case masters.N > defaultReplicas:
		unsupported().before("agent-five-masters")
	case masters.N == 1 && k.Workers.Known && k.Workers.Defaulted && k.Workers.N > 0:
		k.refuse(BadPool, k.Workers.Value, "a single node can have no workers, but compute replicas is not set, and so is 3",
			"write compute: [{name: worker, replicas: 0}]")
	case masters.N == 1 && k.Workers.Known && k.Workers.N > 0:
		k.refuse(BadPool, k.Workers.Value, "a single node can have no workers, but their replicas are "+k.Workers.Value.Text(),
			"write 0, and add workers after the install")
	}
}

// checkTwoNodes is for a control plane of two, which keeps its quorum by an arbiter or by fencing.
func (k *checker) checkTwoNodes() {
	arbiter, fencing := k.Config.Get("arbiter"), k.Config.Get("controlPlane", "fencing")
	for _, v := range []Value{arbiter, fencing} {
		if v.Node.Is(source.Map) && k.Platform != "" && !lists.Get("platforms.two-nodes").Has(k.Platform) {
			k.refuse(BadPool, v, "platform "+k.Platform+" takes no "+v.Key, "remove it, and use three control-plane machines")
		}
	}
	credentials := fencing.Get("credentials")
	switch {
	case arbiter.IsGiven() && k.Arbiters.is(0):
		k.refuse(BadPool, k.Arbiters.Value, "the arbiter pool has no replicas", "write replicas: 1")
	case arbiter.IsGiven() && k.isSingleNode():
		k.refuse(BadPool, arbiter, "a single node can have no arbiter", "remove it, or give the control plane 2 replicas")
	case !arbiter.IsAbsent() || !k.ControlPlane.Known || !credentials.isWhole():
	case k.ControlPlane.N == 2 && len(credentials.Items()) != 2:
		k.refuse(BadPool, k.ControlPlane.Value, "a control plane of two has no arbiter, and no fencing credentials for both machines",
			"use 3 replicas, or add an arbiter or controlPlane.fencing").onlyOn("two-nodes-need-fencing")
	case k.ControlPlane.N != 2 && credentials.IsGiven():
		k.refuse(BadPool, credentials, "fencing credentials are only for a control plane of two", "remove them")
	}
}

// checkSiteRoles counts the nodes of a SiteConfig or a ClusterInstance.
func (k *checker) checkSiteRoles() {
	clusterType := k.Spec.Get("clusterType")
	switch {
	case !k.ControlPlane.Known || clusterType.Text() == "HostedControlPlane":
	case k.ControlPlane.N == 0:
		k.refuse(HostCount, k.HostList, "no node has the role master", "give that role to one node, or to three")
	case k.kind != clusterInstance:
	case clusterType.Text() == "SNO" && k.ControlPlane.N > 1:
		k.refuse(HostCount, clusterType,
			fmt.Sprintf("clusterType is SNO, but %d nodes have the role master, which is the default", k.ControlPlane.N),
			"write HighlyAvailable, or give the other nodes role: worker")
	case k.Arbiters.N > 0 && clusterType.Text() != "HighlyAvailableArbiter" && (clusterType.Text() != "" || clusterType.IsAbsent()):
		k.refuse(HostCount, clusterType, "a node is an arbiter, which this clusterType does not allow",
			"write clusterType: HighlyAvailableArbiter")
	}
	if k.ControlPlane.is(2) && k.Arbiters.is(0) {
		k.fail(HostCount, k.HostList.At(), "two nodes have the role master, and none is an arbiter", waits("sufficient-masters-count"),
			"list one master or three, unless the two have fencing credentials").unsure()
	}
}

// checkHostCount holds the hosts that the installer's files list against the replicas.
func (k *checker) checkHostCount() {
	_, known := k.size()
	hasHiddenRole := func(h *Host) bool {
		return h.Role == "" && h.Entry.Get("role").IsGiven() || !slices.Contains([]Role{"", Master, Arbiter, Worker}, h.Role)
	}
	if k.Method == Hub || !known || len(k.Hosts) == 0 || k.HostList.IsGiven() && !k.HostList.isWhole() ||
		slices.ContainsFunc(k.Hosts, hasHiddenRole) {
		return
	}
	listed := k.hostsByRole()
	for _, pool := range [...]struct {
		role  Role
		count Count
	}{{Master, k.ControlPlane}, {Arbiter, k.Arbiters}, {Worker, k.Workers}} {
		have, want := listed[pool.role], pool.count.N
		if have == want {
			continue
		}
		message := fmt.Sprintf("the hosts include %s, but their replicas are %d", say.Count(int(have), string(pool.role)), want)
		if pool.count.Defaulted {
			message += " by default"
		}
		hint := fmt.Sprintf("list a host for each replica, or set the replicas to %d", have)
		at := pool.count.Value
		switch {
		case have < want && k.provisions():
			d := k.refuse(HostCount, at, message, hint)
			if pool.role == Worker {
				d.on("counts-workers")
			}
		case k.Method != Agent || pool.role == Worker && k.isSingleNode() && want > 0:
		case have > want:
			k.refuse(HostCount, at, message, hint).on("agent-counts-hosts").unsureIf(k.kind != "")
		default:
			k.fail(HostCount, at.At(), message, "the install waits without end, unless hosts that are not listed boot too", hint).
				Doubted(k.doubtOfUnlisted(pool.count))
		}
	}
}

// doubtOfUnlisted says how likely it is that the missing hosts use DHCP, and so need no entry.
func (k *checker) doubtOfUnlisted(count Count) fault.Doubt {
	isStatic := func(h *Host) bool {
		return h.isStatic(hostnet.IPv4) && len(h.addresses(hostnet.IPv4)) > 0 || len(h.addresses(hostnet.IPv6)) > 0
	}
	// One host is often listed only to fix the rendezvous address.
	if count.Defaulted || len(k.Hosts) > 1 && slices.ContainsFunc(k.Hosts, isStatic) || int64(len(k.Hosts)) >= k.ControlPlane.N {
		return fault.Unsure
	}
	return fault.Unlikely
}

// hostsByRole counts the hosts, and gives those that have no role the first that is short, as the installer does.
func (c *Cluster) hostsByRole() map[Role]int64 {
	listed := map[Role]int64{}
	for _, h := range c.Hosts {
		listed[h.Role]++
	}
	unassigned := listed[""]
	for _, pool := range [...]struct {
		role Role
		want int64
	}{{Master, c.ControlPlane.N}, {Arbiter, c.Arbiters.N}} {
		taken := min(unassigned, max(pool.want-listed[pool.role], 0))
		listed[pool.role] += taken
		unassigned -= taken
	}
	listed[Worker] += unassigned
	return listed
}
