package format

import (
	"crypto/sha256"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

const shell = "the shell"

func script() format {
	return format{program: shell, refusal: "the script fails", fatal: true, keepsCR: true, read: readScript}
}

func profile() format {
	return format{program: shell, refusal: "each login shell prints an error, and skips the rest", keepsCR: true, read: func(r *reading) {
		if !strings.HasSuffix(r.Path, ".csh") {
			parseScript(r)
		}
	}}
}

// hook is the format of a program that another runs because of the folder that it is in.
func hook(runner string) format {
	return format{program: runner, refusal: runner + " cannot run the hook", keepsCR: true, access: executable, read: readHook}
}

func dispatcherHook() format {
	f := hook("NetworkManager's dispatcher")
	f.access = func(r *reading) {
		if guarded(r); len(r.problems) == 0 {
			executable(r)
		}
	}
	return f
}

func readHook(r *reading) {
	switch data := r.Text.Data; {
	case IsScript("", data):
		r.program, r.refusal, r.fatal = shell, "the hook fails", true
		readScript(r)
	case !hasAnyPrefix(data, "#! \x7fELF"):
		r.refuses(ScriptInterpreter, r.Text.Line(1), "the hook has no interpreter line (shebang), which gives an exec format error", "make #!/bin/bash its first line")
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

// IsScript reports whether a file is for sh or bash, by its #! line or else by its name.
func IsScript(file, data string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(data, bom), " \t\r\n"), "\n")
	if hasAnyPrefix(first, "#! #/bin/ #/usr/bin/ !/bin/ !/usr/bin/ !#/") {
		first, _, _ = strings.Cut(first, `\n`)
		return names("sh bash").has(interpreter(first))
	}
	return hasAnySuffix(file, ".sh .bash /.bashrc /.bash_profile /etc/bashrc /etc/profile")
}

func readScript(r *reading) {
	if r.Mode&ownerExecutes != 0 {
		checkInterpreterLine(r)
	}
	parseOnce(r)
}

func checkInterpreterLine(r *reading) {
	first, _, _ := cut(r.Text.All().Trim(), "\n")
	const then = "a shell may still run it, but systemd and other programs get an exec format error"
	switch text, words := first.String(), fields(first); {
	case hasAnyPrefix(text, "#/ !/ !#/"):
		r.suspects(ScriptInterpreter, first, "the interpreter line (shebang) "+show(first)+" does not start with #!", then, "write #!/"+strings.TrimLeft(text, "#!/"))
	case !strings.HasPrefix(text, "#!"):
	case first.Start > 0:
		blank := r.Text.Span(0, first.Start)
		r.suspects(ScriptInterpreter, r.Text.Span(0, first.End), "white space comes before the interpreter line (shebang)", then, "make #! the first two bytes").replace(blank, "")
	case !strings.HasPrefix(strings.TrimSpace(text[2:]), "/"):
		r.refuses(ScriptInterpreter, first, "the interpreter in "+show(first)+" is not an absolute path", "write #!/bin/bash").Fatal = false
	case len(strings.Fields(text[2:])) > 2 && !strings.Contains(text, " -S"):
		r.refuses(ScriptInterpreter, words[len(words)-1], "Linux passes all that follows the interpreter in "+show(first)+" as one argument",
			"keep #!/bin/bash alone, and give the options to set on the next line").Fatal = false
	}
}

// parseOnce is parseScript for a script that may have been seen before.
func parseOnce(r *reading) {
	hash, before := sha256.Sum256([]byte(r.Text.Data)), len(r.problems)
	if _, seen := r.scripts.sound.Load(hash); !seen && parseScript(r) && len(r.problems) == before {
		r.scripts.sound.Store(hash, true)
	}
}

// parseScript reports whether what it found would hold for the same text on any node.
func parseScript(r *reading) (anywhere bool) {
	if len(r.Text.Data) > maxScript {
		return true
	}
	file, err := r.scripts.parse(r.Text)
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

func scriptSyntaxError(r *reading, err error) {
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
	p := r.refuses(ScriptSyntax, r.Text.Span(offset, offset+1), "shell syntax error: "+reason, "correct it; bash -n FILE finds the same error")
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

func (r *reading) at(n syntax.Node) source.Span {
	return r.Text.Span(int(n.Pos().Offset()), int(n.End().Offset()))
}
