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

const (
	userApp = "-- /etc/systemd/user/app.service --\n[Service]\nExecStart=/usr/bin/sleep infinity\n"
	userWeb = "--os fcos\n-- /etc/containers/systemd/users/1000/web.container --\n" +
		"[Container]\nImage=registry.example.com/web:1\n[Install]\nWantedBy=default.target"
)

var systemUnitForUser = &rule.Rule{
	ID:       "node/system-unit-for-user",
	Severity: fault.Warning,
	Summary:  "A user's unit names a unit of the system",
	Explanation: `Each user has a systemd of their own, which knows nothing of multi-user.target, network-online.target or the
system's services. A unit that only those want never starts. In After= or Wants= such a name does nothing,
which is an info unless the unit downloads as it starts.`,
	Bad:  userApp + "[Install]\nWantedBy=multi-user.target",
	Good: userApp + "[Install]\nWantedBy=default.target",
	Check: forUnits(func(p *rule.Pass, u unit) {
		if u.on.IsUser() {
			u.checkSystemInstallers(p)
			u.checkSystemOrder(p)
		}
	}),
}

func (u unit) namesSystemUnit(other source.Word) bool {
	return u.on.IsOnlySystems(systemd.Name(other.Value))
}

// onlySystemInstalls reports whether all that [Install] names is absent from the user's manager.
func (u unit) onlySystemInstalls() bool {
	installers := node.Installers(u.Unit)
	return len(installers) > 0 && !slices.ContainsFunc(installers, func(by source.Word) bool { return !u.namesSystemUnit(by) })
}

func (u unit) checkSystemInstallers(p *rule.Pass) {
	// The same mistake in a Quadlet is the generator's to report.
	if !u.onlySystemInstalls() || u.on.IsGenerated(u.Name) {
		return
	}
	by := node.Installers(u.Unit)[0]
	f := fault.Fault{
		Outcome: fault.Unintended,
		At:      by.Span(),
		Message: "a user's systemd has no " + by.Value,
		Effect:  fmt.Sprintf("that does not start %s", u.Name),
		Hint:    "write WantedBy=" + u.usualTarget(),
	}
	if u.on.IsWanted(u.Name) {
		f.Outcome = fault.Harmless
	}
	u.report(p, f)
}

func (u unit) checkSystemOrder(p *rule.Pass) {
	for _, key := range [...]string{"Wants", "After", "Before"} {
		others := u.List(key)
		i := slices.IndexFunc(others, u.namesSystemUnit)
		if i < 0 || u.names("Requires", others[i].Value) {
			continue
		}
		f := fault.Fault{
			Outcome: fault.Harmless,
			At:      others[i].Span(),
			Message: fmt.Sprintf("%s=%s does nothing: a user's systemd has no such unit", key, others[i].Value),
			Hint:    "remove it",
		}
		if others[i].Value == online && u.on.IsWanted(u.Name) && failsOffline(p)[u.Unit] {
			f.Outcome = fault.Unintended
			f.Effect = fmt.Sprintf("%s downloads, and fails if the network is not up yet", u.Name)
			f.Hint = "wait for the network in an ExecStartPre=, as nm-online does, or set Restart=on-failure"
		}
		u.report(p, f)
		return
	}
}

func requiresSystemUnit(u unit, key string, other source.Word) fault.Fault {
	// A tool may give the user a namesake of one of the OS's services, as rootless Docker's does.
	name := systemd.Name(other.Value)
	isSure := (name.IsSystemTarget() || u.on.System().Delivers(name)) && !u.on.IsNamed(other.Value)
	return fault.Fault{
		Outcome: fault.Fails,
		Doubt:   u.doubtOfAbsence(isSure),
		At:      other.Span(),
		Message: fmt.Sprintf("%s=%s names a unit of the system, which a user's manager does not have", key, other.Value),
		Effect:  fmt.Sprintf(`%s never starts: "Unit %s not found"`, u.Name, other.Value),
		Hint:    "remove it",
	}
}

var notLingering = &rule.Rule{
	ID:       "node/user-not-lingering",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "A user has services to start, and that user's systemd does not start at boot",
	Explanation: `A user's systemd runs from the first login to the last logout, unless /var/lib/systemd/linger has a file of
the user's name. It is a warning where a container waits for it, and otherwise an info.`,
	Bad:  userWeb,
	Good: userWeb + "\n-- /var/lib/systemd/linger/core --",
	Check: func(p *rule.Pass) {
		waiting := map[*node.Node]unit{}
		for _, u := range loadedUnits(p) {
			if !u.on.IsUser() || !u.startsWithManager() {
				continue
			}
			if first, found := waiting[u.on]; !found || u.runsContainer() && !first.runsContainer() {
				waiting[u.on] = u
			}
		}
		for _, n := range node.Managers(p.Nodes) {
			if u, found := waiting[n]; found && n.Complete && !n.MayLinger() {
				u.reportNotLingering(p)
			}
		}
	},
}

func (u unit) startsWithManager() bool {
	return u.whole && likelyBoot(u.on).Starts(u.Name)
}

// installedAt is the place to blame for how a user's unit is started. Its path may have a finding on the folders of the home.
func (u unit) installedAt() source.Span {
	if installers := node.Installers(u.Unit); len(installers) > 0 {
		return installers[0].Span()
	}
	return u.at()
}

func (u unit) runsContainer() bool {
	return slices.ContainsFunc(u.Exec("ExecStart"), func(c *systemd.Command) bool { return c.ContainerRun() != nil })
}

func (u unit) reportNotLingering(p *rule.Pass) {
	user := u.on.Manager().User
	f := fault.Fault{
		Outcome: fault.Harmless,
		At:      u.installedAt(),
		Message: fmt.Sprintf("%s is a unit of the user %s, whose systemd does not start at boot", u.Name, user),
		Effect:  "it runs only while " + user + " is logged in",
		Hint:    "deliver the empty file " + node.LingerFolder + "/" + user,
	}
	if u.runsContainer() {
		f.Outcome = fault.Unintended
	}
	u.report(p, f)
}

var accountForUser = &rule.Rule{
	ID:       "node/account-in-user-unit",
	Severity: fault.Error,
	Summary:  "A user's unit asks to run as another user",
	Explanation: `A user's systemd has no right to change accounts. To run a service as some user, either give it to that
user's systemd with no User=, or make it a unit of the system.`,
	Bad: "--os fcos\n-- /etc/containers/systemd/users/1000/web.container --\n[Container]\nImage=registry.example.com/web:1\n" +
		"[Service]\nUser=root\n[Install]\nWantedBy=default.target\n-- /var/lib/systemd/linger/core --",
	Good: notLingering.Good,
	Check: forUnits(func(p *rule.Pass, u unit) {
		own, asked := u.on.Manager(), u.Get("User")
		if own == nil || own.User == "" || own.User == "root" || asked == nil || asked.Value.Unknown {
			return
		}
		if name := asked.Value.Value; name != own.User && name != own.UID && u.on.Accounts().Users[name] != nil {
			u.report(p, fault.Fault{
				Outcome: fault.Fails,
				Doubt:   u.doubtOfStart(),
				At:      asked.Value.Span(),
				Message: fmt.Sprintf("%s is a unit of the user %s, and asks to run as %s", u.Name, own.User, name),
				Effect:  `it fails with "Operation not permitted"`,
				Hint:    "remove User=, or move the unit to the system's manager",
			})
		}
	}),
}
