package diff

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/secret"
)

// side is one version of a cluster.
type side struct {
	*input.Cluster
	root  root
	pools map[string]*mco.Pool
	// rendered are the rendered MachineConfigs that stand for their pool, and loose those that no pool selects.
	rendered, loose map[string]*input.Object
	machines        map[string]*input.Ignition
}

func newSide(c *input.Cluster, r root) *side {
	s := &side{Cluster: c, root: r, pools: map[string]*mco.Pool{}, machines: map[string]*input.Ignition{},
		rendered: map[string]*input.Object{}, loose: map[string]*input.Object{}}
	pools, selected := mco.LikelyPools(c), map[*input.Object]bool{}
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
			s.loose[o.Name] = o
		case s.speaksFor(o):
			s.rendered[mco.RenderedFor(o)] = o
		}
	}
	for _, machine := range c.Ignitions {
		if machine.Object != nil {
			s.machines[machine.Name] = machine
		} else {
			s.machines[r.below(machine.Name)] = machine
		}
	}
	return s
}

// speaksFor reports whether a rendered config is the best account of its pool:
// the input lacks what it was made from, and has no later one.
func (s *side) speaksFor(o *input.Object) bool {
	created := func(o *input.Object) string { return o.Root.Get("metadata", "creationTimestamp").Str() }
	pool, other := s.pools[mco.RenderedFor(o)], s.rendered[mco.RenderedFor(o)]
	return (pool == nil || !slices.ContainsFunc(pool.MachineConfigs, mco.IsGenerated)) && (other == nil || created(other) <= created(o))
}

// comparison is the two versions of one cluster, the old one first.
type comparison struct {
	name        string
	sides       [2]*side
	showSecrets bool
	masker      secret.Masker
}

func union[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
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
	for _, name := range union(before.loose, after.loose) {
		release := after.Target.NewestRelease()
		pools = append(pools, c.unmanaged(name, "no pool selects this MachineConfig, so it reaches no node",
			func(s *side) *state { return s.stateOfConfig(s.loose[name], release) }))
	}
	for _, name := range union(before.machines, after.machines) {
		const reason = "Ignition runs at first boot only, so only new machines get this"
		pools = append(pools, c.unmanaged(cmp.Or(name, path.Base(after.root.path)), reason,
			func(s *side) *state { return s.stateOfMachine(s.machines[name]) }))
	}
	return pools
}

// unread returns the files that differ and that one side could not read. A new
// file that does not parse is an error, since the answer would silently lack it.
func (c *comparison) unread() (files []string, err error) {
	var problems [2]map[string]fault.Fault
	for i, s := range c.sides {
		problems[i] = map[string]fault.Fault{}
		for _, p := range slices.Backward(s.Unread()) {
			problems[i][s.root.below(p.At.File())] = p
		}
	}
	for _, name := range union(problems[0], problems[1]) {
		before, hadProblem := problems[0][name]
		after, hasProblem := problems[1][name]
		if hadProblem && hasProblem && before.At.InFile().Text.Data == after.At.InFile().Text.Data && before.At.InFile().Text.Data != "" {
			continue
		}
		if hasProblem && after.Code != input.Template && after.Code != input.Outside {
			return nil, input.AsError(after)
		}
		files = append(files, after.At.Or(before.At).File())
	}
	return files, nil
}

func (s *side) mentions(name string) bool {
	return s.rendered[name] != nil || s.pools[name] != nil && s.pools[name].IsMentioned()
}

// unmanaged compares what the operator does nothing about.
func (c *comparison) unmanaged(name, note string, stateOf func(*side) *state) Pool {
	pool := Pool{Cluster: c.name, Name: name, Changes: []Change{}}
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
	pool := Pool{Cluster: c.name, Name: name, Action: worst.action(), Release: worst.release.String(), Changes: []Change{}}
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
	if !t.Known.Release {
		notes = append(notes, "the input shows no release, so this is for OpenShift "+u.release.String()+"; name yours with --openshift")
	}
	switch old, pool := before.pools[name], after.pools[name]; {
	case u.installs:
		notes = append(notes, "this install directory is on one side only, so no running node changes")
	case pool != nil && pool.IsPaused():
		notes = append(notes, "the pool is paused, so nothing happens until it is resumed")
	case pool != nil && pool.Object != nil && old == nil:
		notes = append(notes, "the pool is new, so it is compared with the worker pool that its nodes leave")
	case pool == nil && old != nil && old.Object != nil:
		notes = append(notes, "the pool is removed, so it is compared with the worker pool that its nodes return to")
	case !mco.IsStock(name) && (pool == nil || pool.Object == nil) && after.rendered[name] == nil:
		notes = append(notes, "the input does not define this pool, so it is taken to inherit from the worker pool")
	}
	policy := func(s *side) string { return canonical(mco.DisruptionPolicy(s.Cluster)) }
	if u.usesPolicy && policy(before) != policy(after) {
		notes = append(notes, "the node disruption policy changes too: apply it first, or the nodes follow the old one")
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
	if s.rendered[name] != nil || pool == nil {
		return s.stateOfConfig(s.rendered[name], release)
	}
	st := stateOf(s.Configs, pool.Render(release))
	st.addGenerated(pool, release)
	st.addSettings(pool.Settings())
	return st
}
