package terraform

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// memo is a variable, a local or a template_file, worked out once in a run.
type memo struct {
	value value
	trail trail
}

func (e *evaluator) reference(t hcl.Traversal, s scope, at source.Span) value {
	root := t.RootName()
	if v, bound := s.lookup(root); bound {
		return e.traverse(v, t[1:], s)
	}
	if s.passed != nil {
		return e.traverse(e.passed(root, s, spanOf(s.text, t[0].SourceRange())), t[1:], s)
	}
	address, rest := addressOf(t)
	if root == "path" && len(t) > 1 {
		// The module is taken for the root module, in which Terraform runs.
		return computed(".", at)
	}
	if d := e.declared()[address]; d != nil {
		return e.traverse(e.declaration(address, d, at), rest, s)
	}
	e.checkRoot(t, at)
	return e.traverse(unknown(address, at), rest, s)
}

// addressOf splits a reference into what it names in a module, such as var.x or data.a.b, and the rest.
func addressOf(t hcl.Traversal) (address string, rest hcl.Traversal) {
	address, rest = t.RootName(), t[1:]
	steps := 1
	if address == "data" {
		steps = 2
	}
	for ; steps > 0 && len(rest) > 0; steps-- {
		attribute, named := rest[0].(hcl.TraverseAttr)
		if !named {
			break
		}
		address, rest = address+"."+attribute.Name, rest[1:]
	}
	return address, rest
}

// checkRoot refuses a reference that nothing in a module could satisfy.
func (e *evaluator) checkRoot(t hcl.Traversal, at source.Span) {
	root := t.RootName()
	reserved := []string{"var", "local", "data", "module", "each", "count", "self", "terraform", "tofu", "ephemeral"}
	if e.roots[root] || len(t) > 1 && slices.Contains(reserved, root) {
		return
	}
	err := &render.Error{At: interpolation(at), Reason: root + " is nothing that Terraform knows here", Hint: escapeHint(root)}
	switch {
	case e.declared()["var."+root] != nil:
		err.Hint = "write var." + root
	case e.declared()["local."+root] != nil:
		err.Hint = "write local." + root
	case len(t) > 1:
		// It may be a resource in a file that is generated.
		return
	}
	e.refuse(err)
}

func escapeHint(name string) string {
	return fmt.Sprintf("if it is meant for systemd or a shell, write $${%s}", name)
}

func (e *evaluator) refuse(err *render.Error) {
	if e.err == nil {
		e.trail.refusals = append(e.trail.refusals, err)
	}
}

// passed returns a variable of a template.
func (e *evaluator) passed(name string, s scope, at source.Span) value {
	if v, found := s.passed.get(name); found {
		return v
	}
	// A text that is rendered twice has the holes of the first time.
	if s.passed.kind == objectKind && !s.passed.open && !at.IsUnknown() {
		e.refuse(notPassed(name, *s.passed, at))
	}
	return unknown(name, at)
}

func notPassed(name string, passed value, at source.Span) *render.Error {
	var keys []string
	for _, m := range passed.members {
		keys = append(keys, m.key.String())
	}
	hint := escapeHint(name) + "; otherwise add it to the call's variables"
	if meant, found := spelling.Nearest(name, slices.Values(keys)); found {
		hint = "did you mean " + meant + "? Or, " + escapeHint(name)
	}
	return &render.Error{At: interpolation(at), Reason: "the call that renders this template does not pass " + name, Hint: hint}
}

func (e *evaluator) declaration(address string, d *declaration, at source.Span) value {
	m := e.memo[address]
	if m == nil {
		// What refers to itself finds this.
		m = &memo{value: unknown(address, at)}
		e.memo[address] = m
		outer := e.trail
		e.trail = trail{}
		if !d.repeated {
			m.value = e.declaredValue(address, d, at)
		}
		outer.chosen = append(outer.chosen, e.trail.chosen...)
		m.trail, e.trail = e.trail, outer
	}
	if e.spend(at, render.PieceSize*(len(m.trail.sites)+len(m.trail.files)+len(m.trail.refusals))) {
		e.trail.sites = append(e.trail.sites, m.trail.sites...)
		e.trail.files = append(e.trail.files, m.trail.files...)
		e.trail.refusals = append(e.trail.refusals, m.trail.refusals...)
	}
	return m.value
}

func (e *evaluator) declaredValue(address string, d *declaration, at source.Span) value {
	s := scope{text: d.text}
	switch {
	case d.block == nil:
		return e.evaluate(d.local, s)
	case d.block.Type == "variable":
		v := unknown(address, at)
		// A secret's default is kept out of every message.
		if given := attribute(d.block, "default"); given != nil && attribute(d.block, "sensitive") == nil {
			v = e.evaluate(given, s)
		}
		return asDefault(v, address, attribute(d.block, "type"))
	case isBlock(d.block, "template_file") && attribute(d.block, "for_each") == nil && attribute(d.block, "count") == nil:
		result := objectOf([]member{{computed("rendered", at), e.templateBlock(d.block, s)}}, at)
		result.open = true
		return result.madeFrom(address, result)
	}
	return unknown(address, at)
}

