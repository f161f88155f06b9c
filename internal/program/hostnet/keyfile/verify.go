package keyfile

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// verify looks for what makes libnm refuse the profile, once it has filled in what it can.
func (p *profile) verify() {
	p.findKind()
	p.verifyConnection()
	p.verifyPort()
	for _, s := range p.order {
		p.verifyRequired(s)
		if family, isIP := familyOf(s.name); isIP {
			p.verifyIP(s, family)
		} else if verify := verifiers[s.name]; verify != nil {
			verify(p, s)
		}
	}
}

// typeAt is the place to blame for what a profile of its type lacks.
func (p *profile) typeAt() source.Span { return p.get("connection", "type").At.Trim().Or(p.End()) }

// findKind takes the type from its key, or else from the only section that is a type's.
func (p *profile) findKind() {
	given := p.get("connection", "type")
	types := known().properties[name{"connection", "type"}].values
	p.kind = fullName(given.Value)
	switch {
	case p.kind == "ovs-interface" && p.settings[p.kind] == nil && p.settings["ovs-patch"] == nil && p.settings["ovs-dpdk"] == nil:
		p.lacks(name{setting: p.kind}, p.typeAt(), "a profile of type ovs-interface needs an [ovs-interface] section",
			"add one, with type=internal")
	case types.Has(p.kind) && p.settings[p.kind] == nil:
		p.addSetting(p.kind, source.Span{})
	case !given.exists():
		var candidates []string
		for _, s := range p.order {
			if types.Has(s.name) && s.name != "pppoe" {
				candidates = append(candidates, s.name)
			}
		}
		if len(candidates) == 1 && candidates[0] != "ovs-interface" {
			p.kind = candidates[0]
			return
		}
		p.lacks(name{"connection", "type"}, p.End(), "connection.type is missing",
			"add type=ethernet or the like to [connection]")
	}
}

// interfaceName may also stand in the section of the profile's type, where old versions wrote it.
func (p *profile) interfaceName() value {
	return p.get("connection", "interface-name").or(p.get(p.kind, "interface-name"))
}

func (p *profile) verifyConnection() {
	s := p.settings["connection"]
	if s == nil {
		s = &setting{name: "connection"}
	}
	if id := s.get("id"); id.is("") {
		p.refuseValue(s, id, "give the profile a name, or remove the line")
	}
	if uuid := s.get("uuid"); uuid.exists() && !isUUID(uuid.Value) {
		p.refuseValue(s, uuid, "write the output of uuidgen, or remove the line")
	}
	if device := p.interfaceName(); device.exists() && !p.isValidName(device.Value) {
		p.refuseValue(s, device, "write at most 15 characters, with no space, slash or colon")
	}
	for _, item := range s.get("permissions").items() {
		user, isUser := strings.CutPrefix(item.String(), "user:")
		if user, rest, _ := strings.Cut(user, ":"); !isUser || user == "" || rest != "" {
			p.refuseValue(s, s.get("permissions"), "write user:NAME for each user, with semicolons between them")
			break
		}
	}
	addresses, timeout := s.get("ip-ping-addresses"), s.get("ip-ping-timeout")
	if addresses.IsSet() != (timeout.number != 0) && !timeout.Unknown {
		p.conflict(addresses.or(timeout), "ip-ping-addresses and ip-ping-timeout need each other", "set both, or neither")
	}
}

// isValidName allows any length for what only Open vSwitch knows by that name.
func (p *profile) isValidName(device string) bool {
	isVirtual := p.get("ovs-interface", "type").is("patch", "dpdk") || p.settings["ovs-patch"] != nil || p.settings["ovs-dpdk"] != nil
	if p.kind == "ovs-bridge" || p.kind == "ovs-port" || isVirtual && p.kind == "ovs-interface" || p.get("connection", "type").Unknown {
		return device != "" && !strings.ContainsAny(device, "\\/ \t")
	}
	return hostnet.IsValidName(device)
}

// portSections are the settings that only a port has, with the port-type of each.
var portSections = map[string]string{
	"bond-port": "bond", "bridge-port": "bridge", "team-port": "team", "ovs-port": "ovs-bridge", "ovs-interface": "ovs-port",
}

func (p *profile) verifyPort() {
	given := p.get("connection", "slave-type").or(p.get("connection", "port-type"))
	controller := p.controller()
	p.portType = given.Value
	var implied []string
	for _, s := range p.order {
		wanted := portSections[s.name]
		switch {
		case wanted == "":
			continue
		case given.IsKnown() && given.Value != wanted:
			p.conflict(given, "a profile with "+s.name+" settings needs the port-type "+wanted,
				"write "+wanted+", and name such a controller")
		case strings.HasPrefix(s.name, "ovs-") && !controller.exists():
			p.lacksController("a profile with " + s.name + " settings needs a controller")
		}
		// A section that only the type brings comes too late for libnm to go by it.
		if !s.at.IsZero() {
			implied = append(implied, wanted)
		}
	}
	switch {
	case given.exists() && !controller.exists():
		p.lacksController("the profile has a slave-type or port-type, and no master or controller")
	case controller.exists() && (p.kind == "ovs-bridge" || p.kind == "loopback"):
		p.conflict(controller, "a profile of type "+p.kind+" cannot have a controller", "remove it")
	case controller.exists() && !given.exists() && len(implied) == 1:
		p.portType = implied[0]
	case controller.exists() && !given.exists():
		const reason = "the profile has a master or controller, and no slave-type or port-type"
		if !p.isRefused && !p.blame(name{"connection", "slave-type"}, reason) {
			p.lacks(name{"connection", "port-type"}, controller.key, reason,
				"add slave-type=bond or the like, which every version takes")
		}
	}
}

