package jinja

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/nodes"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// shared is what all the runs of one template have in common.
type shared struct {
	Options
	parsed map[*source.Text]*template
	files  map[request]*source.Text
	// tested has each word on which a condition may rest.
	tested map[string]bool
	// firstArm has the answer that each condition gets unless a run is after the other.
	firstArm map[string]bool
	// loops numbers each beginning of a loop over what is not known, to give it its own items.
	loops map[pass]int
	// missed is the first include that was not followed.
	missed *render.Error
}

type request struct {
	kind, name string
	from       *source.Text
}

// evaluator makes one run.
type evaluator struct {
	*shared
	run *render.Run
	// in is the file whose nodes are being evaluated.
	in    *template
	scope *scope
	out   render.Output
	// leaving is break or continue, from there to the loop.
	leaving string
	// passes counts how often each loop over what is not known has begun.
	passes map[*statement]int

	// isNegated is set under an odd number of negations, where the first run prefers false, so as to enter the body.
	isNegated bool
	facts     map[string]*facts
	// reasons are the choices that what is being evaluated depends on, and held is the same as a set.
	reasons []reason
	held    map[string]bool
	// twoSided has the conditions that an if with an else has tested, and so for which both answers are meant.
	twoSided map[string]bool
}

type scope struct {
	outer    *scope
	bindings map[string]binding
}

type binding struct {
	*value
	reasons []reason
}

func newScope(outer *scope) *scope { return &scope{outer: outer, bindings: map[string]binding{}} }

func (e *evaluator) spend(at source.Span, size int) { render.Must(e.run.Spend(at, size)) }

func (e *evaluator) write(out render.Output, at source.Span) {
	e.spend(at, out.Size())
	e.out = append(e.out, out...)
}

func (e *evaluator) bind(name string, v *value) {
	e.spend(v.at, len(e.reasons)*render.PieceSize)
	e.scope.bindings[name] = binding{v, slices.Clone(e.reasons)}
}

// capture returns what a function writes, in a file and a scope of its own.
func (e *evaluator) capture(in *template, inner *scope, do func()) render.Output {
	file, outer, out := e.in, e.scope, e.out
	e.in, e.scope, e.out = in, inner, nil
	do()
	captured := e.out
	e.in, e.scope, e.out = file, outer, out
	return captured
}

// file renders a template as Ansible does, which keeps the last line end.
func (e *evaluator) file(text *source.Text, inner *scope) render.Output {
	out := e.included(text, inner)
	if strings.HasSuffix(text.Data, "\n") && len(out) > 0 && !strings.HasSuffix(out.String(), "\n") {
		return append(out, render.Copy(text.Span(len(text.Data)-1, len(text.Data)))...)
	}
	return out
}

func (e *evaluator) included(text *source.Text, inner *scope) render.Output {
	render.Must(e.run.Enter(text.Span(0, 0)))
	defer e.run.Leave()
	t := e.parse(text)
	return e.capture(t, inner, func() { e.nodes(t.nodes) })
}

func (e *evaluator) nodes(list []nodes.Node) {
	for _, node := range list {
		if e.leaving != "" {
			return
		}
		mark := len(e.reasons)
		switch node := node.(type) {
		case *nodes.Data:
			e.write(e.in.literals[node.Data.Pos], e.in.at(node.Data))
		case *nodes.Output:
			e.print(node.Expression, e.in.span(node.Start, node.End))
		case *nodes.ControlStructureBlock:
			e.statement(node.ControlStructure.(*statement), e.in.at(node.Location))
		case *statement:
			e.statement(node, e.in.at(node.token))
		}
		e.release(mark)
	}
}

func (e *evaluator) print(expression nodes.Expression, at source.Span) {
	v := e.eval(expression)
	switch v.kind {
	case unknown, undefined, none:
		// Jinja prints None, and Ansible nothing.
		e.write(render.Hole(e.describe(v), at), at)
	default:
		e.write(e.text(v), at)
	}
}

func (e *evaluator) statement(s *statement, at source.Span) {
	e.spend(at, 0)
	switch s.Val {
	case "if":
		e.branch(s, at)
	case "for":
		e.loop(s, at)
	case "set":
		e.assign(s.targets[0], e.filtered(s, at))
	case "filter":
		e.write(e.text(e.filtered(s, at)), at)
	case "with", "block", "autoescape":
		values := e.evalAll(s.values)
		e.scope = newScope(e.scope)
		for i, target := range s.targets {
			e.assign(target, values[i])
		}
		e.nodes(s.body)
		e.scope = e.scope.outer
	case "macro":
		e.assign(s.guard, e.macro(s, at))
	case "call":
		call, isCall := ungrouped(s.guard).(*nodes.Call)
		if isCall {
			e.write(e.text(e.call(call, e.macro(s, at))), at)
		}
	case "include":
		e.include(s, at)
	case "import":
		e.assign(s.targets[0], e.module(s.values[0], at))
	case "from":
		module := e.module(s.guard, at)
		for i, target := range s.targets {
			e.assign(target, e.item(module, str(nameOf(s.values[i]), at)))
		}
	case "do":
		e.eval(s.values[0])
	case "print":
		e.print(s.values[0], at)
	case "break", "continue":
		e.leaving = s.Val
	case "extends":
		render.Stop(render.NotFollowed.At(at, "a template that extends another is not followed"))
	}
}

func (e *evaluator) branch(s *statement, at source.Span) {
	mark := len(e.reasons)
	holds := e.truth(e.eval(s.guard), at)
	isMeant := len(e.reasons) > mark
	for _, r := range e.reasons[mark:] {
		e.twoSided[r.condition] = e.twoSided[r.condition] || s.hasElse
		isMeant = isMeant && e.twoSided[r.condition]
	}
	switch {
	case holds:
		e.nodes(s.body)
	case s.otherwise == nil && len(e.reasons) > 0:
		e.run.SkipPart(e.in.text.Span(s.Pos, s.end), isMeant)
	default:
		e.nodes(s.otherwise)
	}
}

