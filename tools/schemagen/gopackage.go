package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// goPackage holds the declarations of one package.
type goPackage struct {
	// apiVersion starts the names of its types in the table.
	apiVersion  string
	types       map[string]*goType
	constants   map[string][]string
	ownEncoding map[string]bool
}

type goType struct {
	pkg     *goPackage
	imports map[string]string
	spec    *ast.TypeSpec
	enum    bool
}

func (t *goType) isKind() bool {
	s, isStruct := t.spec.Type.(*ast.StructType)
	return isStruct && slices.ContainsFunc(s.Fields.List, func(f *ast.Field) bool {
		embedded, ok := f.Type.(*ast.SelectorExpr)
		return ok && embedded.Sel.Name == "TypeMeta"
	})
}

// moduleFiles reads packages from the folders of modules.
func moduleFiles(modules map[string]string) func(string) (map[string][]byte, error) {
	return func(importPath string) (map[string][]byte, error) {
		module := importPath
		for modules[module] == "" && module != "." {
			module = path.Dir(module)
		}
		names, err := filepath.Glob(filepath.Join(modules[module], strings.TrimPrefix(importPath, module), "*.go"))
		files := map[string][]byte{}
		for _, name := range names {
			files[name], err = os.ReadFile(name)
			if err != nil {
				break
			}
		}
		return files, err
	}
}

func (r *goReader) load(importPath string) *goPackage {
	if pkg := r.packages[importPath]; pkg != nil {
		return pkg
	}
	pkg := &goPackage{
		apiVersion: strings.TrimPrefix(importPath, "k8s.io/"),
		types:      map[string]*goType{}, constants: map[string][]string{}, ownEncoding: map[string]bool{},
	}
	r.packages[importPath] = pkg
	files, err := r.files(importPath)
	if err != nil || len(files) == 0 {
		r.err = cmp.Or(r.err, err, fmt.Errorf("no source has %s", importPath))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(filepath.Base(name), "generated") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, files[name], parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			r.err = cmp.Or(r.err, err)
			continue
		}
		pkg.read(file, path.Base(importPath))
	}
	if strings.Contains(importPath, "/legacyconfig/") {
		// These share the empty group with Kubernetes' own kinds.
		pkg.apiVersion = "legacy/v1"
	}
	return pkg
}

func (p *goPackage) read(file *ast.File, version string) {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath := strings.Trim(spec.Path.Value, `"`)
		if spec.Name != nil {
			imports[spec.Name.Name] = importPath
		} else {
			imports[path.Base(importPath)] = importPath
		}
	}
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Recv != nil && d.Name.Name == "UnmarshalJSON" {
				if pointer, ok := d.Recv.List[0].Type.(*ast.StarExpr); ok {
					p.ownEncoding[fmt.Sprint(pointer.X)] = true
				}
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.TypeSpec:
					p.types[s.Name.Name] = &goType{p, imports, s, strings.Contains(d.Doc.Text(), "+enum\n")}
				case *ast.ValueSpec:
					p.readConstant(s, version)
				}
			}
		}
	}
}

func (p *goPackage) readConstant(spec *ast.ValueSpec, version string) {
	if len(spec.Values) != 1 {
		return
	}
	of, value := spec.Type, spec.Values[0]
	if conversion, ok := value.(*ast.CallExpr); ok && len(conversion.Args) == 1 {
		of, value = conversion.Fun, conversion.Args[0]
	}
	literal, ok := value.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return
	}
	text, _ := strconv.Unquote(literal.Value)
	if spec.Names[0].Name == "GroupName" {
		p.apiVersion = path.Join(text, version)
	} else if name, ok := of.(*ast.Ident); ok {
		p.constants[name.Name] = append(p.constants[name.Name], text)
	}
}
