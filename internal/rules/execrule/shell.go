package execrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
)

// programName returns the base name of a word, also where it is an option's value, as in --entrypoint=/bin/sh.
func programName(word string) string { return word[strings.LastIndexAny(word, "/=")+1:] }

func isShell(name string) bool {
	return name == "sh" || name == "bash" || name == "dash" || name == "ash" || name == "zsh"
}

// scriptOf returns the index in Args of the script that sh -c is given, or -1, and the name of the shell.
func scriptOf(c *systemd.Command) (index int, shell string) {
	for i := 0; i < len(c.Args); i++ {
		if shell = programName(c.Args[i].Value); i == 0 {
			shell = path.Base(c.Path.Value)
		}
		takesScript := false
		for isShell(shell) && i+1 < len(c.Args) {
			i++
			option := c.Args[i].Value
			switch {
			case len(option) < 2 || option[0] != '-' && option[0] != '+' || strings.Contains(option, " "):
				if takesScript {
					return i, shell
				}
				shell = ""
			case option[1] != '-':
				if takesScript = takesScript || strings.Contains(option, "c"); strings.ContainsAny(option, "oO") {
					i++
				}
			}
		}
	}
	return -1, ""
}

// firstInterpreter returns the index of the first word that names a program
// with its own use for $, * or |, or the number of words if there is none.
func firstInterpreter(c *systemd.Command) int {
	if c.ThroughShell() {
		return -1
	}
	for i, arg := range c.Args {
		switch name := programName(arg.Value); name {
		case "ssh", "su", "runuser", "watch", "eval", "tmux", "screen", "script", "parallel", "socat", "expect", "systemd-run",
			"awk", "gawk", "sed", "perl", "jq", "yq", "envsubst", "grep", "test", "[", "expr", "tcpdump", "nft", "toolbox", "-c", "--command":
			return i
		default:
			if isShell(name) || strings.HasPrefix(name, "python") || arg.Unknown && i == 0 {
				return i
			}
		}
	}
	return len(c.Args)
}

// isInterpreted reports whether some program before the word may give it a meaning.
func isInterpreted(c *systemd.Command, word int) bool { return firstInterpreter(c) < word }

const useShell = "run it through a shell: /bin/sh -c '…', with $$ for each $ that is the shell's"

var shellSyntax = &rule.Rule{
	ID:      "exec/shell-syntax",
	Summary: "A command uses pipes, redirection or other shell syntax, and no shell reads it",
	Explanation: `systemd executes a command itself. >, |, &&, &, $(…) and * are ordinary arguments to it, so
the program gets them, and often exits with success having done nothing.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/usr/bin/echo 1 > /proc/sys/vm/drop_caches`,
	Good: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'echo 1 > /proc/sys/vm/drop_caches'`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		script, _ := scriptOf(c)
		interpreter := firstInterpreter(c)
		for i := max(script+1, 1); i < len(c.Args) && !strings.HasPrefix(c.Args[i].Written.Value, "#"); i++ {
			what := shellConstruct(c, i, interpreter < i)
			if what == "" || interpreter < i && script < 0 && joinsArguments(c, interpreter) {
				continue
			}
			at := c.Args[i].Written.Span()
			f := rule.Finding{At: at, Cause: restOf(c, i), Hint: useShell,
				Message: rule.Quote(c.Args[i].Written.Value) + " is " + what + ", but no shell reads it",
				Effect:  rule.Quote(path.Base(c.Path.Value)) + " gets it as an ordinary argument"}
			if script >= 0 {
				f.Message, f.Hint = rule.Quote(c.Args[i].Written.Value)+" is "+what+" outside the quotes of the shell's script", "put the whole script in one pair of quotes"
			} else if c.Args[i].Value == "&" {
				f.Hint = "remove it: systemd runs the command in the background by itself"
			} else if strings.HasPrefix(c.Args[i].Value, "$(") {
				f.Effect = "systemd takes it for a variable that is not set, and drops the word"
			}
			u.Warn(f)
			return
		}
	}),
}

// joinsArguments reports whether a program may itself make something of an operator among its arguments.
func joinsArguments(c *systemd.Command, interpreter int) bool {
	if interpreter < 0 {
		return true
	}
	name := programName(c.Args[interpreter].Value)
	return c.Args[interpreter].Unknown ||
		slices.Contains([]string{"ssh", "watch", "eval", "tmux", "parallel", "test", "[", "expr", "tcpdump", "nft"}, name)
}

// shellConstruct names what a shell would make of a word, or returns "".
func shellConstruct(c *systemd.Command, i int, interpreted bool) string {
	arg := c.Args[i]
	word := arg.Written.Value
	if arg.Unknown || !strings.ContainsAny(word, "|&<>;`(*~") {
		return ""
	}
	unquoted := !strings.ContainsAny(word, `"'`)
	switch redirect := strings.TrimLeft(word, "12&"); {
	case word == "|" || word == "|&":
		return "a shell pipe"
	case word == "&&" || word == "||" || word == "&":
		return "a shell operator"
	case strings.HasPrefix(redirect, ">") && !strings.HasPrefix(redirect, ">=") || word == "<" || strings.HasPrefix(word, "</") || strings.HasPrefix(word, "<<"):
		return "a shell redirection"
	case interpreted:
	case unquoted && strings.HasSuffix(word, ";") && !strings.HasSuffix(word, `\;`) && i+1 < len(c.Args) && strings.HasPrefix(c.Args[i+1].Value, "/"):
		return "a shell's way to end a command (systemd needs a space before the ;)"
	case (strings.Contains(word, "$(") || strings.HasPrefix(word, "`") || strings.Contains(word, "=`")) && isPlainValue(arg) && path.Base(c.Path.Value) != "printf":
		return "a shell command substitution"
	case unquoted && strings.Contains(word, "*") && strings.Contains(word, "/") && takesFiles(c):
		return "a shell wildcard"
	case strings.HasPrefix(word, "~/") && takesFiles(c):
		return "a shell's home directory"
	}
	return ""
}

