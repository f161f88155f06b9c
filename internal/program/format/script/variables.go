package script

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/template"
)

// variables are those of one script.
type variables struct {
	// set holds each name that may be set, or that the script expects from outside.
	set            map[string]bool
	assigned, used map[string]bool
	// expected are the words that may name a variable for a command to set.
	expected []string
	uses     []*syntax.ParamExp
	// open is true if the script sources or evaluates what may set others.
	open bool
}

func (v *variables) assign(name string) {
	v.set[name] = true
	v.assigned[name] = true
}

func (v *variables) note(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Assign:
		if n.Name != nil {
			v.assign(n.Name.Value)
		} else {
			v.open = true
		}
	case *syntax.WordIter:
		v.assign(n.Name.Value)
	case *syntax.ParamExp:
		v.noteUse(n)
	case *syntax.CallExpr:
		v.noteCall(n)
	case *syntax.BinaryArithm:
		v.expect(n.X)
	case *syntax.UnaryArithm:
		v.expect(n.X)
	case *syntax.UnaryTest:
		v.expect(n.X)
	case *syntax.CoprocClause:
		v.open = true
	case *syntax.Redirect:
		if n.N != nil {
			v.set[strings.Trim(n.N.Value, "{}")] = true
		}
	}
}

func (v *variables) noteUse(use *syntax.ParamExp) {
	if use.Param == nil || use.Names != 0 || !syntax.ValidName(use.Param.Value) {
		return
	}
	name := use.Param.Value
	if use.Exp != nil && strings.ContainsAny(use.Exp.Op.String(), "-=?+") {
		v.set[name] = true
	} else if !v.used[name] {
		v.uses = append(v.uses, use)
	}
	v.used[name] = true
}

// expect notes a variable that a word gives by name, as in read NAME or ((NAME++)).
// The command may set it, or may allow for its being unset.
func (v *variables) expect(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Word:
		v.expect(n.Parts[0])
	case *syntax.DblQuoted:
		if len(n.Parts) > 0 {
			v.expect(n.Parts[0])
		}
	case *syntax.SglQuoted:
		v.expectName(n.Value)
	case *syntax.Lit:
		v.expectName(n.Value)
	case *syntax.ParamExp:
		if n.Param != nil && n.Short && n.Index != nil {
			v.set[n.Param.Value] = true
		}
	}
}

func (v *variables) expectName(text string) {
	name := leadingName(text)
	rest := text[len(name):]
	if name != "" && (rest == "" || rest[0] == '=' || rest[0] == '[') {
		v.expected = append(v.expected, name)
	}
}

// leadingName returns the letters, digits and underscores that a text starts with.
func leadingName(text string) string {
	for i := range len(text) {
		if text[i] != '_' && !check.IsAlphanumeric(rune(text[i])) {
			return text[:i]
		}
	}
	return text
}

func (v *variables) noteCall(call *syntax.CallExpr) {
	if len(call.Args) == 0 {
		return
	}
	command := literal(call.Args[0])
	switch command {
	case "source", ".", "eval":
		v.open = true
	case "echo", "[":
	default:
		// read, getopts, printf -v and any function may set a variable that they are given by name.
		for _, word := range call.Args[1:] {
			v.expect(word)
			if command == "read" && syntax.ValidName(literal(word)) {
				v.assign(literal(word))
			}
		}
	}
}

// literal returns a word that is one unquoted literal, or "". Unlike Word.Lit, it does not allocate.
func literal(word *syntax.Word) string {
	only, ok := word.Parts[0].(*syntax.Lit)
	if ok && len(word.Parts) == 1 {
		return only.Value
	}
	return ""
}

// maxCompared bounds the pairs of names that are compared in one script.
const maxCompared = 1_000_000

func (w *scriptWalker) checkVariables() {
	// A script with no #! line is sourced, by one that may set anything.
	w.open = w.open || !strings.HasPrefix(w.Text.Data, "#!")
	if len(w.uses)*max(len(w.uses), len(w.assigned)) > maxCompared {
		return
	}
	for _, name := range w.expected {
		if w.used[name] {
			w.set[name] = true
		}
	}
	unset := slices.DeleteFunc(w.uses, func(use *syntax.ParamExp) bool {
		return w.set[use.Param.Value] || isPreset(use.Param.Value)
	})
	for _, use := range unset {
		w.checkUnset(use, unset)
	}
}

