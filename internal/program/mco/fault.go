package mco

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Kind tells the faults apart.
type Kind uint8

// The kinds of fault.
const (
	SpecVersion Kind = iota
	Unparsable
	NoBase
	NoConfig
	Spec2Feature
	Extension
	KernelType
	KernelDevel
	SpecialMode
	Append
	RemoteSource
	EmptySource
	Gzip
	InheritedGzip
	ForceFile
	MergedConfig
	// Section is a part of a config that only Ignition applies, and FolderOrLink the two that people expect on day 2.
	Section
	FolderOrLink
	OtherUser
	UserField
	PrunedField
	IgnoredImage
	ImageAndStream
	TooLarge
	KubeletValue
	RuntimeValue
	Mirror
	MirrorPolicy
	RegistrySources
)

// Effect is what comes of a fault.
type Effect uint8

// The effects.
const (
	// NoRender is a pool that renders no new config. At install that stops bootstrap.
	NoRender Effect = iota
	// Degrades is a node whose daemon fails on the config.
	Degrades
	// Irreconcilable is a change that is refused on a running cluster, though a node may be installed so.
	Irreconcilable
	// Rejected is an object from which the operator generates nothing.
	Rejected
	// Dropped is silently left out.
	Dropped
)

// Fault is something that the operator refuses, fails on or drops.
type Fault struct {
	Kind   Kind
	Effect Effect
	Object *input.Object
	At     source.Span
	// Field names the field, Value is what it holds if that matters, and Path is the file that it is of.
	Field, Value, Path string
	// Reason goes on from them, as "is not supported" does.
	Reason string
	// Other is the second object of a conflict.
	Other *input.Object
	// Age says how to read a fault that holds in some releases only.
	Age Age
	// in and atInstall say in which releases it holds on day 2, and at install. Nil is all, and the same.
	in, atInstall func(target.Release) bool
}

// Age says why a fault holds in some releases only.
type Age uint8

// The ages.
const (
	// Invalid is wrong in itself, though old releases fail to check it.
	Invalid Age = iota
	// TooNew is sound, but needs a newer release.
	TooNew
	// Changing works in some releases.
	Changing
)

// Holds reports whether the fault holds in a release, at a stage.
func (f Fault) Holds(release target.Release, stage target.Stage) bool {
	if stage == target.Install && f.atInstall != nil {
		return f.atInstall(release)
	}
	return f.in == nil || f.in(release)
}

// Sentence says what is wrong, with the user's values as quote writes them.
func (f Fault) Sentence(quote func(string) string) string {
	words := []string{f.Field}
	if f.Value != "" {
		words = append(words, quote(f.Value))
	}
	if f.Path != "" {
		words = append(words, "of", quote(f.Path))
	}
	words = append(words, f.Reason)
	if f.Other != nil {
		words = append(words, "(see", f.Other.Kind, quote(f.Other.Name), "in", f.Other.At().File()+")")
	}
	return strings.Join(words, " ")
}

// Reach returns where in a set the fault holds.
func (f Fault) Reach(t *target.Set) target.Reach {
	// OKD installs any package as an extension.
	if f.Kind == Extension && !slices.Contains(t.OS, target.RHCOS) {
		return target.Reach{}
	}
	reach := t.OnCluster(f.Holds)
	if f.in == nil && (f.atInstall == nil || t.Stages[0] == target.Day2) {
		reach.Where = ""
	}
	switch f.Age {
	case TooNew:
		return reach.UnlessTooNew()
	case Invalid:
		return reach.AsBadValue()
	default:
		return reach
	}
}

func never(target.Release) bool { return false }

// Faults returns the faults of a cluster's objects, and of what they add up to in its pools.
func Faults(c *input.Cluster, pools []*Pool) []Fault {
	var all []Fault
	for _, o := range c.Objects {
		check := checker{cluster: c, object: o, faults: &all}
		switch {
		case o.IsMCO("MachineConfig") && !IsGenerated(o):
			check.machineConfig()
		case o.IsMCO("ContainerRuntimeConfig"):
			check.runtimeConfig()
		case isConfig(o, "config", "Image"):
			check.registrySources()
		}
	}
	all = append(all, mirrorFaults(mirrorRules(c))...)
	for _, pool := range pools {
		all = append(all, slices.Concat(pool.kernelFaults(), pool.compressionFaults(), pool.imageFaults(), pool.sizeFaults())...)
	}
	return all
}

// checker collects the faults of one object.
type checker struct {
	cluster *input.Cluster
	object  *input.Object
	faults  *[]Fault
}

func (c checker) add(f Fault) {
	f.Object = c.object
	*c.faults = append(*c.faults, f)
}
