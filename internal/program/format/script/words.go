package script

import (
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// checkWords looks for quotes that stop an expansion, and for what an editor or a web page leaves in a command.
func (w *scriptWalker) checkWords(call *syntax.CallExpr) {
	command := literal(call.Args[0])
	for i, word := range call.Args {
		switch start := word.Parts[0].(type) {
		case *syntax.SglQuoted:
			w.checkSingleQuotes(command, start)
		case *syntax.DblQuoted:
			w.checkQuotedTilde(command, word)
		case *syntax.Lit:
			isLast := i == len(call.Args)-1
			if isLast && w.isBrokenContinuation(word) {
				at := w.at(word)
				f := w.Suspects(check.ScriptCommand, at, "a space follows the backslash, so the line is not continued",
					"the next line is run as a command of its own", "remove the trailing space")
				f.Cause = w.Text.Line(w.Text.LineOf(at.Start) + 1)
			} else if startsTypographic(start.Value) && !lists.Get("print-text").Has(call.Args[0].Lit()) {
				w.Suspects(check.ScriptCommand, w.at(word),
					"this word starts with a typographic quote, dash or space, which means nothing to the shell",
					"the command gets it as a part of its argument", "type it again in ASCII")
				return
			}
		}
	}
}

func (w *scriptWalker) checkSingleQuotes(command string, quoted *syntax.SglQuoted) {
	before, rest, found := strings.Cut(quoted.Value, "$")
	if !found || strings.HasSuffix(before, `\`) || !lists.Get("take-literals").Has(command) {
		return
	}
	name := leadingName(strings.TrimPrefix(rest, "{"))
	if w.assigned[name] {
		w.Suspects(check.ScriptCommand, w.at(quoted), "$"+name+" is not expanded within single quotes",
			command+" gets the name and not the value", "use double quotes")
	}
}

func (w *scriptWalker) checkQuotedTilde(command string, word *syntax.Word) {
	at := w.at(word)
	// grep may be looking for a tilde.
	if strings.HasPrefix(at.String(), `"~/`) && command != "grep" && lists.Get("take-literals").Has(command) {
		w.Suspects(check.ScriptCommand, at, "~ is not expanded within quotes",
			"the command looks for a folder that is named ~", "write $HOME")
	}
}

// isBrokenContinuation reports a word that ends its line with a backslash and a space.
func (w *scriptWalker) isBrokenContinuation(word *syntax.Word) bool {
	if !strings.HasSuffix(literal(word), `\ `) {
		return false
	}
	rest := w.Text.Data[w.at(word).End:]
	return strings.HasPrefix(strings.TrimLeft(rest, " \t"), "\n")
}

func startsTypographic(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return first >= utf8.RuneSelf && strings.ContainsRune("“”‘’–—\u00a0", first)
}
