package kubelet

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	netutils "k8s.io/utils/net"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// conflict reports two values that do not go together. It blames the first if
// a user wrote it; forward and backward say how each stands to the other.
func (s *settings) conflict(a, b value, forward, backward, remedy string) *Fault {
	if !a.written() {
		a, b, forward = b.only(a.on), a, backward
	}
	return s.stop(Conflict, a, forward+" "+b.describe(), remedy)
}

// inRange reports whether a value has drawn no fault of its own.
func (s *settings) inRange(v value) bool {
	at := v.span()
	return !slices.ContainsFunc(s.faults, func(f *Fault) bool { return f.At == at && f.Kind == BadValue })
}

func (s *settings) checkConflicts() {
	s.checkImages()
	for drop, masquerade := range s.pairs("iptablesDropBit", "iptablesMasqueradeBit") {
		if drop.number() == masquerade.number() {
			on := when("iptables-bits-must-differ") & s.where("makeIPTablesUtilChains", "true")
			s.conflict(drop.only(on), masquerade, "is the same as", "is the same as", "give each its own bit").withdrawn()
		}
	}
	for query, handler := range s.pairs("enableSystemLogQuery", "enableSystemLogHandler") {
		if query.IsTrue() && handler.IsFalse() {
			s.conflict(handler, query, "does not go with", "does not go with", "leave enableSystemLogHandler on")
		}
	}
	for v := range s.written("runOnce") {
		if refused := when("run-once-refused"); v.IsTrue() {
			s.stop(BadValue, v.only(refused), "is refused from kubelet "+refused.oldest().String(), "remove it").withdrawn()
		}
	}
	for v := range s.written("memoryThrottlingFactor") {
		if v.number() <= 0 || v.number() > 1 {
			s.stop(BadValue, v, "is out of range: it must be above 0 and at most 1", "write a fraction such as 0.9")
		}
	}
	for v := range s.written("userNamespaces.idsPerPod") {
		if ids, _ := v.Int(); ids%65536 != 0 && s.inRange(v) {
			s.stop(BadValue, v, "is not a multiple of 65536", "write a multiple of 65536, such as 131072")
		}
	}
	for v := range s.written("showHiddenMetricsForVersion") {
		s.checkHiddenMetrics(v)
	}
}

func (s *settings) checkHiddenMetrics(v value) {
	age := Invalid
	if previous, err := target.ParseKubelet(v.Value); err == nil && previous.String() == v.Value {
		v.on, age = v.on&^VersionsOf(previous+1), Withdrawn
	}
	s.stop(BadValue, v, "is not the minor version before the kubelet's own", "remove it, or change it with each upgrade").Age = age
}

func (s *settings) checkImages() {
	for low, high := range s.pairs("imageGCLowThresholdPercent", "imageGCHighThresholdPercent") {
		if low.number() >= high.number() && s.inRange(low) && s.inRange(high) {
			s.conflict(low.only(when("image-gc-order-checked")), high, "must be less than", "must be greater than",
				"set imageGCLowThresholdPercent below imageGCHighThresholdPercent")
		}
	}
	for most, least := range s.pairs("imageMaximumGCAge", "imageMinimumGCAge") {
		if most.number() > 0 && most.number() <= least.number() {
			s.conflict(most, least, "must be greater than", "must be less than", "raise imageMaximumGCAge, or lower imageMinimumGCAge")
		}
	}
	for parallel, serial := range s.pairs("maxParallelImagePulls", "serializeImagePulls") {
		if parallel.number() > 1 && serial.IsTrue() {
			s.conflict(parallel, serial, "cannot be above 1 with", "does not go with", "set serializeImagePulls to false")
		}
	}
	const allowlisted = "NeverVerifyAllowlistedImages"
	for list, policy := range s.pairs("preloadedImagesVerificationAllowlist", "imagePullCredentialsVerificationPolicy") {
		if !list.isEmpty() && policy.text() != allowlisted {
			s.stop(Conflict, list.only(^s.gateIs("KubeletEnsureSecretPulledImages", false)), "is allowed only with the policy "+allowlisted,
				"set imagePullCredentialsVerificationPolicy to "+allowlisted)
		}
	}
	for image := range s.listed("preloadedImagesVerificationAllowlist") {
		name := strings.TrimSuffix(image.Value, "/*")
		if name == "" || strings.ContainsAny(name, "*@ ") || strings.Contains(name, "/") && strings.Contains(path.Base(name), ":") {
			s.stop(BadValue, image, "is not an image pattern", "write an image with no tag or digest, or a prefix that ends in /*")
		}
	}
}

