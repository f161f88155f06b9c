package hostnet

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

//go:embed bond.tsv
var bondTable string

// BondOption is a row of bond.tsv, which describes the fields.
type BondOption struct {
	Type, Default string
	Least, Most   int64
	Values, Modes []string
}

// BondOptionsByName are the options that NetworkManager hands to the kernel.
var BondOptionsByName = sync.OnceValue(func() map[string]BondOption {
	options := map[string]BondOption{}
	for row := range table.Rows(bondTable) {
		option := BondOption{Type: row.Get("type"), Default: row.Get("default"), Values: row.List("values"), Modes: row.List("modes")}
		if option.Type == "int" {
			option.Least = table.Must(strconv.ParseInt(row.Get("least"), 10, 64))
			option.Most = table.Must(strconv.ParseInt(row.Get("most"), 10, 64))
		}
		options[row.Get("option")] = option
	}
	return options
})

// DefaultBond returns the options of a bond that is given none.
func DefaultBond() map[string]Word {
	return map[string]Word{"mode": {Value: BondOptionsByName()["mode"].Default}}
}

// BondOption returns an option's value, by its name if it is written as a number, or "" if it is not known.
func (l *Link) BondOption(name string) string {
	given := l.Bond[name]
	if !given.IsKnown() {
		return ""
	}
	values := BondOptionsByName()[name].Values
	if index, err := strconv.Atoi(given.Value); err == nil && index >= 0 && index < len(values) {
		return values[index]
	}
	return given.Value
}

// bondCheck holds one bond's options against its mode and each other, by NetworkManager's rules.
type bondCheck struct {
	*Link
	mode   string
	faults []fault.Fault
}

// BondMisfits returns the options of a bond that do not fit its mode or each other.
func (l *Link) BondMisfits() []fault.Fault {
	if len(l.Bond) == 0 || l.Unknown {
		return nil
	}
	c := bondCheck{Link: l, mode: l.BondOption("mode")}
	if slices.Contains(BondOptionsByName()["mode"].Values, c.mode) {
		c.checkMode()
	}
	fails := func(f fault.Fault) bool { return f.Outcome == fault.Fails }
	if !slices.ContainsFunc(c.faults, fails) {
		c.checkMonitors()
	}
	if slices.ContainsFunc(c.faults, fails) {
		// What a refused profile would drop is of no account.
		return slices.DeleteFunc(c.faults, func(f fault.Fault) bool { return !fails(f) })
	}
	return c.faults
}

func (c *bondCheck) isOn(option string) bool {
	number, _ := strconv.Atoi(c.BondOption(option))
	return number > 0
}

// isOff reports whether a monitor is surely off.
func (c *bondCheck) isOff(option string) bool {
	given := c.Bond[option]
	return given.IsKnown() && !c.isOn(option) || !given.IsSet() && !c.Amends && BondOptionsByName()[option].Default == "0"
}

func (c *bondCheck) ignored(option, message, hint string) *fault.Fault {
	c.faults = append(c.faults, fault.Fault{
		Code:    BondOptions,
		At:      c.Bond[option].At,
		Outcome: fault.Unintended,
		Message: message,
		Effect:  c.String() + " runs without " + option,
		Hint:    hint,
	})
	return &c.faults[len(c.faults)-1]
}

func (c *bondCheck) refused(option, message, hint string) {
	f := c.ignored(option, message, hint)
	if c.Manager == NetworkManager {
		f.Outcome = fault.Fails
		f.Effect = "NetworkManager refuses the profile, and " + c.String() + " does not come up"
	}
}

func (c *bondCheck) checkMode() {
	isAdaptive := c.mode == "balance-tlb" || c.mode == "balance-alb"
	for _, name := range slices.Sorted(maps.Keys(c.Bond)) {
		option, value := BondOptionsByName()[name], c.BondOption(name)
		isIdle := value == "" || value == option.Default && name != "lacp_active" && name != "arp_missed_max"
		if len(option.Modes) == 0 || slices.Contains(option.Modes, c.mode) || isIdle {
			continue
		}
		message := name + " does not go with the bond mode " + c.mode
		hint := "remove it, or use the mode " + say.Or(option.Modes)
		switch {
		case name == "primary", name == "lacp_rate", name == "lacp_active", name == "balance-slb":
			c.refused(name, message, hint)
		case (name == "arp_interval" || name == "arp_missed_max") && isAdaptive && c.isOn(name):
			c.refused(name, message, hint)
		case name != "arp_ip_target" && name != "arp_missed_max":
			c.ignored(name, message, hint)
		}
	}
	if policy := c.BondOption("xmit_hash_policy"); c.isOn("balance-slb") && policy != "" && policy != "vlan+srcmac" {
		c.refused("xmit_hash_policy", "balance-slb does not go with the xmit_hash_policy "+policy, "write vlan+srcmac")
	}
}

func (c *bondCheck) checkMonitors() {
	for _, delay := range [...]string{"updelay", "downdelay", "peer_notif_delay"} {
		if c.isOn(delay) && c.isOff("miimon") {
			c.refused(delay, delay+" needs miimon, which is 0", "set miimon, such as to 100, or remove "+delay)
		}
	}
	hasTarget := false
	for _, target := range [...]string{"arp_ip_target", "ns_ip6_target"} {
		hasTarget = hasTarget || c.Bond[target].IsSet()
		if c.Bond[target].IsSet() && c.isOff("arp_interval") {
			c.refused(target, target+" needs an arp_interval above zero", "set arp_interval, or remove "+target)
		}
	}
	if c.mode == "802.3ad" && c.Bond["ns_ip6_target"].IsSet() && c.isOn("arp_interval") {
		c.refused("ns_ip6_target", "ns_ip6_target needs an arp_interval, which the mode 802.3ad cannot have",
			"remove both, and use miimon")
	}
	if c.isOn("arp_interval") && !hasTarget && !c.Amends {
		c.refused("arp_interval", "arp_interval needs an arp_ip_target",
			"add the addresses to probe as arp_ip_target, or use miimon")
	}
	if a, b := c.BondOption("num_grat_arp"), c.BondOption("num_unsol_na"); a != "" && b != "" && a != b {
		c.refused("num_unsol_na", "num_grat_arp and num_unsol_na are one setting, and have two values", "keep one of them")
	}
	c.checkNotifyDelay()
}

func (c *bondCheck) checkNotifyDelay() {
	delay, _ := strconv.Atoi(c.BondOption("peer_notif_delay"))
	interval, _ := strconv.Atoi(BondOptionsByName()["miimon"].Default)
	if c.Bond["miimon"].IsSet() || c.Amends {
		interval, _ = strconv.Atoi(c.BondOption("miimon"))
	}
	if interval > 0 && delay%interval != 0 && c.isOff("arp_interval") {
		c.refused("peer_notif_delay", "peer_notif_delay is not a multiple of miimon",
			"make it a multiple of "+strconv.Itoa(interval))
	}
}
