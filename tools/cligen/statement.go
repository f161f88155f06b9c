package main

import (
	"go/ast"
	"go/token"
)

// machine follows Go code as far as it builds commands. Where a condition is not known it takes both
// branches, so a table may have an option too many, and never lacks one for that reason.
type machine struct {
	source *source
	// commands are all that were made.
	commands []*object
	depth    int
}

// value is a string, a bool, an int, a symbol, a []value, an *object, a *function, a *flagSet or an *option.
// Nil is a value that is not known.
type value any

// symbol is a name from a package that is not read. Two are equal if they are spelt alike.
type symbol string

type function struct {
	signature *ast.FuncType
	body      *ast.BlockStmt
	outer     *scope
}

type scope struct {
	file      *file
	outer     *scope
	variables map[string]value
	// results are those of the call that the scope is in.
	results *[]value
}

func (s *scope) inner() *scope {
	return &scope{file: s.file, outer: s, variables: map[string]value{}, results: s.results}
}

// holder returns the scope that has a local variable, or nil.
func (s *scope) holder(name string) *scope {
	for ; s != nil; s = s.outer {
		if _, found := s.variables[name]; found {
			return s
		}
	}
	return nil
}

// initialise runs the init functions of a package, after those of its imports.
func (m *machine) initialise(p *pkg) {
	if p == nil || p.initialised {
		return
	}
	p.initialised = true
	for _, f := range p.files {
		for _, importPath := range f.paths {
			m.initialise(m.source.imported(importPath))
		}
	}
	for _, fn := range p.inits {
		m.call(fn, nil)
	}
}

// global returns the value of a package's variable, constant or function.
func (m *machine) global(p *pkg, name string) value {
	v, known := p.values[name]
	if d := p.declared[name]; !known && d.expression != nil {
		p.values[name] = nil
		v = m.evaluate(d.expression, &scope{file: d.file})
		p.values[name] = v
	}
	return v
}

const deepest = 12

// call returns the first result of a function.
func (m *machine) call(fn *function, args []value) value {
	if m.depth == deepest || fn.body == nil {
		return nil
	}
	m.depth++
	defer func() { m.depth-- }()
	in := fn.outer.inner()
	in.results = new([]value)
	for _, field := range fn.signature.Params.List {
		_, isVariadic := field.Type.(*ast.Ellipsis)
		for _, name := range field.Names {
			in.variables[name.Name] = nil
			if isVariadic {
				in.variables[name.Name] = args
			} else if len(args) > 0 {
				in.variables[name.Name], args = args[0], args[1:]
			}
		}
	}
	m.block(fn.body.List, in)
	var result value
	for _, returned := range *in.results {
		if returned != nil {
			result = returned
		}
	}
	return result
}

// block runs statements, and reports whether they surely return.
func (m *machine) block(statements []ast.Stmt, outer *scope) bool {
	in := outer.inner()
	for _, statement := range statements {
		if m.run(statement, in) {
			return true
		}
	}
	return false
}

func (m *machine) run(statement ast.Stmt, in *scope) (returns bool) {
	switch s := statement.(type) {
	case *ast.ExprStmt:
		m.evaluate(s.X, in)
	case *ast.AssignStmt:
		m.assignAll(s.Lhs, s.Rhs, s.Tok == token.DEFINE, in)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if spec, isValue := spec.(*ast.ValueSpec); isValue {
				var names []ast.Expr
				for _, name := range spec.Names {
					names = append(names, name)
				}
				m.assignAll(names, spec.Values, true, in)
			}
		}
	case *ast.BlockStmt:
		return m.block(s.List, in)
	case *ast.IfStmt:
		return m.branch(s, in.inner())
	case *ast.SwitchStmt:
		return m.choose(s, in.inner())
	case *ast.RangeStmt:
		items, _ := m.evaluate(s.X, in).([]value)
		for _, item := range items {
			each := in.inner()
			m.assign(s.Value, item, true, each)
			m.block(s.Body.List, each)
		}
	case *ast.ReturnStmt:
		if len(s.Results) > 0 {
			*in.results = append(*in.results, m.evaluate(s.Results[0], in))
		}
		return true
	}
	return false
}

func (m *machine) branch(s *ast.IfStmt, in *scope) (returns bool) {
	m.run(s.Init, in)
	holds, known := m.evaluate(s.Cond, in).(bool)
	switch {
	case !known:
		first, second := m.run(s.Body, in), m.run(s.Else, in)
		return first && second
	case holds:
		return m.run(s.Body, in)
	}
	return m.run(s.Else, in)
}

func (m *machine) choose(s *ast.SwitchStmt, in *scope) (returns bool) {
	m.run(s.Init, in)
	tag := value(true)
	if s.Tag != nil {
		tag = m.evaluate(s.Tag, in)
	}
	var otherwise []ast.Stmt
	isSure := true
	for _, statement := range s.Body.List {
		clause := statement.(*ast.CaseClause)
		if clause.List == nil {
			otherwise = clause.Body
		}
		for _, choice := range clause.List {
			switch equal(tag, m.evaluate(choice, in)) {
			case true:
				return m.block(clause.Body, in) && isSure
			case nil:
				isSure = false
				m.block(clause.Body, in)
			}
		}
	}
	return m.block(otherwise, in) && isSure
}

func (m *machine) assignAll(left, right []ast.Expr, defines bool, in *scope) {
	values := make([]value, len(left))
	for i, expression := range right {
		values[i] = m.evaluate(expression, in)
	}
	for i, place := range left {
		m.assign(place, values[i], defines, in)
	}
}

func (m *machine) assign(place ast.Expr, v value, defines bool, in *scope) {
	switch place := place.(type) {
	case *ast.Ident:
		switch holder := in.holder(place.Name); {
		case defines:
			in.variables[place.Name] = v
		case holder != nil:
			holder.variables[place.Name] = v
		default:
			in.file.pkg.values[place.Name] = v
		}
	case *ast.SelectorExpr:
		if p, _ := m.packageOf(place.X, in); p != nil {
			p.values[place.Sel.Name] = v
		}
		switch owner := m.evaluate(place.X, in).(type) {
		case *object:
			owner.fields[place.Sel.Name] = v
		case *option:
			if place.Sel.Name == "NoOptDefVal" {
				owner.standsAlone(v)
			}
		}
	}
}
