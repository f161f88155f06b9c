package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
)

var notExecutable = &rule.Rule{
	ID:       "node/not-executable",
	Severity: fault.Error,
	Needs:    rule.NeedsConfig,
	Summary:  "A unit runs a file that is delivered without an exec bit",
	Explanation: `A file's mode is 0644 unless the config says otherwise, and systemd cannot execute that. A unit with
User= also needs the bit that applies to that user.`,
	Bad: `-- app.service --
[Service]
ExecStart=/opt/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/app.sh 0644 --
#!/bin/sh`,
	Good: `-- app.service --
[Service]
ExecStart=/opt/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/app.sh 0755 --
#!/bin/sh`,
	Check: func(p *rule.Pass) {
		for _, c := range commands(p) {
			c.checkMode(p, c.program, "")
			file, runner := c.handedOn()
			c.checkMode(p, file, runner)
		}
	},
}

func (c command) usesSudo() bool {
	return slices.ContainsFunc(c.effects(), func(e shell.Effect) bool {
		return e.Verb == shell.Runs && path.Base(e.Object.Value) == "sudo"
	})
}

// keepsStockMode reports whether an entry only adds to a file of the OS.
func keepsStockMode(file *config.Entry) bool { return file.Extends && file.Node.Get("mode") == nil }

// checkMode checks a file, if there is one, that systemd runs or else the runner does.
func (c command) checkMode(p *rule.Pass, file *config.Entry, runner string) {
	n := c.of.on
	if file == nil || file.Kind != config.File || file.Mode&0o001 != 0 {
		return
	}
	user := c.of.Value("User")
	closed := user != "" && user != "root" && user != "0" && !strings.ContainsAny(c.Prefixes, "+!") &&
		!c.of.Bool("PermissionsStartOnly", false) && file.Node.Get("user") == nil && file.Node.Get("group") == nil
	if file.Mode&0o111 != 0 && (!closed || c.usesSudo()) || keepsStockMode(file) || n.ChangesMode(file.Path) {
		return
	}
	mode := file.Mode | file.Mode&0o444>>2 | 0o500
	finding := fault.Fault{
		Outcome: c.FailureOutcome(),
		Doubt:   c.of.doubtOfStart(),
		At:      file.At,
		Message: fmt.Sprintf("%s has mode %04o and is not executable, but %s runs it",
			say.Quote(file.Path), file.Mode, c.of.Name),
		Effect: c.fails("Permission denied"),
	}
	if closed && file.Mode&0o111 != 0 {
		mode |= 0o055
		finding.Message = fmt.Sprintf("%s has mode %04o and is executable only by root, but %s runs it as %s",
			say.Quote(file.Path), file.Mode, c.of.Name, say.Quote(user))
	}
	if file.Mode > 0o777 {
		mode = 0o755
	}
	literal := file.Node.Get("path").ModeLiteral(mode)
	finding.Hint = "set mode to " + literal
	if literal[0] != '0' {
		finding.Hint += fmt.Sprintf(", which is %04o in octal", mode)
	}
	if given := file.Node.Get("mode"); given != nil {
		finding.At = given.Span()
	}
	if !closed && !file.FromUnit {
		finding.Fix = file.Node.Set("mode", literal, "path")
	}
	if runner != "" {
		finding.Effect = fmt.Sprintf(`%s in %s says "Permission denied"`, runner, c.of.Name)
	}
	p.Report(finding)
}
