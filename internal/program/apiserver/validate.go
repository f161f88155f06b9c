// Package apiserver knows what the API server refuses in an object, beyond what a schema can say.
package apiserver

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The codes say what a fault is about.
const (
	Name     fault.Code = "name"
	Label    fault.Code = "label"
	Selector fault.Code = "selector"
	Workload fault.Code = "workload"
	Service  fault.Code = "service"
	Data     fault.Code = "data"
	RBAC     fault.Code = "rbac"
	CRD      fault.Code = "crd"
	Policy   fault.Code = "policy"
)

// IsOmission reports whether a fault lies in what the object leaves out, which a patch or an overlay may supply.
func IsOmission(f fault.Fault) bool { return f.Field.Value == nil }

// Object is what Validate needs to know of an object.
type Object struct {
	APIVersion, Kind string
	Root             *source.Node
	// Partial is set for a patch, of which only the metadata is judged.
	Partial bool
}

// Validate returns what the API server would refuse on creating the object,
// leaving out what the kind's schema says. Values of the wrong type pass.
func Validate(o Object) []fault.Fault {
	v := &validator{Object: o}
	root := field{Node: o.Root, key: o.Root.Get("kind")}
	v.metadata(root.get("metadata"))
	if o.Partial {
		return v.faults
	}
	switch discovery.Group(o.APIVersion) {
	case "":
		v.core(root)
	case "apps", "extensions", "batch":
		v.controller(root.get("spec"))
	case rbacGroup:
		v.rbac(root)
	case "apiextensions.k8s.io":
		v.crd(root)
	case "networking.k8s.io", "policy", "scheduling.k8s.io":
		v.policy(root)
	}
	return v.faults
}

type validator struct {
	Object
	// code is given to the faults that are found next.
	code   fault.Code
	faults []fault.Fault
	// patterns are those that have parsed.
	patterns map[string]bool
}

// refuse records that the field, whose path starts the message, is at fault.
func (v *validator) refuse(f field, reason, hint string) {
	if f.empty() {
		v.lack(f, reason, hint)
	} else {
		v.add(f, source.Field{Value: f.Node}, reason, hint)
	}
}

// lack is refuse for a field that is missing, or is at fault only for want of another.
func (v *validator) lack(f field, reason, hint string) { v.add(f, source.Field{}, reason, hint) }

func (v *validator) add(f field, entry source.Field, reason, hint string) {
	if f.unknown() {
		return
	}
	v.faults = append(v.faults, fault.Fault{
		Code:    v.code,
		At:      f.at(),
		Field:   entry,
		Outcome: fault.Fails,
		Message: f.path() + " " + reason,
		Hint:    hint,
	})
}

// require refuses a field that is absent or empty, and reports whether it is there.
func (v *validator) require(f field, hint string) bool {
	if f.empty() && f.inMap() {
		v.refuse(f, "is required", hint)
	}
	return !f.empty()
}

// oneOf refuses a string that is none of the values.
func (v *validator) oneOf(f field, values ...string) {
	if f.Str() != "" && !slices.Contains(values, f.Value) {
		v.refuse(f, "has the unsupported value "+say.Quote(f.Value), "use "+say.Or(values))
	}
}

// distinct refuses the items of a list that repeat the value of a key, and adds the values to those seen.
func (v *validator) distinct(list field, key string, seen map[string]bool) {
	for item := range list.items() {
		f := item.get(key)
		if f.Str() != "" && seen[f.Value] {
			v.refuse(f, "has the duplicate value "+say.Quote(f.Value), "give each its own "+key)
		}
		seen[f.Str()] = true
	}
}
