package schema

import (
	_ "embed"
	"strings"
	"sync"
)

// types has a line for each named type: its name, a tab, and its text form. The
// lines are sorted, so one is found by bisection and nothing else is read.
//
//go:embed types.txt
var types string

// installTypes is a table of the same form for the files of an install, with the releases of each field.
// Its apiVersions are "installer" for what openshift-install decodes, and "hub" for what goes to a hub cluster.
//
//go:embed install.txt
var installTypes string

// parsed holds the types that were looked up, by name.
var parsed sync.Map

// Lookup returns the type of a kind, or nil if the table lacks it. The
// apiVersion of OpenShift 3's config files is given as "legacy/v1".
func Lookup(apiVersion, kind string) *Type {
	if t := find(apiVersion + "." + kind).resolve(); t != nil && t.Key("kind") != nil {
		return t
	}
	return nil
}

func mustFind(name string) *Type {
	t := find(name)
	if t == nil {
		panic("the table of types lacks " + name)
	}
	return t
}

func find(name string) *Type {
	if t, found := parsed.Load(name); found {
		return t.(*Type)
	}
	text, found := lineOf(types, name)
	if !found {
		text, found = lineOf(installTypes, name)
	}
	if !found {
		return nil
	}
	t, _ := parsed.LoadOrStore(name, mustParse(text))
	return t.(*Type)
}

func lineOf(table, name string) (text string, found bool) {
	for rest := table; rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		line, after, _ := strings.Cut(rest[start:], "\n")
		key, text, _ := strings.Cut(line, "\t")
		switch {
		case key == name:
			return text, true
		case key < name:
			rest = after
		default:
			rest = rest[:start]
		}
	}
	return "", false
}
