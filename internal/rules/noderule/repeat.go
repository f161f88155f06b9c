package noderule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var afterReboot = &rule.Rule{
	ID:       "node/work-after-reboot",
	Severity: fault.Warning,
	Summary:  "A unit asks for a reboot before it has finished",
	Explanation: `systemctl reboot and rpm-ostree --reboot start the shutdown at once, and that stops the unit. A later command
races with it. If that one writes the unit's stamp, the unit may run again after the reboot.`,
	Bad:  oneshotApp + rebooting + stamping + untilStamped,
	Good: oneshotApp + stamping + rebooting + untilStamped,
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		reboot := slices.IndexFunc(steps, func(s step) bool { return s.Has(shell.Reboots) && s.AtStart() && !s.Conditional })
		if reboot < 0 {
			return
		}
		for _, s := range steps[reboot+1:] {
			work := s.lastingWork()
			if work == "" || !s.AtStart() || s.Conditional {
				continue
			}
			u.report(p, fault.Fault{
				Outcome: fault.Unintended,
				At:      steps[reboot].Argv[0].Span(),
				Message: fmt.Sprintf("%s starts a reboot, and only then %s %s", chain(steps[reboot].Step), s.Name(), work),
				Effect:  "the shutdown may stop the unit before that is done",
				Hint:    "make systemctl --no-block reboot the last command, and have no other reboot",
			})
			return
		}
	}),
}

// lastingWork says what a step does that the next boot relies on, or is "".
func (s step) lastingWork() string {
	for _, effect := range s.Does {
		name := effect.Object
		switch {
		case effect.Verb == shell.DisablesUnit:
			return "disables " + say.Value(name.Value)
		case name.Unknown || effect.Verb != shell.Writes && effect.Verb != shell.Removes || isVolatile(name.Value):
		case effect.Verb == shell.Removes:
			return "removes " + say.Quote(name.Value)
		case s.of.on.Walk().IsUsed(name.Value):
			return "writes " + say.Quote(name.Value)
		}
	}
	return ""
}

var rebootLoop = &rule.Rule{
	ID:       "node/reboot-loop",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "A unit reboots the node at every boot",
	Explanation: `An enabled unit runs at each boot. One that ends in a reboot needs a condition that fails the next time, such
as a stamp file or ConditionFirstBoot=yes, or must disable itself.`,
	Bad:  oneshotApp + rebooting,
	Good: afterReboot.Good,
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		reboot := slices.IndexFunc(steps, step.surelyReboots)
		if reboot < 0 || !steps[reboot].mayRunAgain() || !u.startsAtBoot() {
			return
		}
		s := steps[reboot]
		// It may install another system, wait for a reason to reboot, or fail once its work is done.
		mayEndLoop := func(before *node.Step) bool {
			isKnown := before.IsUnderstood() && before.Name() != "dd" && before.Name() != "sleep" || before.Has(shell.NeedsRoot)
			return !isKnown || before.Retried || before.Has(shell.Registers) || before.Has(shell.Creates) || before.Has(shell.Removes)
		}
		if !s.follows(mayEndLoop) {
			u.report(p, fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      s.Argv[0].Span(),
				Message: chain(s.Step) + " reboots, and nothing keeps the unit from running again",
				Effect:  "the node reboots for ever",
				Hint:    "touch a file in /var/lib before the reboot, and add ConditionPathExists=! with its path",
			})
		}
	}),
}

// mayRunAgain reports whether nothing in the unit is seen to keep it from a second run.
func (s step) mayRunAgain() bool {
	guards := func(setting systemd.Setting) bool {
		if setting.Key == "ConditionFirstBoot" {
			return s.of.Bool(setting.Key, true)
		}
		isCondition := strings.HasPrefix(setting.Key, "Condition") || strings.HasPrefix(setting.Key, "Assert")
		return isCondition && !lists.Get("lasting-conditions").Has(setting.Key) || setting.Key == "ExecCondition"
	}
	removesUnit := func(other *node.Step) bool {
		isUnit := func(file source.Word) bool { return file.Unknown || node.IsBelow(file.Value, "/etc/systemd") }
		return other.Has(shell.DisablesUnit) || slices.ContainsFunc(other.Objects(shell.Removes), isUnit)
	}
	return s.Job.Whole && len(s.of.Problems) == 0 && !slices.ContainsFunc(s.of.Settings, guards) && !s.hasBeside(removesUnit) &&
		!s.of.on.IsNamed(string(s.of.Name)) && !s.of.on.IsNamed(s.of.Name.Stem()+".service.d")
}

