package kubelet

import (
	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// CheckKubeletConfig returns the faults of a KubeletConfig's spec, laid over
// the stock settings as the Machine Config Operator does it.
func (r DryRun) CheckKubeletConfig(spec *source.Node, role Role) []fault.Fault {
	r.Target = r.Target.ForOpenShift()
	s := r.poolSettings(role)
	s.checkKubeletConfig(spec)
	return s.results(r.Target)
}

// Refusals returns what a release's Machine Config Operator refuses in a KubeletConfig's spec.
func Refusals(release target.Release, role Role, spec *source.Node) (faults []fault.Fault) {
	s := settingsOfRelease(release, role)
	s.checkKubeletConfig(spec)
	for _, d := range s.faults {
		if d.byOperator && d.Outcome == fault.Fails {
			faults = append(faults, d.Fault)
		}
	}
	return faults
}

// poolSettings returns a pool's stock settings on each release of the target.
func (r DryRun) poolSettings(role Role) *settings {
	s := r.settings(releasesOf(r.Target), complete)
	s.throughOperator = true
	if !r.Partial {
		s.stock = stockTable()[role]
	}
	return s
}

// settingsOfRelease returns a pool's stock settings on one release.
func settingsOfRelease(release target.Release, role Role) *settings {
	return &settings{
		platforms:       platforms{asShipped(release)},
		openShift:       true,
		throughOperator: true,
		stock:           stockTable()[role],
	}
}

func (s *settings) checkKubeletConfig(spec *source.Node) {
	s.applyKubeletConfig(spec)
	v := value{Node: spec, name: "spec", on: everywhere}
	s.checkLogLevel(s.member(v, "logLevel"))
	profile := s.member(v, "tlsSecurityProfile")
	if profile.Get("type").Str() == "Custom" && s.given["tlsCipherSuites"] == nil {
		s.checkCustomProfile(s.member(profile, "custom"))
	}
	autoSizing := s.member(v, "autoSizingReserved")
	if autoSizing.IsTrue() && !s.last("systemReserved").isEmpty() {
		s.reject(Conflict, autoSizing.only(s.whenOperator("auto-sizing")),
			"cannot be set together with systemReserved", "keep one of the two")
	}
	s.checkAsOperator()
}

// applyKubeletConfig lays a KubeletConfig's spec, which may be nil, over the stock settings.
func (s *settings) applyKubeletConfig(spec *source.Node) {
	if config := spec.Get("kubeletConfig"); config != nil && !config.Unknown {
		s.decode(config, operatorDecoder)
	}
	switch auto := spec.Get("autoSizingReserved"); {
	case auto.IsTrue() || auto != nil && auto.Unknown:
		s.autoSized = s.whenOperator("auto-sizing")
	case !auto.IsFalse() && s.last("systemReserved").isEmpty():
		// A node sizes itself by default on the releases that have no stock amount for it.
		s.autoSized = everywhere
		for _, v := range s.stockValues(s.stock, "systemReserved.memory") {
			s.autoSized &^= v.on
		}
	}
	if spec.Get("tlsSecurityProfile").IsSet() && s.given["tlsMinVersion"] == nil {
		s.set("tlsMinVersion", unknownValue)
	}
}

func (s *settings) checkLogLevel(v value) {
	const reason = "is out of range: it must be from 1 to 10"
	level, isInteger := v.Int()
	if !isInteger || v.unknown {
		return
	}
	v = v.only(s.whenOperator("log-level"))
	switch {
	case level < 0 || level > 10:
		s.reject(BadValue, v, reason, "write 2 for the usual amount of logging, or 4 to debug")
	case level == 0:
		s.reject(BadValue, v.except(s.whenOperator("log-level-zero")), reason, "write 1 for the least logging").varies()
	}
}

// checkAsOperator checks the settings as the operator does, and then as the kubelet does with the operator's output.
func (s *settings) checkAsOperator() {
	for _, path := range s.paths {
		s.checkForbidden(path)
	}
	reserved, system := s.last("systemReservedCgroup"), s.last("systemCgroups")
	isGiven := func(v value) bool { return !v.isEmpty() && !v.unknown }
	if isGiven(reserved) && isGiven(system) && reserved.Value != system.Value {
		s.reject(Conflict, reserved.only(s.whenOperator("cgroups-must-match")),
			"must match "+system.describe(), "give both the same cgroup").varies()
	}
	s.rewrite()
	s.check()
}

func (s *settings) checkForbidden(path string) {
	releases, isForbidden := operatorTable().forbidden[path]
	v := s.last(path)
	if !isForbidden || v.unknown {
		return
	}
	hint := "remove it"
	if path == "featureGates" {
		hint += ", and set the gates in the FeatureGate named cluster"
	}
	on := s.inReleases(releases)
	d := s.reject(ForbiddenField, v.named().only(on), "is not allowed to be set in a KubeletConfig", hint).varies()
	if allowedLater := releases.Last != 0; allowedLater {
		d.tooNew()
	}
	if on == s.all() {
		// No kubelet gets the value, so it is not judged.
		s.set(path, unknownValue)
	}
}

// rewrite makes the changes that the operator makes to what it was given.
func (s *settings) rewrite() {
	if !s.last("reservedSystemCPUs").isEmpty() {
		on := s.whenOperator("reserved-cpus-end-enforcement")
		s.set("systemReservedCgroup", defaultOf("systemReservedCgroup").only(on))
		s.set(enforcedPath, defaultOf(enforcedPath).only(on))
	}
	if reserved := s.last("systemReserved"); !reserved.unknown && !reserved.isEmpty() {
		s.reserveByFlag(reserved.only(s.whenOperator("reserves-by-flag")))
	}
}

// reserveByFlag keeps the resources that travel by --system-reserved, which replaces the file's whole map.
func (s *settings) reserveByFlag(reserved value) {
	var passed []source.Field
	for _, f := range reserved.Fields {
		name, entry := f.Key.Value, s.child(reserved, f).named()
		hasAmount := f.Value.Value != "" || f.Value.Unknown
		switch {
		case f.Key.Unknown || hasAmount && lists.Get("operator.reserved-resources").Has(name):
			passed = append(passed, f)
		case name == "pid":
			s.mislead(IgnoredValue, entry, "is ignored: the operator passes on only cpu, memory and ephemeral-storage",
				"set it under kubeReserved").ofOperator().varies()
		case !changeTable().reserved.has(name) && reserved.on == s.all():
			// On any other release the kubelet gets the name, and that is the fault to report.
			s.mislead(BadReservation, entry, "is not a resource that can be reserved, and is ignored",
				say.Choose(name, s.current(changeTable().reserved))).ofOperator().varies()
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
		kept := s.whenOperator("keeps-kernel-defaults-false")
		s.set(field.path, v.only(kept))
		v = v.except(kept)
	}
	_, isForbidden := operatorTable().forbidden[field.path]
	// Go writes "0s" for every duration that was left out, so that says nothing of what was meant.
	if field.typ == "duration" || isForbidden {
		return
	}
	for _, stock := range s.stockValues(s.stock, field.path) {
		s.mislead(StockValueKept, v.only(stock.on),
			"cannot replace OpenShift's stock value, which stays: the operator takes a false, 0 or empty value as unset",
			"remove it; only a MachineConfig that overrides the kubelet's flags or files can change it so").ofOperator()
	}
}
