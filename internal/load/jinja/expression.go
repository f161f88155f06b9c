package jinja

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// scanned is how many bytes can be looked through for the cost of making one.
const scanned = 16

// eval returns the value of an expression, and pays for one look at it.
func (e *evaluator) eval(node nodes.Node) *value {
	v := e.valueOf(node)
	e.spend(v.at, len(v.text)+v.text.Len()/scanned)
	return v
}

func (e *evaluator) valueOf(node nodes.Node) *value {
	switch node := node.(type) {
	case *nodes.String:
		out := e.in.literals[node.Location.Pos]
		return textValue(out, e.in.text.Span(out[0].From.Start, out[len(out)-1].From.End))
	case *nodes.Integer:
		return number(node.Val, e.in.at(node.Location))
	case *nodes.Float:
		digits := strconv.FormatFloat(node.Val, 'f', -1, 64)
		if !strings.Contains(digits, ".") {
			digits += ".0"
		}
		return &value{kind: float, text: render.Value(digits, e.in.at(node.Location)), at: e.in.at(node.Location)}
	case *nodes.Bool:
		return flag(node.Val, e.in.at(node.Location))
	case *nodes.None:
		return e.variable(node.Location)
	case *nodes.Name:
		return e.variable(node.Name)
	case *nodes.List:
		return listOf(e.evalAll(node.Val), e.in.at(node.Location))
	case *nodes.Dict:
		made := &value{kind: dict, at: e.in.at(node.Token)}
		for _, pair := range node.Pairs {
			e.put(made, e.eval(pair.Key), e.eval(pair.Value))
		}
		return made
	case *nodes.GetAttribute:
		if node.Attribute == "" {
			return e.item(e.eval(node.Node), number(node.Index, e.in.at(node.Location)))
		}
		return e.item(e.eval(node.Node), str(node.Attribute, e.in.at(node.Location)))
	case *nodes.GetItem:
		return e.item(e.eval(node.Node), e.eval(node.Arg))
	case *nodes.GetSlice:
		return e.slice(e.eval(node.Node), e.eval(node.Start), e.eval(node.End), e.eval(node.Step))
	case *nodes.Call:
		return e.call(node, nil)
	case *nodes.FilteredExpression:
		v := e.eval(node.Expression)
		for _, call := range node.Filters {
			v = e.filter(call.Name, v, e.given(call.Args, call.Kwargs), e.in.at(call.Token))
		}
		return v
	case *nodes.Negation:
		at := e.in.at(node.Operator)
		return flag(e.not(func() bool { return e.truth(e.eval(node.Term), at) }), at)
	case *nodes.UnaryExpression:
		at := e.in.at(node.Operator)
		return e.arithmetic(node.Operator.Val, number(0, at), e.eval(node.Term), at)
	case *nodes.BinaryExpression:
		return e.binary(node)
	case nil:
		return &value{kind: none, at: e.in.text.Span(0, 0)}
	}
	render.Stop(render.NotFollowed.At(e.in.at(node.Position()), "this Jinja expression is not followed"))
	return nil
}

func (e *evaluator) evalAll(list []nodes.Expression) []*value {
	values := make([]*value, len(list))
	for i, node := range list {
		values[i] = e.eval(node)
	}
	return values
}

func (e *evaluator) variable(name *token) *value {
	for s := e.scope; s != nil; s = s.outer {
		bound, found := s.bindings[name.Val]
		if found {
			e.spend(bound.at, len(bound.reasons))
			for _, r := range bound.reasons {
				e.hold(r.condition)
			}
			return bound.value
		}
	}
	if name.Val == "none" || name.Val == "None" {
		return &value{kind: none, at: e.in.at(name)}
	}
	return hole(name.Val, e.in.at(name))
}

func (e *evaluator) binary(node *nodes.BinaryExpression) *value {
	operator := node.Operator.Token
	at := e.in.at(operator)
	switch {
	case operator.Type == tokens.Or:
		return e.conditional(alternatives(node))
	case operator.Type == tokens.And:
		left := e.eval(node.Left)
		if !e.truth(left, at) {
			return left
		}
		return e.eval(node.Right)
	case isComparison(node):
		is, _ := e.chain(node)
		return flag(is, at)
	}
	return e.arithmetic(operator.Val, e.eval(node.Left), e.eval(node.Right), at)
}

func isComparison(node *nodes.BinaryExpression) bool {
	operator := node.Operator.Token
	return operator.Type == tokens.Equals || operatorNamed(operator.Val) != ""
}

// chain evaluates a < b < c as a < b and b < c. It returns the last operand too.
func (e *evaluator) chain(node *nodes.BinaryExpression) (is bool, last *value) {
	inner, isBinary := node.Left.(*nodes.BinaryExpression)
	if isBinary && isComparison(inner) {
		is, last = e.chain(inner)
	} else {
		is, last = true, e.eval(node.Left)
	}
	if !is {
		return false, nil
	}
	right := e.eval(node.Right)
	return e.compare(node.Operator.Token.Val, last, right, e.in.at(node.Operator.Token)), right
}

// alternative is an operand of "or", "if" or "else", with the word before it.
type alternative struct {
	word *token
	nodes.Node
}

