package noderule

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// gap is a unit that is named, and that the node does not seem to have.
type gap struct {
	rule.OnOS
	// absent is set if the OS is known not to ship it.
	absent bool
	// meant is the unit that it is a near miss of, or "".
	meant string
}

func findGap(n *node.Node, word source.Word) (gap, bool) {
	name := systemd.Name(word.Value)
	if !n.HasKnownOS() || n.IsUser() {
		return findLooseGap(n, word)
	}
	if word.Unknown || n.Provides(n.LikelyOS(), name).Possible() || !name.Valid() {
		return gap{}, false
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return !n.Provides(os, name).Possible() })
	// A unit that only one OS has is evidence of that OS, more than of a mistake.
	if !found || failing.Extent != target.Surely {
		return gap{}, false
	}
	g := gap{OnOS: failing, absent: n.Provides(failing.OS, name) == stock.Absent}
	// Butane's fcos variant is also the one for RHCOS outside OpenShift.
	if !g.absent && failing.OS == target.FCOS && !n.Target.Named.OS && n.Provides(target.RHCOS, name).Possible() {
		return gap{}, false
	}
	if !g.absent {
		g.meant = string(cmp.Or(n.ServiceOfFile(name), n.NearestUnit(failing.OS, name), n.RenamedUnit(name)))
	}
	return g, true
}

// isEvident reports whether more than its absence from the tables shows that the unit is missing.
func (g gap) isEvident() bool { return g.absent || g.meant != "" }

// mayBeFilled reports whether a package, or a config that is not in the input, may well bring the unit.
func (g gap) mayBeFilled(n *node.Node) bool {
	return g.meant == "" && (n.Installs() || n.MayBeLayered() || !n.Complete && !g.absent)
}

// mayBePackaged reports whether software that the node adds may bring a unit that is a near miss. None is named like the configs' own.
func (g gap) mayBePackaged(n *node.Node, name string) bool {
	return (!n.Delivers(systemd.Name(g.meant)) || stock.IsPackaged(name)) && n.Installs()
}

// hint says what to write in place of a missing unit.
func (g gap) hint(n *node.Node, name, otherwise string) string {
	if g.meant != "" {
		return say.DidYouMean(g.meant)
	}
	for _, other := range stock.Counterparts(name) {
		if g.absent && n.Provides(g.OS, systemd.Name(other)) == stock.Present {
			return g.OS.String() + " has " + other + " instead"
		}
	}
	return otherwise
}

