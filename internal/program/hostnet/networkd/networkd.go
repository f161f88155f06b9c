// Package networkd reads systemd-networkd's .network and .netdev files into the model of a host's network.
package networkd

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/template"
)

// File is the lines of a file, and after them those of its drop-ins.
type File struct {
	*check.Reading
	Lines []systemd.Line
	// IsPartial is set when there may be further lines, or one was dropped.
	IsPartial bool
}

func wordOf(line *systemd.Line) hostnet.Word {
	if line == nil {
		return hostnet.Word{}
	}
	at := line.Value.Span()
	return hostnet.Word{Value: line.Value.Value, At: at, Unknown: line.Value.Value != "" && template.Within(at) > template.None}
}

func (f File) last(section, key string) hostnet.Word {
	return wordOf(check.LastAssignment(f.Lines, section, key))
}

// list returns the values of a key that may be repeated, and that an empty one clears.
func (f File) list(section, key string) (values []hostnet.Word) {
	for i, line := range f.Lines {
		switch {
		case line.Kind != systemd.Assignment || line.Section != section || line.Key != key:
		case line.Value.Value == "":
			values = nil
		default:
			values = append(values, wordOf(&f.Lines[i]))
		}
	}
	return values
}

// sections returns each section of a name that may be repeated, as a file of its own.
func (f File) sections(name string) (found []File) {
	for _, line := range f.Lines {
		switch {
		case line.Section != name:
		case line.Kind == systemd.Header:
			found = append(found, File{Reading: f.Reading})
		case len(found) > 0:
			found[len(found)-1].Lines = append(found[len(found)-1].Lines, line)
		}
	}
	return found
}

func isTrue(w hostnet.Word) bool {
	value, ok := systemd.ParseBool(w.Value)
	return ok && value
}

func (f File) newHost(link *hostnet.Link) *hostnet.Host {
	link.At, link.Manager, link.Unknown = f.End(), hostnet.Networkd, f.IsPartial
	link.File.Name = f.Name()
	return &hostnet.Host{At: f.Text.All(), Links: []*hostnet.Link{link}, Unknown: f.IsPartial || link.Name.Unknown}
}

// bondKeys are the options that count in some modes only, each before the kernel's name for it.
const bondKeys table.Words = "Mode=mode LACPTransmitRate=lacp_rate AdActorSystemPriority=ad_actor_sys_prio " +
	"AdUserPortKey=ad_user_port_key AdActorSystem=ad_actor_system PacketsPerSlave=packets_per_slave"

// NetDev returns the device that a .netdev file makes.
func (f File) NetDev() *hostnet.Host {
	link := &hostnet.Link{Name: f.last("NetDev", "Name"), Kind: hostnet.Kind(f.last("NetDev", "Kind").Value), Amends: true}
	link.File.IsNetDev = true
	host := f.newHost(link)
	switch link.Kind {
	case hostnet.VLAN:
		link.VLAN = f.last("VLAN", "Id")
		if !link.VLAN.IsSet() && !f.IsPartial {
			f.Refuses(check.Missing, f.End(), "the VLAN has no id", "add Id= under [VLAN]")
		}
	case hostnet.Bond:
		link.Bond = hostnet.DefaultBond()
		for pair := range bondKeys.All() {
			key, option, _ := strings.Cut(pair, "=")
			if value := f.last("Bond", key); value.IsSet() {
				link.Bond[option] = value
			}
		}
	case "veth", "vxcan":
		peer := *link
		peer.Name = f.last("Peer", "Name")
		host.Links = append(host.Links, &peer)
	}
	return host
}

const (
	controllerKeys table.Words = "VRF BatmanAdvanced Bridge Bond"
	stackedKeys    table.Words = "VLAN MACVLAN MACVTAP IPVLAN IPVTAP VXLAN Tunnel MACsec Xfrm IPoIB"
)

// Network returns what a .network file sets up, and records what systemd-networkd drops of it.
func (f File) Network() *hostnet.Host {
	link := &hostnet.Link{Down: isTrue(f.last("Link", "Unmanaged"))}
	f.match(link)
	host := f.newHost(link)
	for key := range controllerKeys.All() {
		if controller := f.last("Network", key); controller.IsSet() {
			link.Controller = controller
		}
	}
	for key := range stackedKeys.All() {
		link.File.Stacked = append(link.File.Stacked, f.list("Network", key)...)
	}
	host.Unknown = host.Unknown || slices.ContainsFunc(link.File.Stacked, func(w hostnet.Word) bool { return w.Unknown })
	if !link.Down {
		f.addressing(host, link)
	}
	return host
}

// match gives the link a name if the file is for just that one.
func (f File) match(link *hostnet.Link) {
	names := f.list("Match", "Name")
	var patterns []string
	isPlain := !f.IsPartial
	for _, name := range names {
		patterns = append(patterns, strings.Fields(name.Value)...)
		isPlain = isPlain && !name.Unknown && !strings.ContainsAny(name.Value, `!"'\`)
	}
	if len(patterns) == 1 && !strings.ContainsAny(patterns[0], "*?[!") {
		link.Name = names[0]
	} else {
		link.Aliases = patterns[:min(len(patterns), 1)]
	}
	isOther := func(line systemd.Line) bool {
		return line.Kind == systemd.Assignment && line.Section == "Match" && line.Key != "Name"
	}
	if isPlain && !slices.ContainsFunc(f.Lines, isOther) {
		link.File.Takes = patterns
	}
}
