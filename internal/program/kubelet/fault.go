package kubelet

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The codes of the kubelet's faults.
const (
	StrayArgument           fault.Code = "stray-argument"
	UnknownFlag             fault.Code = "unknown-flag"
	RemovedFlag             fault.Code = "removed-flag"
	BadFlagValue            fault.Code = "bad-flag-value"
	Deprecated              fault.Code = "deprecated"
	UnreadableConfig        fault.Code = "unreadable-config"
	WrongType               fault.Code = "wrong-type"
	UnknownField            fault.Code = "unknown-field"
	RepeatedKey             fault.Code = "repeated-key"
	BadValue                fault.Code = "bad-value"
	Conflict                fault.Code = "conflict"
	IgnoredValue            fault.Code = "ignored-value"
	BadGate                 fault.Code = "bad-gate"
	GateOff                 fault.Code = "gate-off"
	BadReservation          fault.Code = "bad-reservation"
	SuspectUnit             fault.Code = "suspect-unit"
	BadEviction             fault.Code = "bad-eviction"
	DroppedEvictionDefaults fault.Code = "dropped-eviction-defaults"
	BadManagerPolicy        fault.Code = "bad-manager-policy"
	ReservedMemoryMismatch  fault.Code = "reserved-memory-mismatch"
	BadCPUList              fault.Code = "bad-cpu-list"
	BadEnforcement          fault.Code = "bad-enforcement"
	BadTLS                  fault.Code = "bad-tls"
	RestrictedLabel         fault.Code = "restricted-label"
	BadLabel                fault.Code = "bad-label"
	BadTaint                fault.Code = "bad-taint"
	ForbiddenField          fault.Code = "forbidden-field"
	StockValueKept          fault.Code = "stock-value-kept"
)

// draft is a fault while the dry run goes on. It has no Reach or Effect yet.
type draft struct {
	fault.Fault
	on subset
	// reason is what is wrong with the subject, whatever its value, as in "is negative".
	reason string
	// byOperator is set for an operator's doing, which follows the release and not the kubelet.
	// If the outcome is Fails, the operator refuses the object.
	byOperator bool
}

// tooNew marks a fault of what is sound, but needs a newer version.
func (d *draft) tooNew() *draft {
	d.Age = fault.TooNew
	return d
}

// varies marks a fault of what works on the other versions, as a removed flag once did.
func (d *draft) varies() *draft {
	d.Age = fault.Varies
	return d
}

func (d *draft) ofOperator() *draft {
	d.byOperator = true
	return d
}

// unsureIf marks a fault that something outside the input may put right.
func (d *draft) unsureIf(unsure bool) *draft {
	if unsure {
		d.Doubted(fault.Unsure)
	}
	return d
}

// draftKey is the same for a fault that is met again.
type draftKey struct {
	at              source.Span
	subject, reason string
}

// record adds a fault of a value, on the value's platforms. One that is met again on
// others is widened. Only what a user wrote can be at fault: for the rest it returns a draft that it does not keep.
func (s *settings) record(code fault.Code, outcome fault.Outcome, v value, reason, hint string) *draft {
	on := v.on & s.all()
	if on == 0 || !v.written() {
		return &draft{}
	}
	key := draftKey{at: v.span(), subject: v.name, reason: reason}
	if same := s.seen[key]; same != nil {
		same.on |= on
		return same
	}
	d := &draft{on: on, reason: reason}
	d.Fault = fault.Fault{
		Code:    code,
		At:      key.at,
		Subject: v.name,
		Outcome: outcome,
		Age:     fault.Invalid,
		Message: v.quoted() + " " + reason,
		Hint:    hint,
	}
	if s.seen == nil {
		s.seen = map[draftKey]*draft{}
	}
	s.seen[key] = d
	s.faults = append(s.faults, d)
	return d
}

// stop records that the kubelet exits, or never serves.
func (s *settings) stop(code fault.Code, v value, reason, hint string) *draft {
	return s.record(code, fault.Fails, v, reason, hint)
}

// reject records that an operator refuses the object, so that no node gets it.
func (s *settings) reject(code fault.Code, v value, reason, hint string) *draft {
	return s.record(code, fault.Fails, v, reason, hint).ofOperator()
}

// mislead records that the kubelet runs, but not as was meant.
func (s *settings) mislead(code fault.Code, v value, reason, hint string) *draft {
	return s.record(code, fault.Unintended, v, reason, hint)
}

// note records what is worth knowing, and loses nothing.
func (s *settings) note(code fault.Code, v value, reason, hint string) *draft {
	return s.record(code, fault.Harmless, v, reason, hint)
}

// checkNotTooNew reports a name on the kubelets that are older than those which know it.
func (s *settings) checkNotTooNew(code fault.Code, v value, known versions) {
	tooOld := v.on & s.running(known.before())
	if tooOld != 0 {
		s.stop(code, v.only(tooOld), "is unknown before "+known.since(), upgradeHint(known)).tooNew()
	}
}

func upgradeHint(known versions) string { return "remove it, or run " + known.since() + " or later" }

// checkName holds a name against its group, and returns those of the value's platforms that know it.
func (s *settings) checkName(code fault.Code, v value, name string, group names, what string) subset {
	if !group.has(name) {
		s.stop(code, v, "is not "+what, say.Choose(name, s.current(group)))
		return 0
	}
	s.checkNotTooNew(code, v, group[name])
	return v.on & s.running(group[name])
}

// current returns the names that some platform knows, in order.
func (s *settings) current(group names) (known []string) {
	for name, set := range group {
		if s.running(set) != 0 {
			known = append(known, name)
		}
	}
	slices.Sort(known)
	return known
}
