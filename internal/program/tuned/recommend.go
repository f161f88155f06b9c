package tuned

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	// defaultObject is the operator's own Tuned.
	defaultObject = "default"
	configRole    = input.MCOGroup + "/role"
	// mostRecommendations bounds those that are held against each other, with the alternatives of their matches.
	mostRecommendations = 300
)

// recommendation is an item of spec.recommend.
type recommendation struct {
	// object is a Tuned or a PerformanceProfile, and nil for the operator's own. Only a Tuned's has an entry.
	object *input.Object
	entry  *source.Node
	// owner is the name of the Tuned, by which ties go.
	owner    string
	priority int64
	names    []source.Word
	// matches has the labels of each way to meet match. Without one, only configLabels count.
	matches      []conditions
	configLabels label.Set
	// selected are the labels of a PerformanceProfile's nodes, which are all in its pool.
	selected label.Set
	// unknown is set when a template has yet to say which nodes it is for, or at what priority.
	unknown bool

	merged *merged
}

// conditions are labels that a node must all have. A label with no value may have any.
type conditions []condition

type condition struct {
	key      string
	value    string
	hasValue bool
}

// machine is the least that is known of some nodes.
type machine struct {
	labels conditions
	// pool is theirs, or nil. Then configLabels may be what their pool selects.
	pool         *Pool
	configLabels label.Set
}

func (m *model) addRecommendations(o *input.Object) {
	for _, entry := range o.Root.Get("spec", "recommend").List() {
		priority, isNumber := entry.Get("priority").Int()
		match, labels := entry.Get("match"), entry.Get("machineConfigLabels")
		r := &recommendation{object: o, entry: entry, owner: o.Name, priority: priority}
		r.unknown = !isNumber || isPatch(o) || isTemplate(match) || isTemplate(labels) || m.isHosted(o)
		if name := entry.Get("profile"); name.Is(source.String) && !name.Unknown {
			r.names = fields(name.Word())
		}
		if labels.IsSet() {
			r.configLabels = label.Merge(label.SetOf(labels), nil)
		}
		if match.IsSet() || !labels.IsSet() {
			r.matches = alternatives(match, nil)
		}
		m.recommendations = append(m.recommendations, r)
	}
}

func isTemplate(n *source.Node) bool {
	if n == nil {
		return false
	}
	return n.Unknown || n.Is(source.String) && hasHole(n.Span()) || slices.ContainsFunc(n.Items, isTemplate) ||
		slices.ContainsFunc(n.Fields, func(f source.Field) bool { return isTemplate(f.Key) || isTemplate(f.Value) })
}

// alternatives flattens a match, whose siblings are OR and whose nesting is AND. An empty one takes every node.
func alternatives(match *source.Node, above conditions) (all []conditions) {
	if len(match.List()) == 0 {
		return []conditions{above}
	}
	for _, item := range match.List() {
		c := condition{key: item.Get("label").Str(), value: item.Get("value").Str(), hasValue: item.Get("value").IsSet()}
		if item.Get("type").Str() == "pod" {
			c.key = "pod " + c.key
		}
		all = append(all, alternatives(item.Get("match"), append(slices.Clip(above), c))...)
	}
	return all
}

func (m *model) addGeneratedRecommendation(p *tuning.Profile) {
	r := &recommendation{object: p.Object, owner: p.TunedName(), priority: tuning.Priority, configLabels: p.ConfigLabels()}
	r.names = []source.Word{p.At().As(p.TunedName())}
	r.selected = label.SetOf(p.Root.Get("spec", "nodeSelector"))
	r.unknown = len(r.configLabels) == 0 || p.Partial || m.isHosted(p.Object)
	m.recommendations = append(m.recommendations, r)
}

// rank orders the recommendations, after adding the operator's own.
func (m *model) rank(addStock bool) {
	stock := func(name string, priority int64, matches ...conditions) {
		names := []source.Word{source.Span{}.As(name)}
		r := &recommendation{owner: defaultObject, priority: priority, names: names, matches: matches}
		m.recommendations = append(m.recommendations, r)
	}
	if addStock {
		stock("openshift-control-plane", 30, conditions{{key: label.NodeRole + "master"}}, conditions{{key: label.NodeRole + "infra"}})
		stock("openshift-node", 40, nil)
	}
	slices.SortStableFunc(m.recommendations, func(a, b *recommendation) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.owner, b.owner))
	})
	size := len(m.pools)
	for _, r := range m.recommendations {
		size += max(len(r.matches), 1)
	}
	m.tooLarge = size > mostRecommendations
}

