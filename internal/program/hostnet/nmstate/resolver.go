package nmstate

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (r *reader) readResolver(resolver source.Field) {
	r.checkOnlyRunning(resolver)
	config := resolver.Value.Get("config")
	for _, server := range config.Get("server").List() {
		if !isKnown(server) {
			continue
		}
		address, err := netip.ParseAddr(server.Value)
		if err != nil {
			r.refuse(check.BadValue, server.Span(), say.Quote(server.Value)+" is not the IP address of a DNS server",
				"write one bare address in each item")
			r.host.Unknown = true
			continue
		}
		r.host.NameServers = append(r.host.NameServers, hostnet.NameServer{At: server.Span(), IP: address})
	}
	for _, option := range config.Get("options").List() {
		r.checkResolverOption(option)
	}
	if r.Use == Install && !r.host.Unknown {
		r.checkServersHaveLinks()
	}
}

func (r *reader) checkResolverOption(option *source.Node) {
	name, _, hasValue := strings.Cut(option.Value, ":")
	known := lists.Get("resolver-flags")
	if hasValue {
		known = lists.Get("resolver-numbers")
	}
	if isKnown(option) && !known.Has(name) {
		r.unsupported(option.Span(), say.Quote(option.Value)+" is not an option of the resolver",
			say.Nearest(name, known.All(), "write an option of resolv.conf, such as rotate or ndots:2"))
	}
}

// checkServersHaveLinks is for nmstatectl gc, which writes each family's servers into the keyfile of a link that has it.
func (r *reader) checkServersHaveLinks() {
	var has [len(hostnet.Families)]bool
	for _, family := range hostnet.Families {
		has[family] = slices.ContainsFunc(r.host.Links, func(link *hostnet.Link) bool { return link.IP[family].Method != hostnet.Off })
	}
	changes := 0
	for i, server := range r.host.NameServers {
		family := hostnet.FamilyOf(server.IP)
		if !has[family] {
			r.refuse(hostnet.FamilyOff, server.At,
				"the DNS server "+server.IP.String()+" is "+family.String()+", which no interface has",
				"remove the server, or give an interface an "+family.String()+" address")
			return
		}
		if i > 0 && family != hostnet.FamilyOf(r.host.NameServers[i-1].IP) {
			changes++
		}
		if changes > 1 {
			r.unsupported(server.At, "the DNS servers go back and forth between IPv4 and IPv6",
				"list those of each family together")
			return
		}
	}
}
