package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// scriptWalker looks for what parses, and yet is not the command that was meant.
type scriptWalker struct {
	*check.Reading
	variables
	functions
	// functionEnd is the offset at which the outermost function so far ends.
	functionEnd uint
	// asked is set once something other than the text has had a say.
	asked bool
}

// walkScript reports whether what it found would hold for the same text on any node.
func walkScript(r *check.Reading, statements []*syntax.Stmt) (anywhere bool) {
	w := scriptWalker{Reading: r, variables: variables{set: map[string]bool{}, used: map[string]bool{}, assigned: map[string]bool{}}}
	visit := w.visit
	for _, statement := range statements {
		syntax.Walk(statement, visit)
	}
	w.checkVariables()
	w.checkFunctions(statements)
	return !w.asked
}

func (w *scriptWalker) visit(n syntax.Node) bool {
	w.note(n)
	switch n := n.(type) {
	case *syntax.CallExpr:
		if len(n.Args) > 0 {
			w.checkCall(n)
			w.noteCallee(n)
		}
	case *syntax.FuncDecl:
		w.functionEnd = max(w.functionEnd, n.End().Offset())
		w.declare(n)
	case *syntax.DeclClause:
		// A script with no #! line may be sourced from within a function.
		if n.Variant.Value == "local" && n.Pos().Offset() >= w.functionEnd && strings.HasPrefix(w.Text.Data, "#!") && !w.around().May(shell.Sources, w.Path) {
			w.Suspects(check.ScriptCommand, w.at(n.Variant), "local can only be used in a function", "the command fails, and sets nothing", "remove local")
		}
	case *syntax.TestClause:
		w.checkTestExpression(n.X)
	case *syntax.ParamExp:
		w.checkDoubledDollar(n)
	case *syntax.Redirect:
		// Within backquotes, the closing one ends it too.
		if n.Hdoc != nil && !n.ClosePos.IsValid() && !strings.Contains(w.Text.Line(w.Text.LineOf(w.at(n.Word).Start)).String(), "`") {
			w.Suspects(check.ScriptSyntax, w.at(n.Word), "the here-document is never closed: no line is exactly "+check.Show(w.at(n.Word)),
				"bash takes the rest of the script as its text", "end it with its word alone on a line, with no space before or after")
		}
	case *syntax.ProcSubst:
		w.checkPOSIXMode(n)
	}
	return !w.HasTooManyProblems()
}

func (w *scriptWalker) around() check.Node {
	w.asked = true
	return w.Node
}

func (w *scriptWalker) checkCall(call *syntax.CallExpr) {
	const notFound = "the shell fails with: command not found"
	command := w.at(call.Args[0])
	name, second := command.String(), ""
	if len(call.Args) > 1 {
		second = w.at(call.Args[1]).String()
	}
	switch {
	case name == "" || strings.HasPrefix(name, "{{"):
	case name == "[":
		w.checkTest(call)
	case name[0] == '[' || strings.HasPrefix(name, "![") || check.HasAnyPrefix(name, "if[ while[ elif["):
		w.Suspects(check.ScriptCommand, command, "a space is missing at the [ of "+check.Show(command), notFound, "put a space on each side of [ and ]")
	case name[0] == '-' && len(name) > 1 && len(call.Assigns) == 0:
		w.Suspects(check.ScriptCommand, command, "the option "+check.Show(command.Slice(0, strings.IndexByte(name+"=", '=')))+" is run as a command", notFound,
			`end the line above with a backslash, with no space, comment or blank line after it`)
	case strings.HasPrefix(second, "=") && !strings.HasPrefix(second, "==") && len(call.Assigns) == 0 && syntax.ValidName(name) && !table.Words("echo printf test tr cut grep log").Has(name):
		w.Suspects(check.ScriptCommand, command, "with a space before the =, "+check.Show(command)+" is a command and not an assignment", notFound, "write "+name+"=VALUE, with no spaces")
	case name == "exit" && strings.HasPrefix(w.Path, "/etc/profile.d/") && w.at(call).Start == w.Text.Line(w.Text.LineOf(command.Start)).Start:
		w.Suspects(check.ScriptCommand, command, "a file in profile.d is sourced, so exit ends the login shell", "nobody can log in", "write return")
	case name == "set" && len(call.Args) == 3 && literal(call.Args[2]) == "pipefail" && !strings.Contains(second, "o"):
		w.Suspects(check.ScriptCommand, w.at(call.Args[2]), "without -o, set takes pipefail as an argument and not as an option", "a failure in a pipe goes unnoticed, and $1 is overwritten", "write -o pipefail")
	case check.HasAnyPrefix(name, "bin/ sbin/ usr/bin/ usr/sbin/ usr/local/") && !strings.Contains(w.Text.Data, "cd ") && !strings.Contains(w.Text.Data, "pushd ") && !w.around().Sets("WorkingDirectory", w.Path):
		w.Suspects(check.ScriptCommand, command, check.Show(command)+" is a relative path", "it is found only while the working directory is /", "write /"+name)
	case name[0] == '$' && isAssignment(name[1:]):
		w.Suspects(check.ScriptCommand, command.Slice(0, 1), "the $ makes this a command and not an assignment", notFound, "remove the $")
	default:
		w.checkWords(call)
	}
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && syntax.ValidName(name)
}

