package noderule

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
)

const startsApp = "--os fcos\n" + "-- web.service --\n[Unit]\nAfter=app.service\n[Service]\nExecStart=/usr/bin/sleep infinity\n" +
	wantedApp + "Type=oneshot\nExecStart=/usr/bin/systemctl start web.service"

var deadlock = &rule.Rule{
	ID:       "node/waits-for-later-unit",
	Severity: fault.Warning,
	Summary:  "A unit starts another with systemctl, and that one is ordered after it",
	Explanation: `systemctl waits until the other unit has started, which it cannot before this one has. The order may run through
other units. A oneshot service has no timeout, so both wait for ever.`,
	Bad:  startsApp,
	Good: startsApp + " --no-block",
	Check: forSteps(func(p *rule.Pass, s step) {
		u := s.of
		holdsUpStart := s.AtStart() && (s.Exec.Line.Key != "ExecStart" || u.ServiceType() == "oneshot")
		if !holdsUpStart || !s.Has(shell.Waits) || s.Background || s.Conditional || (s.Option("--user") != nil) != u.on.IsUser() {
			return
		}
		if !s.Has(shell.StartsUnit) || s.Option("-M", "--machine") != nil {
			return
		}
		for _, operand := range s.Objects(shell.StartsUnit) {
			name := systemd.Name(node.UnitNamed(operand).Value)
			// Before= in the unit itself has had its finding.
			if operand.Unknown || !name.Valid() || name == u.Name || !s.InShell && u.names("Before", string(name)) {
				continue
			}
			way := likelyBoot(u.on).WayTo(name, u.Name)
			if way == nil {
				continue
			}
			u.report(p, fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      operand.Span(),
				Message: fmt.Sprintf("%s waits for %s, which starts only after it: %s", chain(s.Step), name, strings.Join(way, " → ")),
				Effect:  "the two deadlock, and the boot hangs",
				Hint:    "add --no-block, or remove the ordering",
			})
		}
	}),
}
