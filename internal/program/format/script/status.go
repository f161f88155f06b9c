package script

import (
	"path"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// TrailingTest returns the test of a script that ends in "TEST && ACTION", which exits with 1 when there is nothing to do.
func TrailingTest(s shell.Script) (test source.Word, found bool) {
	statements, whole := s.Tree()
	if !whole || len(statements) == 0 {
		return test, false
	}
	last := statements[len(statements)-1]
	list, isList := last.Cmd.(*syntax.BinaryCmd)
	if !isList || list.Op != syntax.AndStmt || last.Background || last.Negated || !isAction(list.Y) {
		return test, false
	}
	first := list.X
	for {
		inner, isList := first.Cmd.(*syntax.BinaryCmd)
		if !isList || inner.Op != syntax.AndStmt {
			break
		}
		first = inner.X
	}
	if !isTest(first) {
		return test, false
	}
	return s.Code.Slice(int(first.Pos().Offset()), int(first.End().Offset())), true
}

func isTest(statement *syntax.Stmt) bool {
	if pipeline, isList := statement.Cmd.(*syntax.BinaryCmd); isList && pipeline.Op == syntax.Pipe && !statement.Negated {
		return isTest(pipeline.Y)
	}
	_, isClause := statement.Cmd.(*syntax.TestClause)
	return isClause || statement.Negated || lists.Get("tests").Has(literalProgram(statement))
}

// isAction leaves out a second test and a word of success, with which the status is what the script is for.
func isAction(statement *syntax.Stmt) bool {
	program := literalProgram(statement)
	isVerdict := lists.Get("verdicts").Has(program) && len(statement.Redirs) == 0
	return !isTest(statement) && !isVerdict
}

func literalProgram(statement *syntax.Stmt) string {
	if call, isCall := statement.Cmd.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
		return path.Base(call.Args[0].Lit())
	}
	return ""
}
