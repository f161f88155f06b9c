package jinja

import (
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/parser"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// statement is a {% %} with its body. Its parts are those that its name calls for.
type statement struct {
	*token
	// targets are the names that it binds, and values what it evaluates.
	targets, values []nodes.Expression
	// guard is the condition of an if, or the filter of a for.
	guard nodes.Expression
	body  []nodes.Node
	// otherwise is the else, where an elif is an if.
	otherwise []nodes.Node
	// isOptional is set for an include that says "ignore missing".
	isOptional bool
	hasBody    bool
	hasElse    bool
	// end is an offset after its first body.
	end int
}

// Position implements nodes.Node.
func (s *statement) Position() *token { return s.token }

// parse returns a file's tree, and notes the names that its conditions may rest on.
func (all *shared) parse(text *source.Text) *template {
	if all.parsed[text] != nil {
		return all.parsed[text]
	}
	if len(text.Data) > maxSize {
		render.Stop(render.NotFollowed.At(text.Span(0, 0), "the template is larger than the limit of %d MiB", maxSize>>20))
	}
	t := &template{text: text, header: readHeader(text, all.Whitespace), literals: map[int]render.Output{}}
	t.config = t.header.config()
	defer t.guard()
	tree, err := parser.NewParser("", tokens.NewStream(t.tokens(all.tested)), t.config, nil, t).Parse()
	t.check(err)
	t.nodes = tree.Nodes
	all.parsed[text] = t
	return t
}

// guard turns a panic of gonja's into a gap.
func (t *template) guard() {
	switch thrown := recover().(type) {
	case nil:
	case *render.Error:
		panic(thrown)
	default:
		render.Stop(render.NotFollowed.At(t.text.Span(0, 0), "this Jinja template is not followed"))
	}
}

func (t *template) check(err error) {
	if err == nil {
		return
	}
	offset := 0
	// The lexer was given one line.
	if syntax, ok := err.(*parser.SyntaxError); ok { //nolint:errorlint // Nothing between gonja and here wraps it.
		offset = min(max(syntax.Column-1, 0), len(t.text.Data))
	}
	render.Stop(render.NotFollowed.At(t.text.Span(offset, offset), "this Jinja expression is not followed"))
}

// tokens returns what the parser is given, once nothing in it is refused.
func (t *template) tokens(tested map[string]bool) []*token {
	var out []*token
	var open []block
	var last tag
	startsLine := false
	addText := func(next tag) {
		text := t.between(last, next, startsLine)
		if text.String() != "" {
			t.literals[text.Start] = withUnixLines(text)
			out = append(out, &token{Type: tokens.Data, Pos: text.Start})
		}
	}
	t.lex(func(g tag) {
		addText(g)
		follows := last.open != nil && strings.Trim(t.text.Data[endOf(last.close):g.open.Pos], " \t") == ""
		startsLine = g.open.Type != tokens.VariableBegin && (follows && startsLine || t.startsLine(g.open.Pos))
		last = g
		if g.open.Type == tokens.CommentBegin {
			return
		}
		if g.open.Type == tokens.VariableBegin && t.text.Data[endOf(g.open)] == '+' {
			g.body = g.body[min(1, len(g.body)):]
		}
		t.refuseTokens(g)
		if g.open.Type == tokens.BlockBegin {
			t.refuseStatement(g, &open)
		}
		noteTested(g, tested)
		for _, word := range g.body {
			if word.Type == tokens.String {
				t.literals[word.Pos] = unquote(t.at(word))
			}
		}
		if g.name() == "raw" || g.name() == "endraw" {
			return
		}
		if g.open.Type == tokens.VariableBegin {
			g.body = t.adapt(parenthesised(g.body))
		}
		out = append(append(append(out, g.open), g.body...), g.close)
	})
	if len(open) > 0 {
		inner := open[len(open)-1]
		refuse(t.span(inner.open, inner.close), "this "+inner.name()+" is never ended", "add {% end"+inner.name()+" %}")
	}
	addText(tag{})
	return out
}

func noteTested(g tag, tested map[string]bool) {
	if g.name() != "" || slices.ContainsFunc(g.body, func(t *token) bool { return isWord(t, "if", "ternary") }) {
		for _, word := range g.body {
			tested[word.Val] = true
		}
	}
}

// parenthesised returns tokens as one expression, which is a tuple if they hold a comma.
func parenthesised(list []*token) []*token {
	open, closing := *list[0], *list[len(list)-1]
	open.Type, open.Val, closing.Type, closing.Val = tokens.LeftParenthesis, "(", tokens.RightParenthesis, ")"
	return slices.Concat([]*token{&open}, list, []*token{&closing})
}

// expression parses a part of a statement.
func (t *template) expression(s *statement, list []*token) nodes.Expression {
	if len(list) == 0 {
		render.Stop(render.NotFollowed.At(t.at(s.token), "this Jinja statement is not followed"))
	}
	p := parser.NewParser("", tokens.NewStream(t.adapt(parenthesised(list))), t.config, nil, t)
	expression, err := p.ParseExpression()
	t.check(err)
	return expression
}

// cut splits tokens at the first word or sign outside brackets that is spelt so.
func cut(list []*token, text string) (before, after []*token, found bool) {
	i := indexOutside(list, func(t *token) bool { return t.Val == text && t.Type != tokens.String })
	if i < 0 {
		return list, nil, false
	}
	return list[:i], list[i+1:], true
}

// arguments returns the tokens of a tag after its name, less the colon that Jinja lets it end with.
func arguments(p *parser.Parser) (list []*token) {
	for !p.End() {
		list = append(list, p.Next())
	}
	if len(list) > 0 && list[len(list)-1].Type == tokens.Colon {
		return list[:len(list)-1]
	}
	return list
}

// Get implements parser.ControlStructureGetter.
func (t *template) Get(name string) (parser.ControlStructureParser, bool) {
	return func(p, args *parser.Parser) (nodes.ControlStructure, error) {
		return t.statement(name, p, arguments(args)), nil
	}, true
}

func (t *template) until(p *parser.Parser, ends ...string) (body []nodes.Node, end string, args []*token) {
	wrapper, rest, err := p.WrapUntil(ends...)
	t.check(err)
	return wrapper.Nodes, wrapper.EndTag, arguments(rest)
}

// bodyName is the variable that stands for a block's text before its filters.
const bodyName = "{}"

func (t *template) statement(name string, p *parser.Parser, args []*token) *statement {
	s := &statement{token: &token{Val: name}, hasBody: slices.Contains(blockNames, name)}
	if len(args) > 0 {
		s.Pos = args[0].Pos
	}
	body := []*token{{Type: tokens.Name, Val: bodyName, Pos: s.Pos}}
	pipe := []*token{{Type: tokens.Pipe, Val: "|", Pos: s.Pos}}
	add := func(target, value []*token) {
		s.targets = append(s.targets, t.expression(s, target))
		s.values = append(s.values, t.expression(s, value))
	}
	switch name {
	case "if":
		s.guard = t.expression(s, args)
	case "for":
		target, rest, _ := cut(args, "in")
		rest, _, _ = cut(rest, "recursive")
		list, guard, isFiltered := cut(rest, "if")
		add(target, list)
		if isFiltered {
			s.guard = t.expression(s, guard)
		}
	case "set":
		target, value, isInline := cut(args, "=")
		if !isInline {
			target, _, _ = cut(args, "|")
			value = slices.Concat(body, args[len(target):])
		}
		s.hasBody = !isInline
		add(target, value)
	case "with":
		for len(args) > 0 {
			var pair []*token
			pair, args, _ = cut(args, ",")
			target, value, _ := cut(pair, "=")
			add(target, value)
		}
	case "filter":
		s.values = append(s.values, t.expression(s, slices.Concat(body, pipe, args)))
	case "macro":
		t.signature(s, args[min(1, len(args)):])
		s.guard = t.expression(s, args[:min(1, len(args))])
	case "call":
		s.guard = t.expression(s, t.signature(s, args))
	case "include":
		file, _, isOptional := cut(withoutContext(args), "ignore")
		s.isOptional = isOptional
		s.values = append(s.values, t.expression(s, file))
	case "import":
		file, alias, _ := cut(withoutContext(args), "as")
		add(alias, file)
	case "from":
		file, names, _ := cut(withoutContext(args), "import")
		s.guard = t.expression(s, file)
		for len(names) > 0 {
			var one []*token
			one, names, _ = cut(names, ",")
			add(one[max(len(one)-1, 0):], one[:min(1, len(one))])
		}
	case "do", "print", "extends":
		s.values = append(s.values, t.expression(s, args))
	}
	if s.hasBody {
		t.bodies(s, p)
	}
	return s
}

func (t *template) bodies(s *statement, p *parser.Parser) {
	body, end, args := t.until(p, "elif", "else", "end"+s.Val)
	s.body, s.hasElse, s.end = body, end == "else", len(t.text.Data)
	if next := p.Current(); next != nil && next.Pos > s.Pos {
		s.end = next.Pos
	}
	switch end {
	case "elif":
		s.otherwise = []nodes.Node{t.statement("if", p, args)}
	case "else":
		s.otherwise, _, _ = t.until(p, "end"+s.Val)
	}
}

// signature reads the parameters in parentheses, if there are any, and returns what follows them.
func (t *template) signature(s *statement, list []*token) []*token {
	if len(list) == 0 || list[0].Type != tokens.LeftParenthesis {
		return list
	}
	end := indexOutside(list, closes)
	for rest := list[1:end]; len(rest) > 0; {
		var parameter []*token
		parameter, rest, _ = cut(rest, ",")
		name, fallback, hasDefault := cut(parameter, "=")
		s.targets = append(s.targets, t.expression(s, name))
		s.values = append(s.values, nil)
		if hasDefault {
			s.values[len(s.values)-1] = t.expression(s, fallback)
		}
	}
	return list[end+1:]
}

func withoutContext(list []*token) []*token {
	if len(list) > 2 && isWord(list[len(list)-2], "with", "without") {
		return list[:len(list)-2]
	}
	return list
}
