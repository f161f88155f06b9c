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
			if o.Labels().Get(mco.RoleLabel).IsSet() || taken(p)[o] {
				continue
			}
			if !isWhole(o) || o.Labels().HasUnknown() || !o.Root.Get("spec").IsSet() {
				continue
			}
			finding := fault.Fault{
				At:      o.At(),
				Outcome: fault.Unintended,
				Message: "the label " + mco.RoleLabel + " is missing",
				Effect:  reachesNoNode,
				Hint:    "add " + mco.RoleLabel + ": worker, or master, under metadata.labels",
			}
			if key, where := misplacedRole(o); key != nil {
				finding.At = key.Span()
				finding.Message += ": " + say.Quote(key.Value) + " " + where
			} else if len(o.Labels().Entries()) > 0 && !knowsEveryPool(p) {
				finding.Doubted(fault.Unlikely)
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
	parents := [...]*source.Node{
		metadata,
		metadata.Get("annotations"),
		metadata.Get("label"),
		o.Root.Get("labels"),
		o.Root.Get("spec", "labels"),
	}
	for _, parent := range parents {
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
			name := o.Labels().Get(mco.RoleLabel)
			if !name.Is(source.String) || mco.IsStock(name.Value) || taken(p)[o] || o.Partial || mco.IsLive(o) {
				continue
			}
			if hint := roleHint(p, name.Value); hint != "" {
				p.Report(fault.Fault{
					At:      name.Span(),
					Outcome: fault.Unintended,
					Message: "no MachineConfigPool selects the role " + say.Quote(name.Value),
					Effect:  "it is silently applied to no node",
					Hint:    hint,
				})
			}
		}
	},
}

// roleHint says what to write for a role that no pool of the input selects, or "" if a pool elsewhere may.
func roleHint(p *rule.Pass, written string) string {
	if meansEveryRole(written) {
		return "write master or worker; a MachineConfig has one role, so both need a copy each"
	}
	if meant := meantRole(written, knownRoles(p)); meant != "" {
		return "write " + meant
	}
	if knowsEveryPool(p) {
		return "use " + say.Or(knownRoles(p)) + ", or add a pool that selects this role"
	}
	return ""
}

func meansEveryRole(written string) bool {
	switch strings.ToLower(written) {
	case "", "all", "master,worker", "worker,master", "master, worker", "worker, master":
		return true
	}
	return false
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

// meantRole returns the role that one is a near miss of, or "". Names such as worker-1 are pools of their own.
func meantRole(written string, roles []string) string {
	if spelling.Same(written, "control-plane") {
		return mco.Master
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
