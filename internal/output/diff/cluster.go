package diff

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/tuned"
)

// side is one version of a cluster.
type side struct {
	*input.Cluster
	pools map[string]*mco.Pool
	// rendered are the rendered MachineConfigs that stand for their pool, and loose those that no pool selects.
	rendered, loose map[string]*input.Object
	machines        map[string]*input.Ignition
	tunings         map[string]tuned.Applied
	unplaced        []mco.Unplaced
}

func newSide(c *input.Cluster, f *found) *side {
	s := &side{Cluster: c, pools: map[string]*mco.Pool{}, machines: map[string]*input.Ignition{},
		rendered: map[string]*input.Object{}, loose: map[string]*input.Object{}}
	pools, selected := mco.LikelyPools(c), map[*input.Object]bool{}
	s.tunings, _ = mco.Tunings(c, pools)
	s.unplaced = mco.FindUnplaced(c, pools)
	for _, pool := range pools {
		s.pools[pool.Name] = pool
		for _, o := range pool.MachineConfigs {
			selected[o] = true
		}
	}
	for _, o := range c.Objects {
		switch {
		case !o.IsMCO("MachineConfig") || selected[o]:
		case !mco.IsRendered(o):
			// A patch's pool is not known, so it is among the unplaced.
			if !o.Partial {
				s.loose[o.Name] = o
			}
		case s.speaksFor(o):
			s.rendered[mco.RenderedFor(o)] = o
		}
	}
	for _, machine := range c.Ignitions {
		if machine.Object != nil {
			s.machines[machine.Name] = machine
		} else {
			s.machines[strings.TrimPrefix(f.of.root.below(machine.Name), f.folder+"/")] = machine
		}
	}
	return s
}

// speaksFor reports whether a rendered config is the best account of its pool: the input
// lacks what it was made from, and it is the one that the pool names, or else the latest.
func (s *side) speaksFor(o *input.Object) bool {
	created := func(o *input.Object) string { return o.Root.Get("metadata", "creationTimestamp").Str() }
	pool, other := s.pools[mco.RenderedFor(o)], s.rendered[mco.RenderedFor(o)]
	isSource := func(o *input.Object) bool { return mco.IsGenerated(o) || o.Origin == input.Dumped || o.Replaces != nil }
	switch {
	case pool != nil && slices.ContainsFunc(pool.MachineConfigs, isSource):
		return false
	case pool != nil && pool.Wanted() != "":
		return o.Name == pool.Wanted()
	}
	return other == nil || created(other) <= created(o)
}

func (c *comparison) pools() []Pool {
	before, after := c.sides[0], c.sides[1]
	var pools []Pool
	names := slices.Concat(union(before.pools, after.pools), union(before.rendered, after.rendered))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		pool := c.managed(name)
		if len(pool.Changes) > 0 || before.mentions(name) || after.mentions(name) {
			pools = append(pools, pool)
		}
	}
	for _, name := range union(before.tunings, after.tunings) {
		if before.pools[name] == nil && after.pools[name] == nil {
			pools = append(pools, c.tunedNodes(name))
		}
	}
	for _, name := range union(before.loose, after.loose) {
		release := after.Target.NewestRelease()
		pools = append(pools, c.unmanaged(name, "no pool selects this MachineConfig, so it reaches no node",
			func(s *side) *state { return s.stateOfConfig(s.loose[name], release) }))
	}
	for _, name := range union(before.machines, after.machines) {
		const reason = "Ignition runs at first boot only, so only new machines get this"
		pools = append(pools, c.unmanaged(c.machineName(name), reason, func(s *side) *state { return s.stateOfMachine(s.machines[name]) }))
	}
	for i := range pools {
		if c.note != "" && len(pools[i].Changes) > 0 {
			pools[i].Notes = append(pools[i].Notes, c.note)
		}
	}
	return pools
}

// machineName names an Ignition file from the root, and a config in an object by that object.
func (c *comparison) machineName(name string) string {
	switch machine := cmp.Or(c.sides[1].machines[name], c.sides[0].machines[name]); {
	case name == "":
		return path.Base(c.found[1].of.root.path)
	case machine.Object != nil:
		return name
	}
	return path.Join(c.folder, name)
}

func (c *comparison) newPool(name string) Pool {
	return Pool{Cluster: c.folder, Within: c.within, Name: strings.Clone(name), Changes: []Change{}}
}

func (s *side) mentions(name string) bool {
	return s.rendered[name] != nil || s.pools[name] != nil && s.pools[name].IsMentioned()
}

// unmanaged compares what the operator does nothing about.
func (c *comparison) unmanaged(name, note string, stateOf func(*side) *state) Pool {
	pool := c.newPool(name)
	for _, d := range differences(stateOf(c.sides[0]), stateOf(c.sides[1])) {
		if d.status != Rewritten {
			pool.Changes, pool.Notes = append(pool.Changes, d.change(&c.masker, c.showSecrets)), []string{note}
		}
	}
	return pool
}

