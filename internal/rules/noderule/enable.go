package noderule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// enabledAt returns the value that enables the unit, or nil.
func (u unit) enabledAt() *source.Node {
	if enabled := u.on.Item(u.Name).Get("enabled"); enabled.IsTrue() {
		return enabled
	}
	return nil
}

// usualTarget is what units of a type are commonly wanted by.
func usualTarget(name systemd.Name) string {
	switch name.Type() {
	case "timer", "socket":
		return name.Type() + "s.target"
	case "mount", "automount":
		return "local-fs.target"
	case "swap":
		return "swap.target"
	}
	return "multi-user.target"
}

var noInstall = &rule.Rule{
	ID:       "node/no-install-section",
	Severity: fault.Warning,
	Summary:  "A unit is enabled, but has no [Install] section",
	Explanation: `Enabling a unit makes the links that its [Install] section asks for, and without one it does
nothing. Add WantedBy=. If another unit or a timer starts it, leave enabled out.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "app.service", "enabled": true,
  "contents": "[Service]\nExecStart=/usr/bin/sleep infinity\n"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "app.service", "enabled": true,
  "contents": "[Service]\nExecStart=/usr/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"}]}}`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		enabled := u.enabledAt()
		if enabled == nil || u.Partial || len(node.Installers(u.Unit)) > 0 || u.Get("Alias") != nil || u.Get("Also") != nil || u.losesInstall() {
			return
		}
		finding := fault.Fault{Outcome: fault.Unintended, At: enabled.Span(),
			Message: fmt.Sprintf("%s is enabled, but has no [Install] section with WantedBy=, so enabling does nothing", u.Name),
			Effect:  "nothing starts it at boot",
			Hint:    "add an [Install] section with WantedBy=" + usualTarget(u.Name)}
		if u.on.IsWanted(u.Name) {
			finding.Effect, finding.Hint = "it runs only when something else starts it", "remove enabled, or "+finding.Hint
		}
		u.report(p, finding)
	}),
}

// losesInstall reports whether systemd has complained of the very line that would have installed the unit.
func (u unit) losesInstall() bool {
	return slices.ContainsFunc(u.Problems, func(problem systemd.Problem) bool {
		return problem.Kind == systemd.UnknownSection && problem.Line.Section != "Service" ||
			problem.Line != nil && (problem.Line.Section == "Install" || problem.Line.Key == "WantedBy" || problem.Line.Key == "RequiredBy")
	}) || slices.ContainsFunc(u.Commands, func(c *systemd.Command) bool {
		return slices.ContainsFunc(c.Args, func(arg systemd.Arg) bool { return arg.Value == "[Install]" })
	})
}

var neverStarted = &rule.Rule{
	ID:       "node/never-started",
	Severity: fault.Warning,
	Summary:  "An enabled unit is wanted only by something that never starts",
	Explanation: `WantedBy= may name anything, and systemd does not complain. These systems boot to multi-user.target and
never reach graphical.target. A template is enabled by its instances, or with DefaultInstance=.`,
	Bad: `-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
[Install]
WantedBy=multiuser.target`,
	Good: `-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
[Install]
WantedBy=multi-user.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		n, enabled, installers := u.on, u.enabledAt(), node.Installers(u.Unit)
		if enabled == nil || u.Partial || len(installers) == 0 {
			return
		}
		if u.Name.IsTemplate() {
			u.checkTemplate(p, enabled)
			return
		}
		for _, by := range installers {
			finding := fault.Fault{Outcome: fault.Unintended, At: by.Span(), Effect: fmt.Sprintf("that does not start %s", u.Name),
				Message: fmt.Sprintf("%s is enabled, but is wanted by %s, which never starts", u.Name, by.Value),
				Hint:    "write WantedBy=" + usualTarget(u.Name)}
			g, missing := findGap(n, by)
			if missing {
				finding.Message = fmt.Sprintf("%s is enabled, but is wanted by %s, which does not exist%s", u.Name, by.Value, g.Where)
				finding.Hint = g.hint(n, by.Value, finding.Hint)
			}
			// A unit of the configs that never starts has its own finding.
			dead := !by.Unknown && !n.Delivers(systemd.Name(by.Value)) && !n.IsWanted(u.Name)
			if dead || missing && (g.meant != "" || g.absent && len(installers) == 1 && !n.Installs()) {
				u.report(p, finding)
			}
		}
	}),
}

func (u unit) checkTemplate(p *rule.Pass, enabled *source.Node) {
	n := u.on
	if u.Get("DefaultInstance") != nil || systemd.Name(node.Installers(u.Unit)[0].Value).IsTemplate() || !n.Complete || n.HasInstance(u.Name) {
		return
	}
	u.report(p, fault.Fault{Outcome: fault.Unintended, At: enabled.Span(),
		Message: fmt.Sprintf("%s is a template, and enabling it starts no instance", u.Name),
		Hint:    fmt.Sprintf("enable an instance, such as %s@NAME.%s, or set DefaultInstance=", u.Name.Prefix(), u.Name.Type())})
}

var notEnabled = &rule.Rule{
	ID:       "node/not-enabled",
	Severity: fault.Warning,
	Summary:  "A unit has an [Install] section, but is not enabled",
	Explanation: `Ignition writes a unit, and enables it only if enabled is true. The presets of these systems disable
whatever they do not know. If the unit is meant to stay off, say so with enabled set to false.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "app.service",
  "contents": "[Service]\nExecStart=/usr/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "app.service", "enabled": true,
  "contents": "[Service]\nExecStart=/usr/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"}]}}`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		n, item := u.on, u.on.Item(u.Name)
		if !u.whole || u.Partial || item.Get("enabled") != nil || u.Name.Template() != "" || len(node.Installers(u.Unit)) == 0 ||
			n.IsWanted(u.Name) || n.IsLinked(u.Name) || n.HasUnusedKeys() {
			return
		}
		finding := fault.Fault{Outcome: fault.Unintended, At: u.at(), Effect: "nothing starts it",
			Message: fmt.Sprintf("%s has an [Install] section, but is not enabled", u.Name),
			Hint:    "set enabled to true, or to false if it is meant to stay off"}
		if item == nil {
			finding.Hint = "list it in systemd.units, and " + finding.Hint
		}
		u.report(p, finding)
	}),
}

var missingUnit = &rule.Rule{
	ID:       "node/missing-unit",
	Severity: fault.Warning,
	Summary:  "A config enables, masks or extends a unit that does not exist",
	Explanation: `Ignition enables units through a preset, and writes drop-ins and masks for any name, so a wrong one