func (p *profile) lacksController(reason string) {
	if !p.isRefused && !p.blame(name{"connection", "master"}, reason) {
		p.lacks(name{"connection", "controller"}, p.typeAt(), reason, "add master=NAME to [connection]")
	}
}

func (p *profile) verifyRequired(s *setting) {
	if lists.Get("named-types").Has(s.name) && !p.interfaceName().exists() {
		p.lacks(name{"connection", "interface-name"}, p.typeAt(),
			"a profile of type "+s.name+" needs connection.interface-name",
			"add interface-name to [connection]")
	}
	if lists.Get("stacked-types").Has(s.name) {
		p.verifyParent(s)
	}
	for required := range lists.Get("required-keys").All() {
		if key, isOwn := strings.CutPrefix(required, s.name+"."); isOwn {
			p.require(s, key, "")
		}
	}
}

// require refuses the profile if a setting lacks a key. The condition ends the message.
func (p *profile) require(s *setting, key, condition string) {
	if s.get(key).exists() {
		return
	}
	hint := "add " + key + " to [" + s.name + "]"
	if choices := known().properties[name{s.name, key}].values; choices != "" && !strings.ContainsAny(string(choices), ".=") {
		hint += ": " + say.Or(strings.Fields(string(choices)))
	}
	p.lacks(name{s.name, key}, s.at.Or(p.typeAt()), s.name+"."+key+" is missing"+condition, hint)
}

func (p *profile) verifyParent(s *setting) {
	parent := s.get("parent")
	switch {
	case parent.exists() && !isUUID(parent.Value) && !hostnet.IsValidName(parent.Value):
		p.refuseValue(s, parent, "write the name of an interface, or the UUID of a profile")
	case !parent.exists() && lists.Get("parented-types").Has(s.name) && !p.get(wired, "mac-address").exists():
		reason := "a profile of type " + s.name + " needs " + s.name + ".parent"
		if !p.isRefused && !p.blame(name{wired, "mac-address"}, reason) {
			p.lacks(name{s.name, "parent"}, p.typeAt(), reason, "add parent to ["+s.name+"]")
		}
	}
}

// verifyBond asks the model, which has libnm's rules for a bond's options however they are written.
func (p *profile) verifyBond() {
	link := hostnet.Link{Name: p.interfaceName().Word, Bond: p.bondOptions()}
	for _, f := range link.BondMisfits() {
		if f.Outcome != fault.Fails {
			// The model says these again, with the rest of the node's network.
			continue
		}
		for _, option := range [...]string{"mode", "arp_ip_target", "arp_interval"} {
			if _, isLost := p.lost[name{"bond", option}]; isLost && p.blame(name{"bond", option}, f.Message) {
				return
			}
		}
		p.refuse(f.Code, f.At, f.Message, f.Hint)
	}
}

// checkNormalized looks for what libnm takes out of a profile without a word, to make it valid.
func (p *profile) checkNormalized() {
	for _, s := range p.order {
		_, isIP := familyOf(s.name)
		switch speed, duplex := s.get("speed"), s.get("duplex"); {
		case isIP && !p.hasIP() && (s.ip.hasAddress || s.ip.hasRoute || s.ip.hasServer):
			p.Skips(check.NoEffect, s.at, "a port has no ["+s.name+"] of its own",
				"move the settings to the profile of its controller")
		case s.name == "ipv4" && s.get("method").is("shared") && len(s.ip.addresses) > 1:
			p.Skips(check.NoEffect, s.ip.addresses[1].At, "ipv4.method=shared has only one address",
				"remove this one, or write manual")
			s.ip.addresses = s.ip.addresses[:1]
		case isIP && s.ip.gateway.exists() && s.get("never-default").is("true"):
			f := p.Skips(check.NoEffect, s.ip.gateway.At, "there is a gateway, and never-default is true",
				"remove one of the two")
			f.Outcome = fault.Harmless
		case s.name == wired && (speed.number != 0) != duplex.exists() && !speed.Unknown && len(p.lost) == 0:
			f := p.Skips(check.NoEffect, duplex.or(speed).key, "speed and duplex count only together", "set both, or neither")
			if duplex.is("full") {
				// Old versions wrote this into every profile.
				f.Outcome = fault.Harmless
			}
		case s.name == "vlan" && !s.get("id").exists() && len(p.lost) == 0:
			p.Suspects(check.Missing, s.at.Or(p.typeAt()), "vlan.id is missing", "the VLAN gets the id 0, whatever its name",
				"add id to [vlan]")
		}
		for key := range lists.Get("device-keys").All() {
			if v := s.get(key); check.IsQuoted(v.Value) {
				f := p.Suspects(check.BadValue, v.At, "the quotes are a part of the value of "+key,
					"the profile matches no device", "remove the quotes")
				f.Fix = check.Replace(v.At, v.Value[1:len(v.Value)-1])
				p.hasHoles = true
			}
		}
	}
}

// hasIP is false for a port, whose addresses belong on its controller.
func (p *profile) hasIP() bool {
	return !p.controller().exists() || p.kind == "ovs-interface" || p.portType == "vrf"
}
