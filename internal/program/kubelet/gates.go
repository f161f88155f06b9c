package kubelet

import (
	"maps"
	"strconv"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// gatePaths are where gates are set, the winner first.
var gatePaths = [...]string{"--feature-gates", "featureGates"}

// gate returns a gate's explicit value, which is unset if it has none.
func (s *settings) gate(name string) value {
	for _, path := range gatePaths {
		if gates := s.last(path); gates.unknown {
			return gates
		} else if v := s.member(gates, name); v.Node != nil {
			return v
		}
	}
	return value{unknown: s.sight == seesPart}
}

// gateIs returns the versions that have a gate and on which it is known to be on, or off.
func (s *settings) gateIs(name string, on bool) Versions {
	facts, v := gateTable()[name], s.gate(name)
	enabled := facts.on
	switch {
	case v.unknown:
		return 0
	case v.IsTrue():
		enabled = facts.versions
	case v.Node != nil:
		enabled = 0
	case s.gate("AllAlpha").IsTrue() || s.gate("AllBeta").IsTrue():
		// The table does not say whether a gate that is off by default is alpha or beta.
		return 0
	case s.gate("AllBeta").IsFalse():
		enabled &= facts.settled
	}
	// A locked gate that is set the other way is a fault of its own.
	enabled = enabled&^facts.locked | facts.on&facts.locked
	if on {
		return enabled
	}
	return facts.versions &^ enabled
}

// needGate reports a value on the versions where its gate is off, and whether there
// are any. If it has needed the gate on all that offer the feature, it is merely too new.
func (s *settings) needGate(v value, gate string, effect Effect, offered Versions) bool {
	if v.on&s.Versions == 0 {
		return false
	}
	off := v.on & s.gateIs(gate, false) & s.Versions
	if off == 0 {
		return false
	}
	reason, remedy := "needs the feature gate "+gate+", which is off", "turn on "+gate+" under featureGates, or remove the setting"
	if effect == Misleads {
		reason = "is ignored, because the feature gate " + gate + " is off"
	}
	if s.OpenShift {
		remedy = "remove it, or choose a feature set that turns on " + gate
	}
	explicit := s.gate(gate).Node != nil
	f := s.fault(GateOff, effect, v.only(off), reason, remedy).unsureIf(!explicit && (s.OpenShift || s.sight == seesFile))
	if gated := gateTable()[gate].versions & s.Versions; !explicit && (offered&gated).oldest() == (v.on&gated).oldest() {
		f.tooNew()
	}
	return true
}

func (s *settings) checkGates() {
	for _, path := range gatePaths {
		for name, v := range s.entries(path) {
			s.checkGate(name, v)
		}
	}
	if s.given[gatePaths[0]] != nil || s.given[gatePaths[1]] != nil {
		s.checkGateDependencies()
	}
}

func (s *settings) checkGate(name string, v value) {
	facts := gateTable()[name]
	subject := v.named()
	subject.name = "the feature gate " + shown(name)
	// OpenShift's kubelet is given the gates of the whole cluster, and passes over those that it lacks.
	if facts == nil {
		if !s.OpenShift {
			s.unknownGate(name, subject)
		}
		return
	}
	removed := facts.versions.after()
	if s.OpenShift {
		removed = 0
	} else {
		s.lacks(BadGate, subject, facts.versions)
	}
	locked := facts.locked & s.Versions
	switch wanted := strconv.FormatBool(facts.lockedTo); {
	case locked != 0 && v.IsTrue() != facts.lockedTo && s.gate(name).Node == v.Node:
		reason := "is locked to " + wanted + " from kubelet " + facts.locked.oldest().String()
		if removed&s.Versions != 0 {
			reason += ", and removed in " + removed.oldest().String()
		}
		s.stop(BadGate, subject.only(locked|removed), reason, "remove it").withdrawn()
	case removed&s.Versions != 0:
		remedy := "remove it"
		if facts.successor != "" {
			remedy += "; " + facts.successor + " took its place"
		} else if facts.on.Has(facts.versions.newest()) {
			remedy += "; the feature needs no gate now"
		}
		s.stop(BadGate, subject.only(removed), "was removed in kubelet "+removed.oldest().String()+" and is unrecognized", remedy).withdrawn()
	case facts.settled&s.Versions != 0 && !s.OpenShift:
		s.fault(Deprecated, Noted, subject.only(facts.settled), "is GA or deprecated, and a later kubelet will refuse it", "remove it before you upgrade")
	}
}

func (s *settings) unknownGate(name string, v value) {
	meant, near := spelling.Nearest(name, maps.Keys(gateTable()))
	remedy := "remove it"
	if near {
		remedy = "write " + meant
	}
	f := s.stop(BadGate, v, "is unrecognized", remedy).unsureIf(s.Newer)
	if near && spelling.Same(name, meant) {
		f.Fix = source.Field{Key: v.key}.Rename(meant)
	}
}

func (s *settings) checkGateDependencies() {
	for _, name := range dependentGates() {
		for _, needed := range gateTable()[name].needs {
			if needed.on&s.Versions == 0 {
				continue
			}
			on := needed.on & s.gateIs(name, true) & s.gateIs(needed.word, false)
			switch v := s.gate(name); {
			case on == 0:
			case v.Node != nil:
				s.stop(BadGate, v.only(on), "depends on the feature gate "+needed.word+", which is off", "turn on "+needed.word+" too").withdrawn()
			default:
				s.stop(BadGate, s.gate(needed.word).only(on), "turns off a feature gate that others depend on which are on by default",
					"leave it on, or turn off "+name+" and the other gates that need it").withdrawn()
			}
		}
	}
}
