package mco

import (
	"cmp"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
)

// Refusals returns the faults that keep the pool from updating to a rendered config, whatever
// it has now. Where the set shows no release, a fault counts only if it would be an error in every one.
func (p *Pool) Refusals(r *Rendered, t *target.Set) []ObjectFault {
	running := t.WithStage(target.Day2)
	sources := map[*input.Object]bool{}
	for _, o := range r.Sources {
		sources[o] = true
	}
	found := slices.Concat(parseFaults(r), p.baseFaults(r))
	for _, d := range slices.Concat(p.drafts(), p.kubeletRefusals(r.Release)) {
		concernsPool := d.concernsEveryPool() || sources[d.object] || p.Takes(d.object)
		if concernsPool && d.response != dropped && d.response != irreconcilable {
			found = append(found, d)
		}
	}
	var refusals []ObjectFault
	for _, d := range found {
		f := d.reaching(running)
		if d.holds(r.Release, target.Day2) && f.Extent() == target.Surely && !f.At.IsUnknown() {
			f.Message = d.sentence()
			refusals = append(refusals, ObjectFault{f, d.object})
		}
	}
	return refusals
}

// concernsEveryPool reports whether the draft is about the registries, which no selector limits.
func (d draft) concernsEveryPool() bool {
	switch d.code {
	case Mirror, BlockedMirror, MirrorPolicies, RegistryScope, AllowedAndBlocked:
		return true
	}
	return false
}

// parseFaults returns the first fatal fault of each config that the user wrote.
func parseFaults(r *Rendered) []draft {
	var found []draft
	for _, o := range r.Sources {
		if o.Config == nil || IsGenerated(o) {
			continue
		}
		if i := slices.IndexFunc(o.Config.Faults, config.IsFatal); i >= 0 {
			found = append(found, draft{
				code:   unparsable,
				object: o,
				at:     o.Config.Faults[i].At,
				field:  cmp.Or(o.Config.Faults[i].Subject, "spec.config"),
				reason: "is refused by Ignition's parser; bootvet check says why",
			})
		}
	}
	return found
}

func (p *Pool) baseFaults(r *Rendered) []draft {
	if p.Base() != "" || p.selector == nil || slices.ContainsFunc(r.Sources, IsGenerated) {
		return nil
	}
	return []draft{{
		code:   noBase,
		object: p.Object,
		at:     p.Object.Root.Nearest("spec", "machineConfigSelector"),
		field:  "machineConfigSelector",
		reason: "does not select the role worker",
	}}
}
