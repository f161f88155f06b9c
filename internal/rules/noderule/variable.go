package noderule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
)

const greeting = "ExecStart=/usr/local/bin/greet\n-- /usr/local/bin/greet 0755 --\n#!/bin/sh\necho hello >$HOME/greeting"

var unsetForScript = &rule.Rule{
	ID:       "node/script-environment",
	Severity: fault.Warning,
	Summary:  "A script uses a variable that its unit does not give it",
	Explanation: `A script that works in a login shell may fail as a service. Without User=, systemd sets no HOME. And a variable
whose name is nearly that of one in Environment= is not that one.`,
	Bad:  oneshotApp + greeting,
	Good: oneshotApp + "User=root\n" + greeting,
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		for _, name := range steps[0].Job.Unset {
			f := fault.Fault{
				Outcome: fault.Unintended,
				At:      name.Span(),
				Message: fmt.Sprintf("$%s is not set when %s runs this", name.Value, u.Name),
				Effect:  "it expands to nothing, or under set -u stops the script",
			}
			meant, isNear := spelling.Nearest(name.Value, maps.Keys(u.Variables))
			switch {
			case name.Value == "HOME" && !u.on.IsUser():
				f.Hint = "add User=root or Environment=HOME=/root to the unit"
			case isNear && !spelling.DifferInNumber(meant, name.Value) && !usesVariable(steps, meant):
				f.Hint = say.DidYouMean("$" + meant)
			default:
				continue
			}
			if steps[0].Job.Whole && !u.on.SetsForAllServices(name.Value) {
				u.report(p, f)
			}
		}
	}),
}

// usesVariable reports whether the unit's commands, or the scripts that they run, have a variable's name as a word.
func usesVariable(steps []step, name string) bool {
	seen := map[string]bool{}
	return slices.ContainsFunc(steps, func(s step) bool {
		if s.Script != "" && !seen[s.Script] {
			seen[s.Script] = true
			script := s.of.on.Program(s.Script)
			return script == nil || shell.HasWord(script.Text.All().Word(), name)
		}
		return !s.InShell && shell.HasWord(s.Exec.Line.Value, name)
	})
}

const callsTool = "--os flatcar\n-- /opt/bin/tool 0755 --\n#!/bin/sh\n" + wantedApp + "ExecStart=/bin/sh -c 'date | tool'\n"

var offPath = &rule.Rule{
	ID:       "node/program-off-path",
	Severity: fault.Warning,
	Summary:  "A unit's script calls a program by its bare name, and a service's PATH lacks its folder",
	Explanation: `A login shell adds /opt/bin and a user's bin folders to PATH. A service gets only /usr/local/sbin, /usr/local/bin,
/usr/sbin and /usr/bin.`,
	Bad:  callsTool,
	Good: callsTool + "Environment=PATH=/usr/bin:/opt/bin",
	Check: forSteps(func(p *rule.Pass, s step) {
		u, n, name := s.of, s.of.on, s.Argv[0]
		if !s.InShell || name.Unknown || strings.Contains(name.Value, "/") || len(n.Folder("/opt/bin")) == 0 || u.Partial {
			return
		}
		file := n.Entry("/opt/bin/" + name.Value)
		logsIn := func(before *node.Step) bool {
			return before.Followed && before.Option("-l", "--login", "-i") != nil || before.User.Value != ""
		}
		if file == nil || s.Assigned("PATH") || u.Variables["PATH"].Value != "" || s.follows(logsIn) || len(s.Wrappers) > 0 {
			return
		}
		isShipped := n.Ships(func(image stock.Image) stock.Presence { return image.Program(name.Value) }).Possible()
		mayBeAdded := n.IsNamed("/usr/local/bin") || n.Effects().May(shell.AddsPackage, node.Anything)
		if n.Program(name.Value) == nil && !isShipped && !mayBeAdded && !s.exportsPath() && !n.SetsForAllServices("PATH") {
			u.report(p, fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      name.Span(),
				Message: fmt.Sprintf("%s is only in /opt/bin, which is not in the PATH of %s", say.Quote(name.Value), u.Name),
				Effect:  s.failure("command not found"),
				Hint:    "write " + say.Value(file.Path),
			})
		}
	}),
}

// exportsPath reports whether a shell further out has set PATH.
func (s step) exportsPath() bool {
	return s.follows(func(before *node.Step) bool { return before.Followed && before.Assigned("PATH") })
}
