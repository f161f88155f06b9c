package keyfile

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

func (p *profile) verifyBridge(s *setting) {
	const reservedGroups = 7
	stp := s.get("stp")
	for _, timer := range hostnet.STPTimers {
		v := s.get(timer.Key)
		if !v.exists() || v.Unknown || v.number >= timer.Least || v.number == 0 && (stp.is("false") || stp.Unknown) {
			continue
		}
		if v.number > 0 || !p.blame(name{s.name, "stp"}, "the spanning tree is on, and "+timer.Key+" cannot be 0") {
			p.refuseValue(s, v, fmt.Sprintf("write %d to %d, or 0 with stp=false", timer.Least, timer.Most))
		}
	}
	if mask := s.get("group-forward-mask"); mask.number&reservedGroups != 0 {
		p.refuseValue(s, mask, "leave the three lowest bits off")
	}
	if size := s.get("multicast-hash-max"); size.exists() && bits.OnesCount64(uint64(size.number)) != 1 {
		p.refuseValue(s, size, "write a power of two")
	}
	p.verifyBridgeVLANs(s)
}

func (p *profile) verifyBridgeVLANs(s *setting) {
	vlans := s.get("vlans")
	if !vlans.IsKnown() {
		return
	}
	var taken [hostnet.LargestVLAN + 1]bool
	hasDefault := false
	for item := range check.Items(vlans.At, ",") {
		first, last, isDefault, ok := parseBridgeVLAN(item.String())
		switch {
		case p.HasTooManyFaults():
			return
		case !ok:
			p.Skips(check.BadValue, item, check.Show(item)+" is not a VLAN of a bridge",
				"write ids or ranges with commas between them, as in 10 pvid untagged,20-29")
			continue
		case slices.Contains(taken[first:last+1], true):
			p.refuse(check.BadValue, item, check.Show(item)+" has a VLAN that is listed before it", "list each VLAN once")
			return
		case isDefault && hasDefault:
			p.refuse(check.BadValue, item, "a second VLAN is the pvid", "keep pvid on one of them")
			return
		}
		hasDefault = hasDefault || isDefault
		for id := first; id <= last; id++ {
			taken[id] = true
		}
	}
}

// parseBridgeVLAN reads ID or FIRST-LAST, with the words pvid and untagged after it.
func parseBridgeVLAN(text string) (first, last int, isDefault, ok bool) {
	words := strings.Fields(text)
	if len(words) == 0 {
		return 0, 0, false, false
	}
	from, to, isRange := strings.Cut(words[0], "-")
	first, _ = strconv.Atoi(from)
	last = first
	if isRange {
		last, _ = strconv.Atoi(to)
	}
	isDefault = slices.Contains(words, "pvid")
	isUnknown := func(word string) bool { return word != "pvid" && word != "untagged" }
	ok = first >= 1 && first <= last && last <= hostnet.LargestVLAN && !slices.ContainsFunc(words[1:], isUnknown)
	return first, last, isDefault, ok && (!isDefault || first == last)
}
