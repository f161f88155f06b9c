package tuning

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Pool is what the operator reads of a MachineConfigPool.
type Pool struct {
	Name string
	// Object is nil for a pool that the input does not define.
	Object *input.Object
	Stock  bool
	Labels label.Set
	// Configs selects its MachineConfigs.
	Configs label.Selector
}

// Nodes returns the pool's node selector. One that the input does not give is taken to be the customary one.
func (p Pool) Nodes() label.Selector {
	if p.Object != nil && p.Object.Root.Get("spec", "nodeSelector").IsSet() {
		return label.ParseSelector(p.Object.Root.Get("spec", "nodeSelector"))
	}
	return label.OneOf(label.NodeRole+p.Name, "")
}

// isKnown reports whether the input shows all of the pool that the operator reads.
func (p Pool) isKnown() bool {
	if p.Object == nil {
		return p.Stock
	}
	spec := p.Object.Root.Get("spec")
	isWhole := p.Stock || !p.Object.Partial && spec.Get("nodeSelector").IsSet() && spec.Get("machineConfigSelector").IsSet()
	return isWhole && !p.Object.Root.HasUnknown()
}

// hasLabels reports whether the pool has all of them.
func (p Pool) hasLabels(labels label.Set) bool {
	for key, wanted := range labels {
		if value, has := p.Labels[key]; !has || value != wanted {
			return false
		}
	}
	return true
}

func (p *Profile) nodeLabels() label.Set { return knownLabels(p.spec.Get("nodeSelector")) }

// homes returns the pools whose node selector matches the profile's, which the operator takes as a node's labels.
func (p *Profile) homes(pools []Pool) (homes []Pool) {
	nodes := p.nodeLabels()
	for _, pool := range pools {
		isDuplicate := func(other Pool) bool {
			return other.Nodes().String() == pool.Nodes().String() && other.Configs.String() == pool.Configs.String()
		}
		if len(nodes) > 0 && pool.Nodes().Matches(nodes) && !slices.ContainsFunc(homes, isDuplicate) {
			homes = append(homes, pool)
		}
	}
	return homes
}

// Home returns the pool that the profile tunes. It is not found if the input lacks it, or if the operator finds it unfit.
func (p *Profile) Home(pools []Pool) (home Pool, found bool) {
	homes := p.homes(pools)
	if len(homes) == 0 {
		// A pool that is only supposed has the nodes that the profile says it has.
		homes = slices.DeleteFunc(slices.Clone(pools), func(pool Pool) bool {
			return pool.Object != nil || pool.Stock || pool.Name != p.Role()
		})
	}
	if len(homes) != 1 {
		return Pool{}, false
	}
	home = homes[0]
	return home, home.Configs.Selects(p.ConfigLabels()) && (len(home.Labels) > 0 || !home.isKnown())
}

// GetsArguments reports whether the operator passes on the kernel arguments, which it does not if several pools would get them.
func (p *Profile) GetsArguments(pools []Pool) bool {
	return len(p.takers(pools)) < 2 || !needsOwnLabels.in(p.cluster.Target.NewestRelease())
}

func (p *Profile) takers(pools []Pool) (names []string) {
	labels := p.ConfigLabels()
	for _, pool := range pools {
		if pool.Configs.Selects(labels) && pool.isKnown() {
			names = append(names, pool.Name)
		}
	}
	return names
}

// ClusterFaults returns what is wrong between a cluster's profiles, and between each and the pools.
func ClusterFaults(c *input.Cluster, pools []Pool) (faults []fault.Fault) {
	byNodes := map[string]*Profile{}
	for _, p := range Profiles(c) {
		// A hosted cluster's NodePool decides where the profile in its ConfigMap goes.
		if p.Partial || len(p.nodeLabels()) == 0 || p.Wrapper != nil && p.Wrapper.Kind == "ConfigMap" {
			continue
		}
		k := &checker{Profile: p, target: c.Target.ForOpenShift()}
		nodes := p.nodeLabels().String()
		if other := byNodes[nodes]; other != nil && other.Name != p.Name {
			k.refuseSecond(other)
		}
		byNodes[nodes] = p
		k.checkPools(pools)
		faults = append(faults, k.faults...)
	}
	return faults
}