func (s *settings) checkShutdown() {
	const total, critical = "shutdownGracePeriod", "shutdownGracePeriodCriticalPods"
	if s.given[total] == nil && s.given[critical] == nil {
		return
	}
	on := ^s.gateIs("GracefulNodeShutdown", false)
	for _, path := range [...]string{total, critical} {
		for v := range s.written(path) {
			if period := time.Duration(v.number()); period != 0 && period < time.Second {
				s.stop(BadValue, v.only(on), "is out of range: it must be zero or at least 1s", "write a period such as 30s")
			}
		}
	}
	for part, all := range s.pairs(critical, total) {
		if part.number() > all.number() && s.inRange(part) && s.inRange(all) {
			s.conflict(part.only(on), all, "must be at most", "must be at least", "raise "+total+", which includes the time for critical pods")
		}
	}
	for list, all := range s.pairs("shutdownGracePeriodByPodPriority", total) {
		if !list.isEmpty() && all.number() > 0 {
			s.stop(Conflict, list, "cannot be set along with "+all.describe(), "keep one of the two")
		}
	}
}

func (s *settings) checkLogs() {
	for v := range s.written("containerLogMaxSize") {
		s.checkLogSize(v)
	}
	for v := range s.written("podLogsDir") {
		if !path.IsAbs(v.Value) || path.Clean(v.Value) != v.Value || strings.ContainsFunc(v.Value, func(r rune) bool { return r > unicode.MaxASCII }) {
			s.stop(BadValue, v, "is not a clean absolute path in ASCII", "write a path such as /var/log/pods, with no final slash")
		}
	}
	for vmodule, format := range s.pairs("logging.vmodule", "logging.format") {
		if !vmodule.isEmpty() && format.text() == "json" {
			s.stop(Conflict, vmodule.only(fieldTable()["logging.vmodule"].versions), "works only with the text log format", "remove it, or log as text")
		}
	}
	for item := range s.listed("logging.vmodule") {
		if pattern := s.member(item, "filePattern"); !pattern.unknown && (pattern.text() == "" || strings.ContainsAny(pattern.Value, "=,")) {
			s.stop(BadValue, pattern, "is empty, or holds = or a comma", "write one file pattern, such as kubelet*")
		}
	}
	for format := range s.written("logging.format") {
		if format.Value == "json" {
			s.needGate(format, "LoggingBetaOptions", Stops, format.on)
		}
	}
	for v := range s.written("tracing.endpoint") {
		if scheme, _, found := strings.Cut(v.Value, "://"); found && !slices.Contains([]string{"dns", "unix", "unix-abstract"}, scheme) {
			s.stop(BadValue, v, "has a scheme that gRPC does not support", "write host:port, with no scheme")
		}
	}
}

func (s *settings) checkLogSize(v value) {
	size, err := parseQuantity(v.Value)
	bytes, whole := size.AsInt64()
	switch {
	case err != nil:
		s.stop(BadValue, v, "is not a quantity", quantityRemedy(v.Value))
	case !whole:
		s.stop(BadValue, v, "does not convert to a whole number of bytes", "write a whole number with Mi or Gi, such as 50Mi")
	case bytes < 0:
		s.stop(BadValue, v.only(^when("negative-log-size")), "is negative", "write a size such as 50Mi").tooNew()
	case bytes > 0 && bytes < 1024:
		s.mislead(SuspectUnit, v, "is "+strconv.FormatInt(bytes, 10)+" bytes", "add a unit, as in "+shown(v.Value)+"Mi")
	}
}

func (s *settings) checkSysctls() {
	const remedy = "only net.*, fs.mqueue.*, kernel.shm*, kernel.msg* and kernel.sem belong to a pod; set the others on the node"
	for v := range s.listed("allowedUnsafeSysctls") {
		if !isNamespaced(strings.TrimSuffix(v.Value, "*")) {
			s.stop(BadValue, v, "is a sysctl that is not known to be namespaced", remedy)
		}
	}
	seen := map[string]bool{}
	for name, v := range s.entries("defaultPodSysctls") {
		dotted := strings.ReplaceAll(name, "/", ".")
		if !isNamespaced(name) || strings.Trim(dotted, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
			s.stop(BadValue, v.named(), "is not the name of a namespaced sysctl", remedy)
		} else if seen[dotted] {
			s.stop(BadValue, v.named(), "names a sysctl twice", "keep one of the two")
		}
		seen[dotted] = true
	}
}

func isNamespaced(sysctl string) bool {
	sysctl = strings.ReplaceAll(sysctl, "/", ".")
	return sysctl == "kernel.sem" || sysctl == "kernel.domainname" ||
		slices.ContainsFunc([]string{"net.", "fs.mqueue.", "kernel.shm", "kernel.msg"}, func(prefix string) bool { return strings.HasPrefix(sysctl, prefix) })
}

func (s *settings) checkAddresses() {
	for v := range s.listed("clusterDNS") {
		if netutils.ParseIPSloppy(v.Value) == nil {
			s.mislead(IgnoredValue, v, "is not an IP address, and is skipped", "write one address for each item, with no port")
		}
	}
	for _, path := range [...]string{"address", "healthzBindAddress"} {
		for v := range s.written(path) {
			if v.origin == fromFile && netutils.ParseIPSloppy(v.Value) == nil && v.Value != "localhost" {
				s.mislead(IgnoredValue, v, "is not an IP address", "write an address with no port or prefix length")
			}
		}
	}
}