var missingRequirement = &rule.Rule{
	ID:       "node/missing-requirement",
	Severity: fault.Error,
	Summary:  "A unit requires or wants a unit that nothing provides",
	Explanation: `If a unit in Requires=, Requisite= or BindsTo= is not found or is masked, the unit that needs it
never starts. One in Wants= or OnFailure= is skipped in silence, and is reported only if it is a near
miss. bootvet's list of stock units is incomplete, so absence from it alone is a warning.`,
	Bad: `--os fcos
-- app.service --
[Unit]
Requires=coreos-metadata.service
[Service]
ExecStart=/usr/bin/sleep infinity
[Install]
WantedBy=multi-user.target`,
	Good: `--os fcos
-- app.service --
[Unit]
Requires=afterburn.service
[Service]
ExecStart=/usr/bin/sleep infinity
[Install]
WantedBy=multi-user.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		strong, weak := lists.Get("requirements"), lists.Get("weak-dependencies")
		for _, setting := range u.Settings {
			for _, other := range setting.Words {
				switch {
				case strong.Has(setting.Key):
					u.checkRequirement(p, setting.Key, other)
				case weak.Has(setting.Key):
					u.checkWeakDependency(p, setting.Key, other)
				}
			}
		}
	}),
}

func (u unit) checkWeakDependency(p *rule.Pass, key string, other source.Word) {
	if g, found := findGap(u.on, other); found && g.meant != "" && g.meant != string(u.Name) && !g.mayBePackaged(u.on, other.Value) {
		u.report(p, fault.Fault{
			Outcome: fault.Unintended,
			At:      other.Span(),
			Message: fmt.Sprintf("%s=%s does nothing: there is no such unit%s", key, other.Value, g.Where),
			Hint:    say.DidYouMean(g.meant),
		})
	}
}

func (u unit) checkRequirement(p *rule.Pass, key string, other source.Word) {
	n := u.on
	name := systemd.Name(other.Value)
	if required := n.Unit(name); required != nil && required.Newest().Masked && !n.IsNamed("unmask") {
		u.report(p, fault.Fault{
			Outcome: fault.Fails,
			Doubt:   u.doubtOfStart(),
			At:      other.Span(),
			Message: fmt.Sprintf("%s=%s names a unit that is masked", key, name),
			Effect:  fmt.Sprintf("%s never starts", u.Name),
			Hint:    "remove the requirement, or the mask",
		})
		return
	}
	if n.IsOnlySystems(name) {
		u.report(p, requiresSystemUnit(u, key, other))
		return
	}
	g, found := findGap(n, other)
	if found && !g.isEvident() {
		g.meant = u.siblingFor(name)
	}
	if !found || g.mayBeFilled(n) {
		return
	}
	strong := g.isEvident() || n.IsOwnName(g.OS, name)
	u.report(p, fault.Fault{
		Outcome: fault.Fails,
		Doubt:   u.doubtOfAbsence(strong),
		At:      other.Span(),
		Message: fmt.Sprintf("%s=%s names a unit that %s", key, name, g.unprovided(n)),
		Effect:  fmt.Sprintf(`%s never starts: "Unit %s not found"`, u.Name, name),
		Hint:    g.hint(n, other.Value, "deliver that unit, or correct the name"),
	})
}

// siblingFor returns the delivered unit that has a name after the unit's own prefix, as shop-db.service has
// db.service for shop-web.service. It is "" if there is none.
func (u unit) siblingFor(name systemd.Name) string {
	prefix := u.Name.Prefix() + "-"
	for end := len(prefix); end > 0; end = strings.LastIndexByte(prefix[:end-1], '-') + 1 {
		if sibling := systemd.Name(prefix[:end]) + name; sibling != u.Name && u.on.Delivers(sibling) {
			return string(sibling)
		}
	}
	return ""
}

var missingService = &rule.Rule{
	ID:       "node/missing-service",
	Severity: fault.Error,
	Summary:  "A timer, path or socket has no service to start",
	Explanation: `It starts the service of its own name, unless Unit= or Service= names another. A socket with Accept=yes
needs a template, NAME@.service. Without that unit systemd refuses to start it.`,
	Bad: `-- backup.timer --
[Timer]
OnCalendar=daily
[Install]
WantedBy=timers.target
-- run-backup.service --
[Service]
Type=oneshot
ExecStart=/usr/bin/sync`,
	Good: `-- backup.timer --
[Timer]
OnCalendar=daily
Unit=run-backup.service
[Install]
WantedBy=timers.target
-- run-backup.service --
[Service]
Type=oneshot
ExecStart=/usr/bin/sync`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		name, setting := node.Triggered(u.Unit)
		if name == "" || u.Partial && setting == nil {
			return
		}
		n := u.on
		word := u.at().As(string(name))
		if setting != nil {
			word = setting.Value
		}
		g, found := findGap(n, word)
		if !found {
			return
		}
		if g.meant == "" && !g.absent && !n.IsLoose() {
			g.meant = string(n.Orphan(name.Type()))
		}
		if g.mayBeFilled(n) {
			return
		}
		u.report(p, fault.Fault{
			Outcome: fault.Fails,
			Doubt:   u.doubtOfAbsence(g.isEvident()),
			At:      word.Span(),
			Message: fmt.Sprintf("%s starts %s, which %s", u.Name, name, g.unprovided(n)),
			Effect:  fmt.Sprintf("systemd refuses to start %s, because the unit to trigger is not loaded", u.Name),
			Hint:    g.hint(n, string(name), "deliver "+string(name)+", or name the unit to start"),
		})
	}),
}
