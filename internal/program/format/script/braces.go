package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// checkBraces looks at the parts of a word for $NAME} and {$NAME}, which are both meant as ${NAME}.
func (w *scriptWalker) checkBraces(parts []syntax.WordPart) {
	if len(parts) < 2 {
		return
	}
	// open counts the braces of the word's own text, as JSON has them.
	open := 0
	for i, part := range parts {
		if text, isText := part.(*syntax.Lit); isText {
			open += strings.Count(text.Value, "{") - strings.Count(text.Value, "}")
		}
		use, isUse := part.(*syntax.ParamExp)
		if !isUse || !use.Short || use.Param == nil || !syntax.ValidName(use.Param.Value) || !strings.HasPrefix(textAt(parts, i+1), "}") {
			continue
		}
		at, name := w.at(use), use.Param.Value
		before, isWrapped := strings.CutSuffix(textAt(parts, i-1), "{")
		switch {
		case isWrapped && (before == "" && i == 1 || strings.HasSuffix(before, "/") || strings.HasSuffix(before, "=")):
			at = w.Text.Span(at.Start-1, at.End+1)
			w.Suspects(check.ScriptCommand, at, "in "+check.Show(at)+" the $ is inside the braces",
				"the braces stay round the value", "write ${"+name+"}")
		case open <= 0 && w.hasSpareBrace():
			at = w.Text.Span(at.Start, at.End+1)
			w.Suspects(check.ScriptCommand, at, check.Show(at)+" closes a brace that it never opens",
				"the } is added to the value", "write ${"+name+"}")
		}
	}
}

func textAt(parts []syntax.WordPart, i int) string {
	if i >= 0 && i < len(parts) {
		if text, isText := parts[i].(*syntax.Lit); isText {
			return text.Value
		}
	}
	return ""
}

// hasSpareBrace reports whether the script closes more braces than it opens. If not, another word may open this one.
func (w *scriptWalker) hasSpareBrace() bool {
	if w.spareBraces == nil {
		w.spareBraces = new(strings.Count(w.Text.Data, "}") - strings.Count(w.Text.Data, "{"))
	}
	return *w.spareBraces > 0
}
