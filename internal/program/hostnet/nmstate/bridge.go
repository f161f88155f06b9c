package nmstate

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (r *reader) checkBridge(e *entry) {
	bridge := e.tree.Get("bridge")
	for _, port := range portList(bridge).List() {
		r.checkPortVLAN(port.Get("vlan"))
	}
	stp := bridge.Get("options", "stp")
	if e.Kind != hostnet.Bridge || !stp.Get("enabled").IsTrue() {
		return
	}
	for _, timer := range hostnet.STPTimers {
		seconds, known := stp.Get(timer.Key).Int()
		if known && (seconds < timer.Least || seconds > timer.Most) {
			r.refuse(check.BadValue, stp.Get(timer.Key).Span(), fmt.Sprintf("the %s %d is out of range", timer.Key, seconds),
				fmt.Sprintf("write %d to %d", timer.Least, timer.Most))
		}
	}
}

func (r *reader) checkPortVLAN(vlan *source.Node) {
	if vlan.HasUnknown() {
		return
	}
	mode, native, tags := vlan.Get("mode"), vlan.Get("enable-native"), vlan.Get("trunk-tags")
	tag, _ := vlan.Get("tag").Int()
	switch {
	case isOneOf(mode, "trunk") && tag != 0 && !native.IsTrue():
		r.refuse(check.BadValue, vlan.Get("tag").Span(), "a trunk port has a tag without enable-native",
			"add enable-native: true, or remove tag")
	case isOneOf(mode, "trunk") && !tags.IsSet():
		r.refuse(check.Missing, mode.Span(), "a trunk port has no trunk-tags", "list the VLANs that it carries in trunk-tags")
	case isOneOf(mode, "access") && native.IsTrue():
		r.refuse(check.BadValue, native.Span(), "enable-native is on for an access port", "remove it, or write mode: trunk")
	case isOneOf(mode, "access") && len(tags.List()) > 0:
		r.refuse(check.BadValue, mode.Span(), "an access port has trunk-tags", "remove them, or write mode: trunk")
	default:
		r.checkTrunkTags(tags)
	}
}

func (r *reader) checkTrunkTags(tags *source.Node) {
	var taken [hostnet.LargestVLAN + 1]bool
	for _, tag := range tags.List() {
		first, isSingle := tag.Get("id").Int()
		last := first
		if !isSingle {
			first, _ = tag.Get("id-range", "min").Int()
			last, _ = tag.Get("id-range", "max").Int()
		}
		for id := max(first, 1); id <= min(last, hostnet.LargestVLAN); id++ {
			if taken[id] {
				r.refuse(hostnet.Conflict, tag.Span(), fmt.Sprintf("the VLAN %d is in trunk-tags twice", id),
					"list each VLAN once")
				return
			}
			taken[id] = true
		}
	}
}

func (r *reader) checkPatch(e *entry) {
	if !e.tree.Get("patch").IsSet() {
		return
	}
	if e.MTU.IsKnown() {
		r.refuse(check.BadValue, e.MTU.At, "a patch interface cannot have an mtu", "remove it")
	}
	for _, family := range hostnet.Families {
		if enabled := e.tree.Get(family.Key(), "enabled"); enabled.IsTrue() {
			r.refuse(check.BadValue, enabled.Span(), "a patch interface cannot have "+family.String(), "write enabled: false")
		}
	}
}

func (r *reader) checkBridgeMappings(mappings *source.Node) {
	seen := map[string]bool{}
	for _, mapping := range mappings.List() {
		localnet := word(mapping.Get("localnet"))
		switch {
		case !localnet.IsKnown() || mapping.HasUnknown() || isOneOf(mapping.Get("state"), "absent"):
			continue
		case seen[localnet.Value]:
			r.refuse(hostnet.Conflict, localnet.At, "the localnet "+say.Quote(localnet.Value)+" is mapped twice",
				"keep one of the two")
		case !mapping.Get("bridge").IsSet():
			r.refuse(check.Missing, localnet.At, "the localnet "+say.Quote(localnet.Value)+" has no bridge", "add bridge")
		}
		seen[localnet.Value] = true
	}
}
