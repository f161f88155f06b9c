package kubelet

import (
	"path"
	"slices"
	"strings"
	"time"
)

// conflict reports two values that do not go together. It blames the first if
// a user wrote it; forward and backward say how each stands to the other.
func (s *settings) conflict(a, b value, forward, backward, hint string) *draft {
	if a.written() {
		return s.stop(Conflict, a, forward+" "+b.describe(), hint)
	}
	return s.stop(Conflict, b.only(a.on), backward+" "+a.describe(), hint)
}

// inRange reports whether a value has drawn no fault of its own.
func (s *settings) inRange(v value) bool {
	at := v.span()
	return !slices.ContainsFunc(s.faults, func(d *draft) bool { return d.At == at && d.Code == BadValue })
}

func (s *settings) checkConflicts() {
	for drop, masquerade := range s.pairs("iptablesDropBit", "iptablesMasqueradeBit") {
		if drop.number() == masquerade.number() {
			on := s.when("iptables-bits-must-differ") & s.where("makeIPTablesUtilChains", "true")
			s.conflict(drop.only(on), masquerade, "is the same as", "is the same as", "give each its own bit").varies()
		}
	}
	for query, handler := range s.pairs("enableSystemLogQuery", "enableSystemLogHandler") {
		if query.IsTrue() && handler.IsFalse() {
			s.conflict(handler, query, "does not go with", "does not go with", "leave enableSystemLogHandler on")
		}
	}
}

func (s *settings) checkImages() {
	for low, high := range s.pairs("imageGCLowThresholdPercent", "imageGCHighThresholdPercent") {
		if low.number() >= high.number() && s.inRange(low) && s.inRange(high) {
			s.conflict(low.only(s.when("image-gc-order-checked")), high, "must be less than", "must be greater than",
				"set imageGCLowThresholdPercent below imageGCHighThresholdPercent")
		}
	}
	for most, least := range s.pairs("imageMaximumGCAge", "imageMinimumGCAge") {
		if most.number() > 0 && most.number() <= least.number() {
			s.conflict(most, least, "must be greater than", "must be less than",
				"raise imageMaximumGCAge, or lower imageMinimumGCAge")
		}
	}
	for parallel, serial := range s.pairs("maxParallelImagePulls", "serializeImagePulls") {
		if parallel.number() > 1 && serial.IsTrue() {
			s.conflict(parallel, serial, "cannot be above 1 with", "does not go with", "set serializeImagePulls to false")
		}
	}
	s.checkImageAllowlist()
}

func (s *settings) checkImageAllowlist() {
	const (
		listPath   = "preloadedImagesVerificationAllowlist"
		policyPath = "imagePullCredentialsVerificationPolicy"
		needed     = "NeverVerifyAllowlistedImages"
	)
	for list, policy := range s.pairs(listPath, policyPath) {
		if !list.isEmpty() && policy.text() != needed {
			s.stop(Conflict, list.except(s.gateOff("KubeletEnsureSecretPulledImages")),
				"is allowed only with the policy "+needed,
				"set "+policyPath+" to "+needed)
		}
	}
	for image := range s.listed(listPath) {
		name := strings.TrimSuffix(image.Value, "/*")
		hasTag := strings.Contains(name, "/") && strings.Contains(path.Base(name), ":")
		if name == "" || strings.ContainsAny(name, "*@ ") || hasTag {
			s.stop(BadValue, image, "is not an image pattern",
				"write an image with no tag or digest, or a prefix that ends in /*")
		}
	}
}

func (s *settings) checkShutdown() {
	const total, critical = "shutdownGracePeriod", "shutdownGracePeriodCriticalPods"
	if s.given[total] == nil && s.given[critical] == nil {
		return
	}
	off := s.gateOff("GracefulNodeShutdown")
	for _, path := range [...]string{total, critical} {
		for v := range s.written(path) {
			if period := time.Duration(v.number()); period != 0 && period < time.Second {
				s.stop(BadValue, v.except(off), "is out of range: it must be zero or at least 1s",
					"write a period such as 30s")
			}
		}
	}
	for part, all := range s.pairs(critical, total) {
		if part.number() > all.number() && s.inRange(part) && s.inRange(all) {
			s.conflict(part.except(off), all, "must be at most", "must be at least",
				"raise "+total+", which includes the time for critical pods")
		}
	}
	for list, all := range s.pairs("shutdownGracePeriodByPodPriority", total) {
		if !list.isEmpty() && all.number() > 0 {
			s.stop(Conflict, list, "cannot be set along with "+all.describe(), "keep one of the two")
		}
	}
}