var failsWhenRepeated = &rule.Rule{
	ID:       "node/fails-when-repeated",
	Severity: fault.Warning,
	Summary:  "A command fails the second time, in a unit that runs again",
	Explanation: `An enabled unit runs at each boot, and a oneshot service without RemainAfterExit= also each time that another
unit pulls it in. mkdir, ln, useradd, swapon, git clone, rpm-ostree install and podman network create all fail if their work is
already done. Most have an option that allows for that.`,
	Bad:  oneshotApp + "ExecStart=/usr/bin/podman network create backend",
	Good: oneshotApp + "ExecStart=/usr/bin/podman network create --ignore backend",
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		for _, s := range steps {
			if s.Fatal && s.IsSure() && !s.Elsewhere && s.checkRepeat(p) {
				// The second run gets no further.
				return
			}
		}
	}),
}

func (s step) checkRepeat(p *rule.Pass) bool {
	for _, effect := range s.Does {
		lasts, found := s.leavesBehind(effect)
		if !found || !s.mayRunAgain() {
			continue
		}
		when := s.of.secondRun(lasts)
		if when == "" {
			continue
		}
		what := say.Quote(effect.Object.Value) + " is already there"
		switch {
		case effect.Object.Unknown:
			what = "its work is already done"
		case effect.Verb == shell.Occupies:
			what = say.Quote(effect.Object.Value) + " is already in use"
		}
		s.of.report(p, fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      s.Argv[0].Span(),
			Message: fmt.Sprintf("%s fails if %s, and the unit runs again %s", chain(s.Step), what, when),
			Effect:  fmt.Sprintf("%s works once, and fails from then on", s.of.Name),
			Hint:    s.repeatHint(),
		})
		return true
	}
	return false
}

// leavesBehind reports whether an effect makes what is in its own way the next time, and whether that outlasts a reboot.
func (s step) leavesBehind(effect shell.Effect) (lasts, found bool) {
	name := effect.Object
	switch effect.Verb {
	case shell.Registers, shell.Occupies:
		isVariable := name.Unknown && name.Value != s.Argv[0].Value
		return effect.Verb == shell.Registers, !isVariable && !s.hasBeside(doing(shell.Unregisters))
	case shell.Creates:
		if name.Unknown || s.hasBeside(s.doingTo(shell.Removes, name.Value)) || s.of.asksForFolder(name.Value) {
			return false, false
		}
		real := s.of.on.Real(name.Value)
		return !isVolatile(real), !isVolatile(real) || !s.of.Bool("PrivateTmp", false)
	}
	return false, false
}

// secondRun says when the unit comes to what its first run left, or is "" if it may never.
func (u unit) secondRun(lasts bool) string {
	isAtTarget := func(by source.Word) bool {
		return systemd.Name(by.Value).IsSystemTarget() || by.Value == "default.target"
	}
	installers := node.Installers(u.Unit)
	other := slices.IndexFunc(installers, func(by source.Word) bool { return !isAtTarget(by) })
	switch {
	case lasts && u.on.IsWanted(u.Name) && (!u.on.IsLoose() || u.startsAtBoot()):
		return "at the next boot"
	case u.Value("Restart") == "always":
		return "when it is restarted"
	case u.ServiceType() == "oneshot" && !u.Bool("RemainAfterExit", false) && other >= 0:
		return "whenever " + say.Value(installers[other].Value) + " is pulled in"
	}
	return ""
}

func (s step) repeatHint() string {
	const guard = "add a ConditionPathExists=! for what it makes, or for a stamp file"
	if option := s.OptionAgainst(shell.Creates, shell.Registers); option != "" {
		return "add " + option + ", or " + guard
	}
	return guard
}
