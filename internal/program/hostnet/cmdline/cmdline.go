// Package cmdline reads the kernel arguments that set up a network, as NetworkManager's nm-initrd-generator does.
package cmdline

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const names table.Words = "ip bond team bridge vlan nameserver rd.route ifname bootdev"

// Read returns the network that the items of a list of kernel arguments set up, or nil if they set up none.
// They are complete if the kernel gets no others that do.
func Read(items []*source.Node, complete bool) *hostnet.Host {
	if !slices.ContainsFunc(items, hasArgument) {
		return nil
	}
	r := &reader{Host: &hostnet.Host{Amends: true}, byName: map[string]*profile{}, isComplete: complete}
	var later []argument
	for _, item := range items {
		if item.Unknown || !item.Is(source.String) {
			r.Unknown = true
			continue
		}
		for _, word := range check.Split(item.Text().All(), `"`) {
			name, value, _ := check.Cut(word, "=")
			a := argument{name: name.String(), rest: value, all: word}
			switch {
			case !names.Has(a.name) || value.String() == "":
			case strings.ContainsAny(word.String(), `$"'`) || template.Within(word) > template.None:
				// GRUB expands a $ of its own.
				r.Unknown = true
			case a.name == "rd.route" || a.name == "nameserver":
				later = append(later, a)
			default:
				r.read(a)
			}
		}
	}
	r.addParents()
	for _, a := range later {
		r.read(a)
	}
	r.finish()
	return r.Host
}

func hasArgument(item *source.Node) bool {
	for word := range strings.FieldsSeq(item.Str()) {
		if name, _, _ := strings.Cut(word, "="); names.Has(name) {
			return true
		}
	}
	return false
}

type reader struct {
	*hostnet.Host
	isComplete bool
	profiles   []*profile
	// byName has the profile for any device under "".
	byName  map[string]*profile
	bootdev *profile
	// blamed is the last argument that had a fault.
	blamed source.Span
}

// profile is what the arguments say of one device.
type profile struct {
	*hostnet.Link
	// isStated is set if an ip= names it.
	isStated bool
	gateways [len(hostnet.Families)]hostnet.Route
	routes   []hostnet.Route
	servers  []hostnet.NameServer
	// refusal is why NetworkManager will not take it, if that is known before the end.
	refusal *fault.Fault
}

// argument is one word of the command line, of whose value rest is not yet read.
type argument struct {
	name      string
	all, rest source.Span
}

// next cuts off a field, which may be in brackets.
func (a *argument) next(separator byte) source.Span {
	text, start, end := a.rest.String(), 0, 0
	if strings.HasPrefix(text, "[") {
		start, end = 1, strings.IndexByte(text+"]", ']')
	}
	stop := len(text)
	if i := strings.IndexByte(text[end:], separator); i >= 0 {
		stop = end + i
	}
	field := a.rest.Slice(start, cmp.Or(end, stop))
	a.rest = a.rest.Slice(min(stop+1, len(text)), len(text))
	return field
}

func (r *reader) read(a argument) {
	switch a.name {
	case "ip":
		r.ip(a)
	case "bond", "team", "bridge":
		r.controller(a)
	case "vlan":
		r.vlan(a)
	case "rd.route":
		r.route(a)
	case "nameserver":
		r.nameServer(a)
	case "ifname":
		r.Hardware = append(r.Hardware, a.next(':').String())
	case "bootdev":
		r.bootdev = r.profile(a, a.rest)
	}
}

// drop records an argument's first fault. One field out of place makes those after it wrong too.
func (r *reader) drop(a argument, at source.Span, message, effect, hint string) {
	if r.blamed != a.all {
		r.blamed = a.all
		r.Faults = append(r.Faults, fault.Fault{
			Code: check.BadValue, At: at, Outcome: fault.Unintended, Message: message, Effect: effect, Hint: hint,
		})
	}
}

const (
	ignoresField    = "NetworkManager ignores it"
	ignoresArgument = "NetworkManager ignores the whole argument"
)

func (r *reader) dropRest(a argument) {
	if a.rest.String() != "" {
		r.drop(a, a.rest, check.Show(a.rest)+" is more than "+a.name+"= takes", ignoresField, "remove it")
	}
}

func word(s source.Span) hostnet.Word { return hostnet.Word{Value: s.String(), At: s} }

// profile returns that of a name or a MAC address, and makes it if it is new.
func (r *reader) profile(a argument, name source.Span) *profile {
	key := name.String()
	if r.byName[key] != nil {
		return r.byName[key]
	}
	p := &profile{Link: &hostnet.Link{At: a.all, Kind: hostnet.Ethernet, Name: word(name)}}
	if _, err := net.ParseMAC(key); err == nil && !hostnet.IsValidName(key) {
		p.Name, p.MAC, p.ByHardware = hostnet.Word{}, word(name), true
	} else if key != "" && !hostnet.IsValidName(key) {
		r.drop(a, name, check.Show(name)+" is not a valid name of an interface",
			"NetworkManager gives the settings to another profile", "write at most 15 characters, with no space, slash or colon")
		p.Name.Unknown, p.Unknown, r.Unknown = true, true, true
	}
	for _, family := range hostnet.Families {
		p.IP[family] = hostnet.IP{At: a.all, Method: hostnet.Dynamic}
	}
	r.byName[key] = p
	r.profiles = append(r.profiles, p)
	return p
}

