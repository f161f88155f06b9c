package mco

import (
	"cmp"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
)

// Refusals returns the faults that keep the pool from updating to a rendered
// config, whatever it has now. Those of the cluster are given. Where the set
// shows no release, a fault counts only if it would be an error in every one.
func (p *Pool) Refusals(r *Rendered, t *target.Set, faults []Fault) []Fault {
	var refusals []Fault
	sources := map[*input.Object]bool{}
	for _, o := range r.Sources {
		if sources[o] = true; o.Config == nil || IsGenerated(o) {
			continue
		}
		if i := slices.IndexFunc(o.Config.Faults, config.IsFatal); i >= 0 {
			problem := o.Config.Faults[i]
			refusals = append(refusals, Fault{Kind: Unparsable, Object: o, At: problem.At,
				Field: cmp.Or(problem.Subject, "spec.config"), Reason: "is refused by Ignition's parser; bootvet check says why"})
		}
	}
	if p.Base() == "" && p.selector != nil && !slices.ContainsFunc(r.Sources, IsGenerated) {
		refusals = append(refusals, Fault{Kind: NoBase, Object: p.Object, At: p.Object.Root.Nearest("spec", "machineConfigSelector"),
			Field: "machineConfigSelector", Reason: "does not select the role worker"})
	}
	running := t.WithStage(target.Day2)
	for _, f := range slices.Concat(faults, p.kubeletRefusals(r.Release)) {
		isRegistries := f.Kind == Mirror || f.Kind == MirrorPolicy || f.Kind == RegistrySources
		if (isRegistries || sources[f.Object] || p.Takes(f.Object)) && f.Effect != Dropped && f.Effect != Irreconcilable &&
			f.Holds(r.Release, target.Day2) && f.Reach(running).Extent == target.Surely {
			refusals = append(refusals, f)
		}
	}
	return slices.DeleteFunc(refusals, func(f Fault) bool { return f.At.IsUnknown() })
}
