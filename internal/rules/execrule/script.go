package execrule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/script"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// inlineScript returns the code of sh -c as bash gets it, and its index in the command's Args, which is -1 if there is none.
func inlineScript(u unitpass.View, c *systemd.Command) (script shell.Script, arg int) {
	arg, name := c.InlineArg()
	if arg < 0 || !shell.Has(name, shell.Bash) {
		return script, -1
	}
	code, found := u.InlineCode(c)
	if !found {
		return script, -1
	}
	return u.Node.Scripts.Parse(code), arg
}

var scriptSyntax = &rule.Rule{
	ID:       "exec/script-syntax",
	Severity: fault.Error,
	Summary:  "The script given to sh -c does not parse once systemd has unquoted it",
	Explanation: `systemd first joins the lines, removes its own quotes and escapes, and expands % and ${}.
The shell gets what is left as a single line, so each command needs its ";". bootvet argv
shows that text.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/bash -c 'until [ -e /run/ready ]; do \
  sleep 1 \
  done'`,
	Good: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/bash -c 'until [ -e /run/ready ]; do \
  sleep 1; \
  done'`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		script, arg := inlineScript(u, c)
		if arg < 0 {
			return
		}
		failure := script.SyntaxError()
		if failure == nil || failure.Late || template.HasAction(c.Args[arg].Span()) {
			return
		}
		_, name := c.InlineArg()
		f := fault.Fault{
			Outcome: c.FailureOutcome(),
			At:      failure.At.Or(c.Args[arg].Span()),
			Message: "the script of " + name + " -c has a syntax error: " + failure.Reason,
			Effect:  "the shell exits with status 2",
			Hint: "see with bootvet argv what the shell gets: " +
				"the lines are joined, and systemd has taken its own quotes and escapes",
		}
		// What comes before the line of the error still runs, and a variable that a template fills in may mend it.
		if failure.Line > 1 || usesUnset(c) {
			f.Doubt = fault.Unsure
		}
		u.Report(f)
	}),
}

var scriptCommand = &rule.Rule{
	ID:       "exec/script-command",
	Severity: fault.Warning,
	Summary:  "A command in the script of sh -c parses, but is not the one that was meant",
	Explanation: `The code of sh -c gets the checks of a delivered script: a [ without its ], spaces around the = of an
assignment, a variable with a stray brace, or one that is a slip away from another.`,
	Bad:  appService + `ExecStart=/bin/sh -c 'until [ -e /run/ready]; do sleep 1; done'`,
	Good: appService + `ExecStart=/bin/sh -c 'until [ -e /run/ready ]; do sleep 1; done'`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		code, arg := inlineScript(u, c)
		if arg < 0 || template.HasAction(c.Args[arg].Span()) {
			return
		}
		for _, f := range script.ReadInline(code, u.Node.ForFormats()) {
			f.At = f.At.Or(c.Args[arg].Span())
			u.Report(f)
		}
	}),
}

var scriptVariable = &rule.Rule{
	ID:       "exec/script-variable",
	Severity: fault.Warning,
	Summary:  "systemd empties a ${…} that was meant for the shell",
	Explanation: `systemd replaces every ${…} in a command before the shell starts, whatever the quotes. A
script's own variable, and any form such as ${#A} or ${A%.*}, is no variable of the unit, and
so becomes nothing. $${…} reaches the shell as ${…}.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/bash -c 'for disk in sdb sdc; do wipefs /dev/${disk}; done'`,
	Good: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/bash -c 'for disk in sdb sdc; do wipefs /dev/$${disk}; done'`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		mayBeEmpty := func(r systemd.Reference) bool { return r.Braced && r.Certainty != systemd.Set }
		if !slices.ContainsFunc(c.References, mayBeEmpty) {
			return
		}
		script, arg := inlineScript(u, c)
		for _, r := range c.References {
			at := r.Written.Span()
			f := fault.Fault{
				Outcome: fault.Unintended,
				At:      at,
				Cause:   at,
				Effect:  "it is empty by the time the command runs",
				Hint:    "write $" + r.Written.Value + " to leave it to the shell",
			}
			switch {
			case !r.Braced || r.Certainty == systemd.Set:
				continue
			case r.Arg == arg && assignsBefore(script, r.Name, at):
				f.Message = "systemd expands " + say.Quote(r.Written.Value) + " before the script sets " + r.Name
			case r.Certainty == systemd.Unset && !systemd.ValidVariableName(r.Name):
				f.Message = "systemd takes " + say.Quote(r.Written.Value) + " for a variable of that very name"
			default:
				continue
			}
			if r.Arg == arg {
				f.Fix = []source.Edit{{At: at.Slice(0, 1), New: "$$"}}
			} else {
				f.Hint = "systemd knows only ${NAME}; " + useShell
			}
			u.Report(f)
		}
	}),
}

func assignsBefore(script shell.Script, variable string, use source.Span) bool {
	assignment, found := script.Assigns(variable)
	return found && assignment.End <= use.Start
}
