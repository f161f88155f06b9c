package mcorule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const inheritHint = "select the role with matchExpressions, operator In and values [worker, "

var poolWithoutBase = &rule.Rule{
	ID:       "mco/pool-without-base",
	Severity: fault.Error,
	Summary:  "A custom pool does not select the worker's MachineConfigs",
	Explanation: `The kubelet, CRI-O and all else that makes a node are in the MachineConfigs with the role worker. A pool
that does not select them renders nothing, or a config that strips its nodes. From OpenShift 4.18 the API server
refuses it, and also one that selects the master's by an expression.`,
	Bad:  infraPool + "operator: In\n      values: [infra]",
	Good: soundPool,
	Check: func(p *rule.Pass) {
		for _, pool := range p.Pools {
			if pool.Object != nil && isWhole(pool.Object) && !pool.Object.Root.Get("spec", "machineConfigSelector").HasUnknown() {
				checkBase(p, pool)
			}
		}
	},
}

func checkBase(p *rule.Pass, pool *mco.Pool) {
	spec := pool.Object.Root.Get("spec")
	selector := spec.Get("machineConfigSelector")
	finding := fault.Fault{
		At:      pool.Object.Root.Nearest("spec", "machineConfigSelector"),
		Outcome: fault.Fails,
		Hint:    inheritHint + pool.Name + "]",
	}
	subject := "the machineConfigSelector of pool " + say.Quote(pool.Name)
	switch {
	case !pool.Selector().IsValid():
		return
	// Labels and paused are often applied to an existing pool by themselves.
	case selector == nil && !p.Cluster.Install && (mco.IsStock(pool.Name) || spec.Get("nodeSelector") == nil):
		return
	case len(label.ParseSelector(selector)) == 0:
		finding.Message = subject + " is missing or empty"
		finding.Effect = "the pool selects no MachineConfigs, and is never rendered"
	case pool.Base() == "" && !slices.ContainsFunc(pool.MachineConfigs, mco.IsGenerated):
		finding.Message = subject + " does not select the role worker"
		if mco.IsStock(pool.Name) {
			finding.Message = subject + " does not select the role " + pool.Name
			finding.Hint = "select " + mco.RoleLabel + ": " + pool.Name + " with matchLabels"
		}
		finding.Effect = "the pool lacks the base MachineConfigs, so it renders nothing, or a config without the kubelet"
	case pool.Base() != mco.Worker && selector.Get("matchLabels", mco.RoleLabel) == nil && !mco.IsLive(pool.Object):
		reach := p.Cluster.Target.OnRelease(mco.AdmitsOnlyInheritingPools.In)
		finding.Reach = &reach
		finding.Message = subject + " does not select the role worker, and is refused" + reach.Where
		finding.Effect = "the API server admits only custom pools that inherit from the worker pool"
	default:
		return
	}
	p.Report(finding)
}

var poolsShareNodes = &rule.Rule{
	ID:       "mco/pools-share-nodes",
	Severity: fault.Warning,
	Summary:  "Two custom pools select the same nodes",
	Explanation: `A node may be in the worker pool and one custom pool. With two, the operator logs "belongs to 2 custom
roles, cannot proceed", and stops updating the node.`,
	Bad: soundPool + storagePool + infraNodes + roles + "operator: In\n      values: [worker, storage]",
	Good: soundPool + storagePool + "spec:\n  nodeSelector:\n    matchLabels: {node-role.kubernetes.io/storage: \"\"}\n" +
		roles + "operator: In\n      values: [worker, storage]",
	Check: func(p *rule.Pass) {
		bySelector := map[string]*mco.Pool{}
		for _, pool := range p.Pools {
			if pool.Object == nil || mco.IsStock(pool.Name) {
				continue
			}
			nodes := label.ParseSelector(pool.Object.Root.Get("spec", "nodeSelector")).String()
			if other := bySelector[nodes]; other != nil && nodes != "" && !pool.Object.Root.HasUnknown() {
				p.Report(fault.Fault{
					At:      pool.Object.Root.Nearest("spec", "nodeSelector"),
					Outcome: fault.Unintended,
					Message: "the nodeSelector " + say.Quote(nodes) + " is also that of " + mco.Describe(other.Object),
					Effect:  "its nodes belong to two custom pools, and the operator stops updating them",
					Hint:    "give each pool a node label of its own",
				})
			}
			bySelector[nodes] = pool
		}
	},
}

const storagePool = "-- storage.yaml --" + header + "MachineConfigPool\nmetadata:\n  name: storage\n"

