package noderule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const online = "network-online.target"

var networkNotWanted = &rule.Rule{
	ID:       "node/network-online-not-wanted",
	Severity: fault.Warning,
	Summary:  "A unit is after network-online.target, and nothing wants that target",
	Explanation: `After= only orders units that are started anyway. network-online.target is started only if some unit
wants it, and otherwise the unit does not wait for the network. One Wants= mends it for the whole node, so
the other units there get an info, as does one that only runs programs such as mkdir or setsebool.`,
	Bad: `-- app.service --
[Unit]
After=network-online.target
[Service]
ExecStart=/usr/bin/curl https://example.com/ready
[Install]
WantedBy=multi-user.target`,
	Good: `-- app.service --
[Unit]
Wants=network-online.target
After=network-online.target
[Service]
ExecStart=/usr/bin/curl https://example.com/ready
[Install]
WantedBy=multi-user.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		n := u.on
		// In OpenShift the kubelet wants it.
		if !n.Complete || n.Target.OpenShift || u.Partial || n.IsUser() || !u.names("After", online) || n.HasUnreadQuadlet() {
			return
		}
		// The boot does not follow a template that has no instance.
		if u.mayName("Wants", online) || u.mayName("Requires", online) {
			return
		}
		if boot := likelyBoot(n); boot.Starts(u.Name) && !boot.Starts(online) {
			after := u.List("After")
			doubt := fault.Unlikely
			if !u.worksOffline() {
				doubt = u.doubtUnlessFirst(firstAfterOnline(p))
			}
			u.report(p, fault.Fault{
				Outcome: fault.Unintended,
				Doubt:   doubt,
				At:      after[indexOfName(after, online)].Span(),
				Message: "After=" + online + " does nothing, because no unit in the configs wants that target",
				Effect:  fmt.Sprintf("%s may start before the network is up", u.Name),
				Hint:    "add Wants=" + online,
			})
		}
	}),
}

// worksOffline reports whether a service runs only programs that never use the network.
func (u unit) worksOffline() bool {
	mayNeedIt := func(s *node.Step) bool { return !s.Followed && !lists.Get("offline-programs").Has(s.Name()) }
	return len(u.Commands) > 0 && !slices.ContainsFunc(u.on.Steps(u.Unit), mayNeedIt)
}

var firstAfterOnline = rule.Shared(func(*rule.Pass) map[*node.Node]systemd.Name { return map[*node.Node]systemd.Name{} })

// doubtUnlessFirst lowers the fault of a unit that is mended along with that of an earlier one on its node.
func (u unit) doubtUnlessFirst(first map[*node.Node]systemd.Name) fault.Doubt {
	if name, found := first[u.on]; found && name != u.Name {
		return fault.Unlikely
	}
	first[u.on] = u.Name
	return fault.Sure
}

var networkNotAwaited = &rule.Rule{
	ID:       "node/network-online-not-awaited",
	Severity: fault.Warning,
	Summary:  "A service wants network-online.target, and is not ordered after it",
	Explanation: `Wants= and Requires= start two units side by side. Only After= makes one wait for the other, so without
it the service runs before the network is up.`,
	Bad: `-- app.service --
[Unit]
Wants=network-online.target
[Service]
ExecStart=/usr/bin/curl https://example.com/ready
[Install]
WantedBy=multi-user.target`,
	Good: networkNotWanted.Good,
	Check: forUnits(func(p *rule.Pass, u unit) {
		n := u.on
		if u.mayName("After", online) || n.IsUser() || u.Partial || u.Name.Type() != "service" || u.mayRetry() || len(u.Problems) > 0 {
			return
		}
		pulls := node.Pulls(u.Unit)
		i := indexOfName(pulls, online)
		// A unit that is not in the graph may itself wait for the network.
		unknown := func(other source.Word) bool {
			return other.Value != "network.target" && !n.Delivers(systemd.Name(other.Value))
		}
		if i < 0 || slices.ContainsFunc(u.List("After"), unknown) {
			return
		}
		if u.startsBeside(online) {
			u.report(p, fault.Fault{
				Outcome: fault.Unintended,
				At:      pulls[i].Span(),
				Message: fmt.Sprintf("%s pulls in %s, but has no After= for it", u.Name, online),
				Effect:  "it starts without waiting for the network",
				Hint:    "add After=" + online,
			})
		}
	}),
}
