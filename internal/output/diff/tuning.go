package diff

import (
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/tuned"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	tunedSettings  = key{Tuning, "TuneD profile"}
	tunedArguments = key{Tuning, "TuneD kernel arguments"}
	tunedParents   = key{Tuning, "TuneD parent profiles"}
	kernelLine     = key{Field, "kernelArguments"}
)

func (s *state) addTuning(applied tuned.Applied) {
	for k, text := range map[key]string{tunedSettings: applied.Settings, tunedArguments: applied.CommandLine} {
		if text != "" {
			s.items[k] = item{at: applied.At, text: source.Builtin("", text)}
		}
	}
	if applied.UnseenParents != "" {
		s.items[tunedParents] = item{at: applied.At, text: source.Builtin("", applied.UnseenParents+"\n")}
	}
}

func (s *state) addLiveSettings(settings map[*input.Object]*source.Node) {
	for o, tree := range settings {
		s.items[key{Tuning, o.String()}] = item{at: o.At(), attributes: tree}
	}
}

// dropTuningRepeats drops what another difference shows already. A profile that comes or goes
// with parents that are not here is taken to have been theirs before, or to fall back to them.
func (u *update) dropTuningRepeats() {
	has := func(k key) bool {
		return slices.ContainsFunc(u.differences, func(d *difference) bool { return d.key == k })
	}
	isMade := func(o *input.Object) bool { return o.MadeFrom() != nil && tuned.IsTuned(o.MadeFrom()) }
	showsArguments := has(kernelLine) && slices.ContainsFunc(slices.Concat(u.before.rendered.Sources, u.after.rendered.Sources), isMade)
	u.differences = slices.DeleteFunc(u.differences, func(d *difference) bool {
		return d.key == tunedArguments && showsArguments || d.key == tunedParents && d.status != Changed
	})
}

func judgeTuning(d *difference) {
	switch d.key {
	case tunedArguments:
		d.action, d.reason = mco.Reboot, "the Node Tuning Operator writes them into a MachineConfig"
	case tunedParents:
		d.action, d.reason = mco.Reboot, "their text is not here, and is taken to have other kernel arguments"
	default:
		d.action, d.reason = mco.Reload, "TuneD applies it to the running nodes"
	}
}

// tunedNodes compares the nodes that a Tuned picks by their labels, whatever their pool.
func (c *comparison) tunedNodes(name string) Pool {
	pool := c.newPool(name)
	var states [2]*state
	for i, s := range c.sides {
		states[i] = newState(s.Configs)
		states[i].addTuning(s.tunings[name])
	}
	for _, d := range differences(states[0], states[1]) {
		if !c.idle {
			judgeTuning(d)
		}
		pool.Action = max(pool.Action, d.action)
		pool.Changes = append(pool.Changes, d.change(&c.masker, c.showSecrets))
	}
	return pool
}