func (k *checker) refuseSecond(other *Profile) {
	p := problem{
		code:      SameNodes,
		at:        k.spec.Nearest("nodeSelector"),
		message:   "the nodeSelector is also that of PerformanceProfile " + say.Quote(other.Name) + " in " + other.At().File(),
		hint:      "give a pool one profile",
		unchecked: "the pool gets two KubeletConfigs, and bootstrap stops",
		fatal:     true,
	}
	// The files of one folder may be alternatives.
	if !k.cluster.Complete && !k.cluster.Kustomized && k.File != other.File {
		p.doubt = fault.Unsure
	}
	k.refuse(p)
}

func (k *checker) checkPools(pools []Pool) {
	switch homes := k.homes(pools); {
	case len(homes) == 0:
		k.checkNoPool(pools)
	case slices.ContainsFunc(homes, func(pool Pool) bool { return !pool.isKnown() }):
	case len(homes) > 1:
		k.degrade(problem{
			code:    NoPool,
			at:      k.spec.Nearest("nodeSelector"),
			in:      findsPool.in,
			age:     fault.Invalid,
			message: "the nodeSelector matches both pool " + say.Quote(homes[0].Name) + " and pool " + say.Quote(homes[1].Name),
			hint:    "give each pool a node label of its own",
			fatal:   true,
		})
	case k.checkHome(homes[0]):
		k.checkPoolLabels(homes[0], pools)
		k.checkTakers(pools)
	}
}

func (k *checker) checkNoPool(pools []Pool) {
	nodes := k.spec.Get("nodeSelector").Fields[0]
	p := problem{
		code:    NoPool,
		at:      nodes.Key.Span(),
		in:      findsPool.in,
		age:     fault.Invalid,
		message: "no MachineConfigPool selects its nodes by the nodeSelector " + say.Quote(k.nodeLabels().String()),
		hint:    "write the label of the pool's own nodeSelector, or add the pool",
		fatal:   true,
	}
	byName := map[string]Pool{}
	for _, pool := range pools {
		if !pool.isKnown() && pool.Object != nil {
			p.doubt = fault.Unlikely
		}
		byName[pool.Name] = pool
	}
	role, _ := roleIn(nodes.Key.Value)
	if role == "control-plane" {
		role = "master"
	}
	meant, isNamed := byName[role]
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		// Names that differ in a digit are those of different pools.
		if !isNamed && spelling.IsTypo(role, name) && !strings.ContainsAny(role+name, "0123456789") {
			meant = byName[name]
		}
	}
	if meant.Name != "" {
		p.hint = "pool " + meant.Name + " selects its nodes by " + say.Quote(meant.Nodes().Sample().String()) + "; write that label"
	}
	isStockRole := isNamed && meant.Stock && len(k.nodeLabels()) == 1 &&
		slices.Contains([]string{label.NodeRole + role, label.NodeRole + "control-plane"}, nodes.Key.Value)
	switch {
	case k.cluster.Complete || isStockRole:
	case meant.Name == "":
		return
	default:
		p.doubt = max(p.doubt, fault.Unsure)
	}
	k.degrade(p)
}

// checkHome reports whether the operator goes on with the pool.
func (k *checker) checkHome(home Pool) bool {
	p := problem{code: UnfitPool, in: findsPool.in, age: fault.Invalid}
	labels := k.ConfigLabels()
	switch {
	case len(home.Labels) == 0:
		p.at, p.doubt = home.Object.At(), home.Object.DoubtOfOmission()
		p.message = "pool " + say.Quote(home.Name) + " has no labels, by which PerformanceProfile " + say.Quote(k.Name) +
			" could aim its KubeletConfig"
		p.hint = "add to metadata.labels: pools.operator." + input.MCOGroup + "/" + home.Name + `: ""`
	case labels != nil && !home.Configs.Selects(labels):
		p.at = k.spec.Nearest("nodeSelector")
		p.message = "pool " + say.Quote(home.Name) + " does not select the label " + say.Quote(labels.String())
		p.hint = "set machineConfigLabel to a label that the pool's machineConfigSelector takes, and no other pool's"
		if written := k.spec.Get("machineConfigLabel").Entries(); len(written) > 0 {
			p.at = written[0].Value.Span().Or(written[0].Key.Span())
			p.message += " in machineConfigLabel"
		} else {
			p.message += ", which follows from the nodeSelector"
		}
	default:
		return true
	}
	k.degrade(p)
	return false
}

