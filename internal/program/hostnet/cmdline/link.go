package cmdline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/program/hostnet/keyfile"
)

// controller reads NAME:PORTS, and for a bond :OPTIONS:MTU.
func (r *reader) controller(a argument) {
	name, ports := a.next(':'), a.next(':')
	if name.String() == "" {
		// NetworkManager chooses one.
		r.Unknown = true
		return
	}
	p := r.profile(a, name)
	p.Kind = hostnet.Kind(a.name)
	for port := range check.Items(ports, ",") {
		if strings.Contains(port.String(), "=") {
			r.drop(a, port, check.Show(port)+" stands among the ports", "NetworkManager does not set the option",
				"put a colon between the ports and the options")
			continue
		}
		r.profile(a, port).Controller = word(name)
		p.Ports = append(p.Ports, word(port))
	}
	if p.Kind == hostnet.Bond {
		if p.Bond == nil {
			p.Bond = hostnet.DefaultBond()
		}
		for option := range check.Items(a.next(':'), ",") {
			if wrong := keyfile.SetBondOption(p.Link, option); wrong != nil {
				r.drop(a, wrong.At, wrong.Message, ignoresField, wrong.Hint)
			}
		}
		r.mtu(a, p, a.next(':'), "is not an MTU")
	}
	r.dropRest(a)
}

func (r *reader) vlan(a argument) {
	const form = "write vlan=NAME:PARENT, with the id at the end of the name, as in vlan=eno1.20:eno1"
	name, parent := a.next(':'), a.next(':')
	if name.String() == "" || parent.String() == "" {
		r.drop(a, a.all, "vlan= needs both a name and a parent", "the VLAN is never made", form)
		r.Unknown = true
		return
	}
	p := r.profile(a, name)
	p.Kind, p.Parent = hostnet.VLAN, word(parent)
	id := name.Slice(len(strings.TrimRight(name.String(), "0123456789")), len(name.String()))
	if tag, err := strconv.Atoi(id.String()); err != nil || tag > hostnet.LargestVLAN+1 {
		r.drop(a, name, check.Show(name)+" does not end in a VLAN id up to 4094", "NetworkManager gives the VLAN the id 0", form)
	} else {
		p.VLAN = word(id)
	}
	r.dropRest(a)
}

// addParents gives each VLAN's parent a profile, with no address unless an ip= names it.
func (r *reader) addParents() {
	for _, p := range slices.Clone(r.profiles) {
		if p.Parent.IsSet() {
			if parent := r.profile(argument{all: p.At}, p.Parent.At); !parent.isStated {
				parent.setMethod("none")
			}
		}
	}
}
