package kubelet

import (
	"maps"
	"strconv"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// gatePaths are where gates are set, the winner first.
var gatePaths = [...]string{"--feature-gates", "featureGates"}

// gate returns a gate's explicit value, which is unset if it has none.
func (s *settings) gate(name string) value {
	for _, path := range gatePaths {
		gates := s.last(path)
		if gates.unknown {
			return gates
		}
		if v := s.member(gates, name); v.Node != nil {
			return v
		}
	}
	return value{unknown: s.input == incomplete}
}

// gateState returns the versions that have a gate and on which it is known to be on, and known to be off.
func (s *settings) gateState(name string) (on, off versions) {
	facts, v := gateTable()[name], s.gate(name)
	on = facts.onByDefault
	switch {
	case v.unknown:
		return 0, 0
	case v.IsTrue():
		on = facts.versions
	case v.Node != nil:
		on = 0
	case s.gate("AllAlpha").IsTrue() || s.gate("AllBeta").IsTrue():
		// The table does not say whether a gate that is off by default is alpha or beta.
		return 0, 0
	case s.gate("AllBeta").IsFalse():
		on &= facts.settled
	}
	// A locked gate that is set the other way is a fault of its own.
	on = on&^facts.locked | facts.onByDefault&facts.locked
	return on, facts.versions &^ on
}

// gateOff returns the platforms that have a gate and on which it is known to be off.
func (s *settings) gateOff(name string) subset {
	_, off := s.gateState(name)
	return s.running(off)
}

// needGate reports a value on the platforms where its gate is off, and whether there are any.
// If it has needed the gate on all the platforms that offer the feature, it is merely too new.
func (s *settings) needGate(v value, gate string, outcome fault.Outcome, offered subset) bool {
	if v.on&s.all() == 0 {
		return false
	}
	off := v.on & s.gateOff(gate)
	if off == 0 {
		return false
	}
	reason := "needs the feature gate " + gate + ", which is off"
	if outcome == fault.Unintended {
		reason = "is ignored, because the feature gate " + gate + " is off"
	}
	hint := "turn on " + gate + " under featureGates, or remove the setting"
	if s.openShift {
		hint = "remove it; a feature set that turns on " + gate + " cannot be undone, and blocks upgrades"
	}
	d := s.record(GateOff, outcome, v.only(off), reason, hint)
	if s.gate(gate).Node != nil {
		return true
	}
	// A feature set or a flag that is not in the input may turn it on.
	d.unsureIf(s.openShift || s.input == withoutFlags)
	gated := s.running(gateTable()[gate].versions)
	if s.versionsOn(offered&gated).oldest() == s.versionsOn(v.on&gated).oldest() {
		d.tooNew()
	}
	return true
}

func (s *settings) checkGates() {
	anyGiven := false
	for _, path := range gatePaths {
		anyGiven = anyGiven || s.given[path] != nil
		for name, v := range s.entries(path) {
			s.checkGate(name, v)
		}
	}
	if anyGiven {
		s.checkGateDependencies()
	}
}

func (s *settings) checkGate(name string, v value) {
	facts := gateTable()[name]
	gate := v.named()
	gate.name = "the feature gate " + say.Name(name)
	// OpenShift's kubelet is given the gates of the whole cluster, and passes over those that it lacks.
	if facts == nil {
		if !s.openShift {
			s.unknownGate(name, gate)
		}
		return
	}
	var removed subset
	if !s.openShift {
		removed = s.running(facts.versions.after())
		s.checkNotTooNew(BadGate, gate, facts.versions)
	}
	locked, settled := s.running(facts.locked), s.running(facts.settled)
	wins := s.gate(name).Node == v.Node
	switch {
	case locked != 0 && wins && v.IsTrue() != facts.lockedTo:
		reason := "is locked to " + strconv.FormatBool(facts.lockedTo) + " from " + facts.locked.since()
		if removed != 0 {
			reason += ", and removed in " + facts.versions.after().oldest().String()
		}
		s.stop(BadGate, gate.only(locked|removed), reason, "remove it").varies()
	case removed != 0:
		s.stop(BadGate, gate.only(removed),
			"was removed in "+facts.versions.after().since()+" and is unrecognized",
			removedGateHint(facts)).varies()
	case settled != 0 && !s.openShift:
		s.note(Deprecated, gate.only(settled), "is GA or deprecated, and a later kubelet will refuse it",
			"remove it before you upgrade")
	}
}

func removedGateHint(facts *gateFacts) string {
	switch {
	case facts.successor != "":
		return "remove it; " + facts.successor + " took its place"
	case facts.onByDefault.has(facts.versions.newest()):
		return "remove it; the feature needs no gate now"
	}
	return "remove it"
}

func (s *settings) unknownGate(name string, gate value) {
	meant, near := spelling.Nearest(name, maps.Keys(gateTable()))
	hint := "remove it"
	if near {
		hint = say.Correct(name, meant)
	}
	d := s.stop(BadGate, gate, "is unrecognized", hint).unsureIf(s.newer)
	if near && spelling.Same(name, meant) {
		d.Fix = source.Field{Key: gate.key}.Rename(meant)
	}
}

func (s *settings) checkGateDependencies() {
	inQuestion := s.versionsOn(everywhere)
	for _, name := range dependentGates() {
		for _, needed := range gateTable()[name].needs {
			if needed.versions&inQuestion != 0 {
				s.checkGateDependency(name, needed)
			}
		}
	}
}

func (s *settings) checkGateDependency(name string, needed conditional) {
	on, _ := s.gateState(name)
	_, neededOff := s.gateState(needed.word)
	unmet := needed.versions & on & neededOff
	if unmet == 0 {
		return
	}
	if v := s.gate(name); v.Node != nil {
		s.stop(BadGate, v.only(s.running(unmet)),
			"depends on the feature gate "+needed.word+", which is off",
			"turn on "+needed.word+" too").varies()
		return
	}
	s.stop(BadGate, s.gate(needed.word).only(s.running(unmet)),
		"turns off a feature gate that others depend on which are on by default",
		"leave it on, or turn off "+name+" and the other gates that need it").varies()
}
