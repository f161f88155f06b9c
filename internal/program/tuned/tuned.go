// Package tuned models Tuned objects: how TuneD reads their profiles, and which
// profile the Node Tuning Operator gives to each pool.
package tuned

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// namespace is the only one that the operator watches.
const namespace = "openshift-cluster-node-tuning-operator"

// Pool is what the operator needs to know of a MachineConfigPool.
type Pool struct {
	Name string
	// Configs selects its MachineConfigs, and Nodes its nodes.
	Configs, Nodes label.Selector
	// SysctlFiles are what its configs put in sysctl.conf and sysctl.d, by path. A text that cannot be known is nil.
	SysctlFiles map[string]*source.Text

	lines map[string][]fileSysctl
}

// IsTuned reports whether the object is a Tuned.
func IsTuned(o *input.Object) bool { return o.Kind == "Tuned" && o.Group == "tuned.openshift.io" }

// isPatch reports whether a Tuned may lack what decides its nodes. One that adds to a generated
// profile is called a patch by custom, and is whole if it has both lists, which no merge joins.
func isPatch(o *input.Object) bool {
	return o.Partial && (o.Wrapper != nil || o.Root.Get("spec", "profile") == nil || o.Root.Get("spec", "recommend") == nil)
}

// profile is a TuneD profile that an object defines or generates.
type profile struct {
	name string
	// object is the Tuned, or else madeBy the PerformanceProfile.
	object *input.Object
	madeBy *tuning.Profile
	entry  *source.Node
	parsed *document
}

func (p *profile) document() *document {
	if p.parsed == nil {
		p.parsed = p.read()
	}
	return p.parsed
}

func (p *profile) read() *document {
	data := p.entry.Get("data")
	switch {
	case p.madeBy != nil:
		return &document{}
	case !data.Is(source.String) || data.Unknown || template.IsWhole(data.Value):
		return &document{open: true}
	}
	return parse(data.Text())
}

// model is the Tuned objects of a cluster, with those that the operator adds.
type model struct {
	cluster *input.Cluster
	pools   []Pool
	// objects is how many Tuned objects there are.
	objects int
	// written are all the profiles in the input's objects.
	written []*profile
	// profiles are those that the nodes get, by name.
	profiles map[string]*profile
	// performance are the PerformanceProfiles whose names are known.
	performance []*tuning.Profile
	// recommendations are in the order in which the operator tries them.
	recommendations []*recommendation
	// tooLarge is set when they are too many to be held against each other.
	tooLarge bool
	// open is set when a template has yet to give the name of a profile.
	open bool
}

// read returns nil for a cluster without a Tuned.
func read(c *input.Cluster, pools []Pool) *model {
	if !slices.ContainsFunc(c.Objects, IsTuned) {
		return nil
	}
	m := &model{cluster: c, pools: pools, profiles: map[string]*profile{}}
	// Objects of one name are copies or patches of each other.
	inForce := map[string]*input.Object{}
	for _, o := range c.Objects {
		if IsTuned(o) && !m.isElsewhere(o) && (!isPatch(o) || inForce[o.Name] == nil) {
			inForce[o.Name] = o
		}
	}
	for _, o := range c.Objects {
		if IsTuned(o) && !tuning.IsGenerated(o) {
			m.addTuned(o, inForce[o.Name] == o)
		}
	}
	for _, p := range tuning.Profiles(c) {
		m.addPerformanceProfile(p)
	}
	for _, o := range c.Objects {
		// A dump has the generated Tuned itself, perhaps without its source.
		if IsTuned(o) && tuning.IsGenerated(o) && m.profiles[o.Name] == nil {
			m.addTuned(o, inForce[o.Name] == o)
		}
	}
	m.rank(inForce[defaultObject] == nil)
	return m
}

func (m *model) addTuned(o *input.Object, inForce bool) {
	m.objects++
	for _, entry := range o.Root.Get("spec", "profile").List() {
		p := &profile{name: entry.Get("name").Str(), object: o, entry: entry}
		m.written = append(m.written, p)
		m.open = m.open || entry.Unknown || hasHole(entry.Get("name").Span())
		if p.name != "" && (inForce || m.profiles[p.name] == nil) {
			m.profiles[p.name] = p
		}
	}
	if inForce {
		m.addRecommendations(o)
	}
}

func (m *model) addPerformanceProfile(p *tuning.Profile) {
	if !isName(p.Name) || hasHole(p.At()) {
		m.open = true
		return
	}
	if other := m.profiles[p.TunedName()]; other != nil && other.madeBy != nil {
		return
	}
	m.performance = append(m.performance, p)
	for _, name := range p.TunedProfiles(m.cluster.Target.NewestRelease()) {
		m.profiles[name] = &profile{name: name, object: p.Object, madeBy: p}
	}
	m.addGeneratedRecommendation(p)
}

