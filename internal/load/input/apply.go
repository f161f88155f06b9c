package input

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file applies objects over their namesakes from a running cluster, as `oc apply` would.

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Identity is what makes two objects the same to an API server.
type Identity struct{ Group, Kind, Namespace, Name string }

// Identity leaves out the namespace of the kinds for nodes. They have none, or only one counts, and kustomize may give them any.
func (o *Object) Identity() Identity {
	id := Identity{o.Group, o.Kind, o.Namespace, o.Name}
	if o.IsMCO(o.Kind) && !isList(o) {
		id.Group = MCOGroup
	}
	if lists.Get("apply.groups").Has(id.Group) {
		id.Namespace = ""
	}
	return id
}

func isList(o *Object) bool { return strings.HasSuffix(o.Kind, "List") }

// applyUpdates puts each object in the place of its namesake from a cluster.
func (l *loader) applyUpdates(c *Cluster) {
	if !slices.ContainsFunc(c.Objects, func(o *Object) bool { return o.Origin != Written }) {
		return
	}
	live, gone := map[Identity]*Object{}, map[*Object]bool{}
	for _, o := range c.Objects {
		switch other := live[o.Identity()]; {
		case o.Origin == Written || o.Name == "":
		case other == nil || other.Origin < o.Origin:
			live[o.Identity()] = o
		case o.Origin == Dumped && source.Equal(o.Root.Get("spec"), other.Root.Get("spec")):
			// A must-gather has some objects twice.
			gone[o] = true
		}
	}
	unloaded := map[*config.Config]bool{}
	for _, o := range c.Objects {
		old := live[o.Identity()]
		if old == nil || o.Origin >= old.Origin || !o.Delivery().Applies() {
			continue
		}
		root := applied(old.Root, o.Root.With("status", nil), lastAppliedTo(old))
		if source.Equal(root.Get("spec"), old.Root.Get("spec")) && source.Equal(root.Get("metadata", "labels"), old.Labels()) {
			gone[o] = true
			continue
		}
		gone[old] = true
		isSame := root.Get("spec", "config") == o.Root.Get("spec", "config") && !o.Partial
		o.Kept = keptKeys(root.Get("spec"), o.Root.Get("spec"))
		o.Root, o.Replaces, o.Partial = root, old, false
		if o.IsMCO("MachineConfig") && !isSame {
			unloaded[o.Config] = true
			l.unwrap(c, o)
		}
	}
	for o := range gone {
		unloaded[o.Config] = true
	}
	c.Objects = slices.DeleteFunc(c.Objects, func(o *Object) bool { return gone[o] })
	c.Configs.All = slices.DeleteFunc(c.Configs.All, func(each *config.Config) bool { return unloaded[each] })
}

func lastAppliedTo(o *Object) *source.Node {
	annotation := o.Annotation(lastApplied)
	if !annotation.Is(source.String) {
		return nil
	}
	root, _ := source.ParseJSON(source.Builtin("", annotation.Value))
	return root
}

// applied is the three-way merge for a custom resource: maps merge, a list is replaced, and a key goes only
// if it is set to null, or was applied last time and is left out now. It returns written itself where that is all.
func applied(live, written, last *source.Node) *source.Node {
	if !live.Is(source.Map) || !written.Is(source.Map) {
		return written
	}
	own := map[string]int{}
	for i, f := range written.Fields {
		own[f.Key.Value] = i
	}
	wasApplied := map[string]*source.Node{}
	for _, f := range last.Entries() {
		wasApplied[f.Key.Value] = f.Value
	}
	fields := slices.Clone(written.Fields)
	for _, f := range live.Fields {
		if i, has := own[f.Key.Value]; has {
			fields[i].Value = applied(f.Value, fields[i].Value, wasApplied[f.Key.Value])
		} else if wasApplied[f.Key.Value] == nil && !source.Equal(f.Value, nil) {
			fields = append(fields, f)
		}
	}
	if slices.Equal(fields, written.Fields) {
		return written
	}
	out := *written
	out.Fields = fields
	return &out
}

// keptKeys names the lists and maps that an update leaves out, and that stay all the same.
func keptKeys(result, written *source.Node) (keys []string) {
	if result == written {
		return nil
	}
	for _, f := range result.Entries() {
		switch own := written.Get(f.Key.Value); {
		case own != nil:
			for _, key := range keptKeys(f.Value, own) {
				keys = append(keys, f.Key.Value+"."+key)
			}
		case f.Value.Is(source.List) || f.Value.Is(source.Map):
			keys = append(keys, f.Key.Value)
		}
	}
	return keys
}
