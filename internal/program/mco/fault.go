package mco

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// ObjectFault is a fault with the object that it is in.
type ObjectFault struct {
	fault.Fault
	Object *input.Object
}

// Faults returns what the operator refuses, fails on or drops in a cluster's objects, and in
// what they add up to in its pools. The rules add the hints.
func Faults(c *input.Cluster, pools []*Pool) []ObjectFault {
	var faults []ObjectFault
	for _, d := range drafts(c, pools) {
		// What a cluster holds already went in at install, where it is allowed.
		if d.isInstallOnly() && keepsInstalled(d.object) {
			continue
		}
		f := d.reaching(c.Target)
		if f.Severity() == fault.None {
			continue
		}
		f.Message = d.sentence()
		if d.isInstallOnly() && len(c.Target.Stages) == 1 && !c.Install {
			f.Message += " on a running cluster"
		}
		f.Message += f.Where()
		f.Effect = d.response.effect(c.Target)
		faults = append(faults, ObjectFault{f, d.object})
	}
	return faults
}

func drafts(c *input.Cluster, pools []*Pool) []draft {
	var all []draft
	for _, o := range c.Objects {
		check := checker{cluster: c, object: o, drafts: &all}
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
		all = append(all, pool.kernelFaults()...)
		all = append(all, pool.compressionFaults()...)
		all = append(all, pool.imageFaults()...)
		all = append(all, pool.runcFaults()...)
		all = append(all, pool.sizeFaults()...)
	}
	return all
}

// checker collects the drafts of one object.
type checker struct {
	cluster *input.Cluster
	object  *input.Object
	drafts  *[]draft
}

func (c checker) add(d draft) {
	d.object = c.object
	*c.drafts = append(*c.drafts, d)
}

// draft is a fault before it meets a target. Most drafts hold in none of
// its releases, so they are not put into words until one does.
type draft struct {
	code     fault.Code
	object   *input.Object
	at       source.Span
	response response

	// field names the field, value is what it holds if that matters, and path is the file that it is of.
	field, value, path string
	// reason goes on from them, as "is not supported" does.
	reason string
	// other is the second object of a conflict.
	other *input.Object

	// in says in which releases the fault holds. Nil is all.
	in func(target.Release) bool
	// atInstall takes the place of in during an install, unless it is nil.
	atInstall func(target.Release) bool
	age       fault.Age
	doubt     fault.Doubt
}

func never(target.Release) bool { return false }

func (d draft) holds(release target.Release, stage target.Stage) bool {
	if stage == target.Install && d.atInstall != nil {
		return d.atInstall(release)
	}
	return d.in == nil || d.in(release)
}

// isInstallOnly reports whether the draft is about something that a node may well be installed with.
func (d draft) isInstallOnly() bool { return d.response == irreconcilable || d.code == DiskLayout }

// reaching returns the fault as it holds in a target, without its words.
func (d draft) reaching(t *target.Set) fault.Fault {
	f := fault.Fault{Code: d.code, At: d.at, Subject: d.value, Outcome: d.response.outcome(), Age: d.age, Doubt: d.doubt}
	// OKD installs any package as an extension.
	if d.code == Extension && !slices.Contains(t.OS, target.RHCOS) {
		f.Reach = &target.Reach{}
	} else if d.in != nil || d.atInstall != nil && t.Stages[0] == target.Install {
		f.Reach = new(t.OnCluster(d.holds))
	}
	return f
}

func (d draft) sentence() string {
	var words []string
	if d.field != "" {
		words = append(words, d.field)
	}
	if d.value != "" {
		words = append(words, say.Quote(d.value))
	}
	if d.path != "" {
		words = append(words, "of", say.Quote(d.path))
	}
	words = append(words, d.reason)
	if d.other != nil {
		words = append(words, "(see "+Describe(d.other)+")")
	}
	return strings.Join(words, " ")
}

// Describe names another object than the one that a fault is in.
func Describe(o *input.Object) string {
	if from := o.MadeFrom(); from != nil {
		return o.Kind + " " + say.Quote(o.Name) + ", generated from " + Describe(from)
	}
	return o.Kind + " " + say.Quote(o.Name) + " in " + o.At().File()
}

// response is what the operator does about a fault.
type response uint8

const (
	// noRender is a pool that renders no new config. At install that stops bootstrap.
	noRender response = iota
	// degrades is a node whose daemon fails on the config.
	degrades
	// irreconcilable is a change that is refused on a running cluster, though a node may be installed so.
	irreconcilable
	// rejected is an object from which the operator generates nothing.
	rejected
	// dropped is silently left out.
	dropped
)

func (r response) outcome() fault.Outcome {
	if r == dropped {
		return fault.Unintended
	}
	return fault.Fails
}

func (r response) effect(t *target.Set) string {
	switch {
	case r == dropped:
		return ""
	case r == degrades:
		return "the machine config daemon fails on it, and the node is degraded"
	case r == irreconcilable:
		return "the change is refused as unreconcilable, and the pool is degraded"
	case !slices.Contains(t.Stages, target.Day2):
		return "the operator fails on it while the cluster is installed, and the pool gets no config"
	case r == rejected:
		return "the operator refuses the object, and applies none of it"
	}
	return "the pool is degraded, and renders no new config"
}
