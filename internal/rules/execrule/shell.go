package execrule

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// firstInterpreter returns the index of the first word that names a program
// with its own use for $, * or |, or the number of words if there is none.
func firstInterpreter(c *systemd.Command) int {
	if c.ThroughShell() {
		return -1
	}
	for i, arg := range c.Args {
		name := shell.ProgramName(arg.Value)
		if shell.Has(name, shell.Expands) || name == "-c" || name == "--command" || arg.Unknown && i == 0 {
			return i
		}
	}
	return len(c.Args)
}

// isInterpreted reports whether some program before the word may give it a meaning.
func isInterpreted(c *systemd.Command, word int) bool { return firstInterpreter(c) < word }

const useShell = "run it through a shell: /bin/sh -c '…', with $$ for each $ that is the shell's"

var shellSyntax = &rule.Rule{
	ID:       "exec/shell-syntax",
	Severity: fault.Warning,
	Summary:  "A command uses pipes, redirection or other shell syntax, and no shell reads it",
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
		script, _ := c.InlineArg()
		interpreter := firstInterpreter(c)
		for i := max(script+1, 1); i < len(c.Args) && !strings.HasPrefix(c.Args[i].Written.Value, "#"); i++ {
			what := shellConstruct(c, i, interpreter < i)
			if what == "" || isGeneratedValue(u, c, i) || interpreter < i && script < 0 && joinsArguments(c, interpreter) {
				continue
			}
			at := c.Args[i].Written.Span()
			f := fault.Fault{
				Outcome: fault.Unintended,
				At:      at,
				Cause:   restOf(c, i),
				Message: say.Quote(c.Args[i].Written.Value) + " is " + what + ", but no shell reads it",
				Effect:  say.Quote(path.Base(c.Path.Value)) + " gets it as an ordinary argument",
				Hint:    useShell,
			}
			if script >= 0 {
				f.Message = say.Quote(c.Args[i].Written.Value) + " is " + what +
					" outside the quotes of the shell's script"
				f.Hint = "put the whole script in one pair of quotes"
			} else if c.Args[i].Value == "&" {
				f.Hint = "remove it: systemd runs the command in the background by itself"
			} else if strings.HasPrefix(c.Args[i].Value, "$(") {
				f.Effect = "systemd takes it for a variable that is not set, and drops the word"
			}
			u.Report(f)
			return
		}
	}),
}

// isGeneratedValue reports whether a word is an item of one of a Quadlet's lists of pairs, which is judged as such.
func isGeneratedValue(u unitpass.View, c *systemd.Command, i int) bool {
	const pairOptions table.Words = "--label --env --annotation"
	return pairOptions.Has(c.Args[i-1].Value) && u.Node.IsGenerated(u.Name)
}

// joinsArguments reports whether a program may itself make something of an operator among its arguments.
func joinsArguments(c *systemd.Command, interpreter int) bool {
	if interpreter < 0 {
		return true
	}
	program := c.Args[interpreter]
	return program.Unknown || shell.Has(shell.ProgramName(program.Value), shell.Joins)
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
	case strings.HasPrefix(redirect, ">") && !strings.HasPrefix(redirect, ">="),
		word == "<", strings.HasPrefix(word, "</"), strings.HasPrefix(word, "<<"):
		return "a shell redirection"
	case unquoted && strings.Contains(word, "*") && isFileOperand(c, word):
		return "a shell wildcard"
	case interpreted:
	case unquoted && strings.HasSuffix(word, ";") && !strings.HasSuffix(word, `\;`) &&
		i+1 < len(c.Args) && strings.HasPrefix(c.Args[i+1].Value, "/"):
		return "a shell's way to end a command (systemd needs a space before the ;)"
	case (strings.Contains(word, "$(") || strings.HasPrefix(word, "`") || strings.Contains(word, "=`")) &&
		isPlainValue(arg) && path.Base(c.Path.Value) != "printf":
		return "a shell command substitution"
	case strings.HasPrefix(word, "~/") && takesFiles(c):
		return "a shell's home directory"
	}
	return ""
}