func (k *checker) checkPoolLabels(home Pool, pools []Pool) {
	labels := k.PoolLabels()
	if len(labels) == 0 || home.hasLabels(labels) {
		return
	}
	f := fault.Fault{
		Code:    UnfitPool,
		At:      k.spec.Get("machineConfigPoolSelector").Fields[0].Key.Span(),
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		Message: "machineConfigPoolSelector asks for " + say.Quote(labels.String()) + ", which pool " + say.Quote(home.Name) + " lacks",
		Effect:  "the generated KubeletConfig finds no pool, so no CPUs are reserved and the profile is Degraded",
		Hint:    "remove machineConfigPoolSelector, and the operator goes by the pool's own labels",
	}
	if i := slices.IndexFunc(pools, func(pool Pool) bool { return pool.hasLabels(labels) }); i >= 0 {
		f.Effect = "pool " + pools[i].Name + " gets the kubelet's settings, and pool " + home.Name + " the rest"
	} else if home.Object == nil && !k.cluster.Complete {
		// A stock pool is often labelled by hand.
		return
	}
	k.faults = append(k.faults, f)
}

func (k *checker) checkTakers(pools []Pool) {
	takers := k.takers(pools)
	if len(takers) < 2 {
		return
	}
	reach := k.target.OnRelease(needsOwnLabels.in)
	k.faults = append(k.faults, fault.Fault{
		Code:    SharedLabels,
		At:      k.spec.Nearest("nodeSelector"),
		Outcome: fault.Unintended,
		Reach:   &reach,
		Message: "the profile's MachineConfig has the label " + say.Quote(k.ConfigLabels().String()) +
			", which the pools " + say.List(takers) + " all select",
		Effect: "each gets its kernel and files, none gets its kernel arguments, and the operator is Degraded" + reach.Where,
		Hint:   "put the nodes to tune in a pool of their own, and aim the profile at that",
	})
}

func (k *checker) checkSnippet() {
	snippet, err := k.snippet()
	if err != nil {
		k.degrade(problem{
			code:    kubelet.UnreadableConfig,
			at:      err.At,
			message: "the annotation " + snippetAnnotation + " is not JSON: " + err.Reason,
			hint:    "write one JSON object; YAML is not read here",
			fatal:   true,
		})
		return
	}
	isStrict := lists.Get("strict-topologies").Has(k.spec.Get("numa", "topologyPolicy").Str())
	if !isStrict || snippet.Get("reservedMemory").IsSet() || k.leavesCPUsToDRA(k.target.NewestRelease()) {
		return
	}
	for _, amount := range memoryAmounts(snippet) {
		if _, valid := schema.ParseQuantity(amount.Str()); isText(amount) && !valid {
			k.degrade(problem{
				code:    kubelet.BadReservation,
				at:      amount.Span(),
				message: say.Quote(amount.Value) + " is no quantity, and the operator adds it up for the memory manager's reservedMemory",
				hint:    "write an amount, such as 500Mi",
				fatal:   true,
			})
		}
	}
}

// checkOVSCPUs needs the install's config, which alone shows that a cluster is not partitioned.
func (k *checker) checkOVSCPUs() {
	cpus := k.spec.Get("cpu", "ovsDpdk")
	if cpus.Str() == "" || len(k.cluster.InstallConfigs) == 0 || k.isPartitioned() || k.Partial {
		return
	}
	settings := k.KubeletSettings(k.target.NewestRelease())
	if strict := settings.Base.Get("cpuManagerPolicyOptions", "strict-cpu-reservation"); !settings.Incomplete && !isTrueText(strict) {
		k.degrade(problem{
			code:    BadHints,
			at:      cpus.Span(),
			in:      hasOVSCPUs.in,
			message: "spec.cpu.ovsDpdk needs workload partitioning or the CPU manager's option strict-cpu-reservation",
			hint:    "set cpuPartitioningMode: AllNodes in install-config.yaml, or the option in the annotation " + snippetAnnotation,
		})
	}
}

func isTrueText(n *source.Node) bool { return n.Str() == "true" || n.HasUnknown() }
