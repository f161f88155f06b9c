package kubelet

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/text/source"
)

func (s *settings) checkEviction() {
	for signal, v := range s.signals("evictionHard") {
		s.checkThreshold(signal, v)
	}
	graceIsSound := s.checkGracePeriods()
	for signal, v := range s.signals("evictionSoft") {
		if !s.checkThreshold(signal, v) || !graceIsSound {
			continue
		}
		for periods := range s.each("evictionSoftGracePeriod") {
			if periods.Get(signal) == nil {
				s.stop(BadEviction, v.named().only(periods.on), "is a soft threshold with no grace period",
					"add "+signal+" under evictionSoftGracePeriod, with a duration such as 1m30s")
			}
		}
	}
	for signal, v := range s.signals("evictionMinimumReclaim") {
		if !strings.HasSuffix(v.Value, "%") {
			if amount, sound := s.amount(BadEviction, v); sound && amount > 0 {
				s.checkSignalUnit(signal, v, amount, false)
			}
		} else if percent, sound := s.percentage(v); sound && percent == 0 {
			s.stop(BadEviction, v, "must be above zero as a percentage", `write "0" with no percent sign, or remove it`)
		}
	}
	for hard := range s.written("evictionHard") {
		s.checkDroppedDefaults(hard)
	}
}

// signals yields the entries of an eviction map whose signal the kubelet knows, and reports the others.
func (s *settings) signals(path string) iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for signal, v := range s.entries(path) {
			if v.on = s.oneOf(BadEviction, v.named(), signal, "signal", "a supported eviction signal"); v.on != 0 && !yield(signal, v) {
				return
			}
		}
	}
}

// checkGracePeriods reports whether every period is for a known signal.
func (s *settings) checkGracePeriods() bool {
	const path = "evictionSoftGracePeriod"
	for _, v := range s.signals(path) {
		if period, err := time.ParseDuration(v.Value); err != nil {
			s.stop(BadEviction, v, "is not a duration", durationRemedy)
		} else if period < 0 {
			s.stop(BadEviction, v, "is a negative grace period", "write a duration such as 1m30s")
		}
	}
	return !slices.ContainsFunc(s.last(path).Entries(), func(f source.Field) bool { return behaviourTable()["signal"][f.Key.Value] == 0 })
}

func disables(threshold string) bool { return threshold == "0%" || threshold == "100%" }

// checkThreshold reports whether a threshold is sound and in force.
func (s *settings) checkThreshold(signal string, v value) bool {
	if disables(v.Value) {
		return false
	}
	faults := len(s.faults)
	if !strings.HasSuffix(v.Value, "%") {
		if amount, sound := s.amount(BadEviction, v); sound && amount == 0 {
			s.stop(BadEviction, v, "must be above zero", "write 0% to turn the threshold off")
		} else if sound {
			s.checkSignalUnit(signal, v, amount, true)
		}
	} else if percent, sound := s.percentage(v); sound && percent > 100 {
		if percent <= 100*100 {
			v = v.only(when("threshold-at-most-100"))
		}
		s.stop(BadEviction, v, "is above 100%", "write the share that must stay free, such as 10%")
	} else if sound && percent > 60 {
		s.mislead(SuspectUnit, v, "is the share that must stay free, so pods are evicted from a node that is mostly empty",
			"write "+strconv.FormatFloat(100-percent, 'g', 6, 64)+"% if you meant the share in use")
	}
	if slices.ContainsFunc(s.faults[faults:], func(f *Fault) bool { return f.Effect == Stops }) {
		return false
	}
	if strings.HasPrefix(signal, "containerfs.") {
		s.mislead(IgnoredValue, v.named(), "is ignored: the kubelet copies the nodefs or imagefs threshold over it", "set the nodefs or imagefs signal")
	}
	return true
}

func (s *settings) percentage(v value) (percent float64, sound bool) {
	percent, err := strconv.ParseFloat(strings.TrimRight(v.Value, "%"), 32)
	switch {
	case err != nil && strings.ContainsAny(v.Value, "<>="):
		s.stop(BadEviction, v, "does not parse as a percentage", quantityRemedy(v.Value))
	case err != nil:
		s.stop(BadEviction, v, "does not parse as a percentage", "write a number and a percent sign, such as 10%")
	case percent < 0:
		s.stop(BadEviction, v, "is negative", "write a percentage such as 10%")
	}
	return percent, err == nil && percent >= 0
}

// checkSignalUnit is checkUnit for a signal. Only a hard threshold is held against the node's capacity.
func (s *settings) checkSignalUnit(signal string, v value, amount float64, threshold bool) {
	name := "ephemeral-storage"
	switch {
	case strings.HasSuffix(signal, ".inodesFree"):
		name = "inodes"
	case signal == "pid.available":
		name = "pid"
	case signal == "memory.available":
		name = "memory"
	}
	counts := threshold && s.last("evictionHard").Get(signal) == v.Node && (name == "memory" || signal == "nodefs.available")
	if counts || amount <= mostMemory {
		s.checkUnit(BadEviction, v, name, amount)
	}
}

// checkDroppedDefaults finds an evictionHard that turns thresholds off by leaving them out.
func (s *settings) checkDroppedDefaults(hard value) {
	// Whoever turns one off knows of the others.
	deliberate := slices.ContainsFunc(hard.Fields, func(f source.Field) bool {
		return disables(f.Value.Value) || behaviourTable()["signal"][f.Key.Value] == 0
	})
	if hard.isEmpty() || deliberate || s.sight == seesPart {
		return
	}
	var dropped []string
	for _, f := range fieldTable()["evictionHard"].fallback.Fields {
		if hard.Get(f.Key.Value) == nil {
			dropped = append(dropped, f.Key.Value)
		}
	}
	merge := s.last("mergeDefaultEvictionSettings")
	if len(dropped) == 0 || hard.origin == fromFile && (merge.unknown || merge.IsTrue() && merge.on&s.Versions != 0) {
		return
	}
	effect := Misleads
	if slices.Equal(dropped, []string{"imagefs.available"}) {
		// Most nodes have one filesystem, which nodefs.available guards.
		effect = Noted
	}
	s.fault(DroppedEvictionDefaults, effect, hard, "replaces all of the default thresholds, so none is left for "+strings.Join(dropped, ", "),
		"list those too, or from kubelet "+fieldTable()["mergeDefaultEvictionSettings"].versions.oldest().String()+" set mergeDefaultEvictionSettings in the file")
}
