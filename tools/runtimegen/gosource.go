package main

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// goSource is the Go code of one revision, as it is built for Linux. It is only parsed, so no dependency is needed.
type goSource struct {
	clone    clone.Clone
	revision string
	// module matches the start of the repository's own import paths.
	module   *regexp.Regexp
	packages map[string]*goPackage
}

type goPackage struct {
	source *goSource
	files  []*ast.File
	// types, values and results hold each declared type, constant or variable, and each function's first result.
	types, values, results map[string]expression
}

// expression is a piece of code with the file that gives its names a meaning.
type expression struct {
	ast.Expr
	file *ast.File
	in   *goPackage
}

func (e expression) part(inner ast.Expr) expression { return expression{inner, e.file, e.in} }

func newGoSource(c clone.Clone, revision, module string) *goSource {
	return &goSource{c, revision, regexp.MustCompile("^" + module + "/"), map[string]*goPackage{}}
}

// parsed holds each file by its object, since most are the same in many revisions. It is nil if Linux leaves it out.
var parsed = map[string]*ast.File{}

func (s *goSource) parse(name, object string) *ast.File {
	if file, found := parsed[object]; found {
		return file
	}
	text := s.clone.Git("cat-file", "blob", object)
	linux := build.Context{GOOS: "linux", GOARCH: "amd64", Compiler: "gc", CgoEnabled: true, ReleaseTags: build.Default.ReleaseTags}
	linux.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	parsed[object] = nil
	if clone.Must(linux.MatchFile("", name)) {
		parsed[object] = clone.Must(parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution))
	}
	return parsed[object]
}

// folder returns the package in a folder, which is empty if there is none.
func (s *goSource) folder(name string) *goPackage {
	if p := s.packages[name]; p != nil {
		return p
	}
	p := &goPackage{source: s, types: map[string]expression{}, values: map[string]expression{}, results: map[string]expression{}}
	s.packages[name] = p
	objects := objectsIn(s.clone, s.revision, name)
	for _, base := range slices.Sorted(maps.Keys(objects)) {
		if !strings.HasSuffix(base, ".go") || strings.HasSuffix(base, "_test.go") {
			continue
		}
		if file := s.parse(base, objects[base]); file != nil {
			p.add(file)
		}
	}
	return p
}

// typeIn returns a type from the first of the folders that declares it.
func (s *goSource) typeIn(name string, folders ...string) (expression, bool) {
	for _, folder := range folders {
		if declared, found := s.folder(folder).types[name]; found {
			return declared, true
		}
	}
	return expression{}, false
}

func (p *goPackage) add(file *ast.File) {
	p.files = append(p.files, file)
	here := expression{file: file, in: p}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil && n.Type.Results != nil {
				p.results[n.Name.Name] = here.part(n.Type.Results.List[0].Type)
			}
			return false
		case *ast.TypeSpec:
			p.types[n.Name.Name] = here.part(n.Type)
		case *ast.ValueSpec:
			for i, value := range n.Values {
				p.values[n.Names[i].Name] = here.part(value)
			}
		}
		return true
	})
}

var majorSuffix = regexp.MustCompile(`/v\d+$`)

// name returns the package and the name that an identifier or a selector refers to.
func (e expression) name() (*goPackage, string) {
	if ident, isLocal := e.Expr.(*ast.Ident); isLocal {
		return e.in, ident.Name
	}
	selector, isSelector := e.Expr.(*ast.SelectorExpr)
	if !isSelector {
		return &goPackage{}, ""
	}
	qualifier, _ := selector.X.(*ast.Ident)
	for _, imported := range e.file.Imports {
		full := clone.Must(strconv.Unquote(imported.Path.Value))
		names := []string{path.Base(full), strings.TrimPrefix(path.Base(majorSuffix.ReplaceAllString(full, "")), "go-")}
		if imported.Name != nil {
			names = []string{imported.Name.Name}
		}
		if qualifier != nil && slices.Contains(names, qualifier.Name) {
			return e.in.source.imported(full), selector.Sel.Name
		}
	}
	return &goPackage{}, ""
}

func (s *goSource) imported(importPath string) *goPackage {
	if s.module.MatchString(importPath) {
		return s.folder(s.module.ReplaceAllString(importPath, ""))
	}
	return s.folder("vendor/" + importPath)
}

// words returns the strings that a constant, a list or a call of append stands for.
func (e expression) words() []string {
	var parts []ast.Expr
	switch value := e.Expr.(type) {
	case nil:
	case *ast.BasicLit:
		if value.Kind == token.STRING {
			return []string{clone.Must(strconv.Unquote(value.Value))}
		}
	case *ast.CompositeLit:
		parts = value.Elts
	case *ast.KeyValueExpr:
		parts = []ast.Expr{value.Key}
	case *ast.CallExpr:
		parts = value.Args
	case *ast.BinaryExpr:
		return []string{e.part(value.X).word() + e.part(value.Y).word()}
	default:
		in, name := e.name()
		return in.values[name].words()
	}
	var all []string
	for _, part := range parts {
		all = append(all, e.part(part).words()...)
	}
	return all
}

// word is words for one string.
func (e expression) word() string { return strings.Join(e.words(), "") }

// assigned returns the first value that the expression's file gives a variable.
func (e expression) assigned(variable string) expression {
	for n := range ast.Preorder(e.file) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if types.ExprString(n.Lhs[0]) == variable {
				return e.part(n.Rhs[0])
			}
		case *ast.ValueSpec:
			if n.Names[0].Name == variable && len(n.Values) > 0 {
				return e.part(n.Values[0])
			}
		}
	}
	return expression{}
}
