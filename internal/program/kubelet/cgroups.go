package kubelet

import (
	"slices"
	"strings"
)

func (s *settings) checkCgroups() {
	const path = "enforceNodeAllocatable"
	for list := range s.written(path) {
		s.checkEnforced(list)
	}
	for qos, list := range s.pairs("cgroupsPerQOS", path) {
		items, all := s.items(list)
		if !qos.IsFalse() || len(items) == 0 {
			continue
		}
		age := Invalid
		if all && len(items) == 1 && items[0].Value == "none" {
			qos.on, age = qos.on&^when("enforcement-none-without-qos"), TooNew
		}
		remedy := "set " + path + " to an empty list, or leave cgroupsPerQOS on"
		if s.stock != nil {
			remedy = "leave cgroupsPerQOS on"
		}
		s.stop(BadEnforcement, qos, "needs an empty "+path+", which is pods by default", remedy).Age = age
	}
	for system, root := range s.pairs("systemCgroups", "cgroupRoot") {
		if system.text() == "/" {
			s.stop(BadEnforcement, system, "cannot be the root cgroup", "name a cgroup such as /system.slice")
		} else if !system.isEmpty() && root.isEmpty() {
			s.stop(BadEnforcement, system, "needs cgroupRoot (--cgroup-root), which is not set", "set cgroupRoot to /")
		}
	}
	if s.CgroupV1 {
		s.checkCgroupV1()
	}
	for v := range s.written("cgroupDriver") {
		if v.Value != "systemd" && v.Value != "cgroupfs" && s.stock == nil {
			s.mislead(IgnoredValue, v, "is no cgroup driver, and acts as cgroupfs", choose(v.Value, slices.Values([]string{"cgroupfs", "systemd"})))
		}
	}
}

func (s *settings) checkCgroupV1() {
	const remedy = "move the node to cgroup v2, or set failCgroupV1 to false"
	for v := range s.each("failCgroupV1") {
		if v.IsTrue() {
			s.stop(BadEnforcement, v, "refuses this node, which boots with cgroup v1", remedy)
		} else if v.Node == nil {
			s.stop(BadEnforcement, s.program.only(v.on&when("cgroup-v1-refused-by-default")), "refuses by default a node that boots with cgroup v1", remedy).withdrawn()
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
		if v.on = s.oneOf(BadEnforcement, v, v.Value, "enforce", "something that the kubelet can enforce"); v.on == 0 {
			continue
		}
		plain := strings.TrimSuffix(v.Value, "-compressible")
		switch owner, isReservation := strings.CutSuffix(plain, "-reserved"); {
		case v.Value == "none" && len(list.Items) > 1:
			s.stop(BadEnforcement, v, "must stand alone", "remove it, or the other items")
		case seen[v.Value]:
			s.stop(BadEnforcement, v.only(when("enforcement-repeats-refused")), "is a duplicate", "remove one of the two").withdrawn()
		case seen[plain] || seen[plain+"-compressible"]:
			s.stop(BadEnforcement, v, "is listed in both its plain and its compressible form", "keep one of the two")
		case isReservation:
			field := owner + "ReservedCgroup"
			s.stop(BadEnforcement, v.only(when("enforcement-needs-cgroup")&s.where(field, "")), "needs "+field+" (--"+plain+"-cgroup), which is not set",
				"set "+field+" to a cgroup that exists, or enforce only pods")
		}
		seen[v.Value] = true
	}
}
