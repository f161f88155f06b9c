package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const callingScript = "\n" + wantedApp + "ExecStart=/opt/bin/app.sh\n-- /opt/bin/app.sh 0755 --\n#!/bin/sh\n/opt/bin/helper.sh\n"

var scriptCall = &rule.Rule{
	ID:      "node/script-call",
	Summary: "A unit's script runs or sources what is missing, or is not executable",
	Explanation: `The first word of each line is looked at, in the scripts that units run. It may be a near miss of a
delivered file, a delivered script without an exec bit, or a program that the OS is known to lack.`,
	Bad:  callingScript + "-- /opt/bin/helper.sh 0644 --\n#!/bin/sh",
	Good: callingScript + "-- /opt/bin/helper.sh 0755 --\n#!/bin/sh",
	Check: func(p *rule.Pass) {
		seen := map[subject]bool{}
		for _, c := range commands(p) {
			if c.of.vendored {
				continue
			}
			if len(c.Argv) > 2 && c.Argv[1].Value == "-c" && strings.HasSuffix(c.Path.Value, "sh") {
				c.checkCalls(p, c.Argv[2])
			}
			for _, file := range [...]*config.Entry{c.program, c.of.on.Reached(node.Script(c.Command).Value)} {
				if file != nil && file.IsText() && isShellScript(file.Text.Data) && !seen[subject{c.of.on, file.Path}] {
					seen[subject{c.of.on, file.Path}] = true
					c.checkCalls(p, file.Text.All().Word())
				}
			}
		}
	},
}

func isShellScript(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return strings.HasPrefix(first, "#!") && (strings.Contains(first, "/sh") || strings.Contains(first, "bash"))
}

// checkCalls stops at a here-document, whose lines are not commands.
func (c command) checkCalls(p *rule.Pass, script source.Word) {
	code, _, _ := strings.Cut(script.Value, "<<")
	end, continued := 0, false
	for line := range strings.Lines(code) {
		text := strings.TrimLeft(line, " \t")
		start := end + len(line) - len(text)
		end += len(line)
		skip := continued
		if continued = strings.HasSuffix(line, "\\\n"); skip {
			continue
		}
		sourced := false
		for _, prefix := range [...]string{"exec ", ". ", "source "} {
			if rest, found := strings.CutPrefix(text, prefix); found {
				text, start, sourced = rest, start+len(prefix), prefix != "exec "
			}
		}
		name := text[:strings.IndexAny(text+" ", " \t\n;")]
		if strings.HasPrefix(name, "/") && !strings.ContainsAny(name, "$*)|{") {
			c.checkCalledPath(p, script, script.Slice(start, start+len(name)), sourced)
		} else if slices.Contains([]string{"wget", "unzip", "python", "python3", "apt", "apt-get", "podman-compose", "nmcli"}, name) {
			c.checkCalledProgram(p, script, script.Slice(start, start+len(name)))
		}
	}
}

func (c command) checkCalledPath(p *rule.Pass, script, name source.Word, sourced bool) {
	n := c.of.on
	switch file := n.Reached(name.Value); {
	case file == nil && strings.Count(script.Value, name.Value) == 1:
		c.of.checkNearMiss(p, name, `the script fails with "No such file or directory"`)
	case file != nil && file != c.runByShell() && !sourced && file.Kind == config.File && file.Mode&0o111 == 0 &&
		path.Ext(file.Path) == ".sh" && !n.ChangesMode(file.Path):
		c.of.report(p, rule.Finding{Severity: rule.Warning, At: file.Node.Nearest("mode"), Hint: "set mode 0755 (493 in decimal)",
			Message: fmt.Sprintf("%s has mode %04o and is not executable, but the script of %s runs it", rule.Quote(file.Path), file.Mode, c.of.Name),
			Effect:  `the shell says "Permission denied"`})
	}
}

func (c command) checkCalledProgram(p *rule.Pass, script, name source.Word) {
	n := c.of.on
	fault, found := rule.FailsOnOS(n, func(os target.OS) bool { return n.Image(os).Program(name.Value) == stock.Absent })
	// A script that looks before it leaps, or that changes its PATH or root, may well work.
	wary := slices.ContainsFunc([]string{"command -v", "which ", "type ", "PATH=", "os-release", "podman run", "docker run", "toolbox", name.Value + "()"},
		func(sign string) bool { return strings.Contains(script.Value, sign) })
	if found && !wary && !n.Installs() && findProgram(n, name.Value) == nil && n.Entry("/opt/bin/"+name.Value) == nil {
		c.of.report(p, rule.Finding{Severity: min(fault.Severity, rule.Warning), At: name.Span(),
			Message: "the OS does not ship " + name.Value + fault.Where, Effect: "the script fails with: command not found",
			Hint: "use a program that it has, or run this one in a container"})
	}
}
