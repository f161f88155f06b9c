package kubelet

import (
	"k8s.io/utils/cpuset"

	"github.com/bootvet/bootvet/internal/text/source"
)

const snippetAnnotation = "kubeletconfig.experimental"

// CheckProfile returns the faults of the KubeletConfig that the tuning operator
// makes from a PerformanceProfile.
func (p Platform) CheckProfile(profile *source.Node, role Role) []*Fault {
	s := p.stockSettings(role)
	spec := value{Node: profile.Get("spec"), key: profile.Field("spec").Key, name: "spec", on: everyVersion}
	cpu := s.member(spec, "cpu")
	reservedIsSound := s.checkProfileCPUs(cpu)
	s.readSnippet(profile.Get("metadata", "annotations", snippetAnnotation))

	reserved := s.member(cpu, "reserved")
	reserved.unknown = !reservedIsSound
	topology := s.member(s.member(spec, "numa"), "topologyPolicy")
	if topology.text() == "" {
		topology.Node = builtinString("best-effort")
	}
	s.override("reservedSystemCPUs", reserved, "set spec.cpu.reserved")
	s.override("topologyManagerPolicy", topology, "set spec.numa.topologyPolicy")
	s.override("cpuManagerPolicy", tuned("static"), "remove it")
	s.override("cpuManagerReconcilePeriod", tuned("5s"), "remove it")
	strict := topology.Value == "restricted" || topology.Value == "single-numa-node"
	if strict && s.given["reservedMemory"] != nil {
		s.override("memoryManagerPolicy", tuned("Static"), "remove it")
	} else if strict || topology.unknown {
		// The operator works out a reservedMemory that adds up.
		s.set("memoryManagerPolicy", value{on: everyVersion, unknown: true})
	}
	for _, f := range fieldTable()["evictionHard"].fallback.Fields {
		s.fill("evictionHard", f.Key.Value, f.Value.Value)
	}
	for _, path := range reservationPaths {
		s.fill(path, "memory", "500Mi")
	}
	s.checkAsOperator()
	return s.faults
}

func tuned(text string) value { return value{Node: builtinString(text), on: everyVersion} }

func (s *settings) readSnippet(annotation *source.Node) {
	if !annotation.Is(source.String) {
		return
	}
	if annotation.Unknown {
		s.sight = seesPart
		return
	}
	snippet, err := source.ParseJSON(annotation.Text())
	if err != nil {
		s.reject(UnreadableConfig, at(err.At, "the annotation "+snippetAnnotation), "is not JSON: "+err.Reason, "write one JSON object; YAML is not read here")
		s.sight = seesPart
		return
	}
	s.decode(snippet, profileDecoder)
}

// override sets what the tuning operator sets whatever the annotation says.
func (s *settings) override(path string, v value, remedy string) {
	if old := s.last(path); old.Node != nil && !old.unknown && !v.unknown && old.Value != v.text() {
		s.mislead(IgnoredValue, old, "is ignored: the tuning operator writes "+shown(v.text())+" over it", remedy)
	}
	s.set(path, v)
}

// fill adds an entry that the tuning operator supplies if the annotation lacks it.
func (s *settings) fill(path, key, text string) {
	v := s.last(path)
	if v.unknown || v.Get(key) != nil {
		return
	}
	v.Node, v.name, v.on = v.With(key, builtinString(text)), path, everyVersion
	s.set(path, v)
}

// checkProfileCPUs checks the profile's sets of CPUs, and reports whether the reserved one is sound.
func (s *settings) checkProfileCPUs(cpu value) (reservedIsSound bool) {
	var names []string
	var sets []cpuset.CPUSet
	for _, name := range [...]string{"reserved", "isolated", "offlined", "shared"} {
		v, required := s.member(cpu, name), name == "reserved" || name == "isolated"
		if v.unknown || cpu.unknown || !cpu.Is(source.Map) || s.Partial && v.Node == nil {
			continue
		}
		set, reason, remedy := cpuList(v.text())
		switch {
		case v.IsSet() && !v.Is(source.String):
			reason, remedy = "must be a string", "put the list of CPUs in quotes"
		case reason == "" && set.IsEmpty() && required:
			reason, remedy = "is required, and may not be empty", "list the CPUs, such as \"0-1\""
		}
		if reason != "" {
			s.reject(BadCPUList, v, reason, remedy).unsureIf(v.Node == nil)
			continue
		}
		for i, other := range sets {
			if both := set.Intersection(other); !both.IsEmpty() {
				s.reject(BadCPUList, v, "overlaps "+names[i]+" in the CPUs "+shown(both.String()), "put each CPU in one set only")
			}
		}
		names, sets = append(names, v.name), append(sets, set)
		reservedIsSound = reservedIsSound || name == "reserved"
	}
	return reservedIsSound
}