// filtered returns the value of a set or a filter, which may be made of its body.
func (e *evaluator) filtered(s *statement, at source.Span) *value {
	if s.hasBody {
		e.bind(bodyName, textValue(e.capture(e.in, newScope(e.scope), func() { e.nodes(s.body) }), at))
	}
	return e.eval(s.values[0])
}

// ungrouped returns an expression without the parentheses round it.
func ungrouped(expression nodes.Node) nodes.Node {
	for {
		call, isCall := expression.(*nodes.Call)
		if !isCall || len(call.Args) != 1 || !isName(call.Func, groupName) {
			return expression
		}
		expression = call.Args[0]
	}
}

func isName(expression nodes.Node, text string) bool {
	name, ok := expression.(*nodes.Name)
	return ok && name.Name.Val == text
}

func nameOf(expression nodes.Node) string { return ungrouped(expression).Position().Val }

func (e *evaluator) assign(target nodes.Node, v *value) {
	switch target := ungrouped(target).(type) {
	case *nodes.Name:
		e.bind(target.Name.Val, v)
	case *nodes.GetAttribute:
		owner := e.eval(target.Node)
		if owner.kind == dict {
			e.put(owner, str(target.Attribute, v.at), v)
		}
	case *nodes.Call:
		for i, part := range target.Args {
			e.assign(part, e.item(v, number(i, v.at)))
		}
	}
}

// loop runs a body for each item, or once where the items are not known.
func (e *evaluator) loop(s *statement, at source.Span) {
	over := e.eval(s.values[0])
	items, isKnown := e.items(over)
	if !isKnown && (s.otherwise == nil || e.truth(over, at)) {
		items = []*value{hole(fmt.Sprintf("%s %d", nameOf(s.targets[0]), e.numberOf(s)), at)}
	}
	outer := e.scope
	enter := func(item *value) {
		e.spend(at, render.PieceSize)
		e.scope = newScope(outer)
		e.assign(s.targets[0], item)
	}
	if s.guard != nil {
		items = slices.DeleteFunc(slices.Clone(items), func(item *value) bool {
			enter(item)
			return !e.truth(e.eval(s.guard), at)
		})
	}
	for i, item := range items {
		enter(item)
		e.bind("loop", &value{kind: position, number: i, items: items, at: at})
		e.nodes(s.body)
		broke := e.leaving == "break"
		e.leaving = ""
		if broke {
			break
		}
	}
	if len(items) == 0 {
		e.scope = newScope(outer)
		e.nodes(s.otherwise)
	}
	e.scope = outer
}

type pass struct {
	loop  *statement
	count int
}

// numberOf numbers a beginning of a loop. It is the same in every run, whichever loops came before, since
// a run is planned by the names of the values that conditions rest on.
func (e *evaluator) numberOf(loop *statement) int {
	e.passes[loop]++
	this := pass{loop, e.passes[loop]}
	if e.loops[this] == 0 {
		e.loops[this] = len(e.loops) + 1
	}
	return e.loops[this]
}

// macro is a macro, or the body of a call.
type macro struct {
	*statement
	in    *template
	scope *scope
}

func (e *evaluator) macro(s *statement, at source.Span) *value {
	return &value{kind: function, name: "macro", macro: &macro{s, e.in, e.scope}, at: at}
}

func (e *evaluator) expand(m *macro, args given, caller *value, at source.Span) *value {
	render.Must(e.run.Enter(at))
	defer e.run.Leave()
	return textValue(e.capture(m.in, newScope(m.scope), func() {
		for i, target := range m.targets {
			v := args.get(i, nameOf(target))
			switch {
			case v != nil:
			case m.values[i] != nil:
				v = e.eval(m.values[i])
			default:
				v = &value{kind: undefined, name: nameOf(target), at: at}
			}
			e.assign(target, v)
		}
		if caller != nil {
			e.bind("caller", caller)
		}
		e.nodes(m.body)
	}), at)
}

// read returns the file that a value names, or nil.
func (e *evaluator) read(kind string, name *value) *source.Text {
	if name.kind != text || name.text.HasHole() || e.Read == nil {
		return nil
	}
	wanted := request{kind, name.text.String(), e.in.text}
	file, tried := e.files[wanted]
	if !tried {
		file = e.Read(wanted.kind, wanted.name, wanted.from)
		e.files[wanted] = file
	}
	return file
}

func (e *evaluator) include(s *statement, at source.Span) {
	name := e.eval(s.values[0])
	for _, candidate := range append([]*value{name}, name.items...) {
		file := e.read("template", candidate)
		if file != nil {
			e.write(e.included(file, newScope(e.scope)), at)
			return
		}
	}
	if !s.isOptional && e.missed == nil {
		e.missed = render.NotFollowed.At(at, "the included template is not found in the repository")
	}
	e.write(render.Hole("include "+e.describe(name), at), at)
	e.write(render.Value("\n", at), at)
}

// module returns the macros and variables of an imported file.
func (e *evaluator) module(expression nodes.Expression, at source.Span) *value {
	name := e.eval(expression)
	file := e.read("template", name)
	if file == nil {
		return hole(e.describe(name), at)
	}
	inner := newScope(e.scope)
	e.included(file, inner)
	module := &value{kind: dict, at: at}
	for _, key := range slices.Sorted(maps.Keys(inner.bindings)) {
		e.put(module, str(key, at), inner.bindings[key].value)
	}
	return module
}
