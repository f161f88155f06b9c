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
		blamed := blamedByOthers(p)
		for _, file := range p.Files() {
			// The installer's own scripts are not the user's to change.
			if !file.On.IsBootstrap() && !blamed.texts[file.Text] && shell.IsScript(file.Path, file.Text.Data) {
				reportShellCheck(p, file, blamed)
			}
		}
	},
}

// scriptLine is a line of a script.
type scriptLine struct {
	text   *source.Text
	number int
}

// blame is what the other rules have found fault with.
type blame struct {
	// texts are those that cannot be read at all.
	texts map[*source.Text]bool
	lines map[scriptLine]bool
}

func blamedByOthers(p *rule.Pass) blame {
	blamed := blame{texts: map[*source.Text]bool{}, lines: map[scriptLine]bool{}}
	for code, list := range read(p).faults {
		for _, f := range list {
			switch code {
			case check.ScriptSyntax, check.Encoding, check.StillEncoded:
				blamed.texts[f.At.Text] = true
			case check.ScriptInterpreter, check.ScriptCommand, check.ScriptVariable:
				blamed.lines[scriptLine{f.At.Text, f.At.Text.LineOf(f.At.Start)}] = true
			}
		}
	}
	return blamed
}

func reportShellCheck(p *rule.Pass, file rule.Delivered, blamed blame) {
	comments, err := runShellCheck(p.Context, file.Text.Data)
	if err != nil {
		p.Report(fault.Fault{
			At:      file.At,
			Outcome: fault.Unintended,
			Message: file.Path + ": shellcheck did not finish: " + err.Error(),
			Hint:    "run shellcheck on the script, from bootvet cat",
		})
	}
	for _, comment := range comments {
		number, _ := comment.Get("line").Int()
		column, _ := comment.Get("column").Int()
		code, _ := comment.Get("code").Int()
		if blamed.lines[scriptLine{file.Text, int(number)}] {
			continue
		}
		message := strings.TrimSuffix(comment.Get("message").Str(), ".")
		p.Report(fault.Fault{
			At:      characterAt(file.Text.Line(int(number)), int(column)),
			Outcome: fault.Unintended,
			Message: fmt.Sprintf("%s: SC%d: %s", file.Path, code, message),
			Hint:    fmt.Sprintf("see https://www.shellcheck.net/wiki/SC%d, or put # shellcheck disable=SC%[1]d above the line", code),
		})
	}
}

// characterAt returns the place of a column, which counts characters from 1.
func characterAt(line source.Span, column int) source.Span {
	characters := []rune(line.String())
	before := characters[:min(max(column-1, 0), len(characters))]
	offset := len(string(before))
	return line.Slice(offset, offset+1)
}

const shellCheckTimeout = time.Minute

func runShellCheck(ctx context.Context, script string) ([]*source.Node, error) {
	ctx, cancel := context.WithTimeout(ctx, shellCheckTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "shellcheck", "--norc", "--shell=bash", "--severity=warning", "--format=json1", "-")
	// An empty environment keeps SHELLCHECK_OPTS from making it follow sources.
	command.Env = []string{}
	command.Stdin = strings.NewReader(script)
	// It exits with 1 when it has comments, so only its output tells whether it ran.
	output, err := command.Output()
	answer, notJSON := source.ParseJSON(source.Builtin("shellcheck", string(output)))
	switch {
	case notJSON == nil:
		return answer.Get("comments").List(), nil
	case err != nil:
		return nil, err
	}
	return nil, notJSON
}
