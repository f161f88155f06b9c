package execrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
)

var waitsForItself = &rule.Rule{
	ID:       "exec/waits-for-itself",
	Severity: fault.Warning,
	Summary:  "A unit starts another with systemctl, and is ordered before it",
	Explanation: `systemctl waits until its job is done, and the job waits for the unit that runs systemctl to finish
starting. A oneshot service has no timeout, so both wait for ever.`,
	Bad:  beforeSSH + "ExecStart=/usr/bin/systemctl restart sshd",
	Good: beforeSSH + "ExecStart=/usr/bin/systemctl --no-block restart sshd",
	Check: unitpass.Check(func(u unitpass.View) {
		var later map[string]string
		for _, c := range u.Commands {
			if path.Base(c.Path.Value) != "systemctl" || !holdsUpStart(u, c) || !waitsForStart(c.Executed()) {
				continue
			}
			if later == nil {
				later = laterUnits(u)
			}
			for _, word := range c.Argv[1:] {
				if name, isLater := later[word.Value]; isLater {
					u.Report(fault.Fault{
						Outcome: fault.Fails,
						Doubt:   fault.Unsure,
						At:      word.Span(),
						Message: "systemctl waits for " + name + " to start, which Before= makes wait for this unit",
						Effect:  "the two deadlock, and the boot hangs",
						Hint:    "add --no-block, or remove the ordering",
					})
				}
			}
		}
	}),
}

// laterUnits returns the units in Before=, by each name that systemctl takes for them.
func laterUnits(u unitpass.View) map[string]string {
	later := map[string]string{}
	for _, name := range u.List("Before") {
		later[name.Value] = name.Value
		later[strings.TrimSuffix(name.Value, ".service")] = name.Value
	}
	return later
}

const beforeSSH = "\n-- app.service --\n[Unit]\nBefore=sshd.service\n[Service]\nType=oneshot\n"

// holdsUpStart reports whether the unit has started only once the command is done.
func holdsUpStart(u unitpass.View, c *systemd.Command) bool {
	key := c.Line.Key
	return key == "ExecStartPre" || key == "ExecStartPost" || key == "ExecStart" && u.ServiceType() == "oneshot"
}

// waitsForStart reports whether systemctl, given these words, starts a unit and waits for that.
func waitsForStart(words []string) bool {
	has := func(word string) bool { return slices.Contains(words, word) }
	return (has("start") || has("restart") || has("enable") && has("--now")) && !has("--no-block")
}

var stoppedAtOnce = &rule.Rule{
	ID:       "exec/stopped-at-once",
	Severity: fault.Warning,
	Summary:  "A oneshot service without RemainAfterExit= runs its ExecStop= at once",
	Explanation: `Such a service is over when its last ExecStart= exits, so systemd goes straight on to ExecStop=.
What was set up is undone, and what was meant for shutdown happens at boot.`,
	Bad:  appService + dummyLink,
	Good: appService + "RemainAfterExit=yes\n" + dummyLink,
	Check: unitpass.Check(func(u unitpass.View) {
		stop := u.Get("ExecStop")
		if stop == nil || u.Partial || u.Value("Type") != "oneshot" || u.Bool("RemainAfterExit", false) {
			return
		}
		// After a job that runs to its end, ExecStop= may well be meant as cleaning up.
		setsUp := func(c *systemd.Command) bool {
			isJob := shell.Unwrap(c.CommandLine()).Inline.Value != ""
			isSetUp := func(e shell.Effect) bool { return e.Verb == shell.SetsUp }
			run := container.Parse(c.CommandLine())
			return run != nil && run.ExitsAtOnce() || !isJob && slices.ContainsFunc(u.Node.CommandEffects(u.Unit, c), isSetUp)
		}
		start := u.Exec("ExecStart")
		if len(start) > 1 && path.Base(start[len(start)-1].Path.Value) == "true" {
			// It only stands in for the exit status of the job before it.
			start = start[:len(start)-1]
		}
		if len(start) > 0 && setsUp(start[len(start)-1]) && !u.IsOpen("RemainAfterExit") {
			u.Report(fault.Fault{
				Outcome: fault.Unintended,
				At:      stop.Line.KeyAt(),
				Message: "the oneshot service has ExecStop= and no RemainAfterExit=yes",
				Effect:  "ExecStop= runs as soon as ExecStart= has finished",
				Hint:    "add RemainAfterExit=yes",
			})
		}
	}),
}

const dummyLink = "Type=oneshot\nExecStart=/usr/sbin/ip link add dummy0 type dummy\nExecStop=/usr/sbin/ip link del dummy0"

var idleReset = &rule.Rule{
	ID:       "exec/idle-reset",
	Severity: fault.Warning,
	Summary:  "A drop-in tries to clear dependencies with an empty assignment",
	Explanation: `An empty assignment clears most lists, but not After=, Before=, Requires=, Wants= or BindsTo=.
Dependencies can only be added to.`,
	Bad:  "\n-- sshd.service.d/10-order.conf --\n[Unit]\nAfter=\nAfter=basic.target",
	Good: "\n-- sshd.service.d/10-order.conf --\n[Unit]\nAfter=basic.target",
	Check: unitpass.Check(func(u unitpass.View) {
		for _, file := range u.Files {
			if !strings.HasSuffix(file.Path, ".conf") {
				continue
			}
			for _, line := range file.Lines {
				if line.Value.Value == "" && line.Section == "Unit" && lists.Get("dependencies").Has(line.Key) {
					u.Report(fault.Fault{
						Outcome: fault.Unintended,
						At:      line.KeyAt(),
						Message: "an empty " + line.Key + "= does not reset the dependencies",
						Effect:  "the unit keeps all that it had",
						Hint:    "remove the line; to drop a dependency, replace the whole unit",
					})
				}
			}
		}
	}),
}
