package schema

import (
	_ "embed"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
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

// tuningTypes is another, for the versions of PerformanceProfile and Tuned.
//
//go:embed tuning.txt
var tuningTypes string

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
	text, found := table.Bisect(types, name)
	if !found {
		text, found = table.Bisect(installTypes, name)
	}
	if !found {
		text, found = table.Bisect(tuningTypes, name)
	}
	if !found {
		return nil
	}
	t, _ := parsed.LoadOrStore(name, mustParse(text))
	return t.(*Type)
}
