package noderule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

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
			for _, other := range u.List(key) {
				if g, found := findGap(u.on, other); found && u.losesOrder(p, g, key, other.Value) {
					u.report(p, fault.Fault{
						Outcome: fault.Unintended,
						At:      other.Span(),
						Message: fmt.Sprintf("%s=%s does nothing: there is no such unit%s", key, other.Value, g.Where),
						Effect:  fmt.Sprintf("%s starts without that ordering", u.Name),
						Hint:    g.hint(u.on, other.Value, "remove it"),
					})
				}
			}
		}
	}),
}

// losesOrder reports whether nothing else gives the order that a missing unit was meant to.
func (u unit) losesOrder(p *rule.Pass, g gap, key, name string) bool {
	meant := []string{g.meant}
	if g.absent {
		meant = stock.Counterparts(name)
	}
	exists := func(other string) bool { return other != "" && u.on.Provides(g.OS, systemd.Name(other)).Possible() }
	// A unit is ordered against its own rivals only for a system that has both.
	if !slices.ContainsFunc(meant, exists) || slices.Contains(meant, string(u.Name)) || g.mayBePackaged(u.on, name) {
		return false
	}
	givesOrder := func(other string) bool { return u.names(key, other) && exists(other) }
	if slices.ContainsFunc(meant, givesOrder) {
		return false
	}
	// A requirement on the same name has had its finding, and so has Wants= with a near miss.
	if g.absent {
		return !u.names("Requires", name) && !u.names("BindsTo", name)
	}
	_, pulls := pulledBy(p)[subject{u.on, name}][u.Name]
	return !pulls
}

const (
	preparing = "\n-- prepare.service --\n[Service]\nType=oneshot\nRemainAfterExit=yes\n" +
		"ExecStart=/usr/bin/mkdir -p /var/app\n"
	preparedApp = preparing + wantedApp + "ExecStart=/usr/bin/sleep infinity\n[Unit]\nRequires=prepare.service\n"
)

var unorderedRequirement = &rule.Rule{
	ID:       "node/unordered-requirement",
	Severity: fault.Warning,
	Summary:  "A service requires a oneshot service, and is not ordered after it",
	Explanation: `Requires= starts both side by side. Without After=, the service neither waits for the other's work
nor is held back by its failure.`,
	Bad:  preparedApp,
	Good: preparedApp + "After=prepare.service",
	Check: forUnits(func(p *rule.Pass, u unit) {
		if u.Name.Type() != "service" || u.Partial || u.vendored || u.mayRetry() || len(u.Problems) > 0 {
			return
		}
		for _, required := range u.List("Requires") {
			n := u.on
			name := systemd.Name(required.Value)
			other := n.Unit(name)
			isOneshot := other != nil && !other.Newest().Partial && other.Newest().Value("Type") == "oneshot"
			if !isOneshot || u.mayName("After", required.Value) {
				continue
			}
			if u.startsBeside(name) {
				u.report(p, fault.Fault{
					Outcome: fault.Unintended,
					At:      required.Span(),
					Message: fmt.Sprintf("%s requires %s, but has no After= to order it", u.Name, name),
					Effect:  "the two start at the same time",
					Hint:    "add After=" + required.Value,
				})
			}
		}
	}),
}