// machines returns one for each kind of node that a recommendation is for. What takes them all, takes all its nodes.
func (m *model) machines(r *recommendation) (all []machine) {
	if r.unknown {
		return nil
	}
	for _, labels := range r.matches {
		all = append(all, m.machineWith(labels))
	}
	pools := m.poolsSelecting(r.configLabels)
	for _, pool := range pools {
		all = append(all, machineOf(pool))
	}
	if len(pools) == 0 && len(r.configLabels) > 0 {
		// The pool is outside the input. By custom its nodes have the role of its MachineConfigs.
		labels := conditionsOf(r.selected)
		if role := r.configLabels[configRole]; role != "" {
			labels = append(labels, condition{key: label.NodeRole + role, hasValue: true})
		}
		all = append(all, machine{labels: labels, configLabels: r.configLabels})
	}
	return all
}

func (m *model) poolsSelecting(labels label.Set) (pools []*Pool) {
	for i := range m.pools {
		if m.pools[i].selects(labels) {
			pools = append(pools, &m.pools[i])
		}
	}
	return pools
}

func (p *Pool) selects(labels label.Set) bool {
	return len(labels) > 0 && p.Configs.Selects(labels)
}

func conditionsOf(labels label.Set) (all conditions) {
	for key, value := range labels {
		all = append(all, condition{key, value, true})
	}
	return all
}

func machineOf(pool *Pool) machine {
	return machine{labels: conditionsOf(pool.Nodes.Sample()).withControlPlane(), pool: pool}
}

// withControlPlane adds the other of the two roles that a control plane node has.
func (c conditions) withControlPlane() conditions {
	roles := conditions{{key: label.NodeRole + "master", hasValue: true}, {key: label.NodeRole + "control-plane", hasValue: true}}
	if slices.ContainsFunc(c, func(one condition) bool { return one.key == roles[0].key || one.key == roles[1].key }) {
		return slices.Concat(c, roles)
	}
	return c
}

// machineWith finds the pool of the nodes that have some labels: the master pool first, and the worker pool last.
func (m *model) machineWith(labels conditions) machine {
	found := machine{labels: labels.withControlPlane()}
	set := found.labels.set()
	for i, pool := range m.pools {
		if pool.Nodes.Selects(set) && (found.pool == nil || found.pool.Name == "worker") {
			found.pool = &m.pools[i]
		}
	}
	return found
}

func (c conditions) set() label.Set {
	set := label.Set{}
	for _, one := range c {
		set[one.key] = one.value
	}
	return set
}

func (c conditions) meet(wanted conditions) bool {
	for _, want := range wanted {
		meets := func(has condition) bool {
			// A role has no value.
			hasValue := has.hasValue || strings.HasPrefix(has.key, label.NodeRole)
			return has.key == want.key && (!want.hasValue || hasValue && has.value == want.value)
		}
		if !slices.ContainsFunc(c, meets) {
			return false
		}
	}
	return true
}

// matchesNodes reports whether match surely takes the nodes. It is tried before the labels.
func (r *recommendation) matchesNodes(on machine) bool {
	return !r.unknown && slices.ContainsFunc(r.matches, on.labels.meet)
}

// matchesPool reports whether machineConfigLabels surely takes the nodes.
func (r *recommendation) matchesPool(on machine) bool {
	switch {
	case r.unknown || len(r.configLabels) == 0:
		return false
	case on.pool != nil && on.pool.selects(r.configLabels):
		return true
	case on.configLabels != nil:
		return maps.Equal(on.configLabels, r.configLabels)
	}
	return on.pool == nil && len(r.selected) > 0 && on.labels.meet(conditionsOf(r.selected))
}

func (r *recommendation) takes(on machine) bool { return r.matchesNodes(on) || r.matchesPool(on) }

// choose returns the first recommendation that surely takes the nodes, or nil.
func (m *model) choose(on machine) *recommendation {
	for _, r := range m.recommendations {
		if r.takes(on) {
			return r
		}
	}
	return nil
}

// isGenerated reports whether a PerformanceProfile makes the recommendation.
func (r *recommendation) isGenerated() bool { return r.object != nil && r.entry == nil }

// generatedFor returns the recommendation of the PerformanceProfile that tunes another one's nodes, or nil.
func (m *model) generatedFor(r *recommendation) *recommendation {
	machines := m.machines(r)
	for _, other := range m.recommendations {
		if other.isGenerated() && slices.ContainsFunc(machines, other.takes) {
			return other
		}
	}
	return nil
}
