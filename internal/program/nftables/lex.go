package nftables

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

type kind uint8

const (
	// none is the token after the last.
	none kind = iota
	// name is a keyword or an identifier, and literal what starts like a number or is an address.
	name
	literal
	quoted
	// variable is $NAME.
	variable
	sign
	// separator is a newline or a semicolon.
	separator
	// block is all between two braces.
	block
	// hole is for a template to fill in.
	hole
)

type token struct {
	kind kind
	// at is the opening brace of a block.
	at    source.Span
	inner words
}

func (t token) String() string {
	if t.kind == none {
		return ""
	}
	return t.at.String()
}

func (t token) is(text string) bool { return t.String() == text }

func (t token) among(list table.Words) bool { return t.kind != none && list.Has(t.String()) }

// value is the text without its quotes.
func (t token) value() string { return strings.Trim(t.String(), `"`) }

func (t token) show() string { return say.Quote(t.value()) }

func (t token) isKeyword() bool { return t.kind == name && t.among(lists.Get("keywords")) }

type words []token

func (w words) at(i int) token {
	if i >= len(w) {
		return token{}
	}
	return w[i]
}

func (w words) from(i int) words { return w[min(i, len(w)):] }

// near returns the place of a word, or of the last one if there are fewer.
func (w words) near(i int) source.Span { return w[min(i, len(w)-1)].at }

func (w words) hasHole() bool {
	for _, t := range w {
		if t.kind == hole || t.inner.hasHole() {
			return true
		}
	}
	return false
}

// The forms of a word. nft takes the longest that fits.
var (
	namePattern    = pattern(`[A-Za-z_.][A-Za-z0-9/_.-]*(\\?\*[A-Za-z0-9/_.-]*)?`)
	literalPattern = pattern(`\d{1,3}(\.\d{1,3}){3}|0[xX][[:xdigit:]]+|\d+|(\d+(d|h|m|s|ms))+|8021(ad|q)|` +
		`[[:xdigit:]]{0,4}(:[[:xdigit:]]{0,4}){1,7}(:[[:xdigit:]]{1,4}|::|:\d{1,3}(\.\d{1,3}){3})|[[:xdigit:]]{0,4}::`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		compiled := regexp.MustCompile(`^(?:` + expression + `)`)
		compiled.Longest()
		return compiled
	})
}

// problem is why a file cannot be split into words and blocks.
type problem struct {
	at            source.Span
	message, hint string
}

// maxDepth is more levels of braces than any ruleset has.
const maxDepth = 32

// lex returns the file's tokens, with each block's inside it.
func lex(text *source.Text) (words, *problem) {
	holes := map[int]int{}
	for _, h := range template.Scan(text.Data) {
		if h.End > h.Start && !isOwnSyntax(text.Data[h.Start:h.End]) {
			holes[h.Start] = h.End
		}
	}
	open := words{{}}
	for at := 0; at < len(text.Data); {
		k, end := scan(text.Data, at)
		for i := at; i < end && len(holes) > 0 && k != none; i++ {
			if holes[i] > 0 {
				k, end = hole, max(end, holes[i])
			}
		}
		t := token{kind: k, at: text.Span(at, end)}
		at = end
		switch {
		case k == none:
			continue
		case t.is(`"`):
			return nil, &problem{t.at, "the quote is never closed", "close it"}
		case t.is("\r"):
			return nil, &problem{t.at, "the line ends in CRLF", "save the file with Unix (LF) line endings"}
		case t.is("{") && len(open) > maxDepth:
			return nil, &problem{t.at, "the braces are nested too deeply", "close each of them"}
		case t.is("{"):
			open = append(open, token{kind: block, at: t.at})
			continue
		case t.is("}") && len(open) == 1:
			return nil, &problem{t.at, "the brace closes nothing", "remove it, or add the { that is missing above"}
		case t.is("}"):
			t, open = open[len(open)-1], open[:len(open)-1]
		}
		open[len(open)-1].inner = append(open[len(open)-1].inner, t)
	}
	if len(open) > 1 {
		return nil, &problem{open[len(open)-1].at, "the brace is never closed", "add the } that is missing, here or in a block inside"}
	}
	return open[0].inner, nil
}

// isOwnSyntax tells $NAME and {NAME}, which to nft are a variable and a set of one element, from a template's holes.
func isOwnSyntax(written string) bool {
	if written[0] == '$' {
		return !strings.ContainsAny(written, "{(")
	}
	return written[0] == '{' && !strings.ContainsAny(written[1:min(2, len(written))], "{%#")
}

// scan returns the kind and the end of the token at an offset. Space and comments are of no kind.
func scan(data string, at int) (kind, int) {
	rest := data[at:]
	if at == 0 || data[at-1] == '\n' {
		// A line that is all comment does not end a continued one.
		if strings.HasPrefix(strings.TrimLeft(rest, " \t"), "#") {
			line, _, _ := strings.Cut(rest, "\n")
			return none, min(at+len(line)+1, len(data))
		}
	}
	switch c := rest[0]; {
	case c == ' ' || c == '\t':
		return none, at + 1
	case c == '#':
		line, _, _ := strings.Cut(rest, "\n")
		return none, at + len(line)
	case strings.HasPrefix(rest, "\\\n"):
		return none, at + 2
	case c == '\n' || c == ';':
		return separator, at + 1
	case c == '"' && strings.Contains(rest[1:], `"`):
		return quoted, at + strings.IndexByte(rest[1:], '"') + 2
	case c == '$' && namePattern().MatchString(rest[1:]):
		return variable, at + 1 + len(namePattern().FindString(rest[1:]))
	}
	asName, asLiteral := len(namePattern().FindString(rest)), len(literalPattern().FindString(rest))
	switch {
	case asLiteral > 0 && asLiteral >= asName:
		return literal, at + asLiteral
	case asName > 0 && rest[:asName] != ".":
		return name, at + asName
	case len(rest) > 1 && table.Words("== != <= >= << >>").Has(rest[:2]):
		return sign, at + 2
	}
	for i := range rest {
		if i > 0 {
			return sign, at + i
		}
	}
	return sign, len(data)
}

// statement is the words between two separators.
type statement struct {
	words words
	// isEnded is set if a separator follows.
	isEnded bool
}

func statements(tokens words) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		start := 0
		for i := 0; i <= len(tokens); i++ {
			if i < len(tokens) && tokens[i].kind != separator {
				continue
			}
			if i > start && !yield(statement{tokens[start:i], i < len(tokens)}) {
				return
			}
			start = i + 1
		}
	}
}
