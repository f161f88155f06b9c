package noderule

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/systemd"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const (
	cleanJob   = "-- clean.service --\n[Service]\nType=oneshot\nExecStart=/usr/bin/fstrim -a\n"
	cleanTimer = "-- clean.timer --\n[Install]\nWantedBy=timers.target\n[Timer]\nOnUnitActiveSec=1d\n"
)

var idleTimer = &rule.Rule{
	ID:       "node/idle-timer",
	Severity: fault.Warning,
	Summary:  "A timer never fires, or a timer or a path unit starts its service only once",
	Explanation: `OnUnitActiveSec= and OnUnitInactiveSec= count from the service's last run, so something else must start
the first. Neither a timer nor a path unit starts a service that is still active,
as one with RemainAfterExit=yes stays.`,
	Bad:  "\n" + cleanJob + cleanTimer,
	Good: "\n" + cleanJob + cleanTimer + "OnBootSec=10min",
	Check: forUnits(func(p *rule.Pass, u unit) {
		if u.Name.Type() != "timer" && u.Name.Type() != "path" || u.Partial {
			return
		}
		name, _ := node.Triggered(u.Unit)
		if u.Name.IsTemplate() && strings.Contains(string(name), "@") {
			name = systemd.Name(name.Prefix() + "@" + path.Ext(string(name)))
		}
		delivered := u.on.Unit(name)
		if delivered == nil || delivered.Newest().Partial {
			return
		}
		u.checkTimer(p, name, delivered.Newest())
	}),
}

func (u unit) checkTimer(p *rule.Pass, name systemd.Name, service *systemd.Unit) {
	if u.isNeverStarted() {
		u.report(p, fault.Fault{
			Outcome: fault.Unintended,
			At:      u.at(),
			Message: fmt.Sprintf("%s has no [Install] section, and nothing starts it", u.Name),
			Effect:  fmt.Sprintf("it never starts %s", name),
			Hint:    "add an [Install] section with WantedBy=" + u.usualTarget() + ", and enable it",
		})
		return
	}
	relative := cmp.Or(u.Get("OnUnitActiveSec"), u.Get("OnUnitInactiveSec"))
	repeats := relative != nil || u.Get("OnCalendar") != nil || u.watchesChanges()
	if repeats && staysActive(service) {
		u.report(p, fault.Fault{
			Outcome: fault.Unintended,
			At:      service.Get("RemainAfterExit").Line.KeyAt(),
			Message: fmt.Sprintf("RemainAfterExit= keeps %s active, so %s cannot start it again", name, u.Name),
			Effect:  "it runs only once",
			Hint:    "remove RemainAfterExit=",
		})
		return
	}
	if relative == nil || hasAny(u.Unit, lists.Get("first-triggers")) {
		return
	}
	startsOtherwise := len(node.Installers(service)) > 0 || u.on.IsNamed(string(name)) || len(pulledBy(p)[subject{u.on, string(name)}]) > 0
	if !startsOtherwise {
		u.report(p, fault.Fault{
			Outcome: fault.Unintended,
			At:      relative.Line.KeyAt(),
			Message: fmt.Sprintf("%s= counts from the last run of %s, and nothing starts the first", relative.Key, name),
			Effect:  "the timer never fires",
			Hint:    "add OnBootSec= or OnActiveSec= for the first run",
		})
	}
}

// isNeverStarted leaves a unit that is enabled, or could be, to the rules on enabling.
func (u unit) isNeverStarted() bool {
	n := u.on
	return n.Complete && n.Item(u.Name).Get("enabled") == nil && !u.installs() && !u.losesInstall() && !n.HasUnusedKeys() &&
		!n.IsWanted(u.Name)
}

// watchesChanges leaves out a path unit that waits for a file to exist, where RemainAfterExit= keeps it from looping.
func (u unit) watchesChanges() bool {
	return u.Get("PathChanged") != nil || u.Get("PathModified") != nil
}

func staysActive(service *systemd.Unit) bool {
	return service.Bool("RemainAfterExit", false) && !service.Bool("StopWhenUnneeded", false)
}

// firesAtOnce has the services that a timer starts within a minute of the boot.
var firesAtOnce = rule.Shared(func(p *rule.Pass) map[subject]bool {
	isSoon := func(s systemd.Setting) bool {
		seconds, isSpan := systemd.ParseTimespan(s.Value.Value)
		return s.Key != "OnCalendar" && lists.Get("first-triggers").Has(s.Key) && isSpan && seconds < 60
	}
	services := map[subject]bool{}
	for _, u := range loadedUnits(p) {
		if u.Name.Type() == "timer" && slices.ContainsFunc(u.Settings, isSoon) && u.startsAtBoot() {
			name, _ := node.Triggered(u.Unit)
			services[subject{u.on, string(name)}] = true
		}
	}
	return services
})
