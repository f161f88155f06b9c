package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// checkTest looks at a [ command.
func (w *scriptWalker) checkTest(call *syntax.CallExpr) {
	const then = "the test fails with an error, and so is always false"
	words, last := call.Args[1:], w.at(call.Args[len(call.Args)-1])
	switch text := strings.Trim(last.String(), `"'\`); {
	case text == "]" && len(words) == 2:
		w.checkComparison(words[0])
	case text == "]" && len(words) == 3 && (words[0].Lit() == "-z" || words[0].Lit() == "-n"):
		w.checkConstant(words[1])
	case text == "]" && len(words) == 4 && constant(words[2]) != "":
		w.checkConstant(words[0])
		if operator := words[1].Lit(); table.Words("-eq -ne -lt -le -gt -ge").Has(operator) && syntax.ValidName(constant(words[2])) {
			w.Suspects(check.ScriptCommand, w.at(words[1]), operator+" compares integers, and "+check.Quote(constant(words[2]))+" is not one", then, "compare strings with = or !=")
		}
	case text == "]" || strings.Trim(last.String(), `"`) == "$@":
	case text == "]]":
		w.Suspects(check.ScriptCommand, last, "the test opens with [ and closes with ]], so its ] is missing", then, "use the same brackets at both ends")
	case strings.HasSuffix(text, "]"):
		w.Suspects(check.ScriptCommand, last, "the [ test is missing its ], which needs a space before it in "+check.Show(last), then, "put a space before the ]")
	default:
		w.Suspects(check.ScriptCommand, w.at(call.Args[0]), "the [ test is missing its closing ]", then, "end the test with a space and ]; to join two, write [ A ] && [ B ]")
	}
}

// checkTestExpression looks at a part of a [[ ]] test.
func (w *scriptWalker) checkTestExpression(n syntax.TestExpr) {
	switch n := n.(type) {
	case *syntax.Word:
		w.checkComparison(n)
	case *syntax.UnaryTest:
		if word, ok := n.X.(*syntax.Word); ok && (n.Op == syntax.TsEmpStr || n.Op == syntax.TsNempStr) {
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
	for _, part := range word.Parts {
		if text, ok := part.(*syntax.Lit); ok && strings.Contains(text.Value, "=") {
			w.Suspects(check.ScriptCommand, w.at(word), "with no spaces around its =, the comparison "+check.Show(w.at(word))+" is one word",
				"the test is always true", "put a space on each side of the operator")
			return
		}
	}
}

// checkConstant looks at what a test tests, for the name of a variable without its $.
// Other constants are often what a template filled in.
func (w *scriptWalker) checkConstant(word *syntax.Word) {
	if text := constant(word); w.assigned[strings.Trim(text, "${}")] {
		w.Suspects(check.ScriptCommand, w.at(word), "the test is of the constant text "+check.Quote(text)+" and not of the variable",
			"it always gives the same answer", `write "$`+strings.Trim(text, "${}")+`"`)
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