// asDefault names each part of a variable's default, since the user may give another.
// An empty one only stands for "not given", and is not known.
func asDefault(v value, name string, declared hclsyntax.Expression) value {
	if v.isEmpty() {
		return value{name: name, at: v.at, declared: declared}
	}
	v.name, v.declared = name, declared
	v.isSet = v.kind == listKind && callOf(declared, "set") != nil
	v.members = slices.Clone(v.members)
	for i, m := range v.members {
		step := strconv.Itoa(i)
		inner := elementType(declared)
		if v.kind == objectKind && inner == nil {
			inner, _ = attributeType(declared, m.key.String())
		}
		if v.kind == objectKind {
			step = m.key.String()
		}
		v.members[i].value = asDefault(m.value, name+"."+step, inner)
	}
	return v
}

func (e *evaluator) traverse(v value, steps hcl.Traversal, s scope) value {
	for _, step := range steps {
		at := spanOf(s.text, step.SourceRange())
		switch step := step.(type) {
		case hcl.TraverseAttr:
			e.checkAttribute(v, step.Name, at)
			v = e.index(v, computed(step.Name, at), at)
		case hcl.TraverseIndex:
			v = e.index(v, fromCty(step.Key, at, render.Value), at)
		}
	}
	return v
}

// checkAttribute refuses an attribute that a variable's type lacks. Terraform drops it from whatever the user gives.
func (e *evaluator) checkAttribute(v value, name string, at source.Span) {
	if inner, names := attributeType(v.declared, name); inner == nil && names != nil {
		hint := "add it to the variable's type"
		if meant, found := spelling.Nearest(name, slices.Values(names)); found {
			hint = "did you mean " + meant + "?"
		}
		e.refuse(&render.Error{At: at, Reason: fmt.Sprintf("the type of %s has no attribute %s", v.name, name), Hint: hint})
	}
}

func (e *evaluator) index(collection, key value, at source.Span) value {
	collection = e.current(collection)
	missing := value{at: at, declared: elementType(collection.declared)}
	if !e.spend(at, collection.size/render.PieceSize) || !key.isLiteral() {
		return missing.madeFrom("index", collection, key)
	}
	found, exists := value{}, false
	if n, err := strconv.Atoi(key.String()); collection.kind == listKind && !collection.open {
		exists = err == nil && n >= 0 && n < len(collection.members)
		if exists {
			found = collection.members[n].value
		}
	} else if collection.kind == objectKind {
		found, exists = collection.get(key.String())
	}
	if exists {
		return found.madeFrom("index", key, value{name: key.name, members: []member{{value: found}}})
	}
	missing.name = derivedName("", collection) + "." + key.String()
	missing.failed = collection.failed || collection.kind != unknownKind && !collection.open && collection.declared == nil
	if inner, _ := attributeType(collection.declared, key.String()); inner != nil {
		missing.declared = inner
		if optional := callOf(inner, "optional"); optional != nil && len(optional.Args) == 2 && e.typeIn[optional] != nil {
			return asDefault(e.evaluate(optional.Args[1], scope{text: e.typeIn[optional]}), missing.name, inner)
		}
	}
	return missing
}

// callOf returns an expression as a call with arguments of one of some functions, or nil.
func callOf(x hclsyntax.Expression, names ...string) *hclsyntax.FunctionCallExpr {
	if call, ok := x.(*hclsyntax.FunctionCallExpr); ok && len(call.Args) > 0 && slices.Contains(names, call.Name) {
		return call
	}
	return nil
}

func withoutOptional(declared hclsyntax.Expression) hclsyntax.Expression {
	if optional := callOf(declared, "optional"); optional != nil {
		return optional.Args[0]
	}
	return declared
}

func elementType(declared hclsyntax.Expression) hclsyntax.Expression {
	if collection := callOf(withoutOptional(declared), "list", "set", "map"); collection != nil {
		return collection.Args[0]
	}
	return nil
}

// attributeType returns the type of an object's attribute. If it has none of that name, it returns those that it has.
func attributeType(declared hclsyntax.Expression, name string) (inner hclsyntax.Expression, names []string) {
	object := callOf(withoutOptional(declared), "object")
	if object == nil {
		return nil, nil
	}
	attributes, ok := object.Args[0].(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil, nil
	}
	for _, item := range attributes.Items {
		if keyOf(item) == name {
			return item.ValueExpr, nil
		}
		names = append(names, keyOf(item))
	}
	return nil, names
}

// keyOf returns a key that is a bare word or a plain string.
func keyOf(item hclsyntax.ObjectConsItem) string {
	if key, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); ok {
		if quoted, ok := key.Wrapped.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
			text, _ := quoted.Value(nil)
			return text.AsString()
		}
	}
	return hcl.ExprAsKeyword(item.KeyExpr)
}