// target returns where the pool may run: by the new input, unless only the old one shows the release.
func (c *comparison) target(name string) *target.Set {
	before, after := c.sides[0], c.sides[1]
	t := after.Target
	if !t.OpenShift || !t.Known.Release && before.Target.Known.Release {
		t = before.Target
	}
	if o := after.rendered[name]; o != nil && o.Config != nil {
		t = t.Bounded(func(r target.Release) bool { return r.Facts().Renders == o.Config.Spec })
	}
	return t
}

// managed compares a pool. Over a range of releases that the user named, the worst one counts.
func (c *comparison) managed(name string) Pool {
	t := c.target(name)
	releases := []target.Release{t.NewestRelease()}
	if t.Named.Release {
		releases = t.Releases
	}
	var worst *update
	for _, release := range releases {
		if u := c.update(name, t, release); worst == nil || u.action() > worst.action() {
			worst = u
		}
	}
	pool := c.newPool(name)
	pool.Action, pool.Release = worst.action(), worst.release.String()
	for _, d := range worst.differences {
		pool.Changes = append(pool.Changes, d.change(&c.masker, c.showSecrets))
	}
	slices.SortStableFunc(pool.Changes, func(a, b Change) int { return cmp.Compare(b.Action, a.Action) })
	if len(pool.Changes) > 0 {
		pool.Notes = c.notes(name, t, worst)
	}
	return pool
}

func (c *comparison) notes(name string, t *target.Set, u *update) []string {
	before, after := c.sides[0], c.sides[1]
	var notes []string
	if !t.Known.Release && !c.idle {
		notes = append(notes, "the input shows no release, so this is for OpenShift "+u.release.String()+"; name yours with --openshift")
	}
	switch old, pool := before.pools[name], after.pools[name]; {
	case c.idle:
	case pool != nil && pool.IsPaused():
		notes = append(notes, "the pool is paused, so nothing happens until it is resumed")
	case pool != nil && pool.Object != nil && old == nil:
		notes = append(notes, "the pool is new, so it is compared with the worker pool that its nodes leave")
	case pool == nil && old != nil && old.Object != nil:
		notes = append(notes, "the pool is removed, so it is compared with the worker pool that its nodes return to")
	case !mco.IsStock(name) && (pool == nil || pool.Object == nil) && after.rendered[name] == nil:
		notes = append(notes, "the input does not define this pool, so it is taken to inherit from the worker pool")
	}
	if pool := after.pools[name]; pool != nil {
		notes = append(notes, runningNotes(pool)...)
	}
	policy := func(s *side) string { return canonical(mco.DisruptionPolicy(s.Cluster)) }
	if u.usesPolicy && policy(before) != policy(after) {
		notes = append(notes, "the node disruption policy changes too: apply it first, or the nodes follow the old one")
	}
	return notes
}

// runningNotes says what a dump shows of a pool that bears on an update.
func runningNotes(pool *mco.Pool) (notes []string) {
	if pool.IsDegraded() {
		notes = append(notes, "the pool is degraded, and may take no change until that is mended; bootvet check on the dump says why")
	}
	for _, o := range slices.Concat(pool.MachineConfigs, pool.KubeletConfigs, pool.RuntimeConfigs) {
		if len(o.Kept) > 0 {
			notes = append(notes, o.String()+" keeps "+say.And(o.Kept)+", since oc apply removes only what an earlier oc apply set")
		}
	}
	return notes
}

// poolFor returns the pool that a pool's nodes are in. Without it they are workers.
func (s *side) poolFor(name string) *mco.Pool { return cmp.Or(s.pools[name], s.pools[mco.Worker]) }

func (s *side) stateOfMachine(machine *input.Ignition) *state {
	st := newState(s.Configs)
	if machine != nil {
		st.addConfig(s.Configs.Merge(machine.Config).Tree)
		st.addReferences(machine.Config)
	}
	return st
}

func (s *side) stateOfConfig(o *input.Object, release target.Release) *state {
	if o == nil {
		return stateOf(s.Configs, mco.Render(s.Cluster, "", release))
	}
	return stateOf(s.Configs, mco.Render(s.Cluster, o.Name, release, o))
}

func (s *side) stateOfPool(name string, release target.Release) *state {
	pool := s.poolFor(name)
	rendered := s.rendered[name]
	if pool == nil || rendered != nil && !s.Dump {
		return s.stateOfConfig(rendered, release)
	}
	merged := pool.Render(release)
	if rendered != nil {
		// The dump lacks what it was made from, so what is applied to the cluster goes on top.
		merged = mco.Render(s.Cluster, name, release, slices.Insert(merged.Sources, 0, rendered)...)
	}
	st := stateOf(s.Configs, merged)
	st.addGenerated(pool, release)
	st.addSettings(pool.Settings())
	st.addLiveSettings(pool.LiveSettings())
	st.addTuning(s.tunings[pool.Name])
	return st
}
