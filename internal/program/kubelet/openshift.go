package kubelet

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Role picks the stock settings of a pool. A custom pool's is Worker.
type Role string

// The roles.
const (
	Master Role = "master"
	Worker Role = "worker"
)

// StockFlags returns, as a unit would have them, those flags of OpenShift's stock
// unit that read a file or a variable on any of the versions.
func StockFlags(versions Versions) (flags []string) {
	for row := range table.Rows(unitTSV) {
		if parseReleases(row)&versions != 0 {
			flags = append(flags, row.Get("flag"))
		}
	}
	return flags
}

// CheckKubeletConfig returns the faults of a KubeletConfig's spec, laid over
// the stock settings as the Machine Config Operator does it.
func (p Platform) CheckKubeletConfig(spec *source.Node, role Role) []*Fault {
	s := p.pool(spec, role)
	v := value{Node: spec, name: "spec", on: everyVersion}
	s.checkLogLevel(s.member(v, "logLevel"))
	if spec.Get("tlsSecurityProfile", "type").Str() == "Custom" && s.given["tlsCipherSuites"] == nil {
		s.checkCustomProfile(s.member(s.member(v, "tlsSecurityProfile"), "custom"))
	}
	if spec.Get("autoSizingReserved").IsTrue() && !s.last("systemReserved").isEmpty() {
		s.reject(Conflict, s.member(v, "autoSizingReserved").only(when("auto-sizing")), "cannot be set together with systemReserved", "keep one of the two")
	}
	s.checkAsOperator()
	return s.faults
}

func (p Platform) stockSettings(role Role) *settings {
	p.OpenShift = true
	s := p.settings(seesAll)
	if !p.Partial {
		s.stock = stockTable()[role]
	}
	return s
}

// pool returns the stock settings with those of a KubeletConfig's spec on top.
func (p Platform) pool(spec *source.Node, role Role) *settings {
	s := p.stockSettings(role)
	config := spec.Get("kubeletConfig")
	if config != nil && !config.Unknown {
		s.decode(config, operatorDecoder)
	}
	switch auto := spec.Get("autoSizingReserved"); {
	case auto.IsTrue() || auto != nil && auto.Unknown:
		s.autoSized = when("auto-sizing")
	case !auto.IsFalse() && s.last("systemReserved").isEmpty():
		s.autoSized = everyVersion
		for _, v := range s.stock["systemReserved.memory"] {
			s.autoSized &^= v.on
		}
	}
	if spec.Get("tlsSecurityProfile").IsSet() && s.given["tlsMinVersion"] == nil {
		s.set("tlsMinVersion", value{on: everyVersion, unknown: true})
	}
	return s
}

func (s *settings) checkLogLevel(v value) {
	level, known := v.Int()
	switch v = v.only(when("log-level")); {
	case !known || v.unknown:
	case level < 0 || level > 10:
		s.reject(BadValue, v, "is out of range: it must be from 1 to 10", "write 2 for the usual amount of logging, or 4 to debug")
	case level == 0:
		s.reject(BadValue, v.only(^when("log-level-zero")), "is out of range: it must be from 1 to 10", "write 1 for the least logging").withdrawn()
	}
}

// checkAsOperator checks the settings as the operator does, and then as the kubelet does with the operator's output.
func (s *settings) checkAsOperator() {
	for _, path := range s.paths {
		forbidden := behaviourTable()["forbid"][path]
		if v := s.last(path); forbidden != 0 && !v.unknown {
			remedy := "remove it"
			if path == "featureGates" {
				remedy += ", and set the gates in the FeatureGate named cluster"
			}
			f := s.reject(ForbiddenField, v.named().only(forbidden), "is not allowed to be set in a KubeletConfig", remedy).withdrawn()
			if forbidden.after() != 0 {
				f.tooNew()
			}
			if forbidden&s.Versions == s.Versions {
				s.set(path, value{on: everyVersion, unknown: true})
			}
		}
	}
	if reserved, system := s.last("systemReservedCgroup"), s.last("systemCgroups"); !reserved.isEmpty() && !system.isEmpty() &&
		!reserved.unknown && !system.unknown && reserved.Value != system.Value {
		s.reject(Conflict, reserved.only(when("cgroups-must-match")), "must match "+system.describe(), "give both the same cgroup").withdrawn()
	}
	s.rewrite()
	s.check()
}

