package jinja

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The limits of what is parsed. They bound the parser's recursion and the lexer's memory.
const (
	maxSize      = 4 << 20
	maxTagTokens = 10_000
	maxArms      = 1000
	maxNesting   = 100
)

type token = tokens.Token

// template is a parsed file.
type template struct {
	text   *source.Text
	config *config.Config
	header header
	nodes  []nodes.Node
	// literals has the output of each run of text and each string, by the offset of its token.
	literals map[int]render.Output
}

// tag is one {{ }}, {% %} or {# #}.
type tag struct {
	open, close *token
	body        []*token
}

// name returns the first word of a statement.
func (g tag) name() string {
	if g.open.Type != tokens.BlockBegin || len(g.body) == 0 {
		return ""
	}
	return g.body[0].Val
}

func endOf(t *token) int {
	if t.Type == tokens.String {
		return t.Pos + len(t.Val) + len(`""`)
	}
	return t.Pos + len(t.Val)
}

func (t *template) span(from, to *token) source.Span {
	return t.text.Span(from.Pos, max(from.Pos, min(endOf(to), len(t.text.Data))))
}

func (t *template) at(one *token) source.Span { return t.span(one, one) }

// noBreakSpace is white space to Python, and some keyboards give it for a space after a bracket.
const noBreakSpace = "\u00a0"

// flat hides what gonja's lexer would rewrite or misread, and keeps every offset.
func flat(data string) string {
	return strings.NewReplacer("\r", " ", "\n", " ", noBreakSpace, "  ", `\\`, "__", `\"`, "__", `\'`, "__").Replace(data)
}

func (h header) config() *config.Config {
	c := config.New()
	for key, setting := range map[string]*string{
		"block_start_string": &c.BlockStartString, "block_end_string": &c.BlockEndString,
		"variable_start_string": &c.VariableStartString, "variable_end_string": &c.VariableEndString,
		"comment_start_string": &c.CommentStartString, "comment_end_string": &c.CommentEndString,
	} {
		*setting = cmp.Or(h.delimiters[key], *setting)
	}
	return c
}

// lex calls back with each tag in turn, so that the first mistake is the one that is told.
func (t *template) lex(yield func(tag)) {
	stream := tokens.LexAll(strings.Repeat(" ", t.header.size)+flat(t.text.Data[t.header.size:]), t.config)
	var g, last tag
	end := 0
	for ; ; stream.Next() {
		next := stream.Current()
		if g.open != nil && g.open.Type != tokens.CommentBegin {
			t.refuseCharacters(end, next)
		}
		end = endOf(next)
		switch next.Type {
		case tokens.Error:
			t.refuseUnlexed(g, last, next)
		case tokens.EOF:
			if g.open != nil {
				t.refuseUnclosed(g)
			}
			return
		case tokens.Data:
		case tokens.VariableBegin, tokens.BlockBegin, tokens.CommentBegin:
			g = tag{open: next}
		case tokens.VariableEnd, tokens.BlockEnd, tokens.CommentEnd:
			g.close = next
			yield(g)
			g, last = tag{}, g
		default:
			g.body = append(g.body, next)
			if len(g.body) > maxTagTokens {
				render.Stop(render.PastLimit.At(t.at(g.open), "a tag is longer than the limit of %d tokens", maxTagTokens))
			}
		}
	}
}

// between returns the text between two tags, less the white space that they take. Either may be empty.
// startsLine says that only white space and statements are on the line up to the end of the first.
func (t *template) between(before, after tag, startsLine bool) source.Span {
	data, rules := t.text.Data, t.header.whitespace
	start, end := t.header.size, len(data)
	if after.open != nil {
		end = after.open.Pos
	}
	if before.open != nil {
		start = endOf(before.close)
		trims := rules.Trim && (startsLine || !rules.OwnLine) && before.open.Type != tokens.VariableBegin
		switch mark := before.close.Val[0]; {
		case mark == '-':
			start = end - len(strings.TrimLeftFunc(data[start:end], unicode.IsSpace))
		case mark == '+' || !trims || before.name() == "raw":
		case strings.HasPrefix(data[start:end], "\n"):
			start++
		case strings.HasPrefix(data[start:end], "\r\n"):
			start += 2
		}
	}
	if after.open != nil {
		switch mark := after.open.Val[len(after.open.Val)-1]; {
		case mark == '-':
			end = start + len(strings.TrimRightFunc(data[start:end], unicode.IsSpace))
		case mark != '+' && rules.Strip && after.open.Type != tokens.VariableBegin && t.startsLine(end):
			end = start + len(strings.TrimRight(data[start:end], " \t"))
		}
	}
	return t.text.Span(start, end)
}

// startsLine reports whether only indentation comes before an offset.
func (t *template) startsLine(offset int) bool {
	before := strings.TrimRight(t.text.Data[:offset], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// withUnixLines returns text as Jinja writes it, which is with LF whatever the template has.
func withUnixLines(text source.Span) render.Output {
	var out render.Output
	data, start := text.String(), 0
	for part := range strings.SplitSeq(data, "\r\n") {
		out = append(out, render.Copy(text.Slice(max(start-1, 0), start+len(part)))...)
		start += len(part) + len("\r\n")
	}
	return out
}

// unquote returns the value of a string, whose escapes are Python's.
func unquote(quoted source.Span) render.Output {
	var out render.Output
	data := quoted.String()
	start, end := 1, len(data)-1
	for i := start; i < end; i++ {
		if data[i] != '\\' {
			continue
		}
		decoded, size := unescape(data[i:end])
		out = append(out, withUnixLines(quoted.Slice(start, i))...)
		out = append(out, render.Value(decoded, quoted.Slice(i, i+size))...)
		start = i + size
		i = start - 1
	}
	return append(out, withUnixLines(quoted.Slice(start, end))...)
}

func unescape(data string) (decoded string, size int) {
	for _, lineEnd := range []string{"\\\n", "\\\r\n"} {
		if strings.HasPrefix(data, lineEnd) {
			return "", len(lineEnd)
		}
	}
	for _, quote := range []byte{'"', '\''} {
		r, _, rest, err := strconv.UnquoteChar(data, quote)
		if err == nil && utf8.ValidRune(r) {
			return string(r), len(data) - len(rest)
		}
	}
	return `\`, 1
}
