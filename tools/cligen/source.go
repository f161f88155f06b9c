package main

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

// files returns the Go files of the program's folders at a revision.
func (p program) files(revision string) (map[string]string, error) {
	all := p.clone.Git("ls-tree", "-r", "-d", "--name-only", revision)
	folders := []string{p.main}
	for folder := range strings.FieldsSeq(all) {
		isWanted := func(end string) bool {
			return folder == end || strings.Contains(end, "/") && strings.HasSuffix(folder, "/"+end)
		}
		if slices.ContainsFunc(p.folders, isWanted) {
			folders = append(folders, folder)
		}
	}
	archive, err := p.clone.Archive(revision, folders...)
	files := map[string]string{}
	for name, data := range archive {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files[name] = string(data)
		}
	}
	return files, err
}

// source parses the packages of one revision, as they are built for Linux on amd64.
type source struct {
	files    map[string]string
	folders  map[string][]string
	packages map[string]*pkg
	err      error
}

// pkg is a package, with the values that its variables have so far.
type pkg struct {
	files       []*file
	declared    map[string]declaration
	values      map[string]value
	methods     map[string][]*function
	inits       []*function
	initialised bool
}

type file struct {
	pkg *pkg
	// imports has each import's path by its name, and paths has them all in order.
	imports map[string]string
	paths   []string
}

// declaration is that of a variable or a constant. One of a run of iota has no expression.
type declaration struct {
	file       *file
	expression ast.Expr
}

func newSource(files map[string]string) *source {
	s := &source{files: files, folders: map[string][]string{}, packages: map[string]*pkg{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		s.folders[path.Dir(name)] = append(s.folders[path.Dir(name)], name)
	}
	return s
}

// imported returns the package that an import path names, or nil if it is not among the files.
func (s *source) imported(importPath string) *pkg {
	if s.folders["vendor/"+importPath] != nil {
		return s.load("vendor/" + importPath)
	}
	for _, module := range []string{"/podman/", "/libpod/", "/docker/cli/"} {
		_, folder, found := strings.Cut(importPath, module)
		if major, rest, _ := strings.Cut(folder, "/"); len(major) == 2 && major[0] == 'v' {
			folder = rest
		}
		if found && s.folders[folder] != nil {
			return s.load(folder)
		}
	}
	return nil
}

func (s *source) load(folder string) *pkg {
	if p := s.packages[folder]; p != nil {
		return p
	}
	p := &pkg{declared: map[string]declaration{}, values: map[string]value{}, methods: map[string][]*function{}}
	s.packages[folder] = p
	linux := build.Default
	linux.GOOS, linux.GOARCH, linux.CgoEnabled = "linux", "amd64", true
	linux.OpenFile = func(name string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(s.files[name])), nil }
	for _, name := range s.folders[folder] {
		isBuilt, err := linux.MatchFile(folder, path.Base(name))
		if isBuilt {
			var parsed *ast.File
			parsed, err = parser.ParseFile(token.NewFileSet(), name, s.files[name], parser.SkipObjectResolution)
			p.add(parsed)
		}
		s.err = cmp.Or(s.err, err)
	}
	return p
}

func (p *pkg) add(parsed *ast.File) {
	f := &file{pkg: p, imports: map[string]string{}}
	p.files = append(p.files, f)
	for _, spec := range parsed.Imports {
		importPath := strings.Trim(spec.Path.Value, `"`)
		name := strings.TrimSuffix(path.Base(importPath), "-go")
		if spec.Name != nil {
			name = spec.Name.Name
		}
		f.imports[name], f.paths = importPath, append(f.paths, importPath)
	}
	for _, decl := range parsed.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			p.addFunction(decl, f)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, isValue := spec.(*ast.ValueSpec); isValue {
					p.addValues(spec, f)
				}
			}
		}
	}
}

func (p *pkg) addFunction(decl *ast.FuncDecl, f *file) {
	fn := &function{signature: decl.Type, body: decl.Body, outer: &scope{file: f}}
	switch name := decl.Name.Name; {
	case decl.Recv != nil:
		p.methods[name] = append(p.methods[name], fn)
	case name == "init":
		p.inits = append(p.inits, fn)
	default:
		p.values[name] = fn
	}
}

func (p *pkg) addValues(spec *ast.ValueSpec, f *file) {
	for i, name := range spec.Names {
		d := declaration{file: f}
		if i < len(spec.Values) {
			d.expression = spec.Values[i]
		}
		p.declared[name.Name] = d
	}
}
