package noderule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// longestChain is how many units of a cycle a message shows.
const longestChain = 12

var orderingCycle = &rule.Rule{
	ID:       "node/ordering-cycle",
	Severity: fault.Error,
	Summary:  "Units wait for each other in a ring",
	Explanation: `systemd breaks an ordering cycle by deleting one of its jobs, which may be the OS's own, and need not be
the same at each boot. Most cycles come from default dependencies: a service starts after basic.target,
a socket or path before it, a local mount before local-fs.target, and a target after all that it wants.`,
	Bad: `-- format-data.service --
[Unit]
Before=local-fs.target
[Service]
Type=oneshot
ExecStart=/usr/sbin/mkfs.xfs /dev/vdb
[Install]
WantedBy=multi-user.target`,
	Good: `-- format-data.service --
[Unit]
DefaultDependencies=no
Before=local-fs.target
[Service]
Type=oneshot
ExecStart=/usr/sbin/mkfs.xfs /dev/vdb
[Install]
WantedBy=multi-user.target`,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			if len(n.Units()) > 0 {
				checkCycles(p, n)
			}
		}
	},
}

// likelyPlatform is the newest that the node may well run on.
func likelyPlatform(n *node.Node) node.Platform {
	return platformOf(n, n.LikelyOS(), n.Target.NewestRelease())
}

func platformOf(n *node.Node, os target.OS, release target.Release) node.Platform {
	switch t := n.Target; {
	case !t.OpenShift:
		return node.Platform{OS: os, Systemd: t.NewestSystemd()}
	case t.Named.Systemd || os != target.RHCOS:
		return node.Platform{OS: os, Release: release, Systemd: t.NewestSystemd()}
	}
	return node.Platform{OS: os, Release: release, Systemd: release.Facts().Systemd}
}

func checkCycles(p *rule.Pass, n *node.Node) {
	likely := likelyPlatform(n)
	cycles := n.Boot(likely).Cycles()
	// The operator's units were ordered otherwise in older releases.
	if oldest := platformOf(n, likely.OS, n.Target.Releases[0]); len(cycles) == 0 && n.Target.Known.Release && oldest != likely {
		cycles = n.Boot(oldest).Cycles()
	}
	onCycles := map[node.Platform]map[source.Span]bool{}
	for _, cycle := range cycles {
		holds := func(on node.Platform) bool {
			if onCycles[on] == nil {
				onCycles[on] = n.Boot(on).OnCycles()
			}
			return onCycles[on][cycle.Waits[0].At]
		}
		reach := cycleReach(n, likely, holds)
		finding := fault.Fault{Outcome: fault.Fails, Reach: &reach, Doubt: unsureUnless(!cycle.Optional), At: cycle.Waits[0].At,
			Message: fmt.Sprintf("ordering cycle%s, where each unit starts after the next: %s", reach.Where, chain(cycle)),
			Effect:  "systemd deletes one of these jobs to break the cycle, so that unit does not start",
			Hint:    cycleHint(cycle)}
		// The operator's own configs are those of one release. While that is not known, the cycle must hold in all.
		if finding.Severity() == fault.Error || !n.HasOperatorConfigs() || n.Target.Known.Release {
			p.Report(finding)
		}
	}
}

func cycleReach(n *node.Node, likely node.Platform, holds func(node.Platform) bool) target.Reach {
	if n.Target.OpenShift {
		return n.Target.OnRelease(func(r target.Release) bool { return holds(platformOf(n, likely.OS, r)) })
	}
	onSystemd := n.Target.OnSystemd(func(v target.Systemd) bool { return holds(node.Platform{OS: likely.OS, Systemd: v}) })
	onOS := n.Target.OnOS(func(os target.OS) bool { return holds(node.Platform{OS: os, Systemd: likely.Systemd}) })
	if onOS.Extent == target.Surely {
		return onSystemd
	}
	return target.Reach{Extent: min(onOS.Extent, onSystemd.Extent), Where: onOS.Where + onSystemd.Where}
}

func chain(cycle node.Cycle) string {
	var names []string
	for i, wait := range cycle.Waits {
		if i < longestChain {
			names = append(names, string(wait.Unit))
		}
	}
	if more := len(cycle.Waits) - longestChain; more > 0 {
		names = append(names, fmt.Sprintf("(%d more)", more))
	}
	return strings.Join(append(names, names[0]), " → ")
}

func cycleHint(cycle node.Cycle) string {
	first := cycle.Waits[0]
	remove := fmt.Sprintf("remove After=%s from %s", first.For, first.Unit)
	switch first.Key {
	case "Before":
		remove = fmt.Sprintf("remove Before=%s from %s", first.Unit, first.For)
	case "WantedBy":
		remove = fmt.Sprintf("have another target than %s want %s", first.Unit, first.For)
	}
	for _, wait := range cycle.Waits {
		switch {
		case wait.Key != "":
		case wait.Unit == "local-fs.target" && first.For == online:
			return "add _netdev to the Options= of " + string(wait.For)
		case wait.Unit.Type() == "service" && wait.Unit == first.For:
			return fmt.Sprintf("set DefaultDependencies=no in %s, which by default starts after %s; or %s", wait.Unit, wait.For, remove)
		}
	}
	return remove
}