func (r *reader) route(a argument) {
	const form = "write rd.route=NETWORK/LENGTH:GATEWAY:INTERFACE, with each IPv6 part in brackets"
	network, gateway, device := a.next(':'), a.next(':'), a.next(':')
	p := r.bootdev
	if i := slices.IndexFunc(r.profiles, func(p *profile) bool { return !p.Controller.IsSet() }); p == nil && i >= 0 {
		p = r.profiles[i]
	}
	route := hostnet.Route{At: network}
	var isNetwork, isGateway bool
	route.To, _, isNetwork = hostnet.ParsePrefix(network.String())
	route.Gateway, isGateway = hostnet.ParseAddress(gateway.String())
	switch {
	case network.String() != "" && !isNetwork:
		r.drop(a, network, check.Show(network)+" is not a network", ignoresArgument, form)
	case gateway.String() != "" && (!isGateway || isNetwork && route.Gateway.Is4() != route.To.Addr().Is4()):
		r.drop(a, gateway, check.Show(gateway)+" is not a gateway of the route's family", ignoresArgument, form)
	}
	isDropped := r.blamed == a.all
	if p == nil || device.String() != "" {
		p = r.profile(a, device)
	}
	if isGateway {
		route.GatewayAt = gateway
	}
	if isNetwork && !isDropped {
		// Without an interface it goes to the first profile, which may not be the first here.
		route.Link, route.OnLink = p.Link, device.String() == "" && !r.isComplete
		p.routes = append(p.routes, route)
	}
}

func (r *reader) nameServer(a argument) {
	field := a.next(0)
	if address, ok := hostnet.ParseAddress(field.String()); ok {
		r.NameServers = append(r.NameServers, hostnet.NameServer{At: field, IP: address})
		return
	}
	r.drop(a, field, check.Show(field)+" is not the address of a DNS server", ignoresField, "write one nameserver= for each address")
}

// finish gives the host each profile that NetworkManager takes.
func (r *reader) finish() {
	var made []string
	for name, p := range r.byName {
		if p.Kind != hostnet.Ethernet {
			made = append(made, name)
		}
	}
	devices := spelling.NewIndex(slices.Values(made))
	for _, p := range r.profiles {
		r.Links = append(r.Links, p.Link)
		r.checkDevice(p, devices)
		p.verifyIP()
		if p.Controller.IsSet() && p.refusal == nil {
			r.dropAddresses(p)
		}
		if p.refusal != nil {
			p.Down = true
			r.refuse(p)
			continue
		}
		r.Routes = append(r.Routes, p.routes...)
		r.NameServers = append(r.NameServers, p.servers...)
		for _, route := range p.gateways {
			if route.Gateway.IsValid() {
				r.Routes = append(r.Routes, route)
			}
		}
	}
}

func (p *profile) refuse(code fault.Code, at source.Span, message, hint string) {
	if p.refusal == nil {
		p.refusal = &fault.Fault{Code: code, At: at, Outcome: fault.Fails, Message: message, Hint: hint}
	}
}

// refuse blames a field that was dropped from the same argument, if there is one, since that is the cause.
func (r *reader) refuse(p *profile) {
	f := p.refusal
	f.Effect = "NetworkManager refuses the profile, and " + p.String() + " does not come up"
	if r.Unknown || p.Unknown {
		f.Doubt = fault.Unsure
	}
	for i, cause := range r.Faults {
		if cause.At.Text == p.At.Text && p.At.Start <= cause.At.Start && cause.At.End <= p.At.End && cause.Outcome < fault.Fails {
			r.Faults[i].Outcome, r.Faults[i].Effect, r.Faults[i].Doubt = f.Outcome, f.Effect, f.Doubt
			return
		}
	}
	r.Faults = append(r.Faults, *f)
}

// checkDevice looks for a name that only a bond, a bridge or a VLAN would have, and that no argument makes.
func (r *reader) checkDevice(p *profile, made *spelling.Index) {
	name := p.Name.Value
	if p.Kind != hostnet.Ethernet || r.Unknown || !hostnet.IsVirtualName(name) || slices.Contains(r.Hardware, name) {
		return
	}
	f := fault.Fault{
		Code: hostnet.AbsentLink, At: p.Name.At, Outcome: fault.Unintended,
		Message: "no bond=, bridge= or vlan= makes " + say.Name(name),
		Effect:  "NetworkManager waits for an Ethernet device of that name",
		Hint:    "add the argument that makes it, or correct the name",
	}
	if meant, isNear := made.Nearest(name, nil); isNear {
		f.Hint = say.DidYouMean(meant)
	} else if !r.isComplete {
		f.Doubt = fault.Unlikely
	}
	r.Faults = append(r.Faults, f)
}