// checkWords looks for what an editor or a web page leaves in a command.
func (w *scriptWalker) checkWords(call *syntax.CallExpr) {
	for i, word := range call.Args {
		if quoted, ok := word.Parts[0].(*syntax.SglQuoted); ok {
			w.checkSingleQuotes(literal(call.Args[0]), quoted)
		}
		if quoted, ok := word.Parts[0].(*syntax.DblQuoted); ok && strings.HasPrefix(w.at(quoted).String(), `"~/`) && literalCommands.Has(literal(call.Args[0])) && literal(call.Args[0]) != "grep" {
			w.Suspects(check.ScriptCommand, w.at(word), "~ is not expanded within quotes", "the command looks for a folder that is named ~", "write $HOME")
		}
		start, ok := word.Parts[0].(*syntax.Lit)
		switch {
		case !ok || start.Value == "":
		case i == len(call.Args)-1 && strings.HasSuffix(start.Value, `\ `) && len(word.Parts) == 1 && w.endsLine(word):
			w.Suspects(check.ScriptCommand, w.at(word), "a space follows the backslash, so the line is not continued",
				"the next line is run as a command of its own", "remove the trailing space")
			w.Problems[len(w.Problems)-1].Cause = w.Text.Line(w.Text.LineOf(w.at(word).Start) + 1)
		case start.Value[0] >= 0x80 && check.HasAnyPrefix(start.Value, "“ ” ‘ ’ – — \u00a0") && !table.Words("echo printf logger").Has(call.Args[0].Lit()):
			w.Suspects(check.ScriptCommand, w.at(word), "this word starts with a typographic quote, dash or space, which means nothing to the shell",
				"the command gets it as a part of its argument", "type it again in ASCII")
			return
		}
	}
}

// literalCommands have no use for a $NAME of their own, as a shell, sed or a template has.
const literalCommands table.Words = "grep ip nmcli curl mkdir cp mv rm cat cd chown chmod mount systemctl hostnamectl"

func (w *scriptWalker) checkSingleQuotes(command string, quoted *syntax.SglQuoted) {
	before, rest, found := strings.Cut(quoted.Value, "$")
	if !found || strings.HasSuffix(before, `\`) || !literalCommands.Has(command) {
		return
	}
	if name := leadingName(strings.TrimPrefix(rest, "{")); w.assigned[name] {
		w.Suspects(check.ScriptCommand, w.at(quoted), "$"+name+" is not expanded within single quotes", command+" gets the name and not the value", "use double quotes")
	}
}

func (w *scriptWalker) endsLine(n syntax.Node) bool {
	return strings.HasPrefix(strings.TrimLeft(w.Text.Data[w.at(n).End:], " \t"), "\n")
}

// isInline reports whether the script is written out in a Butane source, which Terraform may yet render.
func (w *scriptWalker) isInline() bool {
	w.asked = true
	return !slices.Contains([]source.Encoding{source.Percent, source.Base64, source.Gzip}, w.Text.Encoding)
}

// checkPOSIXMode looks at a process substitution, which RHEL 8's bash lacks when it is run as sh.
func (w *scriptWalker) checkPOSIXMode(n *syntax.ProcSubst) {
	first, _, _ := strings.Cut(w.Text.Data, "\n")
	if !strings.HasPrefix(first, "#!") || shell.Interpreter(first) != "sh" {
		return
	}
	w.asked = true
	if reach := w.OnRHEL8(); reach.Extent == target.Surely {
		w.Suspects(check.ScriptSyntax, w.at(n), "process substitution is a syntax error in a script for sh", "the script stops there", "write #!/bin/bash").Reach = reach
	}
}

// checkDoubledDollar looks for $${NAME}, which is how a unit or Terraform escapes ${NAME}.
func (w *scriptWalker) checkDoubledDollar(n *syntax.ParamExp) {
	if at := w.at(n); n.Short && at.String() == "$$" && strings.HasPrefix(w.Text.Data[at.End:], "{") && !w.isInline() {
		w.Suspects(check.ScriptCommand, at, "in a script, the doubled dollar of $${…} is the process ID and not an escape", "the variable is not expanded", "write one $")
	}
}

func (w *scriptWalker) at(n syntax.Node) source.Span {
	return w.Text.Span(int(n.Pos().Offset()), int(n.End().Offset()))
}
