package kubelet

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/cpuset"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

// CPUList parses a list of CPUs. It gives the reason and a hint if that fails.
func CPUList(text string) (cpus cpuset.CPUSet, reason, hint string) {
	// The numbers come first, since the parser would make a set of any size.
	for number := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if cpu, err := strconv.Atoi(number); err != nil || cpu >= mostCPUs {
			return cpus, "names a CPU that no machine has", "list the numbers of CPUs that the node has, from 0"
		}
	}
	cpus, err := cpuset.Parse(text)
	if err != nil {
		return cpus, "does not parse as a list of CPUs",
			"write numbers and rising ranges with commas and no spaces, such as 0-1,32-33"
	}
	return cpus, "", ""
}

func (s *settings) checkCPUManager() {
	for v := range s.written("reservedSystemCPUs") {
		if _, reason, hint := CPUList(v.Value); reason != "" {
			s.stop(BadCPUList, v, reason, hint)
		}
	}
	for _, path := range [...]string{"systemReservedCgroup", "kubeReservedCgroup"} {
		for cpus, cgroup := range s.pairs("reservedSystemCPUs", path) {
			if !cpus.isEmpty() && !cgroup.isEmpty() {
				s.conflict(cpus, cgroup, "cannot be used with", "cannot be used with", "keep one of the two")
			}
		}
	}
	for policy := range s.written("cpuManagerPolicy") {
		if policy.Value == "static" {
			s.checkStaticCPU(policy)
		}
	}
	for options, policy := range s.pairs("cpuManagerPolicyOptions", "cpuManagerPolicy") {
		switch {
		case options.isEmpty():
		case policy.text() == "none":
			s.stop(BadManagerPolicy, options, "needs the static CPU manager policy, but the policy is none",
				"set cpuManagerPolicy to static, or remove the options")
		case policy.text() == "static":
			s.checkOptions(options, "CPUManager")
			if socket := s.member(options, "align-by-socket"); isOn(socket) {
				s.stop(BadManagerPolicy, socket.named().only(s.where("topologyManagerPolicy", "single-numa-node")),
					"does not go with the topology manager policy single-numa-node", "keep one of the two")
			}
		}
	}
}

func (s *settings) checkStaticCPU(policy value) {
	// A kubelet too old for reservedSystemCPUs has that for its fault.
	if cpus := s.last("reservedSystemCPUs"); cpus.unknown || !cpus.isEmpty() && cpus.on&s.all() != 0 {
		return
	}
	on := policy.on &^ s.gateOff("CPUManager")
	for _, path := range reservationPaths {
		var none subset
		for v := range s.reserved(path, "cpu") {
			if amount, valid := parseQuantity(v.text()); v.Node == nil || valid && amount.IsZero() {
				none |= v.on
			}
		}
		on &= none
	}
	s.stop(BadManagerPolicy, policy.only(on), "needs a CPU reservation above zero",
		"set cpu under kubeReserved or systemReserved, or set reservedSystemCPUs").unsureIf(s.input == withoutFlags)
}

func isOn(option value) bool {
	on, _ := strconv.ParseBool(option.text())
	return on && !option.unknown
}

func (s *settings) checkTopologyManager() {
	for options, policy := range s.pairs("topologyManagerPolicyOptions", "topologyManagerPolicy") {
		if options.isEmpty() {
			continue
		}
		unread := options.only(s.when("topology-options-unread"))
		if policy.text() == "none" && unread.on != 0 {
			s.mislead(IgnoredValue, unread, "is ignored, because the topology manager policy is none",
				"set topologyManagerPolicy, or remove the options")
			continue
		}
		s.checkOptions(options, "TopologyManager")
	}
}

func (s *settings) checkOptions(options value, manager string) {
	known := optionTable()[manager]
	options.on &^= s.gateOff(manager + "PolicyOptions")
	for _, f := range options.Entries() {
		v, facts := s.child(options, f), known[f.Key.Value]
		if v.unknown {
			continue
		}
		if facts == nil {
			hint := say.Choose(f.Key.Value, slices.Sorted(maps.Keys(known)))
			s.stop(BadManagerPolicy, v.named(), "is an unknown policy option", hint).unsureIf(s.newer)
			continue
		}
		s.checkNotTooNew(BadManagerPolicy, v.named(), facts.versions)
		v.on &= s.running(facts.versions)
		s.checkOptionValue(v, f.Key.Value)
		alpha, beta := s.running(facts.alpha), s.running(facts.beta)
		s.needGate(v.named().only(alpha), manager+"PolicyAlphaOptions", fault.Fails, alpha)
		s.needGate(v.named().only(beta), manager+"PolicyBetaOptions", fault.Fails, beta)
		for _, other := range facts.excludes {
			if isOn(v) && isOn(s.member(options, other)) {
				s.stop(BadManagerPolicy, v.named(), "cannot be used along with "+other, "keep one of the two")
			}
		}
	}
}

func (s *settings) checkOptionValue(v value, name string) {
	if name == "max-allowable-numa-nodes" {
		if nodes, err := strconv.Atoi(v.Value); err != nil || nodes < 8 {
			s.stop(BadManagerPolicy, v, "is not a whole number of at least 8", `write a count such as "16"`)
		}
	} else if _, err := strconv.ParseBool(v.Value); err != nil {
		s.stop(BadManagerPolicy, v, "is not a boolean", `write "true" or "false"`)
	}
}
