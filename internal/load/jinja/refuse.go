package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file names only what Jinja is sure to refuse. What it lets pass and gonja cannot parse is a gap.

func refuse(at source.Span, reason, hint string) {
	render.Stop(&render.Error{At: at, Reason: reason, Hint: hint})
}

const rawHint = "if the braces are meant for another program, put them between {% raw %} and {% endraw %}"

// refuseCharacters looks at what lies before a token and at its start, since gonja passes over what it does not know.
func (t *template) refuseCharacters(from int, next *token) {
	data := t.text.Data
	to := min(next.Pos+1, len(data))
	if next.Type == tokens.Error {
		to = next.Pos
	}
	for i := from; i < to; {
		r, size := utf8.DecodeRuneInString(data[i:])
		at := t.text.Span(i, i+size)
		switch {
		case r == '"' || r == '\'':
			return
		case strings.HasPrefix(data[i:], t.config.VariableEndString), strings.HasPrefix(data[i:], t.config.BlockEndString):
		case at.String() == noBreakSpace:
		case r == '&':
			refuse(at, `Jinja has no operator "&"`, `write "and"`)
		case r == '!' && !strings.HasPrefix(data[i:], "!="):
			refuse(at, `Jinja has no operator "!"`, `write "not"`)
		case strings.ContainsRune("$@?#\\`^;“”‘’", r):
			refuse(at, `Jinja does not expect the character "`+string(r)+`" in a tag`, rawHint)
		case r >= utf8.RuneSelf && !unicode.IsLetter(r), unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r):
			render.Stop(render.NotFollowed.At(at, "a Jinja tag holds a character that is not followed"))
		}
		i += size
	}
}

// refuseUnlexed says why the lexer stopped, in a tag or after the last one.
func (t *template) refuseUnlexed(g, last tag, failure *token) {
	if g.open == nil {
		t.refuseStatement(last, &[]block{})
		refuse(t.span(last.open, last.close), "this raw is never ended", "add {% endraw %}")
	}
	if g.open.Type == tokens.CommentBegin {
		t.refuseUnclosed(g)
	}
	g.close = failure
	t.refuseTokens(g)
	start := endOf(g.open)
	if len(g.body) > 0 {
		start = endOf(g.body[len(g.body)-1])
	}
	rest := t.text.Span(start, failure.Pos).Trim()
	switch data := rest.String(); {
	case data == ")" || data == "]" || data == "}":
		refuse(rest, `Jinja finds an unexpected "`+data+`", which matches no open bracket`, "")
	case strings.HasPrefix(data, `"`) || strings.HasPrefix(data, "'"):
		refuse(rest.Slice(0, 1), "this string is never closed", "")
	case data == "":
		t.refuseUnclosed(g)
	}
	render.Stop(render.NotFollowed.At(rest, "this Jinja expression is not followed"))
}

func (t *template) refuseUnclosed(g tag) {
	hint := ""
	if g.open.Type == tokens.CommentBegin {
		hint = "to Jinja {# starts a comment, even in a shell's ${#NAME}: put that between {% raw %} and {% endraw %}"
	}
	refuse(t.at(g.open), "this "+g.open.Val+" is never closed", hint)
}

// block is a statement that awaits its end.
type block struct {
	tag
	hasElse bool
	arms    int
}

var (
	blockNames = []string{"if", "for", "set", "macro", "call", "filter", "with", "block", "raw", "autoescape"}
	// otherNames are the statements with no body. do, break and continue are extensions that ship with Jinja.
	otherNames = []string{"include", "import", "from", "extends", "print", "do", "break", "continue"}
)

// refuseStatement holds a statement against those that are open, and brings them up to date.
func (t *template) refuseStatement(g tag, open *[]block) {
	name, at := g.name(), t.span(g.open, g.close)
	ended, isEnd := strings.CutPrefix(name, "end")
	isEnd = isEnd && slices.Contains(blockNames, ended)
	var inner *block
	if len(*open) > 0 {
		inner = &(*open)[len(*open)-1]
	}
	switch {
	case name == "set" && indexOutside(g.body, func(t *token) bool { return t.Type == tokens.Assign }) >= 0:
	case slices.Contains(otherNames, name):
	case slices.Contains(blockNames, name):
		*open = append(*open, block{tag: g})
		if len(*open) > maxNesting {
			render.Stop(render.PastLimit.At(at, "statements are nested deeper than the limit of %d", maxNesting))
		}
	case !isEnd && name != "else" && name != "elif":
		refuseUnknown(name, at)
	case inner == nil:
		refuse(at, "this "+name+" belongs to no open statement", "remove it, or add the statement that it belongs to")
	case isEnd && inner.name() == ended:
		*open = (*open)[:len(*open)-1]
	case !isEnd && !inner.hasElse && (inner.name() == "if" || inner.name() == "for" && name == "else"):
		inner.hasElse = name == "else"
		inner.arms++
		if inner.arms > maxArms {
			render.Stop(render.PastLimit.At(at, "an if has more than the limit of %d branches", maxArms))
		}
	default:
		refuse(at, "Jinja finds "+name+" where it expects end"+inner.name(), "end each statement before the one round it goes on")
	}
	takesNothing := name == "else" || isEnd && ended != "block"
	if takesNothing && len(g.body) > 1 && g.body[1].Type != tokens.Colon {
		refuse(t.at(g.body[1]), "Jinja expects nothing after "+name, "remove the rest of the tag; a further condition is written elif")
	}
}

// refuseUnknown tells a misspelt statement from one that an extension may bring.
func refuseUnknown(name string, at source.Span) {
	if name == "" {
		refuse(at, "this tag does not start with the name of a statement", rawHint)
	}
	// These are how other languages spell Jinja's statements.
	meant := map[string]string{"elseif": "elif", "elsif": "elif", "fi": "endif", "end": "endif or endfor", "done": "endfor"}[name]
	for _, known := range []string{"endif", "endfor", "endmacro", "include", "else", "elif"} {
		if meant == "" && (spelling.Same(name, known) || spelling.IsTypo(name, known)) {
			meant = known
		}
	}
	if meant != "" {
		refuse(at, "Jinja has no statement "+name, "write "+meant)
	}
	render.Stop(render.NotFollowed.At(at, "the statement %s is not one of Jinja's own", name))
}

func opens(t *token) bool {
	return t.Type == tokens.LeftParenthesis || t.Type == tokens.LeftBracket || t.Type == tokens.LeftBrace
}

func closes(t *token) bool {
	return t.Type == tokens.RightParenthesis || t.Type == tokens.RightBracket || t.Type == tokens.RightBrace
}

// indexOutside returns the first token outside all brackets that matches, or -1.
func indexOutside(list []*token, matches func(*token) bool) int {
	depth := 0
	for i, t := range list {
		if closes(t) {
			depth--
		}
		if depth == 0 && matches(t) {
			return i
		}
		if opens(t) {
			depth++
		}
	}
	return -1
}

// isWord reports whether a token is a name to Jinja, which has no reserved words, and one of these if any are given.
func isWord(t *token, words ...string) bool {
	switch t.Type {
	case tokens.Name, tokens.And, tokens.Or, tokens.Not, tokens.In, tokens.Is:
		return len(words) == 0 || slices.Contains(words, t.Val)
	}
	return false
}

func isLiteral(t *token) bool {
	return t.Type == tokens.String || t.Type == tokens.Integer || t.Type == tokens.Float
}