// rewrite makes the changes that the operator makes to what it was given.
func (s *settings) rewrite() {
	if cpus := s.last("reservedSystemCPUs"); !cpus.isEmpty() {
		on := when("reserved-cpus-end-enforcement")
		s.set("systemReservedCgroup", defaultOf("systemReservedCgroup").only(on))
		s.set("enforceNodeAllocatable", defaultOf("enforceNodeAllocatable").only(on))
	}
	reserved := s.last("systemReserved")
	if reserved.unknown || reserved.isEmpty() {
		return
	}
	// Three resources travel by --system-reserved, which replaces the file's whole map.
	reserved.on &= when("reserves-by-flag")
	var passed []source.Field
	for _, f := range reserved.Fields {
		switch name := f.Key.Value; {
		case f.Key.Unknown || (name == "cpu" || name == "memory" || name == "ephemeral-storage") && (f.Value.Value != "" || f.Value.Unknown):
			passed = append(passed, f)
		case name == "pid":
			s.mislead(IgnoredValue, s.child(reserved, f).named(), "is ignored: the operator passes on only cpu, memory and ephemeral-storage",
				"set it under kubeReserved").byRelease().withdrawn()
		case behaviourTable()["reserve"][name] == 0 && s.Versions&^reserved.on == 0:
			// On any other release the kubelet gets the name, and that is the fault to report.
			s.mislead(BadReservation, s.child(reserved, f).named(), "is not a resource that can be reserved, and is ignored",
				choose(name, s.current(behaviourTable()["reserve"]))).byRelease().withdrawn()
		}
	}
	if len(passed) < len(reserved.Fields) {
		reserved.Node = mapNode(reserved.Span(), passed...)
		s.set("systemReserved", reserved)
	}
}

// checkStockKept finds a zero that the operator's merge cannot tell from a field left out.
func (s *settings) checkStockKept(v value, field *fieldFacts) {
	if field.path == "protectKernelDefaults" {
		s.set(field.path, v.only(when("keeps-kernel-defaults-false")))
		v.on &^= when("keeps-kernel-defaults-false")
	}
	// Go writes "0s" for every duration that was left out, so that says nothing of what was meant.
	if field.typ == "duration" || behaviourTable()["forbid"][field.path] != 0 {
		return
	}
	for _, stock := range s.stock[field.path] {
		s.mislead(StockValueKept, v.only(stock.on), "cannot replace OpenShift's stock value, which stays: the operator takes a false, 0 or empty value as unset",
			"remove it; only a MachineConfig that overrides the kubelet's flags or files can change it so").byRelease()
	}
}

// PoolSettings returns the settings of a pool's kubelets on a release: the
// stock ones, with those of a KubeletConfig's spec on top if it is not nil.
// Values that a user wrote keep their spans. What depends on the cluster or the
// machine is left out, as are the kubelet's own defaults.
func PoolSettings(release target.Release, role Role, spec *source.Node) *source.Node {
	s := Platform{Versions: VersionsOf(release.Facts().Kubelet)}.pool(spec, role)
	s.rewrite()
	tree := mapNode(source.Span{}, entry("apiVersion", builtinString(apiVersion)), entry("kind", builtinString(configurationKind)))
	paths := slices.Concat(s.paths, slices.Collect(maps.Keys(s.stock)), []string{"systemReserved"})
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if n := s.effective(path); n != nil && !strings.HasPrefix(path, "systemReserved.") {
			tree = with(tree, strings.Split(path, "."), n)
		}
	}
	return tree
}

// effective returns a setting on the one version in question, or nil if it is left to the kubelet.
func (s *settings) effective(path string) (n *source.Node) {
	if last := s.last(path); last.unknown && last.Node != nil {
		return last.Node
	}
	for v := range s.each(path) {
		if v.origin == fromStock {
			// The stock nodes are shared, and a Node caches its text.
			n = builtinJSON(string(v.AppendJSON(nil)))
		} else if v.origin != fromDefault || s.given[path] != nil {
			n = v.Node
		}
	}
	if path == "systemReserved" {
		for _, name := range [...]string{"cpu", "memory", "ephemeral-storage"} {
			for v := range s.reserved(path, name) {
				if v.origin == fromStock {
					n = n.With(name, builtinString(v.Value))
				}
			}
		}
	}
	return n
}

func with(tree *source.Node, path []string, n *source.Node) *source.Node {
	if len(path) > 1 {
		n = with(tree.Get(path[0]), path[1:], n)
	}
	return tree.With(path[0], n)
}
