package tuning

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The faults of a profile. Those of its CPU sets and its kubelet's settings have the kubelet's codes.
const (
	NotInRelease fault.Code = "not-in-release"
	BadSelector  fault.Code = "bad-selector"
	SameNodes    fault.Code = "same-nodes"
	BadPages     fault.Code = "bad-pages"
	BadDevice    fault.Code = "bad-device"
	BadHints     fault.Code = "bad-hints"
	NoPool       fault.Code = "no-pool"
	UnfitPool    fault.Code = "unfit-pool"
	SharedLabels fault.Code = "shared-labels"
)

// checker collects the faults of one profile.
type checker struct {
	*Profile
	target *target.Set
	faults []fault.Fault
}

// Faults returns what the webhook refuses in the profile by itself, and what keeps the controller from using it.
func (p *Profile) Faults() []fault.Fault {
	k := &checker{Profile: p, target: p.cluster.Target.ForOpenShift()}
	k.checkRelease()
	k.checkCPUs()
	k.checkSelectors()
	k.checkKernelPages()
	k.checkHugePages()
	k.checkDevices()
	k.checkHints()
	k.checkFrequencies()
	k.checkSnippet()
	k.checkOVSCPUs()
	return k.faults
}

func (k *checker) checkRelease() {
	t := schema.Lookup(k.Group+"/"+k.Version, kind)
	if t == nil {
		return
	}
	// A field inside one that the release lacks is the same mistake.
	lacked := ""
	for _, f := range schema.Check(k.Root, t, schema.Options{Partial: true, Target: k.target}) {
		if f.Code == schema.NotInVersion && !strings.HasPrefix(f.Subject, lacked+".") {
			lacked = f.Subject
			f.Code = NotInRelease
			f.Outcome = fault.Fails
			f.Message += f.Where()
			f.Effect = "a client that validates refuses the profile; otherwise the field is dropped, and a policy with it never complies"
			k.faults = append(k.faults, f)
		}
	}
}

// problem is a fault before the stage is known.
type problem struct {
	code          fault.Code
	at            source.Span
	message, hint string
	// in gives the releases that have the fault. Nil is all.
	in    func(target.Release) bool
	age   fault.Age
	doubt fault.Doubt
	// unchecked says what comes of it in an install's manifest, and fatal whether that stops anything.
	unchecked string
	fatal     bool
}

const bootstrapFails = "rendering it fails, and bootstrap stops"

func (k *checker) isInstall() bool { return !slices.Contains(k.target.Stages, target.Day2) }

// refuse adds what the webhook refuses. An install's manifests are rendered, and as a rule created, before it runs.
func (k *checker) refuse(p problem) {
	f := k.fault(p)
	f.Effect = "the operator's webhook refuses the profile" + f.Where()
	if k.isInstall() {
		f.Effect = "no webhook checks an install's manifests, so " + p.unchecked
		if !p.fatal {
			f.Outcome = fault.Unintended
			f.Effect += "; it then refuses each later change to the profile"
		}
	}
	k.faults = append(k.faults, f)
}

// degrade adds what the controller fails on.
func (k *checker) degrade(p problem) {
	f := k.fault(p)
	f.Effect = "the operator marks the profile Degraded, and generates nothing" + f.Where()
	if k.isInstall() && p.fatal && rendersAtBootstrap.in(k.target.NewestRelease()) {
		f.Effect = bootstrapFails
	}
	k.faults = append(k.faults, f)
}

func (k *checker) fault(p problem) fault.Fault {
	f := fault.Fault{Code: p.code, At: p.at, Outcome: fault.Fails, Age: p.age, Doubt: p.doubt, Message: p.message, Hint: p.hint}
	if p.in != nil {
		f.Reach = new(k.target.OnRelease(p.in))
	}
	return f
}

// doubtOfOmission says how likely it is that something else supplies what the profile leaves out.
func (k *checker) doubtOfOmission() fault.Doubt {
	if k.Partial {
		return fault.Unlikely
	}
	return k.DoubtOfOmission()
}
