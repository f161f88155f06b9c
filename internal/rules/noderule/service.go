package noderule

import (
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file has the rules on a unit that gets in the way of a service of the OS.

const syncsOnce = oneshotApp + "ExecStart=/usr/sbin/chronyd -q\n"

var secondDaemon = &rule.Rule{
	ID:       "node/second-daemon",
	Severity: fault.Warning,
	Needs:    rule.NeedsOS,
	Summary:  "A unit runs a daemon that the OS already starts",
	Explanation: `Two copies want the same PID file or socket, and whichever comes second fails. Change the OS's own service with a
drop-in. For a run that ends by itself, as chronyd -q does, order the unit before that service.`,
	Bad:  syncsOnce,
	Good: syncsOnce + "[Unit]\nBefore=chronyd.service",
	Check: forSteps(func(p *rule.Pass, s step) {
		if !s.IsSure() {
			return
		}
		program := s.Name()
		i := slices.IndexFunc(stock.Services(), func(service stock.Service) bool { return service.Daemon == program })
		if i < 0 || s.Optional || s.of.on.IsUser() || s.of.Partial {
			return
		}
		u, name := s.of, systemd.Name(stock.Services()[i].Unit)
		_, operands := s.Arguments()
		asksOnly := s.Option("-Q", "-p", "-v", "--version", "--help", "--validate", "--print-config", "-H", "--host", "--address") != nil
		if u.Name == name || asksOnly || len(operands) > 0 && s.Name() != "chronyd" || u.Get("ExecCondition") != nil {
			return
		}
		boot := likelyBoot(u.on)
		if u.names("Conflicts", string(name)) || boot.Awaits(name, u.Name) || !runsStock(u.on, name) || !u.startsAtBoot() {
			return
		}
		u.report(p, fault.Fault{
			Outcome: fault.Fails,
			Doubt:   max(fault.Unsure, u.on.DoubtOfOS()),
			At:      s.Argv[0].Span(),
			Message: fmt.Sprintf("%s runs %s, and so does the OS's own %s", u.Name, s.Name(), name),
			Effect:  "whichever starts second fails",
			Hint:    fmt.Sprintf("add Before=%s if this run ends by itself, or else change that service with a drop-in", name),
		})
	}),
}

// runsStock reports whether the OS starts a service as it ships it, with nothing seen to stop it.
func runsStock(n *node.Node, name systemd.Name) bool {
	n = n.System()
	isChanged := n.Unit(name) != nil || n.Item(name).Get("enabled").IsFalse() || n.Item(name).Get("mask").IsTrue()
	return !isChanged && !n.IsNamed(string(name)) && !n.Walk().HandlesUnit(name) && likelyBoot(n).Starts(name)
}

const dnsApp = "--os fcos\n" + wantedApp + podmanRun

var stockPort = &rule.Rule{
	ID:       "node/stock-port",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "A container publishes a port that a service of the OS has",
	Explanation: `sshd has port 22. On Fedora CoreOS systemd-resolved has port 53 of a loopback address, which is enough to keep
anything else from taking it on all addresses.`,
	Bad:  dnsApp + "-p 53:53/udp quay.io/example/dns",
	Good: dnsApp + "-p 192.0.2.10:53:53/udp quay.io/example/dns",
	Check: func(p *rule.Pass) {
		for _, c := range containerCalls(p) {
			for _, port := range c.Ports() {
				if !port.Address.IsValid() || port.Address.IsUnspecified() {
					c.checkStockPort(p, port.Word, strconv.Itoa(port.Host.First)+"/"+port.Protocol)
				}
			}
		}
	},
}

func (c call) checkStockPort(p *rule.Pass, at source.Word, port string) {
	n := c.of.on.System()
	i := slices.IndexFunc(stock.Services(), func(service stock.Service) bool { return service.Ports.Has(port) })
	if i < 0 || !n.Complete && !n.LacksOnlyPieces() || !c.isAtStart() {
		return
	}
	service := stock.Services()[i]
	name := systemd.Name(service.Unit)
	for setting := range service.Settings.All() {
		// A script may put a delivered file of that name in place.
		isNamesake := func(entry *config.Entry) bool { return path.Base(entry.Path) == path.Base(setting) }
		if n.NearestFile(setting, isNamesake) != "" || n.Entry(setting) != nil || n.HasFolder(setting) || n.MayWrite(setting) {
			return
		}
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return service.Listens.Has(string(os)) })
	socket := systemd.Name(name.Stem() + ".socket")
	isChanged := func(unit systemd.Name) bool {
		return n.Unit(unit) != nil || n.Item(unit) != nil || n.Walk().HandlesUnit(unit)
	}
	if !found || isChanged(name) || isChanged(socket) {
		return
	}
	c.of.report(p, fault.Fault{
		Outcome: fault.Fails,
		Reach:   failing.Reach,
		Doubt:   max(failing.Doubt, fault.Unsure),
		At:      at.Span(),
		Message: fmt.Sprintf("%s publishes port %s on all addresses, and %s listens on it%s", c.title(), port, name, failing.Where),
		Effect:  `it fails with "address already in use"`,
		Hint:    "publish another port, or for DNS only on the node's own address",
	})
}
