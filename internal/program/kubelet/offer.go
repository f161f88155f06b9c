package kubelet

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Field is a setting that may be written in some place.
type Field struct {
	Name string
	// Type is Go's name for it, or map, list, struct, duration or quantity.
	Type string
	// Gate is the feature gate that it needs, if any.
	Gate string
	// Choices are the words that it takes, if it takes only some.
	Choices []string
}

// FieldsIn returns, in order, the fields below a path of keys that the target's kubelets all have. While their version
// is not known, those are the newest one's. For a KubeletConfig it leaves out what the operator refuses.
func FieldsIn(keys []string, t *target.Set, isForOperator bool) (fields []Field) {
	wanted := onlyVersion(t.Kubelet[len(t.Kubelet)-1])
	if t.Known.Kubelet {
		for _, version := range t.Kubelet {
			wanted |= onlyVersion(version)
		}
	}
	parent := strings.Join(append(slices.Clip(keys), ""), ".")
	for _, path := range slices.Sorted(maps.Keys(fieldTable())) {
		facts := fieldTable()[path]
		name, isBelow := strings.CutPrefix(path, parent)
		if !isBelow || strings.Contains(name, ".") || facts.versions&wanted != wanted {
			continue
		}
		if releases, isForbidden := operatorTable().forbidden[path]; isForOperator && isForbidden && releases.Has(t.NewestRelease()) {
			continue
		}
		fields = append(fields, Field{Name: name, Type: facts.typ, Gate: facts.gate, Choices: facts.choicesOn(wanted)})
	}
	return fields
}

// choicesOn returns those of the oldest version that checks the field.
func (f *fieldFacts) choicesOn(wanted versions) []string {
	if f.typ == "bool" {
		return []string{"true", "false"}
	}
	for _, allowed := range f.allowed {
		if allowed.versions&wanted != 0 && !strings.Contains(allowed.word, "..") {
			return slices.DeleteFunc(strings.Split(allowed.word, "|"), func(choice string) bool { return choice == "" })
		}
	}
	return nil
}
