package mco

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// findCulprit looks for what a pool's failure is about in its MachineConfigs, of which the last one wins.
func (p *Pool) findCulprit(f *Failure) {
	f.Updated = slices.ContainsFunc(p.MachineConfigs, func(o *input.Object) bool { return o.Replaces != nil })
	if f.Cause == SelectsNoConfig && p.Object != nil {
		f.Culprit, f.At = p.Object, p.Object.Root.Nearest("spec", "machineConfigSelector")
		return
	}
	var candidates []*input.Object
	for _, o := range slices.Backward(p.MachineConfigs) {
		// Newer releases name the MachineConfig.
		if strings.Contains(f.Said, `"`+o.Name+`"`) {
			candidates = slices.Insert(candidates, 0, o)
		} else if o.MadeFrom() == nil {
			candidates = append(candidates, o)
		}
	}
	for _, o := range candidates {
		if at := p.placeIn(o, f); !at.IsZero() {
			f.Culprit, f.At = o, at
			return
		}
	}
}

// placeIn returns the part of a MachineConfig that a failure is about, if it has one.
func (p *Pool) placeIn(o *input.Object, f *Failure) source.Span {
	spec := o.Root.Get("spec")
	tree := spec.Get("config")
	switch f.Cause {
	case ContentDrift, ModeDrift, AbsentFile, RefusedFile, UnitDrift, FailedEnable:
		return entryFor(tree, f.Subject).Span()
	case ArgumentDrift:
		return itemWith(spec.Get("kernelArguments"), f.Subject).Span()
	case BadExtension:
		return itemWith(spec.Get("extensions"), f.Subject).Span()
	case BadKernel:
		return valueIf(spec.Get("kernelType"), f.Subject)
	case ImageDrift, FailedPull:
		return valueIf(spec.Get("osImageURL"), f.Subject)
	case ChangedFIPS:
		return valueIf(spec.Get("fips"), "true")
	case ChangedSection:
		return p.changedSection(o, sectionPath(f.Subject))
	case ChangedUsers:
		for _, user := range tree.Get("passwd", "users").List() {
			if user.Get("name").Str() != "core" || slices.ContainsFunc(user.Fields, func(f source.Field) bool { return !isManaged(f) }) {
				return user.Nearest("name")
			}
		}
	case BadVersion:
		if o.Config != nil && !slices.Contains(p.Target.NewestRelease().Facts().Accepts, o.Config.Spec) {
			return tree.Nearest("ignition", "version")
		}
	case BadConfig:
		if o.Config != nil {
			if i := slices.IndexFunc(o.Config.Faults, config.IsFatal); i >= 0 {
				return o.Config.Faults[i].At
			}
		}
	}
	return source.Span{}
}

// entryFor returns the path or name by which a config has a file, a unit or a drop-in, or nil.
func entryFor(tree *source.Node, subject string) *source.Node {
	if !path.IsAbs(subject) {
		subject = path.Join(config.UnitFolder, subject)
	}
	for _, unit := range tree.Get("systemd", "units").List() {
		name := path.Join(config.UnitFolder, unit.Get("name").Str())
		if name == subject && (unit.Get("contents").IsSet() || unit.Get("enabled").IsSet() || unit.Get("mask").IsSet()) {
			return unit.Get("name")
		}
		for _, dropin := range unit.Get("dropins").List() {
			if path.Join(name+".d", dropin.Get("name").Str()) == subject {
				return dropin.Get("name")
			}
		}
	}
	for _, file := range tree.Get("storage", "files").List() {
		if file.Get("path").Str() == subject {
			return file.Get("path")
		}
	}
	return nil
}

func itemWith(list *source.Node, word string) *source.Node {
	for _, item := range list.List() {
		if slices.Contains(strings.Fields(item.Value), word) {
			return item
		}
	}
	return nil
}

func valueIf(n *source.Node, value string) source.Span {
	if n == nil || n.Value != value {
		return source.Span{}
	}
	return n.Span()
}

// sectionPath returns the keys of a section, given the operator's name for it.
func sectionPath(name string) []string {
	switch name {
	case "kargs":
		return []string{"kernelArguments"}
	case "Passwd Groups":
		return []string{"passwd", "groups"}
	}
	return []string{"storage", name}
}

// changedSection returns a section of a MachineConfig, unless the pool's nodes have that one's share of it already.
func (p *Pool) changedSection(o *input.Object, keys []string) source.Span {
	tree := o.Root.Get("spec", "config")
	section := tree.Get(keys...)
	if source.Equal(section, nil) {
		return source.Span{}
	}
	if current := p.Current(); current != nil && section.Is(source.List) {
		has := current.Root.Get("spec", "config").Get(keys...).List()
		isNew := func(item *source.Node) bool {
			return !slices.ContainsFunc(has, func(other *source.Node) bool { return source.Equal(item, other) })
		}
		if !slices.ContainsFunc(section.Items, isNew) {
			return source.Span{}
		}
	}
	return tree.Nearest(keys...)
}

// Current returns the rendered config that all the pool's nodes have reached, or nil.
func (p *Pool) Current() *input.Object {
	if p.Object == nil {
		return nil
	}
	name := p.Object.Root.Get("status", "configuration", "name").Str()
	for _, o := range p.cluster.Objects {
		if o.Name == name && o.IsMCO("MachineConfig") {
			return o
		}
	}
	return nil
}

// settingBehind returns the part of a KubeletConfig or a ContainerRuntimeConfig that its failure is about, if there is one.
func settingBehind(o *input.Object, f *Failure) source.Span {
	switch f.Cause {
	case SelectsNoPool:
		return o.Root.Nearest("spec", "machineConfigPoolSelector")
	case TooMany:
		return o.At()
	case BadSetting:
		for n := range o.Root.Get("spec").Walk() {
			for _, field := range n.Entries() {
				if strings.EqualFold(field.Key.Value, f.Subject) {
					return field.Key.Span()
				}
			}
		}
	}
	return source.Span{}
}