// isPlainValue reports whether a word is one value, and not a script or a text that something else will read.
func isPlainValue(arg systemd.Arg) bool {
	before := arg.Value[:max(strings.IndexAny(arg.Value, "$`"), 0)]
	return !strings.ContainsAny(before, " \t\n") && !strings.Contains(strings.ToLower(before), "cmd=")
}

func takesFiles(c *systemd.Command) bool {
	return slices.Contains([]string{"rm", "cp", "mv", "ln", "ls", "cat", "chmod", "chown", "chgrp", "chcon", "restorecon", "touch", "mkdir", "install", "rmdir", "shred"},
		path.Base(c.Path.Value))
}

var unquotedScript = &rule.Rule{
	ID:      "exec/unquoted-script",
	Summary: "Only the first word after sh -c is the script",
	Explanation: `sh -c takes one argument as its script. The words after it become $0, $1 and so on, which
a script that does not use them never sees.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/sh -c mkdir -p /var/lib/app`,
	Good: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'mkdir -p /var/lib/app'`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		script, shell := scriptOf(c)
		if script < 0 || script+1 == len(c.Args) || c.Args[script].Unknown || usesParameters(c.Args[script].Value) {
			return
		}
		next := c.Args[script+1]
		if next.Unknown || strings.HasPrefix(next.Value, "#") || next.Value == `\` || next.Value == ";" || shellConstruct(c, script+1, true) != "" {
			return
		}
		u.Warn(rule.Finding{At: next.Written.Span(), Cause: restOf(c, script+1), Hint: "put the whole script in one pair of quotes, and escape any of that kind inside it",
			Message: "the script of " + shell + " -c ends before " + rule.Quote(next.Written.Value),
			Effect:  "the shell runs only " + rule.Quote(strings.TrimSpace(c.Args[script].Value)) + ", and ignores the other words"})
	}),
}

// usesParameters reports whether a script may read the words that follow it.
func usesParameters(script string) bool {
	for _, after := range strings.Split(script, "$")[1:] {
		if after = strings.TrimPrefix(after, "{"); after != "" && strings.ContainsAny(after[:1], "0123456789@*#") {
			return true
		}
	}
	return strings.Contains(script, "getopts") || strings.HasPrefix(script, ". ") || strings.HasPrefix(script, "source ") || strings.HasPrefix(script, "$")
}

var notAProgram = &rule.Rule{
	ID:      "exec/not-a-program",
	Summary: "A command starts with a variable, an assignment or a shell builtin",
	Explanation: `systemd executes the first word of a command as it stands. It expands no variable in it, and
knows no NAME=value prefix and no builtin such as source or export. Quotes around the whole
command make all of it the program's name. The unit may load, but the command fails with 203/EXEC.`,
	Bad: `
--systemd 252
-- app.service --
[Service]
Environment=TOOL=/usr/bin/sleep
ExecStart=${TOOL} infinity`,
	Good: `
--systemd 252
-- app.service --
[Service]
Environment=TOOL=/usr/bin/sleep
ExecStart=/usr/bin/env ${TOOL} infinity`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		program := c.Path.Value
		if c.Path.Unknown || c.ThroughShell() || u.Node.Entry(program) != nil {
			return
		}
		f := rule.Finding{Severity: failing(c), At: c.Path.Span(), Cause: restOf(c, 0), Effect: "there is no such program, and the command fails with 203/EXEC"}
		switch name, _, assigns := strings.Cut(program, "="); {
		case strings.Contains(program, "$"):
			f.Message = "systemd does not expand the variable in the program's path " + rule.Quote(program)
			f.Hint = "write the path out, or put /usr/bin/env in front of it"
			if _, certainty := u.Lookup(firstVariable(program)); certainty != systemd.Set {
				// A template may yet fill it in.
				f.Severity = rule.Warning
			}
		case assigns && systemd.ValidVariableName(name):
			f.Message, f.Hint = "the command starts with an assignment to "+name, "set it with Environment="
		case slices.Contains([]string{"source", ".", "export", "exec", "set", "eval", "if", "for", "while", "until", "exit", "unset"}, program):
			f.Message, f.Hint = rule.Quote(program)+" is a shell builtin, and no shell reads the command", useShell
		case program == "cd":
			f.Severity, f.Message, f.Effect = rule.Warning, `"cd" changes the directory of no other command`, ""
			f.Hint = "write WorkingDirectory="
		case strings.Contains(program, " -") || strings.Contains(program, " /"):
			f.Message, f.Hint = "quotes make all of "+rule.Quote(program)+" the program's name", "remove the quotes around the command"
		default:
			return
		}
		u.Report(unitpass.Fault{Finding: f})
	}),
}
