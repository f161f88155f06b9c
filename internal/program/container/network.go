package container

import (
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// modeOf returns the mode that a value of --network gives, or "" for a network that is joined through a bridge.
func modeOf(network source.Word) string {
	mode, _, _ := strings.Cut(network.Value, ":")
	if !lists.Get("bridgeless-modes").Has(mode) {
		return ""
	}
	return mode
}

// checkNetworks judges podman's --network, and the options that depend on its mode.
func (k *checker) checkNetworks() {
	networks := k.Values("--network", "--net")
	if len(networks) == 0 {
		return
	}
	option := *k.Option("--network", "--net")
	for _, network := range networks {
		if hint := networkAdvice(network); hint != "" && IsPlain(network) {
			k.refusesValue(option, network, hint)
			return
		}
	}
	i := slices.IndexFunc(networks, func(w source.Word) bool { return modeOf(w) != "" })
	address := k.Option("--ip", "--ip6", "--mac-address")
	switch {
	case len(networks) == 1 && i == 0:
		k.checkMode(modeOf(networks[0]))
	case i >= 0:
		k.refuses(BadValue, networks[i], "the network mode "+say.Quote(modeOf(networks[i]))+" cannot be beside another network", "",
			"keep either it or the others")
	case len(networks) > 1 && address != nil:
		k.refuses(BadValue, address.place(), address.shown()+" does not say which of the networks it is for",
			"can only be set for a single network", "give it with the network, as in NAME:ip=ADDRESS or NAME:mac=ADDRESS")
	}
}

func networkAdvice(network source.Word) string {
	name, options, hasOptions := strings.Cut(network.Value, ":")
	switch mode := modeOf(network); {
	case mode == "container" || mode == "ns":
		return unless(options != "", "write container:NAME or ns:PATH")
	case mode != "":
		return ""
	case name == "service":
		return "write container:NAME, since service: is Compose's"
	case hasOptions && !isName(name), slices.ContainsFunc(strings.Split(name, ","), func(one string) bool { return !isName(one) }):
		return "write a mode or the name of one network, with a colon before any options"
	}
	return unless(allOptions(options, isNetworkOption),
		"write ip=ADDRESS with no prefix length, mac=ADDRESS or alias=NAME, with commas between them")
}

func isNetworkOption(key, value string) bool {
	switch key {
	case "ip", "ip6":
		return net.ParseIP(value) != nil
	case "mac":
		_, err := net.ParseMAC(value)
		return err == nil
	case "alias", "interface_name":
		return value != ""
	}
	// Any other goes to the network's driver.
	return true
}

// checkMode looks for the options that need a network of the container's own.
func (k *checker) checkMode(mode string) {
	refuse := func(o *Option, at source.Word) {
		k.refuses(BadValue, at, o.shown()+" conflicts with the network mode "+say.Quote(mode), "",
			"remove it, or give the container a network of its own")
	}
	excluded := []string{"--ip", "--ip6", "--mac-address", "--network-alias"}
	if k.Creates() && (mode == "none" || mode == "container") {
		excluded = append(excluded, "--dns", "--dns-option", "--dns-search")
	}
	if mode == "container" {
		excluded = append(excluded, "--add-host")
	}
	if o := k.Option(excluded...); o != nil {
		refuse(o, o.place())
	}
	for _, setting := range k.Values("--sysctl") {
		if mode == "host" && strings.HasPrefix(setting.Value, "net.") {
			refuse(k.Option("--sysctl"), setting)
			return
		}
	}
}

// StaticAddress is an address that a container or a pod asks for on a network.
type StaticAddress struct {
	source.Word
	IP      netip.Addr
	Network Object
}

// StaticAddresses returns those that are known and sound.
func (c *Command) StaticAddresses() (addresses []StaticAddress) {
	networks := c.Values("--network", "--net")
	for _, network := range networks {
		name, options, _ := network.Cut(":")
		var written []source.Word
		if len(networks) == 1 {
			written = c.Values("--ip", "--ip6")
		}
		for _, option := range split(options, ",") {
			if key, value, _ := option.Cut("="); key.Value == "ip" || key.Value == "ip6" {
				written = append(written, value)
			}
		}
		for _, word := range written {
			if ip, err := netip.ParseAddr(word.Value); err == nil && IsPlain(word) && !name.Unknown && modeOf(network) == "" {
				addresses = append(addresses, StaticAddress{word, ip, Object{Network, name}})
			}
		}
	}
	return addresses
}

// Subnets returns those of a network that the command makes, or nil unless all are known and sound.
func (c *Command) Subnets() (subnets []netip.Prefix) {
	for _, word := range c.Values("--subnet") {
		subnet, err := netip.ParsePrefix(word.Value)
		if err != nil || !IsPlain(word) || !c.Whole() {
			return nil
		}
		subnets = append(subnets, subnet)
	}
	return subnets
}

// checkNewNetwork judges podman network create.
func (k *checker) checkNewNetwork() {
	driverOptions := k.driverOptions()
	for _, o := range k.Options {
		switch value := o.Value.Value; {
		case !IsPlain(o.Value):
		case o.Name == "--subnet" && !fits("cidr", value):
			k.refusesValue(o, o.Value, "write "+wanted["cidr"])
		case o.Name == "--ip-range" && !fits("cidr", value) && !fits("ips", strings.Replace(value, "-", ",", 1)):
			k.refusesValue(o, o.Value, "write a subnet, or FIRST-LAST")
		case o.Name == "--dns" && !fits("ips", value):
			k.refusesValue(o, o.Value, "write one IP address for each, with no port")
		case o.Name == "--ipam-driver" && !lists.Get("ipam-drivers").Has(value):
			k.refusesValue(o, o.Value, choose(value, lists.Get("ipam-drivers")))
		case o.Name == "--driver":
			k.checkDriver(o)
		case o.Name == "--opt" && driverOptions != "":
			k.checkDriverOption(o, driverOptions)
		}
	}
	k.excludes(k.Switch("--disable-dns"), "--dns")
	if k.Value("--ipam-driver").Value == "dhcp" || k.Value("--ipam-driver").Value == "none" {
		k.excludes(k.Option("--ipam-driver"), "--subnet")
	}
	k.checkInSubnets("--gateway")
	k.checkInSubnets("--ip-range")
}

// checkDriver looks only for a near miss, since a plugin may have any name.
func (k *checker) checkDriver(o Option) {
	drivers := lists.Get("network-drivers")
	if meant, isNear := spelling.Nearest(o.Value.Value, drivers.All()); isNear && !drivers.Has(o.Value.Value) {
		k.refusesValue(o, o.Value, say.Correct(o.Value.Value, meant)).Doubt = fault.Unsure
	}
}

// driverOptions returns those of a new network's driver, or "" if they are not known.
func (k *checker) driverOptions() table.Words {
	switch driver := k.Option("--driver"); {
	case !k.Whole():
	case driver == nil || driver.Value.Value == "bridge":
		return lists.Get("bridge-options")
	case driver.Value.Value == "macvlan" || driver.Value.Value == "ipvlan":
		return lists.Get("vlan-options")
	}
	return ""
}

func (k *checker) checkDriverOption(o Option, known table.Words) {
	if key, _, _ := o.Value.Cut("="); !known.Has(key.Value) {
		// Releases add options.
		k.refuses(BadValue, key, say.Quote(key.Value)+" is not an option of the network's driver", "unsupported network option",
			choose(key.Value, known)).Doubt = fault.Unsure
	}
}

// checkInSubnets holds each value of an option against the subnet at the same place in its list.
func (k *checker) checkInSubnets(option string) {
	subnets := k.Subnets()
	for i, word := range k.Values(option) {
		first, _, _ := strings.Cut(strings.Replace(word.Value, "-", "/", 1), "/")
		ip, err := netip.ParseAddr(first)
		if err == nil && IsPlain(word) && i < len(subnets) && !subnets[i].Contains(ip) {
			k.refuses(BadValue, word, say.Quote(word.Value)+" is outside its subnet, "+subnets[i].String(), "not in subnet",
				"correct one of the two; several are paired in the order written")
		}
	}
}
