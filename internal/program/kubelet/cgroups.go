package kubelet

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
)

const enforcedPath = "enforceNodeAllocatable"

func (s *settings) checkCgroups() {
	for list := range s.written(enforcedPath) {
		s.checkEnforced(list)
	}
	for qos, list := range s.pairs("cgroupsPerQOS", enforcedPath) {
		if qos.IsFalse() {
			s.checkWithoutQOS(qos, list)
		}
	}
	for system, root := range s.pairs("systemCgroups", "cgroupRoot") {
		if system.text() == "/" {
			s.stop(BadEnforcement, system, "cannot be the root cgroup", "name a cgroup such as /system.slice")
		} else if !system.isEmpty() && root.isEmpty() {
			s.stop(BadEnforcement, system, "needs cgroupRoot (--cgroup-root), which is not set", "set cgroupRoot to /")
		}
	}
	if s.cgroupV1 {
		s.checkCgroupV1()
	}
	for v := range s.written("cgroupDriver") {
		// The operator refuses the field before a kubelet sees it.
		if drivers := lists.Get("cgroup-drivers"); !drivers.Has(v.Value) && s.stock == nil {
			s.mislead(IgnoredValue, v, "is no cgroup driver, and acts as cgroupfs",
				say.Choose(v.Value, slices.Collect(drivers.All())))
		}
	}
}

// checkWithoutQOS finds something to enforce where cgroupsPerQOS is off.
func (s *settings) checkWithoutQOS(qos, list value) {
	items, all := s.items(list)
	if len(items) == 0 {
		return
	}
	const reason = "needs an empty " + enforcedPath + ", which is pods by default"
	hint := "set " + enforcedPath + " to an empty list, or leave cgroupsPerQOS on"
	if s.stock != nil {
		// The operator takes an empty list as unset.
		hint = "leave cgroupsPerQOS on"
	}
	if all && len(items) == 1 && items[0].Value == "none" {
		s.stop(BadEnforcement, qos.except(s.when("enforcement-none-without-qos")), reason, hint).tooNew()
	} else {
		s.stop(BadEnforcement, qos, reason, hint)
	}
}

func (s *settings) checkCgroupV1() {
	const hint = "move the node to cgroup v2, or set failCgroupV1 to false"
	for v := range s.each("failCgroupV1") {
		if v.IsTrue() {
			s.stop(BadEnforcement, v, "refuses this node, which boots with cgroup v1", hint)
		} else if v.Node == nil {
			s.stop(BadEnforcement, s.program.only(v.on&s.when("cgroup-v1-refused-by-default")),
				"refuses by default a node that boots with cgroup v1", hint).varies()
		}
	}
	for v := range s.written("singleProcessOOMKill") {
		if v.IsFalse() {
			s.stop(BadEnforcement, v, "needs cgroup v2, and this node boots with cgroup v1", "remove it")
		}
	}
}

func (s *settings) checkEnforced(list value) {
	items, _ := s.items(list)
	seen := map[string]bool{}
	for _, v := range items {
		v.on = s.checkName(BadEnforcement, v, v.Value, changeTable().enforced, "something that the kubelet can enforce")
		if v.on == 0 {
			continue
		}
		plain := strings.TrimSuffix(v.Value, "-compressible")
		owner, isReservation := strings.CutSuffix(plain, "-reserved")
		switch {
		case v.Value == "none" && len(list.Items) > 1:
			s.stop(BadEnforcement, v, "must stand alone", "remove it, or the other items")
		case seen[v.Value]:
			s.stop(BadEnforcement, v.only(s.when("enforcement-repeats-refused")), "is a duplicate",
				"remove one of the two").varies()
		case seen[plain] || seen[plain+"-compressible"]:
			s.stop(BadEnforcement, v, "is listed in both its plain and its compressible form", "keep one of the two")
		case isReservation:
			field := owner + "ReservedCgroup"
			s.stop(BadEnforcement, v.only(s.when("enforcement-needs-cgroup")&s.where(field, "")),
				"needs "+field+" (--"+plain+"-cgroup), which is not set",
				"set "+field+" to a cgroup that exists, or enforce only pods")
		}
		seen[v.Value] = true
	}
}
