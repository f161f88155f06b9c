package fix

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Cluster is a cluster on one side of a proof.
type Cluster struct {
	*input.Cluster
	// Reads has the names of the files that it is made from.
	Reads map[string]bool
}

// nodes builds the machines anew, since those of a whole fleet are too large to keep.
func (c Cluster) nodes() []*node.Node {
	return node.All(c.Cluster, mco.Pools(c.Cluster), new(shell.Cache))
}

type clusterKey struct {
	name                       string
	loose, wrapped, superseded bool
}

func (c Cluster) key() clusterKey {
	return clusterKey{c.Name, len(c.Loose) > 0, c.Wrapper != nil, c.Superseded}
}

// Reads returns the names of the files that a cluster and its machines are made from.
func Reads(c *input.Cluster, nodes []*node.Node) map[string]bool {
	names := map[string]bool{}
	add := func(at source.Span) { names[path.Clean(at.File())] = true }
	for _, file := range c.Files {
		add(file.Text.All())
	}
	if c.Wrapper == nil {
		for name := range c.Borrowed {
			names[name] = true
		}
	}
	for _, loaded := range c.Configs.All {
		add(loaded.Root.Span())
	}
	for _, n := range nodes {
		for _, entry := range n.Config.Entries {
			if entry.Text != nil {
				add(entry.Text.All())
			}
		}
	}
	return names
}

// comparison holds one cluster against what it becomes. What the nodes had must stay, but for
// what a fix claims. They may gain files, since a key that was ignored brings all that is below it.
type comparison struct {
	*Batch
	rewrites map[string]map[string]bool
	scope    *scope
	units    map[unitPair]bool
}

func (c *comparison) cluster(old Cluster, now *Cluster) {
	c.scope = &scope{fixes: func() []int {
		var fixes []int
		for name := range old.Reads {
			fixes = append(fixes, c.claims.byFile[name]...)
		}
		slices.Sort(fixes)
		return slices.Compact(fixes)
	}}
	if now == nil {
		if !old.Superseded && !old.IsEmpty() {
			c.object(c.scope, source.Span{}, "a part of "+old.Name+" would no longer be read")
		}
		return
	}
	fileOf := func(o *input.Object) string { return o.File.Text.File }
	for a, b := range pairs(old.Objects, now.Objects, fileOf) {
		switch {
		case (*a).File.Generated:
			// Its source may take its place.
		case b == nil:
			c.object(c.within(c.scope, extent((*a).Root)), (*a).At(), (*a).String()+" would be lost")
		case (*a).Name != (*b).Name && (*a).Name != "":
			// What refers to it may be anywhere: in an overlay, a script or the cluster.
			c.object(c.within(c.scope, (*a).At()), (*a).At(), "it would rename "+(*a).String())
		default:
			c.compareObjects(*a, *b)
		}
	}
	for a, b := range pairs(old.nodes(), now.nodes(), func(n *node.Node) string { return n.Name }) {
		switch {
		case b != nil:
			c.compareNodes(*a, *b)
		case (*a).MachineConfig == nil && slices.ContainsFunc((*a).Config.Entries, isOwn):
			// A MachineConfig is a node only until a pool selects it.
			c.object(c.scope, source.Span{}, (*a).Name+" would lose its config")
		}
	}
}

// isOwn reports whether an entry is the user's, and not from a file that its source may take the place of.
func isOwn(entry *config.Entry) bool { return !isGenerated(entry.At) }

// compareObjects holds an object against what it becomes, both with their patches applied.
func (c *comparison) compareObjects(old, now *input.Object) {
	// What Butane makes is worked out, and is compared on the nodes.
	if old.File.Butane {
		return
	}
	in := c.within(c.scope, extent(old.Root))
	identity := fmt.Sprint(c.claims.placeOf(old.Root.Span()))
	seen := map[place]bool{}
	differences(nil, source.Field{Value: old.Root}, source.Field{Value: now.Root}, func(d change) {
		at := d.written(d.old).Or(d.written(d.now))
		fixes := c.claimants(d)
		switch {
		case d.repeats:
			// Apply has seen to that.
		case d.old.Value.IsComputed() && !d.isLoss():
			// It follows from a value that is compared where it is written.
		case len(fixes) == 0:
			c.object(in, at, fmt.Sprintf("it would also change %s, at %s", old, where(at)))
		case d.isLoss():
			c.refuse(fixes, lostKey)
		case !d.isGain() && seen[c.claims.placeOf(at)]:
			c.refuse(fixes, "several values of "+old.String()+" share that text")
		case old.Wrapper == nil:
			c.changes(fixes, "object", identity, "several objects share that text")
		}
		if !d.isGain() {
			seen[c.claims.placeOf(at)] = true
		}
	})
}

