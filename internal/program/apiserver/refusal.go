// Package apiserver knows what the API server refuses in an object, beyond what a schema can say.
package apiserver

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Topic sorts refusals by what they are about.
type Topic uint8

// The topics.
const (
	Name Topic = iota
	Label
	Selector
	Workload
	Service
	Data
	RBAC
	CRD
	Policy
)

// Refusal is a reason for which the API server answers that an object is invalid.
type Refusal struct {
	Topic Topic
	At    source.Span
	// Reason is a clause that starts with the field's path, and Remedy what the server would take.
	Reason, Remedy string
	// Lacking is set when the fault lies in what the object leaves out, which a patch or an overlay may supply.
	Lacking bool
}

// Object is what Validate needs to know of an object.
type Object struct {
	APIVersion, Kind string
	Root             *source.Node
	// Partial is set for a patch, of which only the metadata is judged.
	Partial bool
}

// Validate returns what the API server would refuse on creating the object,
// leaving out what the kind's schema says. Values of the wrong type pass.
func Validate(o Object) []Refusal {
	v := &validator{Object: o}
	root := field{Node: o.Root, key: o.Root.Get("kind")}
	v.metadata(root.get("metadata"))
	if o.Partial {
		return v.refusals
	}
	switch discovery.Group(o.APIVersion) {
	case "":
		v.core(root)
	case "apps", "extensions", "batch":
		v.controller(root.get("spec"))
	case "rbac.authorization.k8s.io":
		v.rbac(root)
	case "apiextensions.k8s.io":
		v.crd(root)
	case "networking.k8s.io", "policy", "scheduling.k8s.io":
		v.policy(root)
	}
	return v.refusals
}

type validator struct {
	Object
	topic    Topic
	refusals []Refusal
}

// refuse records that the field, whose path starts the reason, is at fault.
func (v *validator) refuse(f field, reason, remedy string) {
	if !f.unknown() {
		v.refusals = append(v.refusals, Refusal{v.topic, f.at(), f.path() + " " + reason, remedy, f.empty()})
	}
}

// lack is refuse for a field that is at fault only for want of another.
func (v *validator) lack(f field, reason, remedy string) {
	if !f.unknown() {
		v.refuse(f, reason, remedy)
		v.refusals[len(v.refusals)-1].Lacking = true
	}
}

// require refuses a field that is absent or empty, and reports whether it is there.
func (v *validator) require(f field, remedy string) bool {
	if f.empty() && f.inMap() {
		v.refuse(f, "is required", remedy)
	}
	return !f.empty()
}

// oneOf refuses a string that is none of the values.
func (v *validator) oneOf(f field, values ...string) {
	for _, value := range values {
		if f.Str() == value {
			return
		}
	}
	if f.Str() != "" {
		v.refuse(f, "has the unsupported value "+quote(f.Value), "use "+strings.Join(values, " or "))
	}
}

// distinct refuses the items of a list that repeat the value of a key, and adds the values to those seen.
func (v *validator) distinct(list field, key string, seen map[string]bool) {
	for item := range list.items() {
		f := item.get(key)
		if f.Str() != "" && seen[f.Value] {
			v.refuse(f, "has the duplicate value "+quote(f.Value), "give each its own "+key)
		}
		seen[f.Str()] = true
	}
}

// field is a place in an object, where there may be no value.
type field struct {
	*source.Node
	parent *field
	name   string
	index  int
	// key is the key that leads here, or else the nearest one above.
	key *source.Node
}

func (f field) get(name string) field {
	entry := f.Field(name)
	if entry.Key == nil {
		entry.Key = f.key
	}
	return field{Node: entry.Value, parent: &f, name: name, key: entry.Key}
}

func (f field) items() iter.Seq[field] {
	return func(yield func(field) bool) {
		for i, item := range f.List() {
			if !yield(field{Node: item, parent: &f, index: i, key: item}) {
				return
			}
		}
	}
}

// keyOf returns the place of one of a map's keys, which goes by the map's path.
func (f field) keyOf(entry source.Field) field {
	f.Node, f.key = entry.Key, entry.Key
	return f
}

func (f field) path() string {
	switch {
	case f.parent == nil:
		return ""
	case f.name == "":
		return fmt.Sprintf("%s[%d]", f.parent.path(), f.index)
	}
	return strings.TrimPrefix(f.parent.path()+"."+f.name, ".")
}

// at returns the place to blame. For an absent field that is a key which differs
// from its name by a slip, if there is one, since that is then the cause.
func (f field) at() source.Span {
	if f.Node == nil && f.parent != nil {
		if slip := slipFor(f.name, f.parent.Node); slip != nil {
			return slip.Span()
		}
	}
	if !f.IsSet() || f.Is(source.Map) || f.Is(source.List) {
		return f.key.Span()
	}
	return f.Span()
}

func (f field) unknown() bool {
	return f.Node != nil && f.Unknown || f.parent != nil && f.parent.unknown()
}

// inMap reports whether all that leads to the field is a map, a list of them, or absent.
func (f field) inMap() bool {
	p := f.parent
	return p == nil || (!p.IsSet() || p.Is(source.Map) || p.Is(source.List) && f.name == "") && p.inMap()
}

func (f field) empty() bool {
	return !f.IsSet() || f.Kind == source.String && f.Value == "" || f.Kind >= source.Map && len(f.Fields)+len(f.Items) == 0
}

const longestQuoted = 80

func quote(s string) string {
	if len(s) > longestQuoted {
		s = strings.ToValidUTF8(s[:longestQuoted], "") + "…"
	}
	return strconv.Quote(s)
}
