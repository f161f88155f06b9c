package execrule

import (
	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/script"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
)

var trailingTest = &rule.Rule{
	ID:       "exec/trailing-test",
	Severity: fault.Warning,
	Summary:  "A unit's shell code ends in TEST && ACTION, and so fails when there is nothing to do",
	Explanation: `A shell exits with the status of its last command. Where that is a test which is false, systemd takes the
unit for failed, and runs none of its later commands. An if statement exits with 0 then.`,
	Bad:  appService + "Type=oneshot\nExecStart=/bin/sh -c '[ -e /var/tmp/app.lock ] && rm /var/tmp/app.lock'",
	Good: appService + "Type=oneshot\nExecStart=/bin/sh -c 'if [ -e /var/tmp/app.lock ]; then rm /var/tmp/app.lock; fi'",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		if c.IgnoresFailure() || !holdsUpStart(u, c) || u.Get("SuccessExitStatus") != nil {
			return
		}
		// A oneshot that is restarted may fail on purpose until the test holds.
		if restart := u.Value("Restart"); c.Line.Key == "ExecStart" && restart != "" && restart != "no" {
			return
		}
		code, found := codeOf(u, c)
		if !found {
			return
		}
		if test, found := script.TrailingTest(code); found {
			u.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      test.Span(),
				Message: "the shell code ends in " + say.Quote(test.Value) + " && …, and exits with 1 when that is false",
				Effect:  string(u.Name) + " then fails",
				Hint:    "write if TEST; then ACTION; fi",
			})
		}
	}),
}

// codeOf returns the code of sh -c, or the delivered script that the command is.
func codeOf(u unitpass.View, c *systemd.Command) (shell.Script, bool) {
	if code, arg := inlineScript(u, c); arg >= 0 {
		return code, shell.Unwrap(c.CommandLine()).Inline.Value != ""
	}
	for _, effect := range u.Node.CommandEffects(u.Unit, c) {
		if code, found := u.Node.ScriptOf(effect); found {
			return code, true
		}
	}
	return shell.Script{}, false
}
