package terraform

import (
	"math"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// evaluator is one run over an expression and all that it refers to.
type evaluator struct {
	*Module
	run     *render.Run
	options options
	// entered has the branches that this run and those before it have taken.
	entered map[branch]bool
	// deciding counts, for each input, the conditions on it that enclose what is being evaluated.
	deciding map[string]int
	// memo has the variables and locals that this run has met.
	memo  map[string]*memo
	trail trail
	// target is the template that is being rendered, where a call may name several.
	target target
	// elsewhere is set when this run's choices lead the call to another template.
	elsewhere bool
	depth     int
	// err ends the run: from then on nothing is known.
	err *render.Error
}

// trail is what went into a value.
type trail struct {
	// sites are the heredocs and calls.
	sites []hclsyntax.Expression
	files []*source.Text
	// refusals are what Terraform would stop at. The run goes on with a hole.
	refusals []*render.Error
	chosen   []chosen
}

// chosen is a branch that was taken for what some inputs were chosen to be.
type chosen struct {
	at     source.Span
	inputs string
}

// scope is where an expression stands.
type scope struct {
	text *source.Text
	// passed is what a template was given, and nil in a .tf file.
	passed *value
	bound  *binding
}

// binding is a name that a loop or a block gives, or the item of a splat.
type binding struct {
	name  string
	value value
	outer *binding
}

func (s scope) with(name string, v value) scope {
	s.bound = &binding{name, v, s.bound}
	return s
}

func (s scope) lookup(name string) (value, bool) {
	for b := s.bound; b != nil; b = b.outer {
		if b.name == name {
			return b.value, true
		}
	}
	return value{}, false
}

func (s scope) span(node hclsyntax.Node) source.Span { return spanOf(s.text, node.Range()) }

// splatItem is the name under which a splat binds each item. No variable can have it.
const splatItem = "*"

// moduleBudget bounds what all the templates of a module spend together, since one module may have many.
const moduleBudget = 4 * render.MaxOutput

// spend counts a step, and reports whether the run may go on.
func (e *evaluator) spend(at source.Span, size int) bool {
	if e.err == nil {
		e.err = e.run.Spend(at, size)
		e.spent += size + render.PieceSize
	}
	if e.err == nil && e.spent > moduleBudget {
		e.err = render.NotFollowed.At(at, "the module's templates together take too much work")
	}
	return e.err == nil
}

func (e *evaluator) evaluate(x hclsyntax.Expression, s scope) value {
	at := s.span(x)
	if e.depth > mostNesting && e.err == nil {
		e.err = render.PastLimit.At(at, "expressions are nested deeper than the limit of %d", mostNesting)
	}
	if !e.spend(at, 0) {
		return unknown("value", at)
	}
	e.depth++
	v := e.current(e.dispatch(x, s, at))
	e.depth--
	if e.isSite[x] {
		e.trail.sites = append(e.trail.sites, x)
	}
	cost := v.size
	if _, refers := x.(*hclsyntax.ScopeTraversalExpr); refers {
		// To refer to a value costs little, until something is made of it.
		cost /= render.PieceSize
	}
	if !e.spend(at, cost) {
		return unknown("value", at)
	}
	return v
}

func (e *evaluator) dispatch(x hclsyntax.Expression, s scope, at source.Span) value {
	switch x := x.(type) {
	case *hclsyntax.LiteralValueExpr:
		return fromCty(x.Val, at, literal)
	case *hclsyntax.ParenthesesExpr:
		return e.evaluate(x.Expression, s)
	case *hclsyntax.TemplateWrapExpr:
		return e.evaluate(x.Wrapped, s)
	case *hclsyntax.TemplateExpr:
		return e.template(x, s, at)
	case *hclsyntax.TemplateJoinExpr:
		return e.join(computed("", at), e.evaluate(x.Tuple, s), at)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(x, s, at)
	case *hclsyntax.ForExpr:
		return e.loop(x, s, at)
	case *hclsyntax.TupleConsExpr:
		return listOf(e.each(x.Exprs, s), at)
	case *hclsyntax.ObjectConsExpr:
		return e.object(x, s, at)
	case *hclsyntax.ObjectConsKeyExpr:
		if word := hcl.ExprAsKeyword(x.Wrapped); word != "" && !x.ForceNonLiteral {
			return computed(word, at)
		}
		return e.evaluate(x.Wrapped, s)
	case *hclsyntax.ScopeTraversalExpr:
		return e.reference(x.Traversal, s, at)
	case *hclsyntax.RelativeTraversalExpr:
		return e.traverse(e.evaluate(x.Source, s), x.Traversal, s)
	case *hclsyntax.IndexExpr:
		return e.index(e.evaluate(x.Collection, s), e.evaluate(x.Key, s), at)
	case *hclsyntax.SplatExpr:
		return e.splat(x, s, at)
	case *hclsyntax.AnonSymbolExpr:
		item, _ := s.lookup(splatItem)
		return item
	case *hclsyntax.FunctionCallExpr:
		return e.call(x, s, at)
	case *hclsyntax.UnaryOpExpr:
		if x.Op == hclsyntax.OpLogicalNot {
			return e.truth(e.evaluate(x.Val, s)).negated()
		}
		return e.arithmetic(hclsyntax.OpSubtract, numberOf(0, at), e.evaluate(x.Val, s), at)
	case *hclsyntax.BinaryOpExpr:
		return e.binary(x, s, at)
	}
	return unknown("value", at)
}

func (e *evaluator) each(expressions []hclsyntax.Expression, s scope) []value {
	values := make([]value, len(expressions))
	for i, x := range expressions {
		values[i] = e.evaluate(x, s)
	}
	return values
}

func (e *evaluator) template(x *hclsyntax.TemplateExpr, s scope, at source.Span) value {
	var out render.Output
	parts := e.each(x.Parts, s)
	for i, part := range parts {
		if !e.spend(at, part.size) {
			return unknown("value", at)
		}
		out = append(out, part.printed(interpolation(s.span(x.Parts[i])))...)
	}
	return stringOf(out, at).madeFrom("template", parts...)
}

// interpolation widens an expression to the ${ and } around it.
func interpolation(at source.Span) source.Span {
	before := strings.TrimRight(at.Text.Data[:at.Start], " ~")
	after := strings.TrimLeft(at.Text.Data[at.End:], " ~")
	if !strings.HasSuffix(before, "${") || !strings.HasPrefix(after, "}") {
		return at
	}
	return at.Text.Span(len(before)-len("${"), len(at.Text.Data)-len(after)+len("}"))
}

func (e *evaluator) conditional(x *hclsyntax.ConditionalExpr, s scope, at source.Span) (result value) {
	condition := e.truth(e.evaluate(x.Condition, s))
	if !isBlank(x.FalseResult) {
		e.expectOthers(condition)
	}
	taken, other := x.TrueResult, x.FalseResult
	if !condition.holds() {
		taken, other = other, taken
	}
	if len(condition.because) > 0 {
		e.trail.chosen = append(e.trail.chosen, chosen{s.span(taken), strings.Join(condition.because, " ")})
	}
	e.take(condition, at, isBlank(other), func() { result = e.evaluate(taken, s) })
	result.because = union(condition.because, result.because)
	return result
}

// isBlank reports whether an expression is written as null, "", [] or {}, or is the else that an if leaves out.
func isBlank(x hclsyntax.Expression) bool {
	switch x := x.(type) {
	case *hclsyntax.LiteralValueExpr:
		return x.Val.IsNull() || x.Val.Type() == cty.String && x.Val.AsString() == ""
	case *hclsyntax.TemplateExpr:
		return len(x.Parts) == 0 || len(x.Parts) == 1 && isBlank(x.Parts[0])
	case *hclsyntax.TupleConsExpr:
		return len(x.Exprs) == 0
	case *hclsyntax.ObjectConsExpr:
		return len(x.Items) == 0
	}
	return false
}

func (e *evaluator) object(x *hclsyntax.ObjectConsExpr, s scope, at source.Span) value {
	members := make([]member, len(x.Items))
	for i, item := range x.Items {
		members[i] = member{e.evaluate(item.KeyExpr, s), e.evaluate(item.ValueExpr, s)}
	}
	return keyed(members, at)
}

// keyed returns the object of some members. It is open if a key is not known.
func keyed(members []member, at source.Span) value {
	open := false
	for i, m := range members {
		open = open || !m.key.isLiteral()
		members[i].key = stringOf(m.key.printed(m.key.at), m.key.at).madeFrom("", m.key)
	}
	object := objectOf(members, at)
	object.open = open
	return object.madeFrom("object", listOf(object.items(), at))
}

// iterate calls a function with each key and value of a collection. One that is not known has one member,
// unless this run takes it to be empty. It reports whether those were all.
func (e *evaluator) iterate(collection value, at source.Span, visit func(key, item value)) (all bool) {
	if collection.isCollection() && (len(collection.members) > 0 || collection.name == "") {
		for i, m := range collection.members {
			switch {
			case !e.spend(at, render.PieceSize):
				return false
			case collection.isSet:
				m.key = m.value
			case collection.kind == listKind:
				m.key = numberOf(float64(i), at)
			}
			visit(m.key, m.value)
		}
		return !collection.open
	}
	name := derivedName("", collection)
	empty := boolOf(false, at)
	if len(e.options[name]) > 0 {
		empty = e.is(collection, nothing, at)
	}
	e.take(empty, at, !empty.holds(), func() {
		if !empty.holds() {
			visit(unknown(name+".key", at), value{name: name + ".item", at: at, declared: elementType(collection.declared)})
		}
	})
	return empty.holds()
}

func (e *evaluator) loop(x *hclsyntax.ForExpr, s scope, at source.Span) value {
	var members []member
	collection := e.evaluate(x.CollExpr, s)
	all := e.iterate(collection, at, func(key, item value) {
		inner := s.with(x.KeyVar, key).with(x.ValVar, item)
		kept := boolOf(true, at)
		if x.CondExpr != nil {
			kept = e.truth(e.evaluate(x.CondExpr, inner))
		}
		e.take(kept, s.span(x.ValExpr), kept.holds(), func() {
			if !kept.holds() {
				return
			}
			m := member{value: e.evaluate(x.ValExpr, inner)}
			if x.KeyExpr != nil {
				m.key = e.evaluate(x.KeyExpr, inner)
			}
			e.spend(at, m.value.size)
			members = append(members, m)
		})
	})
	result := listOf(value{members: members}.items(), at)
	switch {
	case x.Group:
		result = value{at: at}
	case x.KeyExpr != nil:
		result = keyed(members, at)
	}
	result.open = result.open || !all
	return result.madeFrom(at.String(), collection)
}

func (e *evaluator) splat(x *hclsyntax.SplatExpr, s scope, at source.Span) value {
	list := e.evaluate(x.Source, s)
	if list.kind != listKind {
		return value{at: at}.madeFrom(at.String(), list)
	}
	items := list.items()
	for i, item := range items {
		items[i] = e.evaluate(x.Each, s.with(splatItem, item))
	}
	result := listOf(items, at)
	result.open = list.open
	return result.madeFrom(at.String(), list)
}

func (e *evaluator) binary(x *hclsyntax.BinaryOpExpr, s scope, at source.Span) value {
	left := e.evaluate(x.LHS, s)
	if x.Op == hclsyntax.OpLogicalAnd || x.Op == hclsyntax.OpLogicalOr {
		result := e.truth(left)
		if result.holds() == (x.Op == hclsyntax.OpLogicalAnd) {
			because := result.because
			e.under(result, at, false, func() { result = e.truth(e.evaluate(x.RHS, s)) })
			result.because = union(because, result.because)
		}
		return result
	}
	right := e.evaluate(x.RHS, s)
	if !e.spend(at, left.size+right.size) {
		return unknown("value", at)
	}
	switch {
	case x.Op == hclsyntax.OpEqual:
		return e.equal(left, right, at)
	case x.Op == hclsyntax.OpNotEqual:
		return e.equal(left, right, at).negated()
	case left.lengthOf != nil && (x.Op == hclsyntax.OpGreaterThan && right.String() == "0" ||
		x.Op == hclsyntax.OpGreaterThanOrEqual && right.String() == "1"):
		return e.is(*left.lengthOf, nothing, at).negated()
	}
	return e.arithmetic(x.Op, left, right, at)
}

func (e *evaluator) arithmetic(op *hclsyntax.Operation, left, right value, at source.Span) value {
	// A comparison is put as a < b, so that it and its opposite are one choice.
	switch op {
	case hclsyntax.OpGreaterThan:
		return e.arithmetic(hclsyntax.OpLessThan, right, left, at)
	case hclsyntax.OpGreaterThanOrEqual:
		return e.arithmetic(hclsyntax.OpLessThan, left, right, at).negated()
	case hclsyntax.OpLessThanOrEqual:
		return e.arithmetic(hclsyntax.OpLessThan, right, left, at).negated()
	}
	a, aKnown := left.number()
	b, bKnown := right.number()
	result := value{at: at}
	if op == hclsyntax.OpLessThan {
		if aKnown && bKnown {
			result = boolOf(a < b, at)
		}
		return e.truth(result.madeFrom("<", left, right))
	}
	sign, n := "%", math.Mod(a, b)
	switch op {
	case hclsyntax.OpAdd:
		sign, n = "+", a+b
	case hclsyntax.OpSubtract:
		sign, n = "-", a-b
	case hclsyntax.OpMultiply:
		sign, n = "*", a*b
	case hclsyntax.OpDivide:
		sign, n = "/", a/b
	}
	if aKnown && bKnown && isExact(n) {
		result = numberOf(n, at)
	}
	return result.madeFrom(sign, left, right)
}

// isExact reports whether a result is a whole number that Terraform, with its 512 bits, prints in the same way.
func isExact(n float64) bool { return n == math.Trunc(n) && math.Abs(n) < 1<<53 }
