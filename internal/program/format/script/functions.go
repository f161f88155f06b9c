package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// functions are those of one script.
type functions struct {
	// declared holds the offset of each function's first declaration.
	declared map[string]uint
	// callees are the commands with an underscore in their names, as few programs have.
	callees []*syntax.Word
}

func (f *functions) declare(function *syntax.FuncDecl) {
	if function.Name == nil {
		return
	}
	if f.declared == nil {
		f.declared = map[string]uint{}
	}
	if _, again := f.declared[function.Name.Value]; !again {
		f.declared[function.Name.Value] = function.Pos().Offset()
	}
}

func (f *functions) noteCallee(call *syntax.CallExpr) {
	if strings.Contains(literal(call.Args[0]), "_") {
		f.callees = append(f.callees, call.Args[0])
	}
}

// checkFunctions looks for a call that comes before its function, or that misspells it.
func (w *scriptWalker) checkFunctions(statements []*syntax.Stmt) {
	if w.open || len(w.declared) == 0 || len(w.declared)*len(w.callees) > maxCompared {
		return
	}
	for _, statement := range statements {
		call, isCall := statement.Cmd.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 {
			w.checkDeclaredFirst(call)
		}
	}
	for _, callee := range w.callees {
		w.checkCalleeSpelling(callee)
	}
}

const commandNotFound = "the shell fails with: command not found"

// checkDeclaredFirst looks at a call at the top level. A name that a program may have too is not reported.
func (w *scriptWalker) checkDeclaredFirst(call *syntax.CallExpr) {
	name := literal(call.Args[0])
	isDeclaredLater := w.declared[name] > call.Pos().Offset()
	if isDeclaredLater && (strings.Contains(name, "_") || name == "main") {
		w.Suspects(check.ScriptCommand, w.at(call.Args[0]), "the function "+name+" is called before it is defined",
			commandNotFound, "move the call below the function")
	}
}

func (w *scriptWalker) checkCalleeSpelling(callee *syntax.Word) {
	name := literal(callee)
	if _, found := w.declared[name]; found {
		return
	}
	meant := ""
	for other := range w.declared {
		if strings.Contains(other, "_") && spelling.IsTypo(name, other) {
			// The choice must not depend on the order of the map.
			meant = max(meant, other)
		}
	}
	if meant != "" {
		w.Suspects(check.ScriptCommand, w.at(callee), "the script defines no function "+name,
			commandNotFound, say.Correct(name, meant))
	}
}
