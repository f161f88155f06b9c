package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// variables are those of one script.
type variables struct {
	// set holds each name that may be set, or that the script expects from outside.
	set            map[string]bool
	assigned, used map[string]bool
	// namers are the commands and operands that may name a variable to set. They matter only if one seems unset.
	namers []syntax.Node
	uses   []*syntax.ParamExp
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
		v.namers = append(v.namers, n.X)
	case *syntax.UnaryArithm:
		v.namers = append(v.namers, n.X)
	case *syntax.UnaryTest:
		v.namers = append(v.namers, n.X)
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
	case *syntax.CallExpr:
		for _, word := range n.Args[1:] {
			v.expect(word)
		}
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
	if v.used[name] && (rest == "" || rest[0] == '=' || rest[0] == '[') {
		v.set[name] = true
	}
}

// leadingName returns the letters, digits and underscores that a text starts with.
func leadingName(text string) string {
	for i := range len(text) {
		if !isNameByte(text[i]) {
			return text[:i]
		}
	}
	return text
}

func isNameByte(c byte) bool { return c == '_' || check.IsAlphanumeric(rune(c)) }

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
		v.namers = append(v.namers, call)
		for _, word := range call.Args[1:] {
			if command == "read" && syntax.ValidName(literal(word)) {
				v.assign(literal(word))
			}
		}
	}
}

// literal returns a word that is one unquoted literal, or "". Unlike Word.Lit, it does not allocate.
func literal(word *syntax.Word) string {
	if len(word.Parts) == 1 {
		return textAt(word.Parts, 0)
	}
	return ""
}
