package diff

import (
	"cmp"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// comparison is the two versions of one cluster, the old one first.
type comparison struct {
	found [2]*found
	// folder and within name it.
	folder, within string
	// idle is set when it has no running nodes. Each pool that changes gets the note.
	idle        bool
	note        string
	showSecrets bool

	sides  [2]*side
	masker secret.Masker
}

// newComparison takes nil for a version that lacks the cluster.
func (p *plan) newComparison(before, after *found) *comparison {
	some := cmp.Or(after, before)
	c := &comparison{found: [2]*found{before, after}, folder: some.folder, within: some.place.within, showSecrets: p.showSecrets}
	for i, v := range p.versions {
		if c.found[i] == nil {
			nothing := input.Job{Group: &input.Group{}, Options: input.Options{Target: cmp.Or(some.place.target, some.Target)}}
			c.found[i] = &found{Cluster: nothing.Clusters()[0], of: v, folder: some.folder}
		}
	}
	if c.found[0].folder != c.folder {
		c.note = moveNote(c.found[0].folder, c.folder)
	}
	return c
}

// moveNote names the outermost folder that moved, so that all in it have the same note.
func moveNote(from, to string) string {
	for path.Base(from) == path.Base(to) && path.Dir(from) != "." && path.Dir(to) != "." {
		from, to = path.Dir(from), path.Dir(to)
	}
	return from + " seems to have moved to " + to + ", and is compared with it"
}

func (c *comparison) compare() (o outcome) {
	defer o.survive(c.folder)
	d := deliver([2]*input.Cluster{c.found[0].Cluster, c.found[1].Cluster})
	var written []Pool
	if d.why != "" {
		c.take(d.written)
		written = c.pools()
	}
	c.take(d.moved)
	o.pools = c.pools()
	for i := range o.pools {
		if pool := &o.pools[i]; len(pool.Changes) > 0 {
			pool.Notes = append(pool.Notes, d.notes...)
		}
	}
	o.pools = withWithheld(o.pools, written, d.why)
	var watched [2][]unseen
	for i, s := range c.sides {
		watched[i] = slices.Clone(c.found[i].unseen)
		for _, u := range s.unplaced {
			watched[i] = append(watched[i], unseenObject(u.Object, u.Part, u.Reason))
		}
	}
	for _, each := range d.deleted {
		if mco.ReachesNodes(each) {
			watched[1] = append(watched[1], unseenObject(each, nil, "a policy now deletes it, and what it holds is not here"))
		}
	}
	watched[1] = append(watched[1], c.poolSettings()...)
	o.notCompared, o.err = c.changedUnseen(watched, slices.ContainsFunc(o.pools, func(p Pool) bool { return len(p.Changes) > 0 }))
	return o
}

func (c *comparison) take(objects [2][]*input.Object) {
	for i, f := range c.found {
		c.sides[i] = newSide(f.With(objects[i]), f)
	}
}

// withWithheld adds the changes that the files have and the nodes do not get.
func withWithheld(pools, written []Pool, why withheld) []Pool {
	for _, w := range written {
		i := slices.IndexFunc(pools, func(p Pool) bool { return p.Name == w.Name })
		if i < 0 {
			i = len(pools)
			pools = append(pools, Pool{Cluster: w.Cluster, Within: w.Within, Name: w.Name, Release: w.Release, Changes: []Change{}})
		}
		has := map[key]bool{}
		for _, change := range pools[i].Changes {
			has[key{change.Kind, change.Name}] = true
		}
		for _, change := range w.Changes {
			if !has[key{change.Kind, change.Name}] && change.Status != Invalid {
				change.Action, change.Reason = mco.None, string(why)
				pools[i].Changes = append(pools[i].Changes, change)
			}
		}
	}
	return pools
}

// poolSettings returns the changes to pools themselves that may set nodes going.
func (c *comparison) poolSettings() (all []unseen) {
	for _, name := range union(c.sides[0].pools, c.sides[1].pools) {
		before, after := c.sides[0].pools[name], c.sides[1].pools[name]
		if before == nil || after == nil || before.Object == nil || after.Object == nil {
			continue
		}
		differs := func(field string) bool {
			return !source.Equal(before.Object.Root.Get("spec", field), after.Object.Root.Get("spec", field))
		}
		// A dump shows whether anything waits. What the input changes at the same time is in the plan.
		if before.IsPaused() && !after.IsPaused() && (!before.IsRunning() || before.Pending() != "") {
			all = append(all, unseenObject(after.Object, nil, "it is resumed, so all that was held back now reaches its nodes"))
		}
		if differs("nodeSelector") {
			all = append(all, unseenObject(after.Object, nil, "its nodeSelector changes, and a node that moves to another pool may reboot"))
		}
		if differs("osImageStream") {
			all = append(all, unseenObject(after.Object, nil, "its osImageStream changes, and another OS image is a reboot"))
		}
	}
	return all
}