// isHosted reports whether a Tuned lies in a ConfigMap, from which a hosted cluster's
// NodePool takes it. Its namespace does not count there, and the NodePool stands for the labels.
func (m *model) isHosted(o *input.Object) bool {
	isConfigMap := func(w *input.Object) bool { return w != nil && w.Kind == "ConfigMap" }
	return isConfigMap(o.Wrapper) || isConfigMap(m.cluster.Wrapper)
}

func (m *model) isElsewhere(o *input.Object) bool {
	return o.Namespace != "" && o.Namespace != namespace && !m.isHosted(o) && !hasHole(o.Root.Get("metadata", "namespace").Span())
}

// isName reports whether TuneD takes a text for the name of a profile.
func isName(text string) bool {
	return isWord(strings.ReplaceAll(strings.ReplaceAll(text, ".", "_"), "-", "_"))
}

type checker struct {
	*model
	faults
	// arriving are the options of [bootloader] that some pool gets, and inConfigs the MachineConfigs' kernel arguments.
	arriving  map[*setting]bool
	inConfigs map[string]bool
}

// Check returns what is wrong with the Tuned objects of a cluster.
func Check(c *input.Cluster, pools []Pool) []fault.Fault {
	m := read(c, pools)
	if m == nil {
		return nil
	}
	check := checker{model: m}
	check.checkNamespaces()
	for _, p := range m.written {
		check.checkText(p.document())
	}
	check.checkNames()
	check.checkConflicts()
	if m.tooLarge {
		return check.faults
	}
	for _, r := range m.recommendations {
		check.checkChoice(r)
		if r.entry != nil {
			check.checkPool(r)
			check.checkReferences(m.load(r))
			check.checkArguments(r)
			check.checkSetAgain(r)
		}
	}
	return check.faults
}

// doubtOfNames is that of a name which the tables lack.
func (c *checker) doubtOfNames() fault.Doubt {
	if c.cluster.Target.Newer.Release {
		return fault.Unsure
	}
	return fault.Sure
}

func (c *checker) checkNamespaces() {
	for _, o := range c.cluster.Objects {
		if IsTuned(o) && c.isElsewhere(o) && !tuning.IsGenerated(o) {
			c.warn(WrongNamespace, o.Root.Get("metadata", "namespace").Span(),
				"the operator does not watch the namespace "+say.Quote(o.Namespace)+" for Tuned objects",
				"the object is accepted and ignored, so no node is tuned by it", "write "+namespace)
		}
	}
}

// checkConflicts finds one name with two texts.
func (c *checker) checkConflicts() {
	first := map[string]*profile{}
	for _, p := range c.written {
		if isPatch(p.object) || c.isElsewhere(p.object) || c.isHosted(p.object) || !isName(p.name) || p.document().open {
			continue
		}
		other := first[p.name]
		if other == nil {
			first[p.name] = p
			other = c.profiles[p.name]
			if other.madeBy == nil || p.object.Name == other.madeBy.TunedName() {
				continue
			}
		} else if p.isCopyOf(other) {
			continue
		}
		c.reportConflict(p, other)
	}
}

// isCopyOf reports whether two profiles of one name have one text, or lie in two copies of one object.
func (p *profile) isCopyOf(other *profile) bool {
	return p.object != other.object && p.object.Name == other.object.Name || p.entry.Get("data").Str() == other.entry.Get("data").Str()
}

func (c *checker) reportConflict(p, other *profile) {
	f := c.warn(ConflictingProfile, p.entry.Get("name").Span(),
		other.object.String()+" has another text for the profile "+say.Quote(p.name),
		"all Tuned objects share one set of names, and the nodes get either text",
		"give this profile a name of its own, and include the other if it is to add to it")
	f.Doubt = c.doubtOfPair(p.object, other.object)
	refuses := behaviours.Get("refuses-conflicting-profiles").On(c.cluster.Target)
	if refuses.Extent == target.Nowhere {
		return
	}
	f.Outcome = fault.Fails
	f.Reach = &refuses
	f.Effect = "the operator marks the objects invalid, and updates no node's Profile" + refuses.Where
}

// mostTogether is how many Tuned objects a plain folder may have before it is taken for a collection of examples.
const mostTogether = 3

// doubtOfPair says how likely it is that two objects are alternatives, which no cluster gets together.
func (m *model) doubtOfPair(a, b *input.Object) fault.Doubt {
	switch {
	case m.cluster.Complete || m.cluster.Kustomized || a.File == b.File:
		return fault.Sure
	case m.objects > mostTogether && IsTuned(a) && IsTuned(b):
		return fault.Unlikely
	}
	return fault.Unsure
}

// Role returns the first role of MachineConfigs by which a Tuned recommends a profile, or "".
func Role(o *input.Object) string {
	for _, entry := range o.Root.Get("spec", "recommend").List() {
		if role := entry.Get("machineConfigLabels", configRole); role.Str() != "" && !isTemplate(role) {
			return role.Value
		}
	}
	return ""
}
