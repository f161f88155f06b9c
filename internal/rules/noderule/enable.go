package noderule

import (
	"fmt"
	"path"
	"slices"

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

// usualTarget is what units of its type are commonly wanted by.
func (u unit) usualTarget() string {
	switch u.Name.Type() {
	case "timer", "socket":
		return u.Name.Type() + "s.target"
	case "mount", "automount":
		return "local-fs.target"
	case "swap":
		return "swap.target"
	}
	if u.on.IsUser() {
		return "default.target"
	}
	return "multi-user.target"
}

var noInstall = &rule.Rule{
	ID:       "node/no-install-section",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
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
		if enabled == nil || u.Partial || u.installs() || u.losesInstall() || u.on.IsGenerated(u.Name) {
			return
		}
		finding := fault.Fault{
			Outcome: fault.Unintended,
			At:      enabled.Span(),
			Message: fmt.Sprintf("%s is enabled, but has no [Install] section with WantedBy=, so enabling does nothing",
				u.Name),
			Effect: "nothing starts it at boot",
			Hint:   "add an [Install] section with WantedBy=" + u.usualTarget(),
		}
		if u.on.IsWanted(u.Name) {
			finding.Outcome = fault.Harmless
			finding.Effect = "it runs when another unit or a script starts it"
			finding.Hint = "remove enabled, or " + finding.Hint
		}
		u.report(p, finding)
	}),
}

// installs reports whether enabling the unit makes any link.
func (u unit) installs() bool {
	return len(node.Installers(u.Unit)) > 0 || u.Get("Alias") != nil || u.Get("Also") != nil
}

// losesInstall reports whether the very line that would have installed the unit has a finding of its own.
func (u unit) losesInstall() bool {
	swallowsHeader := func(c *systemd.Command) bool {
		return slices.ContainsFunc(c.Args, func(arg systemd.Arg) bool { return arg.Value == "[Install]" })
	}
	return slices.ContainsFunc(u.Problems, isAboutInstall) || slices.ContainsFunc(u.Commands, swallowsHeader)
}

func isAboutInstall(problem systemd.Problem) bool {
	line := problem.Line
	if problem.Kind == systemd.UnknownSection {
		return line.Section != "Service"
	}
	return line != nil && (line.Section == "Install" || line.Key == "WantedBy" || line.Key == "RequiredBy")
}

var neverStarted = &rule.Rule{
	ID:       "node/never-started",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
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
		n := u.on
		enabled := u.enabledAt()
		installers := node.Installers(u.Unit)
		isGenerated := n.IsGenerated(u.Name)
		if enabled == nil && !isGenerated || u.Partial || len(installers) == 0 || u.onlySystemInstalls() {
			return
		}
		if u.Name.IsTemplate() {
			if !isGenerated {
				u.checkTemplate(p, enabled)
			}
			return
		}
		for _, by := range installers {
			u.checkInstaller(p, by, len(installers) == 1)
		}
	}),
}

func (u unit) checkInstaller(p *rule.Pass, by source.Word, isOnly bool) {
	n, name := u.on, systemd.Name(by.Value)
	g, missing := findGap(n, by)
	if !missing && likelyBoot(n).Starts(name) {
		return
	}
	// A unit of the configs that never starts has its own finding.
	dead := !by.Unknown && !n.Delivers(name) && !n.IsWanted(u.Name)
	isMistaken := missing && (g.meant != "" || g.absent && isOnly && !n.Installs())
	if !dead && !isMistaken {
		return
	}
	finding := fault.Fault{
		Outcome: fault.Unintended,
		At:      by.Span(),
		Message: fmt.Sprintf("%s is enabled, but is wanted by %s, which never starts", u.Name, by.Value),
		Effect:  fmt.Sprintf("that does not start %s", u.Name),
		Hint:    "write WantedBy=" + u.usualTarget(),
	}
	if missing {
		finding.Message = fmt.Sprintf("%s is enabled, but is wanted by %s, which does not exist%s", u.Name, by.Value, g.Where)
		finding.Hint = g.hint(n, by.Value, finding.Hint)
	}
	u.report(p, finding)
}

func (u unit) checkTemplate(p *rule.Pass, enabled *source.Node) {
	n := u.on
	wantedByTemplate := systemd.Name(node.Installers(u.Unit)[0].Value).IsTemplate()
	if u.Get("DefaultInstance") != nil || wantedByTemplate || n.HasInstance(u.Name) {
		return
	}
	u.report(p, fault.Fault{
		Outcome: fault.Unintended,
		At:      enabled.Span(),
		Message: fmt.Sprintf("%s is a template, and enabling it starts no instance", u.Name),
		Hint: fmt.Sprintf("enable an instance, such as %s@NAME.%s, or set DefaultInstance=",
			u.Name.Prefix(), u.Name.Type()),
	})
}

var notEnabled = &rule.Rule{
	ID:       "node/not-enabled",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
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
		n := u.on
		item := u.on.Item(u.Name)
		if !u.whole || u.Partial || item.Get("enabled") != nil || u.Name.Template() != "" {
			return
		}
		if n.IsGenerated(u.Name) || u.onlySystemInstalls() {
			return
		}
		if len(node.Installers(u.Unit)) == 0 || n.IsWanted(u.Name) || n.IsLinked(u.Name) || n.HasUnusedKeys() {
			return
		}
		finding := fault.Fault{
			Outcome: fault.Unintended,
			At:      u.at(),
			Message: fmt.Sprintf("%s has an [Install] section, but is not enabled", u.Name),
			Effect:  "nothing starts it",
			Hint:    "set enabled to true, or to false if it is meant to stay off",
		}
		if p.Cluster.BuildStarts(u.at().File(), string(u.Name)) {
			finding.Doubt = fault.Unlikely
			finding.Effect = "it starts only when a script of the repository says so"
		}
		if n.IsUser() {
			wants := path.Join(path.Dir(u.Files[0].Path), u.usualTarget()+".wants")
			finding.At = u.installedAt()
			finding.Hint = "link to it from " + wants + " in storage.links"
		} else if item == nil {
			finding.Hint = "list it in systemd.units, and " + finding.Hint
		}
		u.report(p, finding)
	}),
}
