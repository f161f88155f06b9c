package noderule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// essential is a stock service that is alone in its job on some systems.
type essential struct {
	unit    systemd.Name
	systems table.Words
	// standIns are the paths and units by which a config shows that something else does the job.
	standIns     table.Words
	effect, hint string
}

const noNetwork = "nothing brings up the network, and the node cannot be reached"

var essentials = [...]essential{
	{
		"systemd-resolved.service", "fcos flatcar",
		// Without the file, programs ask a resolver on the node itself.
		"/etc/resolv.conf /etc/NetworkManager/conf.d /etc/NetworkManager/NetworkManager.conf unbound dnsmasq named dnscrypt-proxy",
		"/etc/resolv.conf stays a link to a file that only it writes, and no name resolves",
		"deliver /etc/resolv.conf with overwrite; to free port 53, keep the service and set DNSStubListener=no",
	},
	{"NetworkManager.service", "fcos rhcos", "/etc/systemd/network systemd-networkd.service ip dhclient", noNetwork, "leave it on"},
	{"systemd-networkd.service", "flatcar", "NetworkManager.service ip dhcpcd", noNetwork, "leave it on"},
}

var essentialOff = &rule.Rule{
	ID:       "node/essential-unit-off",
	Severity: fault.Warning,
	Needs:    rule.NeedsOS,
	Summary:  "A config or a command masks or disables the only resolver or network manager",
	Explanation: `On Fedora CoreOS and Flatcar, /etc/resolv.conf leads to a file of systemd-resolved. The network is brought up by
NetworkManager alone, and on Flatcar by systemd-networkd. A config that turns one off has to put something in its place.`,
	Bad: "--os fcos\n" + maskedResolver + "}",
	Good: "--os fcos\n" + maskedResolver + `,
  "storage": {"files": [{"path": "/etc/resolv.conf", "overwrite": true, "contents": {"source": "data:,nameserver%2010.0.0.2%0A"}}]}}`,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for _, e := range essentials {
				e.check(p, n, turnedOffAt(n, e.unit))
			}
		}
		forSteps(checkDisabling)(p)
	},
}

const maskedResolver = `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "systemd-resolved.service", "mask": true}]}`

func checkDisabling(p *rule.Pass, s step) {
	for _, e := range essentials {
		if s.IsSure() && s.of.on.Complete && s.Has(shell.DisablesUnit) && disables(e.unit)(s.Step) {
			e.check(p, s.of.on.System(), s.Argv[0].Span())
		}
	}
}

// check looks for what takes the place of a service, if there is a span that turns it off.
func (e essential) check(p *rule.Pass, n *node.Node, at source.Span) {
	if at.IsZero() {
		return
	}
	standsIn := func(name string) bool {
		return n.Entry(name) != nil || len(n.Folder(name)) > 0 || n.Item(systemd.Name(name)).Get("enabled").IsTrue() || n.IsNamed(name)
	}
	on, found := rule.FailsOnOS(n, func(os target.OS) bool { return e.systems.Has(string(os)) })
	if !found || slices.ContainsFunc(slices.Collect(e.standIns.All()), standsIn) {
		return
	}
	p.Report(fault.Fault{
		Outcome: fault.Fails,
		Reach:   on.Reach,
		Doubt:   max(on.Doubt, fault.Unsure),
		At:      at,
		Message: string(e.unit) + " is turned off, and nothing takes its place",
		Effect:  e.effect + on.Where,
		Hint:    e.hint,
	})
}

// turnedOffAt returns where the configs mask or disable a unit, if they do.
func turnedOffAt(n *node.Node, name systemd.Name) source.Span {
	item := n.Item(name)
	switch link := n.Entry(config.UnitFolder + "/" + string(name)); {
	case item.Get("mask").IsTrue():
		return item.Get("mask").Span()
	case item.Get("enabled").IsFalse():
		return item.Get("enabled").Span()
	case link != nil && link.Target == "/dev/null":
		return link.At
	}
	return source.Span{}
}
