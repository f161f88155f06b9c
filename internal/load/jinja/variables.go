package jinja

import (
	"slices"

	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

const keywords table.Words = "and or not in is if else true false none True False None loop recursive ignore missing with without context"

// Variables returns what the tags of a template read and bind, in whichever branch. It stops at one that does not lex.
func Variables(text *source.Text) (found render.Variables) {
	if len(text.Data) > maxSize {
		return found
	}
	var err *render.Error
	defer render.Catch(&err)
	t := &template{text: text, header: readHeader(text, Plain)}
	t.config = t.header.config()
	defer t.guard()
	found.Bound = map[string]bool{}
	t.lex(func(g tag) {
		if g.open.Type != tokens.CommentBegin {
			t.noteVariables(g, &found)
		}
	})
	return found
}

func (t *template) noteVariables(g tag, found *render.Variables) {
	targets, rest := g.targets()
	for _, target := range targets {
		found.Bound[target.Val] = true
	}
	for i, word := range rest {
		switch {
		case word.Type == tokens.String && typeAt(rest, i+1) == tokens.Colon, typeAt(rest, i+1) == tokens.Assign:
			// A key of a dict, or a named argument.
			found.Bound[word.Val] = true
		case isVariable(rest, i):
			found.Reads = append(found.Reads, t.readAt(rest[i:]))
		}
	}
}

// targets parts a tag into the tokens that name what it binds, and those of its expressions.
func (g tag) targets() (targets, rest []*token) {
	switch g.name() {
	case "":
		return nil, g.body
	case "set", "with":
		targets, rest, _ = cut(g.body[1:], "=")
	case "for":
		targets, rest, _ = cut(g.body[1:], "in")
	case "if", "elif", "do", "print", "include":
		rest = g.body[1:]
	default:
		targets = g.body[1:]
	}
	return targets, rest
}

func typeAt(list []*token, i int) tokens.Type {
	if i < 0 || i >= len(list) {
		return tokens.EOF
	}
	return list[i].Type
}

// isVariable tells a variable from an attribute, a filter, a test and a function.
func isVariable(list []*token, i int) bool {
	isTest := slices.ContainsFunc(list[max(i-2, 0):i], func(t *token) bool { return isWord(t, "is") })
	return list[i].Type == tokens.Name && !keywords.Has(list[i].Val) && !isTest &&
		typeAt(list, i-1) != tokens.Dot && typeAt(list, i-1) != tokens.Pipe && typeAt(list, i+1) != tokens.LeftParenthesis
}

// readAt returns the variable that some tokens start with, and its attributes up to a method or a computed key.
func (t *template) readAt(list []*token) render.Read {
	read := render.Read{Names: []source.Span{t.at(list[0])}}
	for i := 1; ; {
		switch {
		case typeAt(list, i) == tokens.Dot && typeAt(list, i+1) == tokens.Name && typeAt(list, i+2) != tokens.LeftParenthesis:
			read.Names = append(read.Names, t.at(list[i+1]))
			i += 2
		case typeAt(list, i) == tokens.LeftBracket && typeAt(list, i+1) == tokens.String && typeAt(list, i+2) == tokens.RightBracket:
			quoted := t.at(list[i+1])
			read.Names = append(read.Names, quoted.Slice(1, len(quoted.String())-1))
			i += 3
		default:
			read.IsGuarded = i+1 < len(list) && (isWord(list[i], "is") || list[i].Type == tokens.Pipe && isWord(list[i+1], "default", "d"))
			return read
		}
	}
}
