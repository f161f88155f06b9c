package noderule

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const (
	webQuadlet       = "-- /etc/containers/systemd/web.container --\n[Container]\nImage=registry.example.com/web:1\n"
	installedQuadlet = webQuadlet + "[Install]\nWantedBy=multi-user.target\n"
)

var hiddenQuadlet = &rule.Rule{
	ID:       "node/hidden-quadlet",
	Severity: fault.Warning,
	Summary:  "A unit file takes the place of the service that Quadlet generates",
	Explanation: `systemd prefers a file in /etc to what a generator writes, and does not merge the two. To add to a
generated service, put the lines in the Quadlet file or in a drop-in.`,
	Bad:  installedQuadlet + "-- web.service --\n[Service]\nExecStart=/usr/bin/sleep infinity",
	Good: installedQuadlet + "-- web.service.d/10-restart.conf --\n[Service]\nRestart=always",
	Check: func(p *rule.Pass) {
		for _, n := range node.Managers(p.Nodes) {
			for _, service := range n.Quadlets() {
				u := n.Unit(service.Name)
				// A folder of loose files may hold both ways to run one thing.
				if n.IsGenerated(service.Name) || u.Newest().Masked || !n.KeepsNames() {
					continue
				}
				p.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      service.Files[0].At,
					Message: fmt.Sprintf("%s takes the place of the service that Quadlet generates from this file", u.Main.Path),
					Effect:  "only the [Install] section of the Quadlet file has any effect",
					Hint:    "remove one of the two, or make the unit a drop-in",
				})
			}
		}
	},
}

var idleQuadlet = &rule.Rule{
	ID:       "node/idle-quadlet",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "Nothing starts the service of a Quadlet",
	Explanation: `Quadlet generates a service, and starts it only as its [Install] section says. It is a warning for a
service that is set to restart, and so to keep running. Any other may be meant to be started by hand, which is an info.`,
	Bad:  webQuadlet + "[Service]\nRestart=always",
	Good: installedQuadlet + "[Service]\nRestart=always",
	Check: forUnits(func(p *rule.Pass, u unit) {
		n := u.on
		if !n.IsGenerated(u.Name) || u.ServiceType() != "notify" || u.Name.IsTemplate() || !n.Complete || n.HasUnreadQuadlet() {
			return
		}
		// What enables it, or names a wrong target, has a finding of its own.
		if u.enabledAt() != nil || u.installs() || n.IsWanted(u.Name) || n.Installs() || n.Quadlet(u.Name).HasUnknownKey {
			return
		}
		f := fault.Fault{
			Outcome: fault.Harmless,
			At:      u.at(),
			Message: fmt.Sprintf("nothing starts %s, which Quadlet generates from this file", u.Name),
			Hint:    "add an [Install] section with WantedBy=" + u.usualTarget(),
		}
		if u.mayRetry() {
			f.Outcome = fault.Unintended
		}
		u.report(p, f)
	}),
}