// alternatives returns such operands in the order written.
func alternatives(node nodes.Node) []alternative {
	binary, isBinary := node.(*nodes.BinaryExpression)
	if !isBinary || binary.Operator.Token.Type != tokens.Or {
		return []alternative{{&token{}, node}}
	}
	return append(alternatives(binary.Left), alternative{binary.Operator.Token, binary.Right})
}

// conditional evaluates "a if c else b", each part of which may be "x or y".
func (e *evaluator) conditional(parts []alternative) *value {
	find := func(word string) int {
		return 1 + slices.IndexFunc(parts[1:], func(a alternative) bool { return a.word.Val == word })
	}
	var otherwise []alternative
	if i := find("else"); i > 0 {
		parts, otherwise = parts[:i], parts[i:]
	}
	if i := find("if"); i > 0 {
		at := e.in.at(parts[i].word)
		switch {
		case e.truth(e.conditional(parts[i:]), at):
			return e.conditional(parts[:i])
		case otherwise == nil:
			return str("", at)
		}
		return e.conditional(otherwise)
	}
	v := e.eval(parts[0].Node)
	for _, part := range parts[1:] {
		if e.truth(v, e.in.at(part.word)) {
			break
		}
		v = e.eval(part.Node)
	}
	return v
}

func (e *evaluator) arithmetic(operator string, a, b *value, at source.Span) *value {
	isText := func(v *value) bool { return v.kind == text || v.kind == unknown }
	switch {
	case operator == "~", operator == "+" && isText(a) && isText(b) && (a.kind == text || b.kind == text):
		return textValue(e.join(at, e.text(a), e.text(b)), a.at)
	case operator == "+" && a.kind == list && b.kind == list:
		e.spend(at, (len(a.items)+len(b.items))*render.PieceSize)
		return listOf(slices.Concat(a.items, b.items), a.at)
	case operator == "*" && a.kind == text && b.kind == integer:
		times := min(max(b.number, 0), render.MaxOutput)
		e.spend(at, times*a.text.Size())
		return textValue(slices.Repeat(a.text, times), a.at)
	case operator == "%" && a.isPlain() && b.isTuple:
		return e.format(a, b.items, at)
	case operator == "%" && a.isPlain():
		return e.format(a, []*value{b}, at)
	case a.isNumber() && b.isNumber():
		result := calculate(operator, float64(a.number), float64(b.number))
		// Up to here a float64 is exact. Python's integers have no bound.
		if math.Abs(result) < 1<<53 && result == math.Trunc(result) {
			return number(int(result), a.at)
		}
	}
	return e.opaque(operator, at, a, b)
}

func calculate(operator string, a, b float64) float64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "//":
		return math.Floor(a / b)
	case "%":
		return a - b*math.Floor(a/b)
	case "**":
		return math.Pow(a, b)
	}
	return math.NaN()
}

// format fills in %s and %d. Any other verb makes the result unknown.
func (e *evaluator) format(pattern *value, args []*value, at source.Span) *value {
	parts := strings.Split(strings.ReplaceAll(pattern.text.String(), "%d", "%s"), "%s")
	if len(parts) != len(args)+1 || strings.Count(pattern.text.String(), "%") != len(args) {
		return e.opaque("format", at, append([]*value{pattern}, args...)...)
	}
	out := []render.Output{render.Value(parts[0], pattern.at)}
	for i, arg := range args {
		out = append(out, e.text(arg), render.Value(parts[i+1], pattern.at))
	}
	return textValue(e.join(at, out...), pattern.at)
}

func (e *evaluator) slice(whole, start, end, step *value) *value {
	items, isKnown := e.items(whole)
	bound := func(v *value, fallback int) int {
		isKnown = isKnown && (v.kind == integer || v.kind == none)
		switch {
		case v.kind == none:
			return fallback
		case v.number < 0:
			return max(len(items)+v.number, 0)
		}
		return min(v.number, len(items))
	}
	from, to := bound(start, 0), bound(end, len(items))
	if !isKnown || step.kind != none {
		return e.opaque("slice", whole.at, whole, start, end, step)
	}
	part := listOf(slices.Clone(items[from:max(from, to)]), whole.at)
	if whole.kind == text {
		return e.joined(part.items, nil, whole.at)
	}
	return part
}

// given are the arguments of a call.
type given struct {
	positional []*value
	named      map[string]*value
}

func (e *evaluator) given(positional []nodes.Expression, named map[string]nodes.Expression) given {
	args := given{positional: e.evalAll(positional)}
	if len(named) > 0 {
		args.named = map[string]*value{}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		args.named[name] = e.eval(named[name])
	}
	return args
}

// get returns an argument by its place or its name, or nil.
func (g given) get(i int, name string) *value {
	if i < len(g.positional) {
		return g.positional[i]
	}
	return g.named[name]
}

func (g given) count() int { return len(g.positional) + len(g.named) }

// after returns a value, followed by all the arguments.
func (g given) after(first *value) []*value {
	all := append([]*value{first}, g.positional...)
	for _, name := range slices.Sorted(maps.Keys(g.named)) {
		all = append(all, g.named[name])
	}
	return all
}

func atoi(s string) (int, bool) {
	n, err := strconv.Atoi(s)
	return n, err == nil
}
