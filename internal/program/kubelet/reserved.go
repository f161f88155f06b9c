package kubelet

import (
	"iter"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
)

// No real machine has more than these.
const (
	mostCPUs      = 8192
	mostMemory    = 64 << 40
	mostStorage   = 16 << 50
	mostNUMANodes = 64
)

var reservationPaths = [...]string{"kubeReserved", "systemReserved"}

// parseQuantity is the API server's reading, but that the kubelet takes off no white space.
func parseQuantity(text string) (quantity resource.Quantity, valid bool) {
	const longest = 100
	if len(text) > longest || strings.TrimSpace(text) != text {
		return quantity, false
	}
	return schema.ParseQuantity(text)
}

func quantityHint(text string) string {
	bare := strings.Trim(text, `<>="' `)
	unit := strings.TrimLeft(bare, "0123456789.")
	number := bare[:len(bare)-len(unit)]
	unit = strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(unit)), "B")
	prefix := strings.TrimSuffix(unit, "I")
	_, isQuantity := parseQuantity(strings.TrimSuffix(bare, "%"))
	switch {
	case text == "":
		return "give it a value, or remove it; a variable that is not set expands to nothing"
	case bare != text && number != "" && isQuantity:
		return "write only " + say.Value(bare)
	case strings.Contains(text, "$"):
		return "nothing expands the variable here: write the value itself"
	case strings.HasSuffix(text, "%"):
		return "write an amount such as 1Gi; only an eviction threshold takes a percentage"
	case strings.Contains(text, "="):
		return "give each name its own value, with a comma between the pairs"
	case number != "" && len(prefix) == 1 && strings.Contains("KMGT", prefix):
		return "write " + say.Value(number+prefix+"i")
	}
	return "write a number with a suffix such as m, Mi or Gi: 500m of CPU, 1Gi of memory"
}

// amount parses a quantity that may not be negative.
func (s *settings) amount(code fault.Code, v value) (amount float64, sound bool) {
	quantity, valid := parseQuantity(v.Value)
	switch {
	case !valid:
		s.stop(code, v, "does not parse as a quantity", quantityHint(v.Value))
	case quantity.Sign() < 0:
		s.stop(code, v, "is negative", "write an amount above zero, such as "+say.Value(v.Value[1:]))
	default:
		return quantity.AsApproximateFloat64(), true
	}
	return 0, false
}

func (s *settings) checkReservations() {
	for _, path := range reservationPaths {
		for name, v := range s.entries(path) {
			if name == "cpu" && s.replacedCPU(v) {
				continue
			}
			v.on = s.checkName(BadReservation, v.named(), name, changeTable().reserved, "a resource that can be reserved")
			if v.on == 0 {
				continue
			}
			if amount, sound := s.amount(BadReservation, v); sound {
				s.checkUnit(BadReservation, v, name, amount)
			}
		}
	}
	for name, v := range s.entries("qosReserved") {
		percent, err := strconv.ParseInt(strings.TrimRight(v.Value, "%"), 10, 0)
		if name != "memory" {
			s.stop(BadReservation, v.named(), "cannot be reserved for a QoS class", "only memory can")
		} else if !strings.HasSuffix(v.Value, "%") || err != nil || percent < 0 || percent > 100 {
			s.stop(BadReservation, v, "is not a whole percentage from 0% to 100%", "write a share such as 50%")
		}
	}
}

// replacedCPU reports whether reservedSystemCPUs takes the place of a CPU reservation, which is then not even parsed.
func (s *settings) replacedCPU(v value) bool {
	cpus := s.last("reservedSystemCPUs")
	if cpus.isEmpty() || cpus.on&s.all() == 0 {
		return cpus.unknown
	}
	s.note(IgnoredValue, v.only(cpus.on), "is ignored, because "+cpus.name+" replaces it", "remove it")
	return true
}

// checkUnit finds an amount of a resource that is beyond any machine, or that has the wrong suffix.
func (s *settings) checkUnit(code fault.Code, v value, name string, amount float64) {
	suffix := strings.TrimLeft(v.Value, "+-0123456789.")
	number := strings.TrimSuffix(v.Value, suffix)
	exact := strconv.FormatFloat(amount, 'f', -1, 64)
	switch {
	case number == "":
		s.mislead(SuspectUnit, v, "has no number, and so is zero", "put the amount before the suffix")
	case name == "cpu":
		hint := "write " + say.Value(number) + "m for thousandths of a CPU"
		if amount > mostCPUs {
			s.stop(code, v, "is more CPUs than any machine has, and exceeds the node's capacity", hint)
		} else if amount >= 100 {
			s.mislead(SuspectUnit, v, "reserves "+exact+" whole CPUs, and the kubelet does not start on a node with fewer",
				hint)
		}
	case name == "pid" || name == "inodes":
		if strings.HasSuffix(suffix, "i") || suffix == "G" || suffix == "T" {
			count := strconv.FormatFloat(amount, 'f', 0, 64)
			s.mislead(SuspectUnit, v, "has a byte suffix on a count, and means "+count+" "+countNoun(name),
				"write a plain count, or for a threshold a percentage")
		}
	case name == "memory" && amount > mostMemory, amount > mostStorage:
		s.stop(code, v, "is more than any machine has, and exceeds the node's capacity",
			"check the suffix: Mi and Gi are the usual ones")
	case suffix == "m" && amount > 0 && amount < 1<<20:
		s.mislead(SuspectUnit, v, "is "+exact+" bytes, because m means thousandths", "write "+say.Value(number)+"Mi")
	case suffix == "" && amount > 0 && amount < 1<<16:
		s.mislead(SuspectUnit, v, "is only so many bytes", "add a suffix such as Mi or Gi")
	}
}

func countNoun(name string) string {
	if name == "pid" {
		return "process IDs"
	}
	return name
}

// reserved yields what a reservation holds of a resource. The operator lays a
// KubeletConfig's systemReserved over the stock one key by key.
func (s *settings) reserved(path, name string) iter.Seq[value] {
	return func(yield func(value) bool) {
		for reservation := range s.each(path) {
			v := s.member(reservation, name)
			if v.Node != nil || s.stock == nil || path != "systemReserved" {
				if !v.unknown && !yield(v) {
					return
				}
				continue
			}
			for _, stock := range s.stockReserved(name) {
				stock.on &= v.on
				if stock.on != 0 && !yield(stock) {
					return
				}
			}
		}
	}
}

// stockReserved returns what OpenShift reserves of a resource where the node does not size it itself.
func (s *settings) stockReserved(name string) []value {
	// A master never sizes itself unasked, so its rows cover every release.
	values := s.stockValues(stockTable()[Master], "systemReserved."+name)
	if name != "ephemeral-storage" {
		for i := range values {
			values[i].on &^= s.autoSized
		}
	}
	return values
}
