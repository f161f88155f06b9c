package kubelet

import (
	"k8s.io/utils/cpuset"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

const snippetAnnotation = "kubeletconfig.experimental"

// CheckProfile returns the faults of the KubeletConfig that the tuning operator
// makes from a PerformanceProfile.
func (r DryRun) CheckProfile(profile *source.Node, role Role) []fault.Fault {
	r.Target = r.Target.ForOpenShift()
	s := r.poolSettings(role)
	s.applyProfile(profile)
	s.checkAsOperator()
	return s.results(r.Target)
}

// applyProfile sets what the tuning operator does: the annotation's settings, and its own over them.
func (s *settings) applyProfile(profile *source.Node) {
	spec := value{Node: profile.Get("spec"), key: profile.Field("spec").Key, name: "spec", on: everywhere}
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
	strict := lists.Get("profile.strict-topologies").Has(topology.Value)
	if strict && s.given["reservedMemory"] != nil {
		s.override("memoryManagerPolicy", tuned("Static"), "remove it")
	} else if strict || topology.unknown {
		// The operator works out a reservedMemory that adds up.
		s.set("memoryManagerPolicy", unknownValue)
	}
	for _, f := range defaultOf("evictionHard").Fields {
		s.fill("evictionHard", f.Key.Value, f.Value.Value)
	}
	for _, path := range reservationPaths {
		s.fill(path, "memory", "500Mi")
	}
}

func tuned(text string) value { return value{Node: builtinString(text), on: everywhere} }

func (s *settings) readSnippet(annotation *source.Node) {
	if !annotation.Is(source.String) {
		return
	}
	if annotation.Unknown {
		s.input = incomplete
		return
	}
	snippet, err := source.ParseJSON(annotation.Text())
	if err != nil {
		s.reject(UnreadableConfig, subjectAt(err.At, "the annotation "+snippetAnnotation), "is not JSON: "+err.Reason,
			"write one JSON object; YAML is not read here")
		s.input = incomplete
		return
	}
	s.decode(snippet, profileDecoder)
}

// override sets what the tuning operator sets whatever the annotation says.
func (s *settings) override(path string, v value, hint string) {
	if old := s.last(path); old.Node != nil && !old.unknown && !v.unknown && old.Value != v.text() {
		s.mislead(IgnoredValue, old, "is ignored: the tuning operator writes "+say.Name(v.text())+" over it", hint)
	}
	s.set(path, v)
}

// fill adds an entry that the tuning operator supplies if the annotation lacks it.
func (s *settings) fill(path, key, text string) {
	v := s.last(path)
	if v.unknown || v.Get(key) != nil {
		return
	}
	v.Node = v.With(key, builtinString(text))
	v.name = path
	v.on = everywhere
	s.set(path, v)
}

// checkProfileCPUs checks the profile's sets of CPUs, and reports whether the reserved one is sound.
func (s *settings) checkProfileCPUs(cpu value) (reservedIsSound bool) {
	if cpu.unknown || !cpu.Is(source.Map) {
		return false
	}
	type namedSet struct {
		name string
		cpus cpuset.CPUSet
	}
	var earlier []namedSet
	for key := range lists.Get("profile.cpu-sets").All() {
		v := s.member(cpu, key)
		if v.unknown || s.partial && v.Node == nil {
			continue
		}
		cpus, reason, hint := cpuList(v.text())
		switch {
		case v.IsSet() && !v.Is(source.String):
			reason, hint = "must be a string", "put the list of CPUs in quotes"
		case reason == "" && cpus.IsEmpty() && lists.Get("profile.required-cpu-sets").Has(key):
			reason, hint = "is required, and may not be empty", `list the CPUs, such as "0-1"`
		}
		if reason != "" {
			s.reject(BadCPUList, v, reason, hint).unsureIf(v.Node == nil)
			continue
		}
		for _, other := range earlier {
			if both := cpus.Intersection(other.cpus); !both.IsEmpty() {
				s.reject(BadCPUList, v, "overlaps "+other.name+" in the CPUs "+say.Value(both.String()),
					"put each CPU in one set only")
			}
		}
		earlier = append(earlier, namedSet{v.name, cpus})
		reservedIsSound = reservedIsSound || key == "reserved"
	}
	return reservedIsSound
}
