package kubelet

import (
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// checkValues checks the single fields whose limits fields.tsv cannot express.
func (s *settings) checkValues() {
	for v := range s.written("runOnce") {
		if v.IsTrue() {
			refused := versionsWith("run-once-refused")
			s.stop(BadValue, v.only(s.running(refused)), "is refused from "+refused.since(), "remove it").varies()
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
	const (
		reason = "is not the minor version before the kubelet's own"
		hint   = "remove it, or change it with each upgrade"
	)
	previous, err := target.ParseKubelet(v.Value)
	if err != nil || previous.String() != v.Value {
		s.stop(BadValue, v, reason, hint)
		return
	}
	s.stop(BadValue, v.except(s.running(onlyVersion(previous+1))), reason, hint).varies()
}

func (s *settings) checkSysctls() {
	const hint = "only net.*, fs.mqueue.*, kernel.shm*, kernel.msg* and kernel.sem belong to a pod; " +
		"set the others on the node"
	for v := range s.listed("allowedUnsafeSysctls") {
		if !isNamespaced(strings.TrimSuffix(v.Value, "*")) {
			s.stop(BadValue, v, "is a sysctl that is not known to be namespaced", hint)
		}
	}
	seen := map[string]bool{}
	for name, v := range s.entries("defaultPodSysctls") {
		dotted := strings.ReplaceAll(name, "/", ".")
		if !isNamespaced(name) || strings.Trim(dotted, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
			s.stop(BadValue, v.named(), "is not the name of a namespaced sysctl", hint)
		} else if seen[dotted] {
			s.stop(BadValue, v.named(), "names a sysctl twice", "keep one of the two")
		}
		seen[dotted] = true
	}
}

func isNamespaced(sysctl string) bool {
	sysctl = strings.ReplaceAll(sysctl, "/", ".")
	for prefix := range lists.Get("sysctls.prefixes").All() {
		if strings.HasPrefix(sysctl, prefix) {
			return true
		}
	}
	return lists.Get("sysctls.names").Has(sysctl)
}

func (s *settings) checkAddresses() {
	for v := range s.listed("clusterDNS") {
		if netutils.ParseIPSloppy(v.Value) == nil {
			s.mislead(IgnoredValue, v, "is not an IP address, and is skipped",
				"write one address for each item, with no port")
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
