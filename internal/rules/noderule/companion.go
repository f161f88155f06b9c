package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var misnamedUnit = &rule.Rule{
	ID:          "node/misnamed-unit",
	Severity:    fault.Warning,
	Summary:     "systemctl or OnFailure= names a unit that is not there",
	Explanation: `Nothing provides the unit, and either one with nearly that name exists, or the OS is known to lack it.`,
	Bad:         "--os fcos\n" + wantedApp + "Type=oneshot\nExecStart=/usr/bin/systemctl restart chronyd.target",
	Good:        "--os fcos\n" + wantedApp + "Type=oneshot\nExecStart=/usr/bin/systemctl restart chronyd.service",
	Check: forUnits(func(p *rule.Pass, u unit) {
		names := u.List("OnFailure")
		for _, c := range u.Commands {
			if path.Base(c.Path.Value) == "systemctl" && len(c.Argv) == 3 && !c.IgnoresFailure() &&
				lists.Get("systemctl-verbs").Has(c.Argv[1].Value) {
				names = append(names, c.Argv[2])
			}
		}
		for _, name := range names {
			if !strings.Contains(name.Value, ".") && !name.Unknown {
				name = name.Span().As(name.Value + ".service")
			}
			if g, found := findGap(u.on, name); found && g.isEvident() && !u.on.Installs() {
				u.report(p, fault.Fault{Outcome: fault.Fails, Doubt: fault.Unsure, At: name.Span(), Hint: g.hint(u.on, name.Value, "correct the name, or deliver the unit"),
					Message: "nothing provides the unit " + say.Quote(name.Value), Effect: `starting it fails with "Unit not found"`})
			}
		}
	}),
}

const (
	preparing   = "\n-- prepare.service --\n[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/usr/bin/mkdir -p /var/app\n"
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
			n, name := u.on, systemd.Name(required.Value)
			other := n.Unit(name)
			if other == nil || other.Newest().Partial || other.Newest().Value("Type") != "oneshot" || u.isAfter(required.Value) {
				continue
			}
			if boot := n.Boot(likelyPlatform(n)); boot.Starts(u.Name) && !boot.Awaits(u.Name, name) && !boot.Awaits(name, u.Name) {
				u.report(p, fault.Fault{Outcome: fault.Unintended, At: required.Span(), Hint: "add After=" + required.Value,
					Message: fmt.Sprintf("%s requires %s, but has no After= to order it", u.Name, name), Effect: "the two start at the same time"})
			}
		}
	}),
}

func (u unit) isAfter(name string) bool {
	return slices.ContainsFunc(u.List("After"), func(other source.Word) bool { return other.Value == name })
}

const downloading = "\n" + wantedApp + "Type=oneshot\nExecStart=/usr/bin/curl -o /var/app.tar https://example.com/app.tar\n[Unit]\n"

var downloadsEarly = &rule.Rule{
	ID:       "node/download-before-network",
	Severity: fault.Warning,
	Summary:  "A service downloads once, and does not wait for the network",
	Explanation: `network.target says only that the network's manager has started. An address and DNS come with
network-online.target.`,
	Bad:  downloading + "After=network.target",
	Good: downloading + "Wants=network-online.target\nAfter=network-online.target",
	Check: func(p *rule.Pass) {
		for _, c := range commands(p) {
			u, n := c.of, c.of.on
			if !downloadsOnce(c.Command) || u.Partial || u.mayRetry() || len(u.Problems) > 0 || c.Command != u.Commands[0] {
				continue
			}
			// Another unit that it waits for may itself wait for the network. Where it wants the target, the fault is the ordering.
			if slices.ContainsFunc(u.List("After"), func(other source.Word) bool { return other.Value != "network.target" }) ||
				slices.ContainsFunc(slices.Concat(u.List("Wants"), u.List("Requires")), func(other source.Word) bool { return other.Value == online }) {
				continue
			}
			if boot := n.Boot(likelyPlatform(n)); boot.Starts(u.Name) && !boot.Awaits(u.Name, online) {
				u.report(p, fault.Fault{Outcome: fault.Fails, Doubt: fault.Unsure, At: c.Path.Span(), Hint: "add Wants=" + online + " and After=" + online,
					Message: fmt.Sprintf("%s downloads at boot, and does not wait for %s", u.Name, online), Effect: "it fails if the network is not up yet"})
			}
		}
	},
}

func downloadsOnce(c *systemd.Command) bool {
	if tool := path.Base(c.Path.Value); tool != "curl" && tool != "wget" || !strings.HasPrefix(c.Line.Key, "ExecStart") {
		return false
	}
	line := strings.Join(c.Executed(), " ")
	return strings.Contains(line, "://") && !strings.Contains(line, "--retry") && !strings.Contains(line, "//localhost") && !strings.Contains(line, "//127.")
}

var unreadEnvFile = &rule.Rule{
	ID:       "node/unread-environment-file",
	Severity: fault.Warning,
	Summary:  "A delivered environment file is not the one that the unit reads",
	Explanation: `A "-" before an EnvironmentFile= hides a slip in its path. And systemd reads no file in /etc/default or
/etc/sysconfig unless the unit names it.`,
	Bad:  "\n" + wantedApp + "ExecStart=/usr/bin/logger $OPTS\n-- /etc/default/app --\nOPTS=ready",
	Good: "\n" + wantedApp + "EnvironmentFile=/etc/default/app\nExecStart=/usr/bin/logger $OPTS\n-- /etc/default/app --\nOPTS=ready",
	Check: forUnits(func(p *rule.Pass, u unit) {
		if u.Partial || u.vendored {
			return
		}
		for i := range u.Settings {
			if s := &u.Settings[i]; s.Key == "EnvironmentFile" && strings.HasPrefix(s.Value.Value, "-") {
				u.checkNearMiss(p, s.Value.Slice(1, len(s.Value.Value)), "the unit starts without its variables")
			}
		}
		for _, c := range u.Commands {
			for _, r := range c.References {
				if _, set := u.Variables[r.Name]; !set {
					u.checkOwnEnvFiles(p, r)
				}
			}
		}
	}),
}

func (u unit) checkOwnEnvFiles(p *rule.Pass, r systemd.Reference) {
	for _, folder := range [...]string{"/etc/default/", "/etc/sysconfig/"} {
		file := u.on.Entry(folder + u.Name.Stem())
		if file != nil && file.IsText() && strings.Contains("\n"+file.Text.Data, "\n"+r.Name+"=") && !u.readsEnvFile(file) && !u.on.IsNamedByOthers(file) {
			u.report(p, fault.Fault{Outcome: fault.Unintended, At: r.Written.Span(), Hint: "add EnvironmentFile=" + file.Path,
				Message: fmt.Sprintf("%s is set in %s, which the unit does not read", r.Name, file.Path), Effect: "it expands to nothing"})
		}
	}
}