// isPlainValue reports whether a word is one value, and not a script or a text that something else will read.
func isPlainValue(arg systemd.Arg) bool {
	before := arg.Value[:max(strings.IndexAny(arg.Value, "$`"), 0)]
	// The value of --health-cmd or HEALTHCMD is a script.
	name := before[:max(strings.LastIndex(before, "="), 0)]
	return !strings.ContainsAny(before, " \t\n") && !strings.HasSuffix(strings.ToLower(name), "cmd")
}

// isFileOperand reports whether the program takes a word for a file's name, and expands no pattern in it.
func isFileOperand(c *systemd.Command, word string) bool {
	call := shell.Unwrap(c.CommandLine())
	program := call.Argv[0].Value
	if shell.Has(program, shell.TakesFiles) {
		return word[0] != '-' || strings.Contains(word, "/")
	}
	return lists.Get("take-files-too").Has(path.Base(program)) && (word[0] == '/' || strings.HasPrefix(word, "*."))
}

func takesFiles(c *systemd.Command) bool { return shell.Has(c.Path.Value, shell.TakesFiles) }

var unquotedScript = &rule.Rule{
	ID:       "exec/unquoted-script",
	Severity: fault.Warning,
	Summary:  "Only the first word after sh -c is the script",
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
		script, name := c.InlineArg()
		if script < 0 || script+1 == len(c.Args) || c.Args[script].Unknown || usesArguments(u, c) {
			return
		}
		next := c.Args[script+1]
		if next.Unknown || strings.HasPrefix(next.Value, "#") || next.Value == `\` || next.Value == ";" ||
			shellConstruct(c, script+1, true) != "" {
			return
		}
		u.Report(fault.Fault{
			Outcome: fault.Unintended,
			At:      next.Written.Span(),
			Cause:   restOf(c, script+1),
			Message: "the script of " + name + " -c ends before " + say.Quote(next.Written.Value),
			Effect: "the shell runs only " + say.Quote(strings.TrimSpace(c.Args[script].Value)) +
				", and ignores the other words",
			Hint: "put the whole script in one pair of quotes, and escape any of that kind inside it",
		})
	}),
}

// usesArguments reports whether the code of sh -c may read the words that follow it.
func usesArguments(u unitpass.View, c *systemd.Command) bool {
	arg, _ := c.InlineArg()
	code, found := u.InlineCode(c)
	// systemd empties a ${1} or a ${@}, which has a finding of its own.
	return !found || u.Node.Scripts.Parse(code).UsesArguments() || u.Node.Scripts.Parse(c.Args[arg].Word).UsesArguments()
}

var notAProgram = &rule.Rule{
	ID:       "exec/not-a-program",
	Severity: fault.Error,
	Summary:  "A command starts with a variable, an assignment or a shell builtin",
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
		f := fault.Fault{
			Outcome: c.FailureOutcome(),
			At:      c.Path.Span(),
			Cause:   restOf(c, 0),
			Effect:  "there is no such program, and the command fails with 203/EXEC",
		}
		switch name, _, assigns := strings.Cut(program, "="); {
		case strings.Contains(program, "$"):
			f.Message = "systemd does not expand the variable in the program's path " + say.Quote(program)
			f.Hint = "write the path out, or put /usr/bin/env in front of it"
			if _, certainty := u.Lookup(firstVariable(program)); certainty != systemd.Set {
				// A template may yet fill it in.
				f.Doubt = fault.Unsure
			}
		case assigns && systemd.ValidVariableName(name):
			f.Message = "the command starts with an assignment to " + name
			f.Hint = "set it with Environment="
		case !strings.Contains(program, "/") && shell.Has(program, shell.Builtin):
			f.Message = say.Quote(program) + " is a shell builtin, and no shell reads the command"
			f.Hint = useShell
		case program == "cd":
			f.Outcome = fault.Unintended
			f.Message = `"cd" changes the directory of no other command`
			f.Effect = ""
			f.Hint = "write WorkingDirectory="
		case strings.Contains(program, " -") || strings.Contains(program, " /"):
			f.Message = "quotes make all of " + say.Quote(program) + " the program's name"
			f.Hint = "remove the quotes around the command"
		default:
			return
		}
		u.Report(f)
	}),
}
