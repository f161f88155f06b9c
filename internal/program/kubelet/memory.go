package kubelet

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const memorySum = "kubeReserved memory + systemReserved memory + the hard eviction threshold for memory"

func (s *settings) checkMemoryManager() {
	for policy, list := range s.pairs("memoryManagerPolicy", "reservedMemory") {
		static := policy.text() == "Static"
		var staticOn subset
		if static {
			staticOn = policy.on &^ s.gateOff("MemoryManager")
		}
		total, sound := s.totalReservedMemory(list, staticOn)
		switch {
		case !sound:
		case static && total.IsZero():
			s.stop(ReservedMemoryMismatch, policy.only(staticOn), "needs reservedMemory, which is not set",
				"under reservedMemory, spread over the NUMA nodes "+memorySum).unsureIf(s.input == withoutFlags)
		case static:
			s.checkMemorySum(list.only(staticOn), total)
		case !list.isEmpty() && policy.text() == "None":
			s.mislead(IgnoredValue, list, "is ignored, because the memory manager policy is None",
				"set memoryManagerPolicy to Static, or remove it")
		}
	}
}

// totalReservedMemory checks the reservations, and adds up their memory if all are known and sound.
// The Static policy, which asks more of them, is in force on staticOn.
func (s *settings) totalReservedMemory(list value, staticOn subset) (total resource.Quantity, sound bool) {
	type slot struct {
		node     int
		resource string
	}
	seen := map[slot]bool{}
	earlier := len(s.faults)
	reservations, allKnown := s.items(list)
	for _, reservation := range reservations {
		node, limits := s.member(reservation, "numaNode"), s.member(reservation, "limits")
		allKnown = allKnown && !node.unknown && !limits.unknown
		if id := node.number(); id < 0 || id >= mostNUMANodes {
			s.stop(BadManagerPolicy, node.only(staticOn), "is a NUMA node that no machine has", "number the nodes from 0")
		}
		for _, f := range limits.Entries() {
			v := s.child(limits, f)
			place := slot{node: int(node.number()), resource: f.Key.Value}
			amount, valid := parseQuantity(strings.TrimSpace(v.Value))
			isHugePages := strings.HasPrefix(place.resource, "hugepages-")
			switch {
			case v.unknown || node.unknown:
				allKnown = false
			case place.resource != "memory" && !isHugePages:
				s.stop(BadManagerPolicy, v.named(), "is neither memory nor hugepages",
					"reserve memory here, and CPUs with reservedSystemCPUs")
			case !valid || amount.IsZero():
				s.stop(BadManagerPolicy, v, "reserves nothing, which is not allowed", "remove the entry")
			case seen[place]:
				s.stop(BadManagerPolicy, v.named(), "is a duplicate for NUMA node "+strconv.Itoa(place.node),
					"give each node one entry")
			case isHugePages:
				s.stop(ReservedMemoryMismatch, v.only(staticOn),
					"cannot match the node's reservations, which hold no hugepages", "remove the entry")
			default:
				total.Add(amount)
			}
			seen[place] = true
		}
	}
	return total, allKnown && len(s.faults) == earlier
}

func (s *settings) checkMemorySum(list value, total resource.Quantity) {
	for kube := range s.reserved("kubeReserved", "memory") {
		for system := range s.reserved("systemReserved", "memory") {
			for hard := range s.each("evictionHard") {
				s.compareMemory(list.only(kube.on&system.on&hard.on), total, kube, system, s.memoryThreshold(hard))
			}
		}
	}
}

// memoryThreshold returns the memory that the hard eviction thresholds hold back.
func (s *settings) memoryThreshold(hard value) value {
	const signal = "memory.available"
	threshold := s.member(hard, signal)
	if threshold.Node == nil && s.last("mergeDefaultEvictionSettings").IsTrue() && hard.origin == fromFile {
		threshold.Node = defaultOf("evictionHard").Get(signal)
	}
	if s.last("--experimental-allocatable-ignore-eviction").IsTrue() || disables(threshold.text()) {
		threshold.Node = nil
	}
	return threshold
}

func (s *settings) compareMemory(list value, total resource.Quantity, kube, system, threshold value) {
	var sum resource.Quantity
	var terms []string
	for _, part := range [...]value{kube, system, threshold} {
		if part.Node == nil {
			terms = append(terms, "0")
			continue
		}
		amount, valid := parseQuantity(part.Value)
		if !valid || amount.Sign() < 0 || part.unknown {
			// A percentage depends on the machine, and anything else has its own fault.
			return
		}
		sum.Add(amount)
		terms = append(terms, part.Value)
	}
	if sum.Cmp(total) == 0 {
		return
	}
	working := strings.Join(terms, " + ") + " = " + sum.String()
	flagsMayReserve := s.input == withoutFlags && kube.Node == nil && system.Node == nil
	s.stop(ReservedMemoryMismatch, list,
		"adds up to "+total.String()+", but must equal "+memorySum+", which is "+working,
		"make the amounts under reservedMemory add up to "+sum.String()).unsureIf(flagsMayReserve)
}
