package mco

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Tune gives the pool the kernel arguments of the TuneD profile that an object recommends by those labels, as the
// MachineConfig 50-nto-POOL. They replace those of an earlier call. A dump's own MachineConfig of that name stays.
func (p *Pool) Tune(from *input.Object, labels label.Set, arguments []*source.Node) {
	made := tuning.ArgumentsConfig(p.Name, from, labels, arguments)
	isNamesake := func(o *input.Object) bool { return o.Name == made.Name }
	p.MachineConfigs = slices.DeleteFunc(p.MachineConfigs, func(o *input.Object) bool { return isNamesake(o) && o.MadeFrom() != nil })
	if len(arguments) > 0 && !slices.ContainsFunc(p.MachineConfigs, isNamesake) {
		p.MachineConfigs = append(p.MachineConfigs, made)
		p.MachineConfigs = p.inOrder(p.Target.NewestRelease())
	}
}
