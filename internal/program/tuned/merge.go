package tuned

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// merged is a profile laid over its parents, as far as the input has their text.
type merged struct {
	units ordered[*unit]
	// loaded has the names of the profile and its parents.
	loaded map[string]bool
	// generated are the parents that come from a PerformanceProfile.
	generated []parent
	// takenBack has the keys of [bootloader] that are set or dropped after a generated parent, and resets is set if all are.
	takenBack map[string]bool
	resets    bool
	// open is set when there may be parents or lines that cannot be seen.
	open bool
	// broken is set when TuneD refuses one of the texts.
	broken bool
}

// parent is a generated profile, with the place that names it.
type parent struct {
	*profile
	at source.Span
}

// unit is the sections of one name.
type unit struct {
	plugin  string
	enabled bool
	// conditional is set when only some machines apply it.
	conditional bool
	// limits are the lines that say to which machines and devices it applies, and what it takes from its parents.
	limits []string
	// options has nil for one that was dropped.
	options ordered[*setting]
}

// load returns what TuneD makes of a recommendation's profiles.
func (m *model) load(r *recommendation) *merged {
	if r.merged == nil {
		r.merged = &merged{loaded: map[string]bool{}, takenBack: map[string]bool{}}
		for _, name := range r.names {
			m.loadInto(r.merged, name)
		}
	}
	return r.merged
}

func (m *model) loadInto(result *merged, name source.Word) {
	plain, optional := strings.CutPrefix(name.Value, "-")
	if result.loaded[plain] {
		return
	}
	result.loaded[plain] = true
	p := m.profiles[plain]
	if p == nil {
		isAbsent := optional && m.cluster.Complete && isName(plain)
		result.open = result.open || !known().stock.Has(plain) && !isAbsent
		return
	}
	if p.madeBy != nil {
		result.generated = append(result.generated, parent{p, name.Span()})
	}
	d := p.document()
	result.open = result.open || d.open
	result.broken = result.broken || len(d.faults) > 0
	for _, included := range d.includes() {
		m.loadInto(result, included)
	}
	for name, s := range d.sections.all() {
		if name != mainSection {
			result.add(name, s)
		}
	}
}

// includes returns the names of the parents, as they are written.
func (d *document) includes() []source.Word {
	if include := d.sections.byKey[mainSection].get("include"); include != nil {
		return splitList(include.value)
	}
	return nil
}

func (m *merged) add(name string, s *section) {
	plugin := s.plugin().String()
	if plugin == variablesSection {
		name = variablesSection
	}
	u := m.units.byKey[name]
	if u == nil || s.is("replace", false) {
		u = &unit{}
		m.units.set(name, u)
	}
	overrides := name == "bootloader" && len(m.generated) > 0
	m.resets = m.resets || overrides && (s.is("replace", false) || !s.is("enabled", true))
	u.plugin = plugin
	u.enabled = s.is("enabled", true)
	u.conditional = u.conditional || s.isConditional()
	if drop := s.get("drop"); drop != nil {
		for _, key := range splitList(drop.value) {
			m.takenBack[key.Value] = m.takenBack[key.Value] || overrides
			if u.options.byKey[key.Value] != nil {
				u.options.set(key.Value, nil)
			}
		}
	}
	for key, one := range s.settings.all() {
		if !known().sectionKeys.Has(key) {
			m.takenBack[key] = m.takenBack[key] || overrides
			u.options.set(key, one)
		} else if key != "type" {
			u.limits = append(u.limits, key+"="+one.value.Value)
		}
	}
}

// options returns what every machine gives a plugin, in order.
func (m *merged) options(plugin string) (all []*setting) {
	for _, u := range m.units.all() {
		if u.plugin != plugin || !u.enabled || u.conditional {
			continue
		}
		for _, s := range u.options.all() {
			if s != nil {
				all = append(all, s)
			}
		}
	}
	return all
}

func (m *merged) variable(name string) *setting {
	if u := m.units.byKey[variablesSection]; u != nil {
		return u.options.byKey[name]
	}
	return nil
}

func (m *merged) variableNames() []string {
	if u := m.units.byKey[variablesSection]; u != nil {
		return slices.Clone(u.options.keys)
	}
	return nil
}

// longestExpansion bounds a value, since each variable can double it.
const longestExpansion = 4 << 10

// variables returns their values. Each is expanded by those before it.
func (m *merged) variables(inherited map[string]source.Word) map[string]source.Word {
	values := map[string]source.Word{}
	maps.Copy(values, inherited)
	for _, s := range m.options(variablesSection) {
		values[s.key.String()] = expand(s.value, values)
	}
	return values
}

// expand puts in the variables that are known. Functions run on the node, and stay as they are.
func expand(value source.Word, variables map[string]source.Word) source.Word {
	var result source.WordBuilder
	done, added := 0, 0
	for e := range expansions(value.Value) {
		if known, has := variables[e.variable(value.Value)]; has && added+len(known.Value) < longestExpansion {
			result.Add(value.Slice(done, e.start))
			result.Add(value.Slice(e.start, e.end).Span().As(known.Value))
			done = e.end
			added += len(known.Value)
		}
	}
	result.Add(value.Slice(done, len(value.Value)))
	return result.Take()
}
