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

// maxCompared bounds the pairs of names that are compared in one script.
const maxCompared = 1_000_000

func (w *scriptWalker) checkVariables() {
	// A script with no #! line is sourced, by one that may set anything.
	w.open = w.open || !strings.HasPrefix(w.Text.Data, "#!")
	if len(w.uses)*max(len(w.uses), len(w.assigned)) > maxCompared {
		return
	}
	isSet := func(use *syntax.ParamExp) bool { return w.set[use.Param.Value] || isPreset(use.Param.Value) }
	unset := slices.DeleteFunc(w.uses, isSet)
	if len(unset) == 0 {
		return
	}
	for _, namer := range w.namers {
		w.expect(namer)
	}
	unset = slices.DeleteFunc(unset, isSet)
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
	if w.around().Sets(name, w.Path) || showsAssignment(w.Text.Data, name) {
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

// renamedTo returns the candidate that shares the most with a name in whole words, or "".
// Those must be at least half of the shorter name.
func renamedTo(name string, candidates []string) string {
	words := slices.Collect(spelling.Words(name))
	length := len(strings.Join(words, ""))
	best := ""
	most := minShared - 1
	for _, other := range candidates {
		var shared, otherLength int
		for word := range spelling.Words(other) {
			otherLength += len(word)
			if slices.Contains(words, word) {
				shared += len(word)
			}
		}
		if shared > most && 2*shared >= min(length, otherLength) {
			best = other
			most = shared
		}
	}
	return best
}

// minShared is how many letters two names must share for one to be taken as a renaming of the other.
const minShared = 4

// showsAssignment reports NAME= anywhere in a text, as in a here-document or a note on how to call the script.
func showsAssignment(text, name string) bool {
	for {
		before, after, found := strings.Cut(text, name+"=")
		if !found {
			return false
		}
		if before == "" || !isNameByte(before[len(before)-1]) {
			return true
		}
		text = after
	}
}

// certainty says how sure it is that a template fills a variable in. That depends on the file around the script.
func (w *scriptWalker) certainty(use *syntax.ParamExp) template.Certainty {
	w.asked = true
	return template.At(w.at(use))
}