func (c *comparison) compareNodes(old, now *node.Node) {
	isChanged := false
	pathOf := func(e *config.Entry) string { return e.Path }
	for a, b := range pairs(old.Config.Entries, now.Config.Entries, pathOf) {
		switch {
		case !isOwn(*a):
		case b == nil:
			c.object(c.within(c.scope, extent((*a).Node)), (*a).At, "the node would lose "+(*a).Path)
		default:
			fixes := c.compareEntries(*a, *b)
			isChanged = isChanged || len(fixes) > 0
			// A loose file has no path but a likely one.
			if !old.IsLoose() {
				c.changes(fixes, "entry", (*a).Path, "it would also change "+(*a).Path+", which shares that text")
			}
		}
	}
	if isChanged || len(now.Config.Entries) != len(old.Config.Entries) {
		c.compareUnits(old, now)
	}
}

// entryFields are what an entry has beside its content and its mode.
var entryFields = [...]string{"overwrite", "user", "group", "target", "hard", "enabled", "mask"}

// compareEntries returns the fixes that change a file, folder, link or unit.
func (c *comparison) compareEntries(old, now *config.Entry) (fixes []int) {
	require := func(spans ...source.Span) {
		found := c.claims.on(spans...)
		if len(found) == 0 {
			c.object(c.scope, old.At, "it would also change "+old.Path)
		}
		fixes = append(fixes, found...)
	}
	// A merged entry is written in several places, so each value says where it is.
	own := func(key string) {
		value := old.Node.Get(key)
		switch {
		case value != nil:
			require(extent(value))
		case len(c.claims.on(extent(old.Node))) > 0:
			require(extent(old.Node))
		default:
			// A key is added after the path.
			require(old.At.Text.Span(old.At.End, old.At.Text.LineAt(old.At.End).End))
		}
	}
	if old.Kind != now.Kind || old.Mode != now.Mode {
		own("mode")
	}
	for _, key := range entryFields {
		if jsonOf(old.Node.Get(key)) != jsonOf(now.Node.Get(key)) {
			own(key)
		}
	}
	switch {
	case old.Text == nil && now.Text == nil:
	case old.Text == nil || old.Extends != now.Extends || old.Text.Data == "":
		if now.Text == nil || old.Text == nil || now.Text.Data != old.Text.Data {
			require(extent(old.Node))
		}
	case now.Text == nil:
		c.object(c.within(c.scope, old.Text.All(), extent(old.Node)), old.At, "the content of "+old.Path+" would be lost")
	case old.Text.Data == now.Text.Data:
	case c.rewrites[old.Text.Data] == nil:
		// It is joined from parts, or a template renders it for another set of values.
		require(append(old.Text.Parts(), extent(old.Node))...)
	case c.rewrites[old.Text.Data][now.Text.Data]:
		require(old.Text.All())
	default:
		c.object(c.within(c.scope, old.Text.All()), old.At, "the content of "+old.Path+" would not read back as it was meant")
	}
	return fixes
}

func jsonOf(n *source.Node) string {
	if n == nil {
		return ""
	}
	return string(n.AppendJSON(nil))
}

// rewrites returns what each edited text is meant to become, by its content.
func (r *Result) rewrites() map[string]map[string]bool {
	all := map[string]map[string]bool{}
	for text, edited := range r.edited {
		if all[text.Data] == nil {
			all[text.Data] = map[string]bool{}
		}
		all[text.Data][edited] = true
	}
	return all
}
