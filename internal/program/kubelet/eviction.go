package kubelet

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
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
		s.checkReclaim(signal, v)
	}
	for hard := range s.written("evictionHard") {
		s.checkDroppedDefaults(hard)
	}
}

// signals yields the entries of an eviction map whose signal the kubelet knows, and reports the others.
func (s *settings) signals(path string) iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for signal, v := range s.entries(path) {
			v.on = s.checkName(BadEviction, v.named(), signal, changeTable().signals, "a supported eviction signal")
			if v.on != 0 && !yield(signal, v) {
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
			s.stop(BadEviction, v, "is not a duration", durationHint)
		} else if period < 0 {
			s.stop(BadEviction, v, "is a negative grace period", "write a duration such as 1m30s")
		}
	}
	return !slices.ContainsFunc(s.last(path).Entries(), isUnknownSignal)
}

func isUnknownSignal(f source.Field) bool { return !changeTable().signals.has(f.Key.Value) }

func disables(threshold string) bool { return threshold == "0%" || threshold == "100%" }

func (s *settings) checkReclaim(signal string, v value) {
	if strings.HasSuffix(v.Value, "%") {
		if percent, sound := s.percentage(v); sound && percent == 0 {
			s.stop(BadEviction, v, "must be above zero as a percentage", `write "0" with no percent sign, or remove it`)
		}
	} else if amount, sound := s.amount(BadEviction, v); sound && amount > 0 && amount <= mostMemory {
		s.checkUnit(BadEviction, v, resourceOf(signal), amount)
	}
}

// checkThreshold reports whether a threshold is sound and in force.
func (s *settings) checkThreshold(signal string, v value) bool {
	if disables(v.Value) {
		return false
	}
	earlier := len(s.faults)
	if strings.HasSuffix(v.Value, "%") {
		s.checkThresholdShare(v)
	} else {
		s.checkThresholdAmount(signal, v)
	}
	if slices.ContainsFunc(s.faults[earlier:], func(d *draft) bool { return d.Outcome == fault.Fails }) {
		return false
	}
	if strings.HasPrefix(signal, "containerfs.") {
		s.mislead(IgnoredValue, v.named(), "is ignored: the kubelet copies the nodefs or imagefs threshold over it",
			"set the nodefs or imagefs signal")
	}
	return true
}

func (s *settings) checkThresholdShare(v value) {
	percent, sound := s.percentage(v)
	switch {
	case !sound:
	case percent > 100:
		// Old kubelets hold the fraction against 100, and not the percentage.
		if percent <= 100*100 {
			v = v.only(s.when("threshold-at-most-100"))
		}
		s.stop(BadEviction, v, "is above 100%", "write the share that must stay free, such as 10%")
	case percent > 60:
		s.mislead(SuspectUnit, v, "is the share that must stay free, so pods are evicted from a node that is mostly empty",
			"write "+strconv.FormatFloat(100-percent, 'g', 6, 64)+"% if you meant the share in use")
	}
}

func (s *settings) checkThresholdAmount(signal string, v value) {
	amount, sound := s.amount(BadEviction, v)
	// Only these thresholds are taken off the node's capacity, and so can exceed it.
	isHard := s.last("evictionHard").Get(signal) == v.Node
	reserves := isHard && (signal == "memory.available" || signal == "nodefs.available")
	switch {
	case !sound:
	case amount == 0:
		s.stop(BadEviction, v, "must be above zero", "write 0% to turn the threshold off")
	case reserves || amount <= mostMemory:
		s.checkUnit(BadEviction, v, resourceOf(signal), amount)
	}
}

func (s *settings) percentage(v value) (percent float64, sound bool) {
	percent, err := strconv.ParseFloat(strings.TrimRight(v.Value, "%"), 32)
	switch {
	case err != nil && strings.ContainsAny(v.Value, "<>="):
		s.stop(BadEviction, v, "does not parse as a percentage", quantityHint(v.Value))
	case err != nil:
		s.stop(BadEviction, v, "does not parse as a percentage", "write a number and a percent sign, such as 10%")
	case percent < 0:
		s.stop(BadEviction, v, "is negative", "write a percentage such as 10%")
	}
	return percent, err == nil && percent >= 0
}

// resourceOf returns what a signal measures, by its name in a reservation.
func resourceOf(signal string) string {
	switch {
	case strings.HasSuffix(signal, ".inodesFree"):
		return "inodes"
	case signal == "pid.available":
		return "pid"
	case signal == "memory.available":
		return "memory"
	}
	return "ephemeral-storage"
}

// checkDroppedDefaults finds an evictionHard that turns thresholds off by leaving them out.
func (s *settings) checkDroppedDefaults(hard value) {
	if hard.isEmpty() || s.input == incomplete || slices.ContainsFunc(hard.Fields, isUnknownSignal) {
		return
	}
	// Whoever turns one off knows of the others.
	if slices.ContainsFunc(hard.Fields, func(f source.Field) bool { return disables(f.Value.Value) }) {
		return
	}
	const mergePath = "mergeDefaultEvictionSettings"
	merge := s.last(mergePath)
	if hard.origin == fromFile && (merge.unknown || merge.IsTrue() && merge.on&s.all() != 0) {
		return
	}
	var dropped []string
	for _, f := range defaultOf("evictionHard").Fields {
		if hard.Get(f.Key.Value) == nil {
			dropped = append(dropped, f.Key.Value)
		}
	}
	if len(dropped) == 0 {
		return
	}
	reason := "replaces all of the default thresholds, so none is left for " + say.List(dropped)
	hint := "list those too, or from " + fieldTable()[mergePath].versions.since() + " set " + mergePath + " in the file"
	if !slices.Contains(dropped, "memory.available") && !slices.Contains(dropped, "nodefs.available") {
		// Most nodes have one filesystem, which nodefs.available guards, and it runs out of space before inodes.
		s.note(DroppedEvictionDefaults, hard, reason, hint)
	} else {
		s.mislead(DroppedEvictionDefaults, hard, reason, hint)
	}
}
