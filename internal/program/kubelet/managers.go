package kubelet

import (
	"maps"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/cpuset"
)

// cpuList parses a list of CPUs. It gives the reason and a remedy if that fails.
func cpuList(text string) (cpus cpuset.CPUSet, reason, remedy string) {
	// The numbers come first, since the parser would make a set of any size.
	for number := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if cpu, err := strconv.Atoi(number); err != nil || cpu >= mostCPUs {
			return cpus, "names a CPU that no machine has", "list the numbers of CPUs that the node has, from 0"
		}
	}
	cpus, err := cpuset.Parse(text)
	if err != nil {
		return cpus, "does not parse as a list of CPUs", "write numbers and rising ranges with commas and no spaces, such as 0-1,32-33"
	}
	return cpus, "", ""
}

func (s *settings) checkCPUManager() {
	for v := range s.written("reservedSystemCPUs") {
		if _, reason, remedy := cpuList(v.Value); reason != "" {
			s.stop(BadCPUList, v, reason, remedy)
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
			s.stop(BadManagerPolicy, options, "needs the static CPU manager policy, but the policy is none", "set cpuManagerPolicy to static, or remove the options")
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
	if cpus := s.last("reservedSystemCPUs"); cpus.unknown || !cpus.isEmpty() && cpus.on&s.Versions != 0 {
		return
	}
	on := policy.on &^ s.gateIs("CPUManager", false)
	for _, path := range reservationPaths {
		var none Versions
		for v := range s.reserved(path, "cpu") {
			if amount, err := parseQuantity(v.text()); v.Node == nil || err == nil && amount.IsZero() {
				none |= v.on
			}
		}
		on &= none
	}
	s.stop(BadManagerPolicy, policy.only(on), "needs a CPU reservation above zero",
		"set cpu under kubeReserved or systemReserved, or set reservedSystemCPUs").unsureIf(s.sight == seesFile)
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
		if unread := when("topology-options-unread"); policy.text() == "none" && unread&options.on != 0 {
			s.mislead(IgnoredValue, options.only(unread), "is ignored, because the topology manager policy is none", "set topologyManagerPolicy, or remove the options")
			continue
		}
		s.checkOptions(options, "TopologyManager")
	}
}

func (s *settings) checkOptions(options value, manager string) {
	known := optionTable()[manager]
	options.on &^= s.gateIs(manager+"PolicyOptions", false)
	for _, f := range options.Entries() {
		v, facts := s.child(options, f), known[f.Key.Value]
		if v.unknown {
			continue
		}
		if facts == nil {
			s.stop(BadManagerPolicy, v.named(), "is an unknown policy option", choose(f.Key.Value, maps.Keys(known))).unsureIf(s.Newer)
			continue
		}
		s.lacks(BadManagerPolicy, v.named(), facts.versions)
		v.on &= facts.versions
		s.checkOptionValue(v, f.Key.Value)
		s.needGate(v.named().only(facts.alpha), manager+"PolicyAlphaOptions", Stops, facts.alpha)
		s.needGate(v.named().only(facts.beta), manager+"PolicyBetaOptions", Stops, facts.beta)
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

func (s *settings) checkMemoryManager() {
	for policy, list := range s.pairs("memoryManagerPolicy", "reservedMemory") {
		static := policy.text() == "Static"
		if static {
			policy.on &^= s.gateIs("MemoryManager", false)
		}
		total, sound := s.totalReservedMemory(list, policy)
		switch {
		case !sound:
		case static && total.IsZero():
			s.stop(ReservedMemoryMismatch, policy, "needs reservedMemory, which is not set",
				"under reservedMemory, spread over the NUMA nodes "+memorySum).unsureIf(s.sight == seesFile)
		case static:
			s.checkMemorySum(list.only(policy.on), total)
		case !list.isEmpty() && policy.text() == "None":
			s.mislead(IgnoredValue, list, "is ignored, because the memory manager policy is None", "set memoryManagerPolicy to Static, or remove it")
		}
	}
}

const memorySum = "kubeReserved memory + systemReserved memory + the hard eviction threshold for memory"

// totalReservedMemory checks the reservations, and adds up their memory if all are known and sound.
func (s *settings) totalReservedMemory(list, policy value) (total resource.Quantity, sound bool) {
	reservations, sound := s.items(list)
	faults, static, seen := len(s.faults), policy.text() == "Static", map[[2]string]bool{}
	for _, reservation := range reservations {
		node, limits := s.member(reservation, "numaNode"), s.member(reservation, "limits")
		sound = sound && !node.unknown && !limits.unknown
		if id := node.number(); static && (id < 0 || id >= mostNUMANodes) {
			s.stop(BadManagerPolicy, node.only(policy.on), "is a NUMA node that no machine has", "number the nodes from 0")
		}
		for _, f := range limits.Entries() {
			v, place := s.child(limits, f), [2]string{strconv.Itoa(int(node.number())), f.Key.Value}
			amount, err := parseQuantity(strings.TrimSpace(v.Value))
			switch huge := strings.HasPrefix(f.Key.Value, "hugepages-"); {
			case v.unknown || node.unknown:
				sound = false
			case f.Key.Value != "memory" && !huge:
				s.stop(BadManagerPolicy, v.named(), "is neither memory nor hugepages", "reserve memory here, and CPUs with reservedSystemCPUs")
			case err != nil || amount.IsZero():
				s.stop(BadManagerPolicy, v, "reserves nothing, which is not allowed", "remove the entry")
			case seen[place]:
				s.stop(BadManagerPolicy, v.named(), "is a duplicate for NUMA node "+place[0], "give each node one entry")
			case huge && static:
				s.stop(ReservedMemoryMismatch, v.only(policy.on), "cannot match the node's reservations, which hold no hugepages", "remove the entry")
			case !huge:
				total.Add(amount)
			}
			seen[place] = true
		}
	}
	return total, sound && len(s.faults) == faults
}

func (s *settings) checkMemorySum(list value, total resource.Quantity) {
	ignoresEviction := s.last("--experimental-allocatable-ignore-eviction").IsTrue()
	for kube := range s.reserved("kubeReserved", "memory") {
		for system := range s.reserved("systemReserved", "memory") {
			for hard := range s.each("evictionHard") {
				threshold := s.member(hard, "memory.available")
				if threshold.Node == nil && s.last("mergeDefaultEvictionSettings").IsTrue() && hard.origin == fromFile {
					threshold.Node = fieldTable()["evictionHard"].fallback.Get("memory.available")
				}
				if ignoresEviction || disables(threshold.text()) {
					threshold.Node = nil
				}
				s.compareMemory(list.only(kube.on&system.on&hard.on), total, kube, system, threshold)
			}
		}
	}
}

func (s *settings) compareMemory(list value, total resource.Quantity, parts ...value) {
	var sum resource.Quantity
	terms := make([]string, len(parts))
	for i, part := range parts {
		if terms[i] = "0"; part.Node == nil {
			continue
		}
		amount, err := parseQuantity(part.Value)
		if err != nil || amount.Sign() < 0 || part.unknown {
			// A percentage depends on the machine, and anything else has its own fault.
			return
		}
		sum.Add(amount)
		terms[i] = part.Value
	}
	if sum.Cmp(total) != 0 {
		s.stop(ReservedMemoryMismatch, list, "adds up to "+total.String()+", but must equal "+memorySum+", which is "+strings.Join(terms, " + ")+" = "+sum.String(),
			"make the amounts under reservedMemory add up to "+sum.String()).unsureIf(s.sight == seesFile && parts[0].Node == nil && parts[1].Node == nil)
	}
}
