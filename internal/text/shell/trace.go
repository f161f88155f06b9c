package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Call is a command of a script, with its variables filled in. What cannot be known is empty and Unknown.
type Call struct {
	Argv []source.Word
	// Nested is set in a branch, a loop, a group or a function.
	Nested bool
}

// Trace follows a script that is run with these arguments and this environment, which may be nil.
// Of a list or a pipeline at the top level it returns the main command only. A script that does not parse has none.
func (s Script) Trace(args []source.Word, env Environment) []Call { return s.trace(args, env, false) }

// TraceAll is Trace with every command. Those beside the main one of a statement, or within a word, are Nested.
func (s Script) TraceAll(args []source.Word, env Environment) []Call { return s.trace(args, env, true) }

func (s Script) trace(args []source.Word, env Environment, all bool) []Call {
	statements, whole := s.Tree()
	if !whole {
		return nil
	}
	e := expander{code: s.Code, args: args, env: env, variables: map[string]source.Word{}}
	var calls []Call
	for _, statement := range statements {
		call := mainCall(statement)
		if all && call != nil {
			calls = append(calls, callsBeside(e, statement, call)...)
		}
		if call != nil && len(call.Args) > 0 {
			calls = append(calls, Call{Argv: e.expand(call.Args)})
		}
		e.assign(statement)
		if call == nil {
			calls = append(calls, nestedCalls(e, statement)...)
		}
	}
	return calls
}

// mainCall returns the command that a statement ends in, or the one that feeds its pipe.
func mainCall(statement *syntax.Stmt) *syntax.CallExpr {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return command
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt {
			return mainCall(command.Y)
		}
		return mainCall(command.X)
	}
	return nil
}

// nestedCalls returns those of a compound statement. What the statement assigns is already unknown.
func nestedCalls(e expander, statement *syntax.Stmt) (calls []Call) {
	if _, isFunction := statement.Cmd.(*syntax.FuncDecl); isFunction {
		// It is called later, with other arguments and variables.
		e = expander{code: e.code, args: []source.Word{e.unknown(statement)}}
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 {
			calls = append(calls, Call{Argv: e.expand(call.Args), Nested: true})
		}
		return !isCall
	})
	return calls
}

// callsBeside returns the calls of a statement other than its main one.
func callsBeside(e expander, statement *syntax.Stmt, main *syntax.CallExpr) (calls []Call) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && call != main && len(call.Args) > 0 {
			calls = append(calls, Call{Argv: e.expand(call.Args), Nested: true})
		}
		return true
	})
	return calls
}

// assign follows a plain assignment. Whatever else may set a variable makes it unknown.
func (e *expander) assign(statement *syntax.Stmt) {
	var plain []*syntax.Assign
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if len(command.Args) == 0 {
			plain = command.Assigns
		}
	case *syntax.DeclClause:
		plain = command.Args
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name == nil || node.Naked {
				break
			}
			word := e.unknown(node)
			if node.Value != nil && !node.Append && node.Index == nil && slices.Contains(plain, node) {
				word = e.join(node.Value.Parts, false)
			}
			e.variables[node.Name.Value] = word
		case *syntax.WordIter:
			e.variables[node.Name.Value] = e.unknown(node)
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				e.forget(node)
			}
		}
		return true
	})
}

// forget makes unknown what a builtin may change.
func (e *expander) forget(call *syntax.CallExpr) {
	switch call.Args[0].Lit() {
	case "set":
		if slices.ContainsFunc(call.Args, func(w *syntax.Word) bool { return w.Lit() == "--" }) {
			e.args = []source.Word{e.unknown(call)}
		}
	case "shift":
		e.args = []source.Word{e.unknown(call)}
	case ".", "source", "eval", "read":
		clear(e.variables)
		e.opaque = true
	}
}

// EndsInCommand reports whether the last statement is one command, whose status is then the script's.
func (s Script) EndsInCommand() bool {
	statements, whole := s.Tree()
	if !whole || len(statements) == 0 {
		return false
	}
	last := statements[len(statements)-1]
	call, isCall := last.Cmd.(*syntax.CallExpr)
	return isCall && len(call.Args) > 0 && !last.Background && !last.Negated
}
