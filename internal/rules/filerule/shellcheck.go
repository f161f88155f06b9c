package filerule

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var shellCheck = &rule.Rule{
	ID:       "file/shellcheck",
	Severity: fault.Warning,
	Summary:  "ShellCheck warns of something in a script",
	Explanation: `With --shellcheck, each delivered script is also given to the shellcheck program, on standard input. Its warnings
and errors are reported as warnings, apart from those on a line that another file/ rule has already blamed. It
follows no sourced file and reads no .shellcheckrc, but honours the directives in a script.`,
	Bad: `--shellcheck
-- /usr/local/bin/clean.sh 0755 --
#!/bin/bash
cd /var/tmp/build
rm -r ./*`,
	Good: `--shellcheck
-- /usr/local/bin/clean.sh 0755 --
#!/bin/bash
cd /var/tmp/build || exit
rm -r ./*`,
	Check: func(p *rule.Pass) {
		if !p.ShellCheck {
			return
		}
		blamed := blamedLines(p)
		for _, file := range p.Files() {
			// The installer's own scripts are not the user's to change.
			installers := file.On.Ignition != nil && file.On.Ignition.Bootstrap
			if !installers && !blamed[scriptLine{file.Text, 0}] && shell.IsScript(file.Path, file.Text.Data) {
				reportShellCheck(p, file, blamed)
			}
		}
	},
}

// scriptLine is a line of a script. Number 0 stands for a script that cannot be read at all.
type scriptLine struct {
	text   *source.Text
	number int
}

func blamedLines(p *rule.Pass) map[scriptLine]bool {
	blamed := map[scriptLine]bool{}
	for kind, list := range findings(p) {
		for _, f := range list {
			switch kind {
			case check.ScriptSyntax, check.Encoding, check.StillEncoded:
				blamed[scriptLine{f.At.Text, 0}] = true
			case check.ScriptInterpreter, check.ScriptCommand, check.ScriptVariable:
				blamed[scriptLine{f.At.Text, f.At.Text.LineOf(f.At.Start)}] = true
			}
		}
	}
	return blamed
}

func reportShellCheck(p *rule.Pass, file rule.Delivered, blamed map[scriptLine]bool) {
	comments, err := runShellCheck(p.Context, file.Text.Data)
	if err != nil {
		p.Report(fault.Fault{Outcome: fault.Unintended, At: file.At, Message: file.Path + ": shellcheck did not finish: " + err.Error(),
			Hint: "run shellcheck on the script, from bootvet cat"})
	}
	for _, comment := range comments {
		number, _ := comment.Get("line").Int()
		column, _ := comment.Get("column").Int()
		code, _ := comment.Get("code").Int()
		if blamed[scriptLine{file.Text, int(number)}] {
			continue
		}
		line := file.Text.Line(int(number))
		characters := []rune(line.String())
		offset := len(string(characters[:min(max(int(column)-1, 0), len(characters))]))
		p.Report(fault.Fault{Outcome: fault.Unintended, At: line.Slice(offset, offset+1),
			Message: fmt.Sprintf("%s: SC%d: %s", file.Path, code, strings.TrimSuffix(comment.Get("message").Str(), ".")),
			Hint:    fmt.Sprintf("see https://www.shellcheck.net/wiki/SC%d, or put # shellcheck disable=SC%[1]d above the line", code)})
	}
}

const shellCheckTimeout = time.Minute

func runShellCheck(ctx context.Context, script string) ([]*source.Node, error) {
	ctx, cancel := context.WithTimeout(ctx, shellCheckTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "shellcheck", "--norc", "--shell=bash", "--severity=warning", "--format=json1", "-")
	// An empty environment keeps SHELLCHECK_OPTS from making it follow sources.
	command.Stdin, command.Env = strings.NewReader(script), []string{}
	// It exits with 1 when it has comments, so only its output tells whether it ran.
	output, err := command.Output()
	answer, notJSON := source.ParseJSON(source.Builtin("shellcheck", string(output)))
	if notJSON == nil {
		return answer.Get("comments").List(), nil
	} else if err == nil {
		err = notJSON
	}
	return nil, err
}
