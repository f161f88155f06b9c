package script

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const theShell = "the shell"

func (c *Cache) script() check.Format {
	return check.Format{
		Program: theShell,
		IsShell: true,
		Refusal: "the script fails",
		Outcome: fault.Fails,
		KeepsCR: true,
		Read:    c.readScript,
	}
}

func profile() check.Format {
	return check.Format{
		Program: theShell,
		IsShell: true,
		Refusal: "each login shell prints an error, and skips the rest",
		KeepsCR: true,
		Read:    readProfile,
	}
}

func readProfile(r *check.Reading) {
	if !strings.HasSuffix(r.Path, ".csh") {
		parseScript(r)
	}
}

// hook is the format of a program that another runs because of the folder that it is in.
func (c *Cache) hook(runner string) check.Format {
	return check.Format{
		Program: runner,
		Refusal: runner + " cannot run the hook",
		KeepsCR: true,
		Access:  check.RequireExecutable,
		Read:    c.readHook,
	}
}

func (c *Cache) dispatcherHook() check.Format {
	f := c.hook("NetworkManager's dispatcher")
	f.Access = func(r *check.Reading) {
		check.RequireGuarded(r)
		if len(r.Faults) == 0 {
			check.RequireExecutable(r)
		}
	}
	return f
}

func (c *Cache) readHook(r *check.Reading) {
	data := r.Text.Data
	switch {
	case shell.IsScript("", data):
		r.Program = theShell
		r.IsShell = true
		r.Refusal = "the hook fails"
		r.Outcome = fault.Fails
		c.readScript(r)
	case !check.HasAnyPrefix(data, "#! \x7fELF"):
		r.Refuses(check.ScriptInterpreter, r.Text.Line(1),
			"the hook has no interpreter line (shebang), which gives an exec format error", "make #!/bin/bash its first line")
	}
}

func (c *Cache) readScript(r *check.Reading) {
	if r.Mode&check.OwnerExecutes != 0 {
		checkInterpreterLine(r)
	}
	c.parseOnce(r)
}

func checkInterpreterLine(r *check.Reading) {
	const effect = "a shell may still run it, but systemd and other programs get an exec format error"
	line, _, _ := check.Cut(r.Text.All().Trim(), "\n")
	text := line.String()
	switch {
	case check.HasAnyPrefix(text, "#/ !/ !#/"):
		message := "the interpreter line (shebang) " + check.Show(line) + " does not start with #!"
		r.Suspects(check.ScriptInterpreter, line, message, effect, "write #!/"+strings.TrimLeft(text, "#!/"))
	case !strings.HasPrefix(text, "#!"):
	case line.Start > 0:
		f := r.Suspects(check.ScriptInterpreter, r.Text.Span(0, line.End),
			"white space comes before the interpreter line (shebang)", effect, "make #! the first two bytes")
		f.Fix = check.Replace(r.Text.Span(0, line.Start), "")
	default:
		checkInterpreter(r, line)
	}
}

// checkInterpreter checks what follows the #! of a line.
func checkInterpreter(r *check.Reading, line source.Span) {
	command := strings.Fields(strings.TrimPrefix(line.String(), "#!"))
	// With -S, env splits its one argument.
	isSplitByEnv := strings.Contains(line.String(), " -S")
	switch {
	case len(command) == 0 || !strings.HasPrefix(command[0], "/"):
		message := "the interpreter in " + check.Show(line) + " is not an absolute path"
		r.MayRefuse(check.ScriptInterpreter, line, message, "write #!/bin/bash")
	case len(command) > 2 && !isSplitByEnv:
		words := check.Fields(line)
		message := "Linux passes all that follows the interpreter in " + check.Show(line) + " as one argument"
		r.MayRefuse(check.ScriptInterpreter, words[len(words)-1], message,
			"keep #!/bin/bash alone, and give the options to set on the next line")
	}
}

// parseOnce is parseScript for a script that may have been seen before.
func (c *Cache) parseOnce(r *check.Reading) {
	hash := hashOf(r.Text.Data)
	if _, isSound := c.sound.Load(hash); isSound {
		return
	}
	before := len(r.Faults)
	anywhere := parseScript(r)
	if anywhere && len(r.Faults) == before {
		c.sound.Store(hash, true)
	}
}

// parseScript reports whether what it found would hold for the same text on any node.
func parseScript(r *check.Reading) (anywhere bool) {
	script := r.Node.Scripts().Parse(r.Text.All().Word())
	if statements, whole := script.Tree(); whole {
		return walkScript(r, statements)
	}
	if err := script.SyntaxError(); err != nil {
		reportSyntaxError(r, err)
	}
	return true
}

func reportSyntaxError(r *check.Reading, err *shell.SyntaxError) {
	f := r.Refuses(check.ScriptSyntax, err.At, "shell syntax error: "+err.Reason,
		"correct it; bash -n FILE finds the same error")
	f.Effect = "bash stops there, and " + f.Effect
	line := r.Text.LineAt(err.At.Start).String()
	if err.Late && strings.Contains(line, "${") {
		f.Hint = "correct it; a ${…} that bash cannot read is a bad substitution"
	}
}
