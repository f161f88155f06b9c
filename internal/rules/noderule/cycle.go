package noderule

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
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
		for _, n := range node.Managers(p.Nodes) {
			if len(n.Units()) > 0 {
				checkCycles(p, n)
				checkIdleCycles(p, n)
			}
		}
	},
}

func checkCycles(p *rule.Pass, n *node.Node) {
	likely := likelyPlatform(n)
	cycles := n.Boot(likely).Cycles()
	// The operator's units were ordered otherwise in older releases.
	oldest := platformOf(n, likely.OS, n.Target.Releases[0])
	if len(cycles) == 0 && n.Target.Known.Release && oldest != likely {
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
		finding := fault.Fault{
			Outcome: fault.Fails,
			Reach:   &reach,
			Doubt:   unsureUnless(!cycle.Optional),
			At:      cycle.Waits[0].At,
			Message: fmt.Sprintf("ordering cycle%s, where each unit starts after the next: %s",
				reach.Where, ring(cycle)),
			Effect: "systemd deletes one of these jobs to break the cycle, so that unit does not start",
			Hint:   cycleHint(cycle),
		}
		// The operator's own configs are those of one release. While that is not known, the cycle must hold in all.
		if finding.Severity() == fault.Error || !n.HasOperatorConfigs() || n.Target.Known.Release {
			p.Report(finding)
		}
	}
}

func checkIdleCycles(p *rule.Pass, n *node.Node) {
	cycles := likelyBoot(n).IdleCycles()
	if len(cycles) == 0 || n.HasOperatorConfigs() || n.IsBootstrap() {
		return
	}
	for _, cycle := range cycles {
		p.Report(fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      cycle.Waits[0].At,
			Message: "ordering cycle, where each unit starts after the next: " + ring(cycle),
			Effect:  "they pull each other in, so systemd refuses to start them, or leaves one out",
			Hint:    cycleHint(cycle),
		})
	}
}

func cycleReach(n *node.Node, likely node.Platform, holds func(node.Platform) bool) target.Reach {
	if n.Target.OpenShift {
		return n.Target.OnRelease(func(r target.Release) bool { return holds(platformOf(n, likely.OS, r)) })
	}
	onSystemd := n.Target.OnSystemd(func(v target.Systemd) bool {
		return holds(node.Platform{
			OS:      likely.OS,
			Systemd: v,
		})
	})
	onOS := n.Target.OnOS(func(os target.OS) bool { return holds(node.Platform{OS: os, Systemd: likely.Systemd}) })
	if onOS.Extent == target.Surely {
		return onSystemd
	}
	return target.Reach{Extent: min(onOS.Extent, onSystemd.Extent), Where: onOS.Where + onSystemd.Where}
}

func ring(cycle node.Cycle) string {
	var names []string
	for i, wait := range cycle.Waits {
		if i < longestChain {
			names = append(names, string(wait.Unit()))
		}
	}
	if more := len(cycle.Waits) - longestChain; more > 0 {
		names = append(names, fmt.Sprintf("(%d more)", more))
	}
	return strings.Join(append(names, names[0]), " → ")
}

func cycleHint(cycle node.Cycle) string {
	first := cycle.Waits[0]
	remove := fmt.Sprintf("remove After=%s from %s", first.For(), first.Unit())
	switch first.Key {
	case "Before":
		remove = fmt.Sprintf("remove Before=%s from %s", first.Unit(), first.For())
	case "WantedBy":
		remove = fmt.Sprintf("have another target than %s want %s", first.Unit(), first.For())
	}
	for _, wait := range cycle.Waits {
		switch {
		case wait.Key != "":
		case wait.Unit() == "local-fs.target" && first.For() == online:
			return "add _netdev to the Options= of " + string(wait.For())
		case wait.Unit().Type() == "service" && wait.Unit() == first.For():
			return fmt.Sprintf("set DefaultDependencies=no in %s, which by default starts after %s; or %s",
				wait.Unit(), wait.For(), remove)
		}
	}
	return remove
}
