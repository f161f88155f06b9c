// Package fault has the one type in which loaders, models and rules say what
// is wrong, and the one way from there to a severity.
package fault

import (
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Code tells a loader's or a model's faults apart, so that a rule can pick its own. Each package declares its codes.
type Code string

// Fault is one mistake. Its texts are sentences without a capital or a full
// stop, and are only for people: logic goes by the other fields.
type Fault struct {
	Code Code
	// At is what the user must change.
	At source.Span
	// Basis is further text that the fault rests on, such as its line. An action of a template there drops it.
	Basis source.Span
	// Cause is a further span whose faults in later layers are only echoes of
	// this one. Faults that start where At does always are.
	Cause source.Span
	// Field is the entry at fault in a YAML or JSON tree. An item of a list has no key, and a missing field no value.
	Field source.Field
	// Subject is the name, path or value at fault, and Meant the known one that was likely meant.
	Subject, Meant string

	Outcome Outcome
	// Reach is where in the target the fault holds. Nil is everywhere.
	Reach *target.Reach
	Age   Age
	Doubt Doubt

	// Message names the value at fault and what is wrong with it.
	Message string
	// Effect says what will happen on the node, if Message does not.
	Effect string
	// Hint says what to write instead.
	Hint string
	// Label is a few words to put beside the caret.
	Label string
	// Fix is set where there is one right answer.
	Fix []source.Edit
	// Stalls is set if bootkube tries in vain to create the manifest, until the install times out.
	Stalls bool
	// Once makes a rule's faults of this severity one finding for the whole run.
	Once bool
}

// Outcome is what comes of a fault where it holds.
type Outcome uint8

// The outcomes, from the mildest.
const (
	// Nothing is no fault at all.
	Nothing Outcome = iota
	// Harmless is worth knowing, and loses nothing.
	Harmless
	// Unintended runs, but not as was meant: a setting is dropped, or does something else.
	Unintended
	// Fails stops provisioning, the install, a pool or a service.
	Fails
)

// Age says why a fault holds in some versions only. It matters while no version is known.
type Age uint8

// The ages.
const (
	// Varies works in some versions, as what was withdrawn once did.
	Varies Age = iota
	// Invalid is wrong in itself, though old versions fail to check it.
	Invalid
	// TooNew is sound, but needs a newer version.
	TooNew
)

// Doubt says how likely it is that something which bootvet cannot see puts a fault right.
type Doubt uint8

// The doubts, from the least.
const (
	// Sure leaves no doubt.
	Sure Doubt = iota
	// Unsure may be put right, or rests on a table that may be incomplete.
	Unsure
	// Unlikely is more likely put right than not, as a template's placeholder is.
	Unlikely
)

// Doubted adds a doubt, and keeps a greater one that the fault has.
func (f *Fault) Doubted(doubt Doubt) { f.Doubt = max(f.Doubt, doubt) }

// Where ends a sentence with the versions on which the fault holds, as " on systemd 240 to 242" does.
func (f Fault) Where() string {
	if f.Reach == nil {
		return ""
	}
	return f.Reach.Where
}
