package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

func (m *machine) evaluate(expression ast.Expr, in *scope) value {
	switch e := expression.(type) {
	case *ast.BasicLit:
		return literal(e)
	case *ast.Ident:
		if holder := in.holder(e.Name); holder != nil {
			return holder.variables[e.Name]
		}
		if e.Name == "true" || e.Name == "false" {
			return e.Name == "true"
		}
		return m.global(in.file.pkg, e.Name)
	case *ast.ParenExpr:
		return m.evaluate(e.X, in)
	case *ast.StarExpr:
		return m.evaluate(e.X, in)
	case *ast.UnaryExpr:
		v := m.evaluate(e.X, in)
		if holds, known := v.(bool); known && e.Op == token.NOT {
			return !holds
		}
		return v
	case *ast.BinaryExpr:
		return operate(e.Op, m.evaluate(e.X, in), m.evaluate(e.Y, in))
	case *ast.FuncLit:
		return &function{e.Type, e.Body, in}
	case *ast.CompositeLit:
		return m.composite(e, in)
	case *ast.SelectorExpr:
		return m.selected(e, in)
	case *ast.CallExpr:
		return m.called(e, in)
	}
	return nil
}

func literal(e *ast.BasicLit) value {
	if number, err := strconv.Atoi(e.Value); err == nil {
		return number
	}
	if text, err := strconv.Unquote(e.Value); err == nil {
		return text
	}
	return nil
}

func operate(operator token.Token, a, b value) value {
	switch operator {
	case token.EQL:
		return equal(a, b)
	case token.NEQ:
		return equal(equal(a, b), false)
	case token.LAND, token.LOR:
		decisive := operator == token.LOR
		if a == decisive || b == decisive {
			return decisive
		}
		if a == !decisive && b == !decisive {
			return !decisive
		}
	case token.ADD:
		left, isText := a.(string)
		if right, both := b.(string); isText && both {
			return left + right
		}
	}
	return nil
}

// equal returns true, false, or nil if that is not known.
func equal(a, b value) value {
	if both[string](a, b) || both[bool](a, b) || both[symbol](a, b) {
		return a == b
	}
	return nil
}

func both[T any](a, b value) bool {
	_, first := a.(T)
	_, second := b.(T)
	return first && second
}

func (m *machine) composite(e *ast.CompositeLit, in *scope) value {
	if _, isList := e.Type.(*ast.ArrayType); isList {
		return m.evaluateAll(e.Elts, in)
	}
	o := &object{fields: map[string]value{}}
	for _, element := range e.Elts {
		if pair, isPair := element.(*ast.KeyValueExpr); isPair {
			o.fields[types.ExprString(pair.Key)] = m.evaluate(pair.Value, in)
		}
	}
	switch types.ExprString(e.Type) {
	case "pflag.FlagSet":
		return &flagSet{}
	case "cobra.Command":
		o.flags, o.inherited = &flagSet{}, &flagSet{}
		m.commands = append(m.commands, o)
	}
	return o
}

func (m *machine) evaluateAll(expressions []ast.Expr, in *scope) []value {
	values := make([]value, len(expressions))
	for i, expression := range expressions {
		values[i] = m.evaluate(expression, in)
	}
	return values
}

// packageOf reports whether an expression is the name of an import. The package is nil if it is not read.
func (m *machine) packageOf(e ast.Expr, in *scope) (p *pkg, isImport bool) {
	name, isName := e.(*ast.Ident)
	if !isName || in.holder(name.Name) != nil || in.file.imports[name.Name] == "" {
		return nil, false
	}
	return m.source.imported(in.file.imports[name.Name]), true
}

func (m *machine) selected(e *ast.SelectorExpr, in *scope) value {
	p, isImport := m.packageOf(e.X, in)
	switch {
	case e.Sel.Name == "NoArgs":
		return operands{0, 0}
	case p != nil:
		return m.global(p, e.Sel.Name)
	case isImport:
		return symbol(types.ExprString(e))
	}
	if o, isObject := m.evaluate(e.X, in).(*object); isObject {
		return o.fields[e.Sel.Name]
	}
	return nil
}

func (m *machine) called(e *ast.CallExpr, in *scope) value {
	args := m.evaluateAll(e.Args, in)
	if e.Ellipsis.IsValid() {
		spread, _ := args[len(args)-1].([]value)
		args = append(args[:len(args)-1], spread...)
	}
	selector, isSelector := e.Fun.(*ast.SelectorExpr)
	if isSelector {
		if _, isImport := m.packageOf(selector.X, in); !isImport {
			return m.method(m.evaluate(selector.X, in), selector.Sel.Name, args, in)
		}
	}
	name := types.ExprString(e.Fun)
	if result, found := builtin(name[strings.LastIndexByte(name, '.')+1:], args); found {
		return result
	}
	if fn, isFunction := m.evaluate(e.Fun, in).(*function); isFunction && buildsCommands(fn) {
		return m.call(fn, args)
	}
	return nil
}

// builtin stands in for the functions whose results matter, and that are not followed.
func builtin(name string, args []value) (result value, found bool) {
	switch name {
	case "append":
		list, _ := args[0].([]value)
		return slices.Concat(list, args[1:]), true
	case "IsRemote":
		return false, true
	case "NewFlagSet":
		return &flagSet{}, true
	case "NormalizedName", "string", "Sprintf":
		return args[0], true
	case "Replace":
		if both[string](args[0], args[1]) && both[string](args[1], args[2]) {
			return strings.Replace(args[0].(string), args[1].(string), args[2].(string), 1), true
		}
	}
	return operandsOf(name, args)
}

// buildsCommands reports whether a function takes or returns a command or a set of flags.
func buildsCommands(fn *function) bool {
	signature := types.ExprString(fn.signature)
	return signature == "func()" || strings.Contains(signature, "cobra.Command") || strings.Contains(signature, ".FlagSet")
}

func (m *machine) method(receiver value, name string, args []value, in *scope) value {
	switch receiver := receiver.(type) {
	case *flagSet:
		return m.onFlagSet(receiver, name, args)
	case *object:
		if receiver.flags != nil {
			return receiver.onCommand(name, args)
		}
	}
	isFlagSet := func(v value) bool { return both[*flagSet](v, v) }
	if !slices.ContainsFunc(args, isFlagSet) {
		return nil
	}
	// Types are not followed, so each method of that name in reach gets the flags.
	methods := slices.Clone(in.file.pkg.methods[name])
	for _, importPath := range in.file.paths {
		if p := m.source.imported(importPath); p != nil {
			methods = append(methods, p.methods[name]...)
		}
	}
	for _, fn := range methods {
		m.call(fn, args)
	}
	return nil
}
