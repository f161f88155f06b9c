package mcorule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const reachesNoNode = "no pool selects the MachineConfig, and it is silently applied to no node"

var missingRole = &rule.Rule{
	ID:       "mco/missing-role",
	Severity: fault.Warning,
	Summary:  "A MachineConfig has no role label",
	Explanation: `Pools select MachineConfigs by the label machineconfiguration.openshift.io/role. One without it is
accepted, and ignored without any message. If it has other labels, which a pool outside the input may select, this is
only an info.`,
	Bad:  anyConfig + "50-worker-site" + someArgument,
	Good: anyConfig + "50-worker-site" + role + "worker" + someArgument,
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfig") {
			if o.Labels().Get(mco.RoleLabel).IsSet() || taken(p)[o] || !isWhole(o) || o.Labels().HasUnknown() || !o.Root.Get("spec").IsSet() {
				continue
			}
			finding := fault.Fault{Outcome: fault.Unintended, At: o.At(), Effect: reachesNoNode,
				Message: "the label " + mco.RoleLabel + " is missing",
				Hint:    "add " + mco.RoleLabel + ": worker, or master, under metadata.labels"}
			if key, where := misplacedRole(o); key != nil {
				finding.At, finding.Message = key.Span(), finding.Message+": "+say.Quote(key.Value)+" "+where
			} else if len(o.Labels().Entries()) > 0 && !knowsEveryPool(p) {
				finding.Outcome = fault.Harmless
			}
			p.Report(finding)
		}
	},
}

// misplacedRole finds the key that was meant to be the role label.
func misplacedRole(o *input.Object) (key *source.Node, where string) {
	for _, f := range o.Labels().Entries() {
		_, near := spelling.Nearest(f.Key.Value, slices.Values([]string{mco.RoleLabel}))
		name := path.Base(f.Key.Value)
		if near || mco.IsStock(name) || name == "role" && mco.IsStock(f.Value.Str()) {
			return f.Key, "is another label"
		}
	}
	metadata := o.Root.Get("metadata")
	for _, parent := range [...]*source.Node{metadata, metadata.Get("annotations"), metadata.Get("label"), o.Root.Get("labels"), o.Root.Get("spec", "labels")} {
		if f := parent.Field(mco.RoleLabel); f.Key != nil {
			return f.Key, "is not under metadata.labels"
		}
	}
	return nil, ""
}

var unselectedRole = &rule.Rule{
	ID:       "mco/unselected-role",
	Severity: fault.Warning,
	Summary:  "No pool selects a MachineConfig's role",
	Explanation: `The stock pools take the roles master and worker. Any other needs a MachineConfigPool that selects it.
That pool may be outside the input, so unless the input is complete only a near miss is reported.`,
	Bad:  anyConfig + "50-site" + role + "workers" + someArgument,
	Good: anyConfig + "50-site" + role + "worker" + someArgument,
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfig") {
			label := o.Labels().Get(mco.RoleLabel)
			if !label.Is(source.String) || mco.IsStock(label.Value) || taken(p)[o] || o.Partial || mco.IsLive(o) {
				continue
			}
			finding := fault.Fault{Outcome: fault.Unintended, At: label.Span(), Effect: "it is silently applied to no node",
				Message: "no MachineConfigPool selects the role " + say.Quote(label.Value)}
			roles := knownRoles(p)
			if meant := meantRole(label.Value, roles); meant != "" {
				finding.Hint = "write " + meant
			} else if knowsEveryPool(p) {
				finding.Hint = "use " + say.Or(roles) + ", or add a pool that selects this role"
			} else {
				continue
			}
			p.Report(finding)
		}
	},
}

var knownRoles = rule.Shared(func(p *rule.Pass) []string {
	var roles []string
	for _, pool := range p.Pools {
		for _, r := range pool.Selector() {
			if r.Key == mco.RoleLabel && r.Operator == label.In {
				roles = append(roles, r.Values...)
			}
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles)
})

// meantRole returns the role that one is a slip for. Names such as worker-1 and worker-2 are pools of their own.
func meantRole(written string, roles []string) string {
	switch strings.ToLower(written) {
	case "control-plane", "controlplane", "control_plane":
		return mco.Master
	case "", "master,worker", "worker,master", "master, worker", "worker, master", "all":
		return "master or worker; a MachineConfig has one role, so both need a copy each"
	}
	for _, known := range roles {
		if spelling.Same(written, known) || spelling.Same(written, known+"s") {
			return known
		}
	}
	nearest, _ := spelling.Nearest(written, slices.Values([]string{mco.Master, mco.Worker}))
	if len(written) > len(nearest) && (strings.HasPrefix(written, nearest) || strings.HasSuffix(written, nearest)) {
		return ""
	}
	return nearest
}

var reservedName = &rule.Rule{
	ID:       "mco/reserved-name",
	Severity: fault.Warning,
	Summary:  "A MachineConfig has the name of one of the operator's own",
	Explanation: `The operator writes 00-worker, 01-worker-kubelet, 01-worker-container-runtime and the generated
configs itself, and puts them back whenever they change. One that defines kubelet.service is
likely the operator's own, saved to be checked, and gets only an info unless the input is complete.`,
	Bad:  anyConfig + "01-worker-kubelet" + role + "worker" + someArgument,
	Good: anyConfig + "50-worker-kubelet" + role + "worker" + someArgument,
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfig") {
			if mco.HasStockName(o) && !mco.IsLive(o) {
				severity := fault.Unintended
				if !p.Cluster.Complete && definesKubelet(o) {
					severity = fault.Harmless
				}
				p.Report(fault.Fault{Outcome: severity, At: o.At(),
					Message: "the name " + say.Quote(o.Name) + " belongs to a MachineConfig that the operator generates",
					Effect:  "the operator overwrites this one with its own",
					Hint:    "give it a name of its own that sorts later, such as 99-" + mco.Role(o) + "-site"})
			}
		}
	},
}

func definesKubelet(o *input.Object) bool {
	return slices.ContainsFunc(o.Root.Get("spec", "config", "systemd", "units").List(), func(unit *source.Node) bool {
		return unit.Get("name").Str() == "kubelet.service" && unit.Get("contents").Str() != ""
	})
}

var copiedAnnotation = &rule.Rule{
	ID:       "mco/copied-annotation",
	Severity: fault.Warning,
	Summary:  "A MachineConfig keeps the annotation of the generated one that it was copied from",
	Explanation: `A pool renders only when every MachineConfig with generated-by-controller-version names the running
controller. Nothing updates the annotation on a copy, so the pool fails with "Ignoring MC … generated by older
version", at the latest in the next upgrade.`,
	Bad:  anyConfig + "50-site\n  annotations:\n    machineconfiguration.openshift.io/generated-by-controller-version: 8f3a1c2e" + role + "worker" + someArgument,
	Good: anyConfig + "50-site" + role + "worker" + someArgument,
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfig") {
			if f := o.Root.Get("metadata", "annotations").Field(input.GeneratedBy); f.Value.Str() != "" {
				p.Report(fault.Fault{Outcome: fault.Unintended, At: f.Key.Span(),
					Message: "the annotation generated-by-controller-version is on a MachineConfig that the operator did not generate",
					Effect:  "the pool stops rendering as soon as the controller has another version",
					Hint:    "remove the annotation"})
			}
		}
	},
}