func isPreset(name string) bool {
	return lists.Get("preset-variables").Has(name) || check.HasAnyPrefix(name, lists.Get("preset-prefixes"))
}

// checkUnset reports a variable that the script never sets, if there is a further sign of a mistake.
func (w *scriptWalker) checkUnset(use *syntax.ParamExp, unset []*syntax.ParamExp) {
	name := use.Param.Value
	meant := w.meantVariable(name)
	if meant == "" && !w.isOnlyUnsetLocal(name, unset) {
		return
	}
	if w.around().Sets(name, w.Path) || strings.Contains(w.Text.Data, name+"=") {
		return
	}
	message := "$" + name + " is used but never assigned"
	hint := "assign it first, or write ${" + name + ":-} if it comes from the environment"
	if meant != "" {
		message += ", while " + meant + " is"
		hint = say.DidYouMean("$" + meant)
	}
	w.Suspects(check.ScriptVariable, w.at(use), message,
		"it expands to nothing, or under set -u stops the script as an unbound variable", hint)
}

// isOnlyUnsetLocal reports whether a name in snake case is the only one that a
// script with variables of its own leaves unset. Several are a template's, or a caller's.
func (w *scriptWalker) isOnlyUnsetLocal(name string, unset []*syntax.ParamExp) bool {
	isSnakeCase := name == strings.ToLower(name) && strings.Contains(name, "_")
	if w.open || len(w.assigned) == 0 || !isSnakeCase || w.certainty(unset[0]) != template.None {
		return false
	}
	return !slices.ContainsFunc(unset, func(use *syntax.ParamExp) bool {
		return use.Param.Value != name && !w.mayComeFromOutside(use.Param.Value)
	})
}

// mayComeFromOutside is true of a name in capitals, and of any in a script that sources or is sourced.
func (w *scriptWalker) mayComeFromOutside(name string) bool {
	return w.open || isCapitals(name)
}

func isCapitals(name string) bool { return name == strings.ToUpper(name) }

// meantVariable returns the assigned variable that an unset one is a near miss of, or "".
func (w *scriptWalker) meantVariable(name string) string {
	outside := w.mayComeFromOutside(name)
	candidates := slices.Sorted(maps.Keys(w.assigned))
	if outside {
		candidates = slices.DeleteFunc(candidates, func(other string) bool { return !w.mayBeMeant(other, name) })
	}
	nearest, found := spelling.Nearest(name, slices.Values(candidates))
	switch {
	case found:
		return nearest
	case outside:
		return ""
	}
	return renamedTo(name, candidates)
}

// mayBeMeant reports whether an assigned variable may be what was meant by a
// name that could also come from outside. One that is never used is what a typo
// leaves behind. One that is used must be very close, and no mere plural.
func (w *scriptWalker) mayBeMeant(assigned, name string) bool {
	sameCase := isCapitals(name) == isCapitals(assigned)
	if !w.used[assigned] {
		return sameCase || !w.open
	}
	isPlural := strings.TrimRight(name, "Ss") == strings.TrimRight(assigned, "Ss")
	return sameCase && !isPlural && spelling.IsTypo(name, assigned)
}

// renamedTo returns the candidate that shares most of its start and end with a name, or "".
func renamedTo(name string, candidates []string) string {
	best := ""
	most := minShared - 1
	for _, other := range candidates {
		shared := sharedEnds(name, other)
		if shared > most && 2*shared >= min(len(name), len(other)) {
			best, most = other, shared
		}
	}
	return best
}

// minShared is how many letters two names must share at their ends for one to be taken as a renaming of the other.
const minShared = 4

func sharedEnds(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	limit := min(len(a), len(b))
	start, end := 0, 0
	for start < limit && a[start] == b[start] {
		start++
	}
	for start+end < limit && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}

// certainty says how sure it is that a template fills a variable in. That depends on the file around the script.
func (w *scriptWalker) certainty(use *syntax.ParamExp) template.Certainty {
	w.asked = true
	return template.At(w.at(use))
}
