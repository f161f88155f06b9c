package main

import (
	"go/ast"
	"go/types"
	"reflect"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// describer turns a Go type into the keys that its decoder takes.
type describer struct {
	// tag is "toml" or "json".
	tag string
	add func(section, key, kind string)
}

// kinds are the types of a key table for Go's own types, and for those that decode themselves.
var kinds = map[string]string{
	"string": "string", "bool": "bool", "float32": "number", "float64": "number",
	"int": "int", "int32": "int", "int64": "int", "uint": "int", "uint16": "int", "uint32": "int", "uint64": "int",
	"net.IP": "address", "netip.Addr": "address", "opts.MemBytes": "size",
	"time.Duration": "any", "tomlext.Duration": "any", "duration": "any", "opts.PoolsOpt": "list",
	"BuilderGCRule": "any", "BuilderGCFilter": "any",
}

// underlying follows pointers and names to a struct, a map or a list. For any other type it returns its kind.
func underlying(t expression) (composite expression, kind string) {
	switch e := t.Expr.(type) {
	case *ast.StructType, *ast.MapType, *ast.ArrayType:
		return t, ""
	case *ast.StarExpr:
		return underlying(t.part(e.X))
	case *ast.Ident, *ast.SelectorExpr:
		if known := kinds[types.ExprString(e)]; known != "" {
			return expression{}, known
		}
		in, name := t.name()
		return underlying(in.types[name])
	}
	return expression{}, "any"
}

// fields describes each key of a struct.
func (d describer) fields(section string, t expression) {
	t, _ = underlying(t)
	structure, isStruct := t.Expr.(*ast.StructType)
	if !isStruct {
		return
	}
	for _, field := range structure.Fields.List {
		key := d.tagged(field)
		switch {
		case key == "-":
		case key != "":
			d.key(section, key, t.part(field.Type))
		case len(field.Names) == 0:
			d.fields(section, t.part(field.Type))
		case field.Names[0].IsExported() && !strings.HasPrefix(field.Names[0].Name, "XXX_"):
			d.key(section, field.Names[0].Name, t.part(field.Type))
		}
	}
}

func (d describer) tagged(field *ast.Field) string {
	if field.Tag == nil {
		return ""
	}
	key, _, _ := strings.Cut(reflect.StructTag(clone.Must(strconv.Unquote(field.Tag.Value))).Get(d.tag), ",")
	return key
}

func (d describer) key(section, key string, t expression) {
	inner := strings.TrimPrefix(section+"."+key, ".")
	t, kind := underlying(t)
	switch e := t.Expr.(type) {
	case *ast.StructType:
		kind = "map"
		d.fields(inner, t)
	case *ast.MapType:
		kind = "map"
		d.key(inner, "*", t.part(e.Value))
	case *ast.ArrayType:
		item, itemKind := underlying(t.part(e.Elt))
		kind = "list"
		if itemKind == "string" || itemKind == "address" {
			kind = "strings"
		}
		d.fields(inner+"[]", item)
	}
	d.add(section, key, kind)
}