var poolMissesOwnRole = &rule.Rule{
	ID:       "mco/pool-misses-own-role",
	Severity: fault.Warning,
	Summary:  "A pool never gets what is generated for it, because it does not select its own name",
	Explanation: `The MachineConfig made from a KubeletConfig or ContainerRuntimeConfig has the pool's name as its role.
A pool that selects other roles only reports success, and changes nothing.`,
	Bad:  infraPool + "operator: In\n      values: [worker, infrastructure]\n" + kubeletSpec + pools + "pool: infra",
	Good: soundPool + kubeletSpec + pools + "pool: infra",
	Check: func(p *rule.Pass) {
		for _, pool := range p.Pools {
			if pool.Object == nil || pool.Base() == "" || pool.TakesRole(pool.Name) || pool.Object.Root.HasUnknown() {
				continue
			}
			// What is also generated for a pool that it inherits from does reach it.
			configs := slices.DeleteFunc(slices.Concat(pool.KubeletConfigs, pool.RuntimeConfigs), func(o *input.Object) bool {
				return slices.ContainsFunc(p.Pools, func(other *mco.Pool) bool { return pool.TakesRole(other.Name) && other.Takes(o) })
			})
			if len(configs) == 0 {
				continue
			}
			p.Report(fault.Fault{
				At:      pool.Object.Root.Nearest("spec", "machineConfigSelector"),
				Outcome: fault.Unintended,
				Message: "the machineConfigSelector of pool " + say.Quote(pool.Name) + " does not select its own name as a role",
				Effect:  "it never gets the MachineConfig that is generated from " + mco.Describe(configs[0]),
				Hint:    inheritHint + pool.Name + "]",
			})
		}
	},
}

var unseenByBootstrap = &rule.Rule{
	ID:       "mco/unseen-by-bootstrap",
	Severity: fault.Warning,
	Summary:  "An old release's install has a KubeletConfig or ContainerRuntimeConfig for the masters",
	Explanation: `Masters boot from a config that is rendered on the bootstrap machine, which reads these two kinds only
from OpenShift 4.10. The cluster then renders another, and the masters look for one that it never had.`,
	Bad:  "--openshift 4.8 --stage install\n" + kubeletSpec + pools + `pools.operator.machineconfiguration.openshift.io/master: ""`,
	Good: "--openshift 4.8 --stage install\n" + kubeletSpec + forWorkers,
	Check: func(p *rule.Pass) {
		t := p.Cluster.Target
		if len(p.Pools) == 0 || !t.Known.Release || slices.Contains(t.Stages, target.Day2) {
			return
		}
		masters := p.Pools[slices.IndexFunc(p.Pools, func(pool *mco.Pool) bool { return pool.Name == mco.Master })]
		for _, o := range slices.Concat(masters.KubeletConfigs, masters.RuntimeConfigs) {
			if o.MadeFrom() != nil {
				continue
			}
			reach := t.OnRelease(mco.GeneratesAtBootstrap.NotIn)
			p.Report(fault.Fault{
				At:      o.At(),
				Outcome: fault.Fails,
				Reach:   &reach,
				Doubt:   fault.Unsure,
				Message: "this " + o.Kind + " selects the master pool, and bootstrap does not read it" + reach.Where,
				Effect:  `the masters are likely to degrade with "rendered-master-… not found"`,
				Hint:    "apply it once the install is complete",
			})
		}
	},
}

var poolSetting = &rule.Rule{
	ID:       "mco/pool-setting",
	Severity: fault.Warning,
	Summary:  "A pool selects no nodes, or has a maxUnavailable that cannot be read",
	Explanation: `A pool with no nodeSelector has no nodes. A maxUnavailable in quotes must be a percentage, or the node
controller fails on the pool and updates nothing.`,
	Bad:  soundPool + `  maxUnavailable: "2"`,
	Good: soundPool + "  maxUnavailable: 2",
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfigPool") {
			checkMaxUnavailable(p, o.Root.Get("spec", "maxUnavailable"))
			checkNodeSelector(p, o)
		}
	},
}

func checkMaxUnavailable(p *rule.Pass, limit *source.Node) {
	if !limit.Quoted() || limit.Str() == "" || strings.Trim(limit.Value, "0123456789") != "" {
		return
	}
	p.Report(fault.Fault{
		At:      limit.Span(),
		Outcome: fault.Unintended,
		Message: "maxUnavailable is the string " + say.Quote(limit.Value) + ", which is not a percentage",
		Effect:  "the pool's nodes are not updated",
		Hint:    "remove the quotes, or add %",
	})
}

func checkNodeSelector(p *rule.Pass, pool *input.Object) {
	if pool.Name == mco.Master || pool.Name == mco.Worker || !isWhole(pool) || pool.Root.HasUnknown() {
		return
	}
	if spec := pool.Root.Get("spec"); spec.Get("machineConfigSelector") != nil && spec.Get("nodeSelector") == nil {
		p.Report(fault.Fault{
			At:      pool.Root.Nearest("spec"),
			Outcome: fault.Unintended,
			Message: "the pool " + say.Quote(pool.Name) + " has no nodeSelector",
			Effect:  "no node joins it",
			Hint:    "select the label " + label.NodeRole + pool.Name,
		})
	}
}
