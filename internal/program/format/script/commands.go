package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// scriptWalker looks for what parses, and yet is not the command that was meant.
type scriptWalker struct {
	*check.Reading
	variables
	functions
	// functionEnd is the offset at which the outermost function so far ends.
	functionEnd uint
	// relativePrograms are the commands such as usr/bin/ls, which are right only if the script changesFolder.
	relativePrograms []source.Span
	changesFolder    bool
	// spareBraces is counted when it is first needed.
	spareBraces *int
	// asked is set once a finding depends on more than the text, so that the result cannot be cached.
	asked bool
}

// walkScript reports whether what it found would hold for the same text on any node.
func walkScript(r *check.Reading, statements []*syntax.Stmt) (anywhere bool) {
	w := scriptWalker{
		Reading:   r,
		variables: variables{set: map[string]bool{}, used: map[string]bool{}, assigned: map[string]bool{}},
	}
	visit := w.visit
	for _, statement := range statements {
		syntax.Walk(statement, visit)
	}
	w.checkRelativePrograms()
	w.checkVariables()
	w.checkFunctions(statements)
	return !w.asked
}

func (w *scriptWalker) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case nil, *syntax.Lit:
		return false
	case *syntax.Word:
		// Most words are one literal, which its command has judged.
		if literal(n) != "" {
			return false
		}
	}
	w.note(n)
	switch n := n.(type) {
	case *syntax.CallExpr:
		if len(n.Args) > 0 {
			w.checkCall(n)
			w.noteCallee(n)
			w.changesFolder = w.changesFolder || mayChangeFolder(n)
		}
	case *syntax.FuncDecl:
		w.functionEnd = max(w.functionEnd, n.End().Offset())
		w.declare(n)
	case *syntax.DeclClause:
		w.checkLocal(n)
	case *syntax.TestClause:
		w.checkTestExpression(n.X)
	case *syntax.ParamExp:
		w.checkDoubledDollar(n)
	case *syntax.Word:
		w.checkBraces(n.Parts)
	case *syntax.DblQuoted:
		w.checkBraces(n.Parts)
	case *syntax.Redirect:
		w.checkHereDocument(n)
	case *syntax.ProcSubst:
		w.checkPOSIXMode(n)
	}
	return !w.HasTooManyFaults()
}

func (w *scriptWalker) checkLocal(n *syntax.DeclClause) {
	if n.Variant.Value != "local" || n.Pos().Offset() < w.functionEnd {
		return
	}
	// A script may be sourced from within a function, and one with no #! line is meant to be sourced.
	if strings.HasPrefix(w.Text.Data, "#!") && !w.around().May(shell.Sources, w.Path) {
		w.Suspects(check.ScriptCommand, w.at(n.Variant), "local can only be used in a function",
			"the command fails, and sets nothing", "remove local")
	}
}

func (w *scriptWalker) checkHereDocument(n *syntax.Redirect) {
	if n.Hdoc == nil || n.ClosePos.IsValid() {
		return
	}
	word := w.at(n.Word)
	// Within backquotes, the closing one ends it too.
	if !strings.Contains(w.lineOf(word).String(), "`") {
		w.Suspects(check.ScriptSyntax, word, "the here-document is never closed: no line is exactly "+check.Show(word),
			"bash takes the rest of the script as its text", "end it with its word alone on a line, with no space before or after")
	}
}

func (w *scriptWalker) lineOf(at source.Span) source.Span {
	return w.Text.LineAt(at.Start)
}

// around returns the node, for a question whose answer the text alone does not give.
func (w *scriptWalker) around() check.Node {
	w.asked = true
	return w.Node
}

