package nmstate

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// readBond reads a bond's options as NMState hands them to NetworkManager.
func (r *reader) readBond(e *entry, sound bool) {
	section := e.tree.Get("link-aggregation")
	if !sound || section.Get("options") != nil && section.Get("options").Unknown {
		return
	}
	e.Bond = map[string]hostnet.Word{}
	for _, f := range section.Get("options").Entries() {
		option := word(f.Value)
		switch {
		case f.Value.IsTrue() || option.Value == "delivered":
			option.Value = "1"
		case f.Value.IsFalse() || option.Value == "dropped":
			option.Value = "0"
		}
		if option.IsSet() {
			e.Bond[strings.ReplaceAll(f.Key.Value, "balance_slb", "balance-slb")] = option
		}
	}
	if mode := word(section.Get("mode")); mode.IsSet() {
		if mode.Value == "lacp" {
			mode.Value = "802.3ad"
		}
		e.Bond["mode"] = mode
	}
	if !e.Down {
		r.checkBondOptions(e, section.Get("options"))
		r.checkBondPorts(e, section)
	}
}

// checkBondOptions has what NMState refuses and NetworkManager would take.
func (r *reader) checkBondOptions(e *entry, options *source.Node) {
	miimon, _ := options.Get("miimon").Int()
	arpInterval, _ := options.Get("arp_interval").Int()
	if miimon > 0 && arpInterval > 0 {
		r.refuse(hostnet.BondOptions, e.Bond["miimon"].At,
			"the bond "+e.String()+" has both miimon and arp_interval above zero",
			"keep one of the two link monitors, and set the other to 0")
		// Which monitor is meant cannot be told, so the other options are not held against either.
		e.Unknown = true
	}
	if e.BondOption("mode") == "active-backup" && e.BondOption("fail_over_mac") == "active" && e.MAC.IsSet() {
		r.refuse(hostnet.BondOptions, e.MAC.At,
			"a bond with fail_over_mac: active takes its active port's address, and can have no mac-address",
			"remove one of the two")
	}
	if system := e.Bond["ad_actor_system"]; strings.HasPrefix(strings.ToUpper(system.Value), "01:00:5E") {
		r.refuse(hostnet.BondOptions, system.At, "ad_actor_system is a multicast address", "write a unicast address")
	}
}

func (r *reader) checkBondPorts(e *entry, section *source.Node) {
	configs := section.Field("ports-config")
	if !configs.Value.IsSet() || section.HasUnknown() {
		return
	}
	var listed, configured []string
	for _, port := range e.Ports {
		listed = append(listed, port.Value)
	}
	queues := map[int64]bool{}
	for _, port := range configs.Value.List() {
		configured = append(configured, port.Get("name").Str())
		queue, _ := port.Get("queue-id").Int()
		if queue != 0 && queues[queue] {
			r.refuse(hostnet.Conflict, port.Get("queue-id").Span(), "two ports of "+e.String()+" have one queue-id",
				"give each its own")
		}
		queues[queue] = true
	}
	slices.Sort(listed)
	slices.Sort(configured)
	if !slices.Equal(listed, configured) {
		r.refuse(hostnet.Conflict, configs.Key.Span(), "port and ports-config of "+e.String()+" name different ports",
			"name the same in both, or keep only ports-config")
	}
}