fails in silence. A service that Quadlet generates cannot be enabled: its [Install] section goes in
the Quadlet file.`,
	Bad: `--os fcos
-- chrony.service.d/10-restart.conf --
[Service]
Restart=always`,
	Good: `--os fcos
-- chronyd.service.d/10-restart.conf --
[Service]
Restart=always`,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			if n.IsBootstrap() || n.HasOperatorConfigs() {
				continue
			}
			for _, item := range n.Config.Tree.Get("systemd", "units").List() {
				checkItem(p, n, item)
			}
			for _, u := range n.Units() {
				if u.Main.Path == "" && n.Item(u.Name) == nil && n.Entry(u.DropIns[0].Path) != nil {
					checkExists(p, n, n.Entry(u.DropIns[0].Path).At.As(string(u.Name)), "has a drop-in")
				}
			}
		}
	},
}

func checkItem(p *rule.Pass, n *node.Node, item *source.Node) {
	written := item.Get("name")
	if written == nil || item.Get("contents").Str() != "" {
		return
	}
	name := systemd.Name(written.Value)
	switch word := written.Span().As(written.Value); {
	case item.Get("mask").IsTrue():
		if !n.Ships(shipsUnit(name)).Possible() && name.Valid() {
			if meant := n.NearestUnit(n.LikelyOS(), name); meant != "" && meant != name && n.Item(meant) == nil {
				p.Report(fault.Fault{Outcome: fault.Unintended, At: written.Span(), Hint: say.DidYouMean(string(meant)),
					Message: fmt.Sprintf("%s is masked, but there is no such unit", name)})
			}
		}
	case item.Get("enabled").IsTrue() && n.IsGenerated(name) && !n.QuadletInstalls(name):
		p.Report(fault.Fault{Outcome: fault.Unintended, At: item.Get("enabled").Span(), Effect: "nothing starts it at boot",
			Message: fmt.Sprintf("%s is generated by Quadlet, and a generated unit cannot be enabled", name),
			Hint:    "give the Quadlet file an [Install] section with WantedBy=multi-user.target"})
	case item.Get("enabled").IsTrue():
		checkExists(p, n, word, "is enabled")
	case len(item.Get("dropins").List()) > 0:
		checkExists(p, n, word, "has a drop-in")
	}
}

func checkExists(p *rule.Pass, n *node.Node, name source.Word, what string) {
	if stem := systemd.Name(name.Value).Stem(); stem == "" || stem[len(stem)-1] == '-' || n.HasUnusedKeys() {
		return
	}
	g, found := findGap(n, name)
	if !found || g.mayBeFilled(n) {
		return
	}
	p.Report(fault.Fault{Outcome: fault.Unintended, At: name.Span(), Effect: "that does nothing",
		Message: fmt.Sprintf("%s %s, but neither the configs nor the OS provide that unit%s", name.Value, what, g.Where),
		Hint:    g.hint(n, name.Value, "give the unit its contents, or correct the name")})
}
