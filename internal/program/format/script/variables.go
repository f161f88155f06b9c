package script

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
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
	v.set[name], v.assigned[name] = true, true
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

// expect notes the variable that a word names, or that is all of it, as one that may be unset or be set there.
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
	if name := leadingName(text); name != "" && (name == text || text[len(name)] == '=' || text[len(name)] == '[') {
		v.expected = append(v.expected, name)
	}
}

// leadingName returns the letters, digits and underscores that a text starts with.
func leadingName(text string) string {
	for i := range len(text) {
		if c := text[i]; c != '_' && !check.IsAlphanumeric(rune(c)) {
			return text[:i]
		}
	}
	return text
}

func (v *variables) noteCall(call *syntax.CallExpr) {
	if len(call.Args) == 0 {
		return
	}
	switch command := literal(call.Args[0]); command {
	case "source", ".", "eval":
		v.open = true
	case "echo", "[":
	default:
		// read, getopts, printf -v and any function may set a variable that they are given by name.
		for _, word := range call.Args[1:] {
			if v.expect(word); command == "read" && syntax.ValidName(literal(word)) {
				v.assign(literal(word))
			}
		}
	}
}

// literal returns a word that is one unquoted literal, or "". Unlike Word.Lit, it does not allocate.
func literal(word *syntax.Word) string {
	if only, ok := word.Parts[0].(*syntax.Lit); ok && len(word.Parts) == 1 {
		return only.Value
	}
	return ""
}

// shellVariables are set by bash, by systemd, by a login or by NetworkManager's dispatcher.
const shellVariables table.Words = "HOME USER LOGNAME PATH PWD OLDPWD HOSTNAME HOSTTYPE OSTYPE SHELL TERM LANG UID EUID PPID RANDOM SECONDS " +
	"LINENO REPLY OPTARG OPTIND IFS FUNCNAME PIPESTATUS MAPFILE GROUPS COLUMNS LINES TMPDIR MAINPID PS1 PS2 PS4 _ " +
	"HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy all_proxy ftp_proxy"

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
		name := use.Param.Value
		return w.set[name] || shellVariables.Has(name) || check.HasAnyPrefix(name, "BASH DHCP IP4_ IP6_ COREOS_ AFTERBURN_")
	})
	for _, use := range unset {
		name := use.Param.Value
		meant := w.meantVariable(name)
		if meant == "" && !w.isLoneLeftover(name, unset) || w.around().Sets(name, w.Path) || strings.Contains(w.Text.Data, name+"=") {
			continue
		}
		what, instead := "$"+name+" is used but never assigned", "assign it first, or write ${"+name+":-} if it comes from the environment"
		if meant != "" {
			what, instead = what+", while "+meant+" is", "did you mean $"+meant+"?"
		}
		w.Suspects(check.ScriptVariable, w.at(use), what, "it expands to nothing, or under set -u stops the script as an unbound variable", instead)
	}
}

// isLoneLeftover reports whether a name in snake case is the only one that a
// script with variables of its own leaves unset. Several are a template's, or a caller's.
func (w *scriptWalker) isLoneLeftover(name string, unset []*syntax.ParamExp) bool {
	return !w.open && len(w.assigned) > 0 && name == strings.ToLower(name) && strings.Contains(name, "_") && !w.isInline() &&
		!slices.ContainsFunc(unset, func(use *syntax.ParamExp) bool {
			return use.Param.Value != name && !w.mayComeFromOutside(use.Param.Value)
		})
}

// mayComeFromOutside is true of a name in capitals, and of any in a script that sources or is sourced.
func (w *scriptWalker) mayComeFromOutside(name string) bool {
	return w.open || name == strings.ToUpper(name)
}

// meantVariable returns the assigned variable that an unset one is a near miss of, or "".
func (w *scriptWalker) meantVariable(name string) string {
	outside := w.mayComeFromOutside(name)
	candidates := slices.Sorted(maps.Keys(w.assigned))
	if outside {
		candidates = slices.DeleteFunc(candidates, func(other string) bool {
			// A variable that is set and never used is what a slip leaves behind.
			return (name == strings.ToUpper(name)) != (other == strings.ToUpper(other)) && (w.used[other] || w.open) ||
				w.used[other] && (!spelling.IsTypo(name, other) || strings.TrimRight(name, "Ss") == strings.TrimRight(other, "Ss"))
		})
	}
	if nearest, found := spelling.Nearest(name, slices.Values(candidates)); found {
		return nearest
	}
	if outside {
		return ""
	}
	best, most := "", minShared-1
	for _, other := range candidates {
		if shared := sharedEnds(name, other); shared > most && 2*shared >= min(len(name), len(other)) {
			best, most = other, shared
		}
	}
	return best
}

// minShared is how many letters two names must share at their ends for one to be taken as a renaming of the other.
const minShared = 4

func sharedEnds(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	start, end, limit := 0, 0, min(len(a), len(b))
	for start < limit && a[start] == b[start] {
		start++
	}
	for start+end < limit && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}