var idleOrdering = &rule.Rule{
	ID:       "node/idle-ordering",
	Severity: fault.Warning,
	Summary:  "After= or Before= names a unit that this OS lacks, and so does nothing",
	Explanation: `systemd ignores an ordering against a unit that does not exist. That is harmless in a unit written for
several systems, so bootvet speaks only of a near miss, or where the OS does the job under another name
that the unit does not mention.`,
	Bad: `--os fcos
-- app.service --
[Unit]
After=systemd-networkd-wait-online.service
[Service]
ExecStart=/usr/bin/curl https://example.com/ready
[Install]
WantedBy=multi-user.target`,
	Good: `--os fcos
-- app.service --
[Unit]
Wants=network-online.target
After=network-online.target
[Service]
ExecStart=/usr/bin/curl https://example.com/ready
[Install]
WantedBy=multi-user.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		for _, key := range [...]string{"After", "Before"} {
			others := u.List(key)
			for _, other := range others {
				if g, found := findGap(u.on, other); found && u.losesOrder(g, other.Value, others) {
					u.report(p, fault.Fault{Outcome: fault.Unintended, At: other.Span(), Hint: g.hint(u.on, other.Value, "remove it"),
						Message: fmt.Sprintf("%s=%s does nothing: there is no such unit%s", key, other.Value, g.Where),
						Effect:  fmt.Sprintf("%s starts without that ordering", u.Name)})
				}
			}
		}
	}),
}

// losesOrder reports whether nothing else gives the order that a missing unit was meant to.
func (u unit) losesOrder(g gap, name string, others []source.Word) bool {
	meant := []string{g.meant}
	if g.absent {
		meant = stock.Counterparts(name)
	}
	exists := func(other string) bool { return other != "" && u.on.Provides(g.OS, systemd.Name(other)).Possible() }
	// A unit is ordered against its own rivals only for a system that has both.
	return slices.ContainsFunc(meant, exists) && !slices.Contains(meant, string(u.Name)) && !u.on.Installs() &&
		!slices.ContainsFunc(others, func(other source.Word) bool { return slices.Contains(meant, other.Value) && exists(other.Value) }) &&
		// A requirement on the same name has had its finding.
		!slices.ContainsFunc(node.Pulls(u.Unit), func(other source.Word) bool { return other.Value == name && (!g.absent || u.requires(name)) })
}

func (u unit) requires(name string) bool {
	return slices.ContainsFunc(slices.Concat(u.List("Requires"), u.List("BindsTo")), func(other source.Word) bool { return other.Value == name })
}

const online = "network-online.target"

var networkNotWanted = &rule.Rule{
	ID:       "node/network-online-not-wanted",
	Severity: fault.Warning,
	Summary:  "A unit is after network-online.target, and nothing wants that target",
	Explanation: `After= only orders units that are started anyway. network-online.target is started only if some unit
wants it, and otherwise the unit does not wait for the network.`,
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
		n, after := u.on, u.List("After")
		i := slices.IndexFunc(after, func(other source.Word) bool { return other.Value == online })
		// In OpenShift the kubelet wants it, and so does every service that Quadlet makes.
		if i < 0 || !n.Complete || n.Target.OpenShift || u.Partial || len(n.Folder("/etc/containers/systemd")) > 0 {
			return
		}
		if boot := n.Boot(likelyPlatform(n)); boot.Starts(u.Name) && !boot.Starts(online) {
			u.report(p, fault.Fault{Outcome: fault.Unintended, At: after[i].Span(),
				Message: "After=" + online + " does nothing, because no unit in the configs wants that target",
				Effect:  fmt.Sprintf("%s may start before the network is up", u.Name),
				Hint:    "add Wants=" + online})
		}
	}),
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
		n, pulls := u.on, node.Pulls(u.Unit)
		i := slices.IndexFunc(pulls, func(other source.Word) bool { return other.Value == online })
		if i < 0 || u.Partial || u.Name.Type() != "service" || u.mayRetry() || len(u.Problems) > 0 {
			return
		}
		// A unit that is not in the graph may itself wait for the network.
		unknown := func(other source.Word) bool {
			return other.Value == online || other.Value != "network.target" && !n.Delivers(systemd.Name(other.Value))
		}
		if slices.ContainsFunc(u.List("After"), unknown) {
			return
		}
		if boot := n.Boot(likelyPlatform(n)); boot.Starts(u.Name) && !boot.Awaits(u.Name, online) && !boot.Awaits(online, u.Name) {
			u.report(p, fault.Fault{Outcome: fault.Unintended, At: pulls[i].Span(),
				Message: fmt.Sprintf("%s pulls in %s, but has no After= for it", u.Name, online),
				Effect:  "it starts without waiting for the network",
				Hint:    "add After=" + online})
		}
	}),
}
