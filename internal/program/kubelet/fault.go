package kubelet

import (
	"iter"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Kind is what a fault is about.
type Kind uint8

// The kinds.
const (
	StrayArgument Kind = iota
	UnknownFlag
	RemovedFlag
	BadFlagValue
	Deprecated
	UnreadableConfig
	WrongType
	UnknownField
	RepeatedKey
	BadValue
	Conflict
	IgnoredValue
	BadGate
	GateOff
	BadReservation
	SuspectUnit
	BadEviction
	DroppedEvictionDefaults
	BadManagerPolicy
	ReservedMemoryMismatch
	BadCPUList
	BadEnforcement
	BadTLS
	RestrictedLabel
	BadLabel
	BadTaint
	ForbiddenField
	StockValueKept
)

// Effect is what comes of a fault.
type Effect uint8

// The effects.
const (
	// Stops means that the kubelet exits, or never serves.
	Stops Effect = iota
	// Rejected means that an operator refuses the object, and no node gets it.
	Rejected
	// Misleads means that the kubelet runs, but not as was meant.
	Misleads
	// Noted means that the kubelet logs a notice and goes on.
	Noted
)

// Age says how to read a fault that holds on some versions only.
type Age uint8

// The ages.
const (
	// Invalid is wrong in itself, though old versions may fail to check it.
	Invalid Age = iota
	// TooNew is sound, but needs a newer version.
	TooNew
	// Withdrawn once worked.
	Withdrawn
)

// Fault is one thing that the kubelet, or an operator before it, refuses or ignores.
type Fault struct {
	Kind   Kind
	Effect Effect
	Age    Age
	On     Versions
	// Unsure is set when something outside the input may put it right.
	Unsure bool
	// ByRelease is set when it is an operator's doing, and so follows the OpenShift release.
	ByRelease bool
	At        source.Span
	// Setting names the flag or field, and Value is the scalar at fault, if there is one.
	Setting string
	Value   *source.Node
	// Reason goes on from them, as "is negative" does. Remedy says what would work.
	Reason, Remedy string
	Fix            []source.Edit
}

func (f *Fault) tooNew()           { f.Age = TooNew }
func (f *Fault) withdrawn() *Fault { f.Age = Withdrawn; return f }
func (f *Fault) byRelease() *Fault { f.ByRelease = true; return f }

func (f *Fault) unsureIf(unsure bool) *Fault { f.Unsure = unsure; return f }

type faultKey struct {
	at     source.Span
	reason string
}

// fault records a fault of a value, on the value's versions. One that is met
// again on other versions is widened. Only what a user wrote can be at fault.
func (s *settings) fault(kind Kind, effect Effect, v value, reason, remedy string) *Fault {
	f := &Fault{Kind: kind, Effect: effect, On: v.on & s.Versions, At: v.span(), Setting: v.name, Reason: reason, Remedy: remedy}
	if f.On == 0 || f.At.File() == "" {
		return f
	}
	if v.isScalar() {
		f.Value = v.Node
	}
	key := faultKey{f.At, v.name + reason}
	if same := s.seen[key]; same != nil {
		same.On |= f.On
		return same
	}
	if s.seen == nil {
		s.seen = map[faultKey]*Fault{}
	}
	s.seen[key], s.faults = f, append(s.faults, f)
	return f
}

func (s *settings) stop(kind Kind, v value, reason, remedy string) *Fault {
	return s.fault(kind, Stops, v, reason, remedy)
}

func (s *settings) mislead(kind Kind, v value, reason, remedy string) *Fault {
	return s.fault(kind, Misleads, v, reason, remedy)
}

func (s *settings) reject(kind Kind, v value, reason, remedy string) *Fault {
	return s.fault(kind, Rejected, v, reason, remedy).byRelease()
}

// lacks reports a name on the versions older than those that have it.
func (s *settings) lacks(kind Kind, v value, has Versions) {
	if v = v.only(has.before()); v.on&s.Versions != 0 {
		first := has.oldest().String()
		s.stop(kind, v, "is unknown before kubelet "+first, "remove it, or run kubelet "+first+" or later").tooNew()
	}
}

// oneOf checks a name against those of a group of behaviours, and returns the versions that know it.
func (s *settings) oneOf(kind Kind, v value, name, group, what string) Versions {
	names := behaviourTable()[group]
	has, found := names[name]
	if !found {
		s.stop(kind, v, "is not "+what, choose(name, s.current(names)))
		return 0
	}
	s.lacks(kind, v, has)
	return v.on & has
}

// current yields the names that some version in question has.
func (s *settings) current(names map[string]Versions) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, has := range names {
			if has&s.Versions != 0 && !yield(name) {
				return
			}
		}
	}
}

// choose says which name was meant, or else lists them.
func choose(name string, names iter.Seq[string]) string {
	if meant, found := spelling.Nearest(name, names); found {
		return "write " + meant
	}
	return "use one of: " + strings.Join(slices.Sorted(names), ", ")
}
