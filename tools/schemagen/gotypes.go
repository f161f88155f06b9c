package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// encodedAs gives the text form of Go types that decode themselves. Other such types take anything.
var encodedAs = map[string]string{
	"Quantity": "quantity", "QuantityValue": "quantity", "IntOrString": "intOrString",
	"Duration": "duration", "Time": "time", "MicroTime": "time", "IPNet": "string(format=cidr)",
}

var basicTypes = map[string]string{
	"string": "string", "bool": "bool", "float32": "number", "float64": "number", "any": "any",
	"int": "int", "int32": "int32", "int64": "int", "uint": "uint",
	"uint8": "uint8", "uint16": "uint16", "uint32": "uint32", "uint64": "uint",
}

// goReader turns the declarations of Go packages into shapes.
type goReader struct {
	table *table
	// files returns the Go files of a package, by name.
	files func(importPath string) (map[string][]byte, error)
	// tag is the key of the struct tags that name the fields.
	tag      string
	packages map[string]*goPackage
	err      error
}

// addKinds adds the structs of a package that have a kind, unless a CRD describes them.
func (r *goReader) addKinds(path string) {
	pkg := r.load(path)
	for _, name := range slices.Sorted(maps.Keys(pkg.types)) {
		full := pkg.apiVersion + "." + name
		if !pkg.types[name].isKind() || strings.HasSuffix(name, "List") || strings.HasSuffix(name, "Options") || r.table.kinds[full] {
			continue
		}
		r.declared(pkg, name)
		r.table.kinds[full] = true
		if status := r.table.types[full].fields["status"]; status != nil {
			status.shape = named("any")
		}
	}
}

// declared returns the shape of a named type. A struct gets a line of the table.
func (r *goReader) declared(pkg *goPackage, name string) *shape {
	decl := pkg.types[name]
	if pkg.ownEncoding[name] || name == "QuantityValue" {
		return named(cmp.Or(encodedAs[name], "any"))
	}
	if decl == nil {
		r.err = cmp.Or(r.err, fmt.Errorf("%s has no type %s", pkg.apiVersion, name))
		return named("any")
	}
	if _, isStruct := decl.spec.Type.(*ast.StructType); !isStruct {
		s := r.expression(decl, decl.spec.Type)
		if decl.enum && len(pkg.constants[name]) > 0 {
			// The empty string stands for the default.
			s.limit("enum", slices.Compact(slices.Sorted(slices.Values(append(pkg.constants[name], ""))))...)
		}
		return s
	}
	full := pkg.apiVersion + "." + name
	if r.table.types[full] == nil {
		r.table.types[full] = newStruct()
		r.addFields(r.table.types[full], decl, decl.spec.Type.(*ast.StructType))
	}
	return named(full)
}

func (r *goReader) addFields(s *shape, decl *goType, declared *ast.StructType) {
	for _, f := range declared.Fields.List {
		var name string
		if f.Tag != nil {
			name, _, _ = strings.Cut(reflect.StructTag(strings.Trim(f.Tag.Value, "`")).Get(r.tag), ",")
		}
		switch {
		case name == "-" || len(f.Names) > 0 && !f.Names[0].IsExported():
		case name == "" && len(f.Names) == 0:
			if embedded := r.table.types[r.expression(decl, f.Type).name]; embedded != nil {
				for key, m := range embedded.fields {
					s.fields[key] = &member{shape: m.shape}
				}
			}
		case name == "" && r.tag == "yaml":
			// SiteConfig's generator keeps its own results in such fields.
		case name == "":
			s.fields[f.Names[0].Name] = &member{shape: r.expression(decl, f.Type)}
		default:
			s.fields[name] = &member{shape: r.expression(decl, f.Type)}
		}
	}
}

func (r *goReader) expression(in *goType, expr ast.Expr) *shape {
	switch e := expr.(type) {
	case *ast.StarExpr:
		return r.expression(in, e.X)
	case *ast.ArrayType:
		if elem, ok := e.Elt.(*ast.Ident); ok && elem.Name == "byte" {
			return named("base64")
		}
		return &shape{bracket: "[", elem: r.expression(in, e.Elt)}
	case *ast.MapType:
		return &shape{bracket: "map[", elem: r.expression(in, e.Value)}
	case *ast.SelectorExpr:
		path := in.imports[e.X.(*ast.Ident).Name]
		if path == "time" {
			return named("int")
		}
		return r.declared(r.load(path), e.Sel.Name)
	case *ast.Ident:
		if basic, ok := basicTypes[e.Name]; ok {
			return named(basic)
		}
		return r.declared(in.pkg, e.Name)
	}
	return named("any")
}
