package main

import (
	"go/ast"
	"go/types"
	"log"
	"path"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

const (
	// oldCRI is the section for the CRI plugin as config versions 1 and 2 have it.
	oldCRI = "cri"
	// runcOptions is the section for the options of a runtime of runc's type.
	runcOptions = "runc"
)

func containerdTables(c clone.Clone) (keys, plugins string) {
	const repository = "containerd/containerd"
	releases := releasesIn(c, `v(\d)\.(\d+)\.\d+`, 104)
	top := newKeyTable("containerd", releases)
	sections := newKeyTable("containerd", releases)
	for _, r := range releases {
		for _, revision := range r.revisions {
			source := newGoSource(c, revision, `github\.com/containerd/containerd(/v2)?`)
			config, found := source.typeIn("Config", "cmd/containerd/server/config", "services/server/config")
			if !found {
				log.Fatalf("%s of %s has no Config", revision, repository)
			}
			describer{"toml", func(section, key, kind string) { top.add(r.version, section, key, kind) }}.fields("", config)
			describePlugins(sections, r.version, source)
		}
	}
	const subject = "The keys of each plugin, with / for the dots in its name.\n# " +
		oldCRI + " is the CRI plugin in config version 2, and " + runcOptions + " the options of runc."
	return top.text("The keys of config.toml.", repository), sections.text(subject, repository)
}

func describePlugins(table *keyTable, v version, source *goSource) {
	versioned := describer{"toml", func(section, key, kind string) { table.add(v, section, key, kind) }}
	always := describer{"toml", table.addAlways}
	for name, config := range registrations(source) {
		section := strings.ReplaceAll(name, ".", "/")
		table.add(v, "", section, "map")
		versioned.fields(section, config)
		// containerd 2 hands the old section's keys on to the plugins that took its place.
		if name == "io.containerd.grpc.v1.cri" || name == "io.containerd.cri.v1.runtime" {
			always.fields(oldCRI, config)
		}
	}
	options, _ := source.typeIn("Options", "api/types/runc/options", "runtime/v2/runc/options")
	always.fields(runcOptions, options)
}

// registrations returns the type of each plugin's settings, by its full name.
func registrations(source *goSource) map[string]expression {
	found := map[string]expression{}
	files := source.clone.Git("grep", "-l", "-F", "plugin.Registration{", source.revision, "--",
		"*.go", ":!*_test.go", ":!vendor/golang.org", ":!vendor/k8s.io", ":!vendor/google.golang.org")
	for line := range strings.FieldsSeq(files) {
		_, name, _ := strings.Cut(line, ":")
		p := source.folder(path.Dir(name))
		for _, file := range p.files {
			for n := range ast.Preorder(file) {
				literal, isLiteral := n.(*ast.CompositeLit)
				if !isLiteral || literal.Type == nil || types.ExprString(literal.Type) != "plugin.Registration" {
					continue
				}
				here := expression{literal, file, p}
				kind, id := here.field("Type").word(), here.field("ID").word()
				if kind != "" && id != "" {
					found[kind+"."+id] = here.field("Config").staticType()
				}
			}
		}
	}
	return found
}

// field returns the value that a struct's literal gives a field.
func (e expression) field(name string) expression {
	for _, element := range e.Expr.(*ast.CompositeLit).Elts {
		pair, isPair := element.(*ast.KeyValueExpr)
		if isPair && types.ExprString(pair.Key) == name {
			return e.part(pair.Value)
		}
	}
	return expression{}
}

// staticType returns the type of a literal, a call, or a variable that its file assigns one of those.
func (e expression) staticType() expression {
	switch value := e.Expr.(type) {
	case *ast.UnaryExpr:
		return e.part(value.X).staticType()
	case *ast.CompositeLit:
		return e.part(value.Type)
	case *ast.CallExpr:
		in, name := e.part(value.Fun).name()
		return in.results[name]
	case *ast.Ident:
		return e.assigned(value.Name).staticType()
	}
	return expression{}
}
