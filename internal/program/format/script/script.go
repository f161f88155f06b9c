package script

import (
	"crypto/sha256"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// Shell is the Program of the formats that bash reads.
const Shell = "the shell"

func (c *Cache) script() check.Format {
	return check.Format{Program: Shell, Refusal: "the script fails", Fatal: true, KeepsCR: true, Read: c.readScript}
}

func profile() check.Format {
	return check.Format{Program: Shell, Refusal: "each login shell prints an error, and skips the rest", KeepsCR: true, Read: func(r *check.Reading) {
		if !strings.HasSuffix(r.Path, ".csh") {
			parseScript(r)
		}
	}}
}

// hook is the format of a program that another runs because of the folder that it is in.
func (c *Cache) hook(runner string) check.Format {
	return check.Format{Program: runner, Refusal: runner + " cannot run the hook", KeepsCR: true, Access: check.RequireExecutable, Read: c.readHook}
}

func (c *Cache) dispatcherHook() check.Format {
	f := c.hook("NetworkManager's dispatcher")
	f.Access = func(r *check.Reading) {
		if check.RequireGuarded(r); len(r.Problems) == 0 {
			check.RequireExecutable(r)
		}
	}
	return f
}

func (c *Cache) readHook(r *check.Reading) {
	switch data := r.Text.Data; {
	case shell.IsScript("", data):
		r.Program, r.Refusal, r.Fatal = Shell, "the hook fails", true
		c.readScript(r)
	case !check.HasAnyPrefix(data, "#! \x7fELF"):
		r.Refuses(check.ScriptInterpreter, r.Text.Line(1), "the hook has no interpreter line (shebang), which gives an exec format error", "make #!/bin/bash its first line")
	}
}

func (c *Cache) readScript(r *check.Reading) {
	if r.Mode&check.OwnerExecutes != 0 {
		checkInterpreterLine(r)
	}
	c.parseOnce(r)
}

func checkInterpreterLine(r *check.Reading) {
	first, _, _ := check.Cut(r.Text.All().Trim(), "\n")
	const then = "a shell may still run it, but systemd and other programs get an exec format error"
	switch text, words := first.String(), check.Fields(first); {
	case check.HasAnyPrefix(text, "#/ !/ !#/"):
		r.Suspects(check.ScriptInterpreter, first, "the interpreter line (shebang) "+check.Show(first)+" does not start with #!", then, "write #!/"+strings.TrimLeft(text, "#!/"))
	case !strings.HasPrefix(text, "#!"):
	case first.Start > 0:
		blank := r.Text.Span(0, first.Start)
		r.Suspects(check.ScriptInterpreter, r.Text.Span(0, first.End), "white space comes before the interpreter line (shebang)", then, "make #! the first two bytes").Replace(blank, "")
	case !strings.HasPrefix(strings.TrimSpace(text[2:]), "/"):
		r.Refuses(check.ScriptInterpreter, first, "the interpreter in "+check.Show(first)+" is not an absolute path", "write #!/bin/bash").Fatal = false
	case len(strings.Fields(text[2:])) > 2 && !strings.Contains(text, " -S"):
		r.Refuses(check.ScriptInterpreter, words[len(words)-1], "Linux passes all that follows the interpreter in "+check.Show(first)+" as one argument",
			"keep #!/bin/bash alone, and give the options to set on the next line").Fatal = false
	}
}

// parseOnce is parseScript for a script that may have been seen before.
func (c *Cache) parseOnce(r *check.Reading) {
	hash, before := sha256.Sum256([]byte(r.Text.Data)), len(r.Problems)
	if _, seen := c.sound.Load(hash); !seen && parseScript(r) && len(r.Problems) == before {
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
	p := r.Refuses(check.ScriptSyntax, err.At, "shell syntax error: "+err.Reason, "correct it; bash -n FILE finds the same error")
	p.Then = "bash stops there, and " + p.Then
	line := r.Text.Line(r.Text.LineOf(err.At.Start)).String()
	if strings.Contains(line, "${") && !strings.Contains(err.Reason, "reached") {
		p.Instead = "correct it; a ${…} that bash cannot read is a bad substitution"
	}
}
