package script

import (
	"crypto/sha256"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// Shell is the Program of the formats that bash reads.
const Shell = "the shell"

func (c *Cache) script() check.Format {
	return check.Format{Program: Shell, Refusal: "the script fails", Fatal: true, KeepsCR: true, Read: c.readScript}
}

func (c *Cache) profile() check.Format {
	return check.Format{Program: Shell, Refusal: "each login shell prints an error, and skips the rest", KeepsCR: true, Read: func(r *check.Reading) {
		if !strings.HasSuffix(r.Path, ".csh") {
			c.parseScript(r)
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
	case Is("", data):
		r.Program, r.Refusal, r.Fatal = Shell, "the hook fails", true
		c.readScript(r)
	case !check.HasAnyPrefix(data, "#! \x7fELF"):
		r.Refuses(check.ScriptInterpreter, r.Text.Line(1), "the hook has no interpreter line (shebang), which gives an exec format error", "make #!/bin/bash its first line")
	}
}

// interpreter returns the program that a #! line names, looking through env.
func interpreter(line string) string {
	for word := range strings.FieldsSeq(strings.TrimLeft(line, "#!")) {
		if name := path.Base(word); name != "env" && word[0] != '-' {
			return name
		}
	}
	return ""
}

// Is reports whether a file is for sh or bash, by its #! line or else by its name.
func Is(file, data string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(data, check.BOM), " \t\r\n"), "\n")
	if check.HasAnyPrefix(first, "#! #/bin/ #/usr/bin/ !/bin/ !/usr/bin/ !#/") {
		first, _, _ = strings.Cut(first, `\n`)
		return table.Words("sh bash").Has(interpreter(first))
	}
	return check.HasAnySuffix(file, ".sh .bash /.bashrc /.bash_profile /etc/bashrc /etc/profile")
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
	if _, seen := c.sound.Load(hash); !seen && c.parseScript(r) && len(r.Problems) == before {
		c.sound.Store(hash, true)
	}
}

// parseScript reports whether what it found would hold for the same text on any node.
func (c *Cache) parseScript(r *check.Reading) (anywhere bool) {
	if len(r.Text.Data) > maxScript {
		return true
	}
	file, err := c.parse(r.Text)
	statements := file.Stmts
	// The shell reads no further than an exit, and what follows may be data.
	if i := slices.IndexFunc(statements, isExit); i >= 0 {
		statements = statements[:i+1]
	} else if err != nil {
		scriptSyntaxError(r, err)
		return true
	}
	return walkScript(r, statements)
}

func isExit(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == "exit" && len(statement.Redirs) == 0 && !statement.Background
}

func scriptSyntaxError(r *check.Reading, err error) {
	var at syntax.Pos
	var reason string
	if parse, ok := errors.AsType[syntax.ParseError](err); ok {
		at, reason = parse.Pos, parse.Text
	} else if language, ok := errors.AsType[syntax.LangError](err); ok {
		at, reason = language.Pos, "bash has no "+language.Feature
	}
	offset := int(at.Offset())
	line := r.Text.Line(r.Text.LineOf(offset)).String()
	if isBashOnlySyntax(reason, line) {
		return
	}
	p := r.Refuses(check.ScriptSyntax, r.Text.Span(offset, offset+1), "shell syntax error: "+reason, "correct it; bash -n FILE finds the same error")
	p.Then = "bash stops there, and " + p.Then
	if strings.Contains(line, "${") && !strings.Contains(reason, "reached") {
		p.Instead = "correct it; a ${…} that bash cannot read is a bad substitution"
	}
}

// isBashOnlySyntax reports an error that bash may not share. It reads
// arithmetic and subscripts only when it runs them, and falls back from (( to
// two subshells.
func isBashOnlySyntax(reason, line string) bool {
	return reason == "" || strings.Contains(reason, "UTF-8") || strings.Contains(reason, "nesting is deeper") || strings.Contains(line, "((") && !strings.Contains(reason, "statement") ||
		strings.Contains(reason, "arithmetic") || strings.Contains(line, "[") && strings.Contains(reason, "expression") && !strings.Contains(line, "[[")
}
