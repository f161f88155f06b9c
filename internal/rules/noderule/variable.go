package noderule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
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
			case isNear && !node.DifferInNumber(meant, name.Value) && !usesVariable(steps, meant):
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
