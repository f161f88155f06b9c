package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

const testFails = "the test fails with an error, and so is always false"

// checkTest looks at a [ command.
func (w *scriptWalker) checkTest(call *syntax.CallExpr) {
	last := w.at(call.Args[len(call.Args)-1])
	closer := strings.Trim(last.String(), `"'\`)
	switch {
	case closer == "]":
		w.checkOperands(call.Args[1 : len(call.Args)-1])
	case strings.Trim(last.String(), `"`) == "$@":
		// The arguments may end in the bracket.
	case closer == "]]":
		w.Suspects(check.ScriptCommand, last, "the test opens with [ and closes with ]], so its ] is missing",
			testFails, "use the same brackets at both ends")
	case strings.HasSuffix(closer, "]"):
		w.Suspects(check.ScriptCommand, last, "the [ test is missing its ], which needs a space before it in "+check.Show(last),
			testFails, "put a space before the ]")
	default:
		w.Suspects(check.ScriptCommand, w.at(call.Args[0]), "the [ test is missing its closing ]",
			testFails, "end the test with a space and ]; to join two, write [ A ] && [ B ]")
	}
}

// checkOperands looks at the words between [ and ].
func (w *scriptWalker) checkOperands(words []*syntax.Word) {
	switch {
	case len(words) == 1:
		w.checkComparison(words[0])
	case len(words) == 2 && (words[0].Lit() == "-z" || words[0].Lit() == "-n"):
		w.checkConstant(words[1])
	case len(words) == 3 && constant(words[2]) != "":
		w.checkConstant(words[0])
		operator := words[1].Lit()
		right := constant(words[2])
		if lists.Get("integer-comparisons").Has(operator) && syntax.ValidName(right) {
			w.Suspects(check.ScriptCommand, w.at(words[1]), operator+" compares integers, and "+say.Quote(right)+" is not one",
				testFails, "compare strings with = or !=")
		}
	}
}

// checkTestExpression looks at a part of a [[ ]] test.
func (w *scriptWalker) checkTestExpression(n syntax.TestExpr) {
	switch n := n.(type) {
	case *syntax.Word:
		w.checkComparison(n)
	case *syntax.UnaryTest:
		word, isWord := n.X.(*syntax.Word)
		if isWord && (n.Op == syntax.TsEmpStr || n.Op == syntax.TsNempStr) {
			w.checkConstant(word)
		} else if n.Op == syntax.TsNot {
			w.checkTestExpression(n.X)
		}
	case *syntax.BinaryTest:
		left, _ := n.X.(*syntax.Word)
		right, _ := n.Y.(*syntax.Word)
		if n.Op == syntax.AndTest || n.Op == syntax.OrTest {
			w.checkTestExpression(n.X)
			w.checkTestExpression(n.Y)
		} else if left != nil && right != nil && constant(right) != "" && strings.Contains(n.Op.String(), "=") {
			w.checkConstant(left)
		}
	}
}

// checkComparison looks at the one word of a test, for an = with no space around it.
func (w *scriptWalker) checkComparison(word *syntax.Word) {
	hasEquals := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		text, isLiteral := part.(*syntax.Lit)
		return isLiteral && strings.Contains(text.Value, "=")
	})
	if hasEquals {
		at := w.at(word)
		w.Suspects(check.ScriptCommand, at, "with no spaces around its =, the comparison "+check.Show(at)+" is one word",
			"the test is always true", "put a space on each side of the operator")
	}
}

// checkConstant looks at what a test tests, for the name of a variable without its $.
// Other constants are often what a template filled in.
func (w *scriptWalker) checkConstant(word *syntax.Word) {
	text := constant(word)
	name := strings.Trim(text, "${}")
	if w.assigned[name] {
		message := "the test is of the constant text " + say.Quote(text) + " and not of the variable"
		w.Suspects(check.ScriptCommand, w.at(word), message, "it always gives the same answer", `write "$`+name+`"`)
	}
}

// constant returns the value of a word that has no expansion in it, or "".
func constant(word *syntax.Word) string {
	if len(word.Parts) != 1 {
		return ""
	}
	switch part := word.Parts[0].(type) {
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return (&syntax.Word{Parts: part.Parts}).Lit()
	}
	return word.Lit()
}