func (w *scriptWalker) checkCall(call *syntax.CallExpr) {
	command := w.at(call.Args[0])
	name := command.String()
	switch {
	case name == "":
	case name == "[":
		w.checkTest(call)
	case strings.Contains(name, "[") && check.HasAnyPrefix(name, "[ ![ if[ while[ elif["):
		w.Suspects(check.ScriptCommand, command, "a space is missing at the [ of "+check.Show(command),
			commandNotFound, "put a space on each side of [ and ]")
	case name[0] == '-' && len(name) > 1 && len(call.Assigns) == 0:
		option, _, _ := strings.Cut(name, "=")
		hint := "end the line above with a backslash, with no space, comment or blank line after it"
		if w.isInline() {
			hint = "remove what ends the command before it"
		}
		w.Suspects(check.ScriptCommand, command, "the option "+say.Quote(option)+" is run as a command", commandNotFound, hint)
	case w.isSpacedAssignment(name, call):
		message := "with a space before the =, " + check.Show(command) + " is a command and not an assignment"
		w.Suspects(check.ScriptCommand, command, message, commandNotFound, "write "+name+"=VALUE, with no spaces")
	case name == "exit" && strings.HasPrefix(w.Path, "/etc/profile.d/") && w.at(call).Start == w.lineOf(command).Start:
		w.MayFail(check.ScriptCommand, command, "a file in profile.d is sourced, so exit ends the login shell",
			"nobody can log in", "write return")
	case name == "set" && w.isPipefailWithoutOption(call):
		w.Suspects(check.ScriptCommand, w.at(call.Args[2]), "without -o, set takes pipefail as an argument and not as an option",
			"a failure in a pipe goes unnoticed, and $1 is overwritten", "write -o pipefail")
	case strings.IndexByte(name, '/') > 0 && check.HasAnyPrefix(name, lists.Get("program-folders")):
		w.relativePrograms = append(w.relativePrograms, command)
	case name[0] == '$' && isAssignment(name[1:]):
		w.Suspects(check.ScriptCommand, command.Slice(0, 1), "the $ makes this a command and not an assignment",
			commandNotFound, "remove the $")
	default:
		w.checkWords(call)
	}
}

// isSpacedAssignment reports NAME = VALUE, or NAME =VALUE.
func (w *scriptWalker) isSpacedAssignment(name string, call *syntax.CallExpr) bool {
	if len(call.Args) < 2 || len(call.Assigns) > 0 {
		return false
	}
	second := w.Text.Span(int(call.Args[1].Pos().Offset()), len(w.Text.Data)).String()
	startsWithEquals := strings.HasPrefix(second, "=") && !strings.HasPrefix(second, "==")
	return startsWithEquals && syntax.ValidName(name) && !lists.Get("take-equals").Has(name)
}

// isPipefailWithoutOption reports a call such as set -eu pipefail.
func (w *scriptWalker) isPipefailWithoutOption(set *syntax.CallExpr) bool {
	return len(set.Args) == 3 && literal(set.Args[2]) == "pipefail" && !strings.Contains(w.at(set.Args[1]).String(), "o")
}

// mayChangeFolder reports a call of cd, or of a builtin that may run it.
func mayChangeFolder(call *syntax.CallExpr) bool {
	command := literal(call.Args[0])
	if (command == "builtin" || command == "command") && len(call.Args) > 1 {
		command = literal(call.Args[1])
	}
	return command == "cd" || command == "pushd" || command == "eval"
}

// checkRelativePrograms reports them unless the script, or a unit, may choose the working directory.
func (w *scriptWalker) checkRelativePrograms() {
	if len(w.relativePrograms) == 0 || w.changesFolder || w.around().Sets("WorkingDirectory", w.Path) {
		return
	}
	for _, command := range w.relativePrograms {
		if w.HasTooManyFaults() {
			return
		}
		w.Suspects(check.ScriptCommand, command, check.Show(command)+" is a relative path",
			"it is found only while the working directory is /", "write /"+command.String())
	}
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && syntax.ValidName(name)
}

// checkPOSIXMode looks at a process substitution, which an old bash lacks when it is run as sh.
func (w *scriptWalker) checkPOSIXMode(n *syntax.ProcSubst) {
	first, _, _ := strings.Cut(w.Text.Data, "\n")
	if !strings.HasPrefix(first, "#!") || shell.Interpreter(first) != "sh" {
		return
	}
	w.asked = true
	reach := w.OnRHCOS(check.ShLacksProcessSubstitution)
	if reach.Extent == target.Surely {
		f := w.MayFail(check.ScriptSyntax, w.at(n), "process substitution is a syntax error in a script for sh",
			"the script stops there", "write #!/bin/bash")
		f.Reach = &reach
	}
}

// checkDoubledDollar looks for $${NAME}, which is how a unit or Terraform escapes ${NAME}.
func (w *scriptWalker) checkDoubledDollar(n *syntax.ParamExp) {
	at := w.at(n)
	if !w.isInline() && n.Short && at.String() == "$$" && strings.HasPrefix(w.Text.Data[at.End:], "{") && w.certainty(n) < template.Likely {
		w.Suspects(check.ScriptCommand, at, "in a script, the doubled dollar of $${…} is the process ID and not an escape",
			"the variable is not expanded", "write one $")
	}
}

func (w *scriptWalker) at(n syntax.Node) source.Span {
	return w.Text.Span(int(n.Pos().Offset()), int(n.End().Offset()))
}
