package container

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Port is a value of --publish.
type Port struct {
	Word source.Word
	// Address is the host's. It is not valid for all of them.
	Address netip.Addr
	// Host starts at zero where the program picks a free port.
	Host, Container PortRange
	Protocol        string
}

// PortRange has both its ends.
type PortRange struct{ First, Last int }

// Overlaps reports whether two ports cannot both be published.
func (p Port) Overlaps(other Port) bool {
	sameAddress := !p.Address.IsValid() || !other.Address.IsValid() || p.Address == other.Address
	return sameAddress && p.Protocol == other.Protocol && p.Host.First > 0 && other.Host.First > 0 &&
		p.Host.First <= other.Host.Last && other.Host.First <= p.Host.Last
}

// Ports returns those that a container or a pod publishes, where they are known and sound.
func (c *Command) Ports() (ports []Port) {
	if c.dropsPorts() {
		return nil
	}
	for _, value := range c.Values("--publish") {
		port, problem := c.Tool.parsePort(value)
		if problem == "" && IsPlain(value) {
			ports = append(ports, port)
		}
	}
	return ports
}

func (c *Command) dropsPorts() bool {
	for _, network := range c.Values("--network", "--net") {
		if mode, _, _ := strings.Cut(network.Value, ":"); lists.Get("portless-modes").Has(mode) {
			return true
		}
	}
	return false
}

// parsePort reads [[ADDRESS:][HOST]:]CONTAINER[/PROTOCOL], or says what is wrong with it.
func (t Tool) parsePort(word source.Word) (p Port, problem string) {
	text, protocol, hasProtocol := strings.Cut(word.Value, "/")
	p = Port{Word: word, Protocol: cmp.Or(strings.ToLower(protocol), "tcp")}
	if !lists.Get("protocols").Has(p.Protocol) || hasProtocol && protocol == "" && t == Podman {
		return p, "its protocol is not tcp, udp or sctp"
	}
	text, inner := cutLast(text)
	address, outer := cutLast(text)
	if address != "" {
		if t == Podman && strings.Contains(address, ":") && !strings.HasPrefix(address, "[") {
			return p, "it has too many parts, or an IPv6 address that is not in brackets"
		}
		parsed, err := netip.ParseAddr(strings.Trim(address, "[]"))
		if err != nil {
			return p, say.Quote(address) + " is not an IP address"
		}
		if parsed != netip.IPv4Unspecified() {
			p.Address = parsed
		}
	}
	p.Container, problem = t.parseRange(inner)
	if problem != "" || outer == "" {
		return p, problem
	}
	p.Host, problem = t.parseRange(outer)
	switch {
	case problem != "":
	case t == Docker && p.Container.First == p.Container.Last && p.Host.First < p.Host.Last:
		// It picks one of them.
		p.Host = PortRange{}
	case p.Host.Last-p.Host.First != p.Container.Last-p.Container.First:
		problem = "its two ranges differ in length"
	}
	return p, problem
}

func cutLast(text string) (before, last string) {
	colon := strings.LastIndexByte(text, ':')
	return text[:max(colon, 0)], text[colon+1:]
}

func (t Tool) parseRange(text string) (r PortRange, problem string) {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		last = first
	}
	from, firstErr := strconv.ParseUint(first, 10, 16)
	to, lastErr := strconv.ParseUint(last, 10, 16)
	switch {
	case firstErr != nil || lastErr != nil || from == 0 && t == Podman:
		return r, say.Quote(text) + " is not a port from 1 to 65535"
	case to < from || isRange && to == from && t == Podman:
		return r, "the range " + text + " does not rise"
	}
	return PortRange{int(from), int(to)}, ""
}

func (k *checker) checkPorts() {
	for _, value := range k.Values("--publish") {
		_, problem := k.Tool.parsePort(value)
		// docker also takes published=80,target=80.
		if problem != "" && IsPlain(value) && (k.Tool == Podman || !strings.Contains(value.Value, "=")) {
			k.refuses(BadValue, value, say.Quote(value.Value)+" cannot be published: "+problem, "",
				"write [ADDRESS:]HOST:CONTAINER[/udp], one mapping at a time")
		}
	}
}

func (k *checker) checkPublishing() {
	published := k.Values("--publish")
	if len(published) == 0 {
		return
	}
	if k.joinedPod() != nil && k.Option("--network") == nil {
		// A pod may be made not to share its network.
		k.refuses(BadValue, published[0], "a container in a pod cannot publish ports",
			"published or exposed ports must be defined when the pod is created", "publish them on the pod").Doubt = fault.Unsure
	}
	if !k.dropsPorts() {
		return
	}
	network := k.Option("--network", "--net").Value.Value
	f := fault.Fault{
		Code:    BadValue,
		Outcome: fault.Harmless,
		At:      published[0].Span(),
		Message: "no port is published with the network " + say.Quote(network),
		Effect:  string(k.Tool) + " discards the mapping",
		Hint:    "remove the ports, or give the container a network of its own",
	}
	for _, value := range published {
		port, problem := k.Tool.parsePort(value)
		if problem == "" && port.Host.First > 0 && port.Host != port.Container {
			f.Outcome, f.At = fault.Unintended, value.Span()
			break
		}
	}
	k.faults = append(k.faults, f)
}
