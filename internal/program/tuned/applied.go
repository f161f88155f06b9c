package tuned

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Applied is what the Tuned objects give some nodes.
type Applied struct {
	// At is the profile's text, or else where it is recommended.
	At source.Span
	// Settings are the profile over its parents, less its kernel arguments. TuneD applies them to a running node.
	Settings string
	// CommandLine has a line for each thing that decides the kernel arguments, those of stock parents included.
	CommandLine string
	// UnseenParents are those whose text is neither in the input nor stock.
	UnseenParents string
}

// Unused is the part of a Tuned that is for nodes which the input does not show.
type Unused struct {
	*input.Object
	Part *source.Node
}

// Applications returns what the nodes get: by the name of their pool, or for those that match picks by words
// that describe them.
func Applications(c *input.Cluster, pools []Pool) (byNodes map[string]Applied, unused []Unused) {
	m := read(c, pools)
	if m == nil {
		return nil, nil
	}
	byNodes = map[string]Applied{}
	accounted, lost := map[string]bool{}, map[*input.Object][]*source.Node{}
	for _, r := range m.recommendations {
		if r.entry == nil || m.tooLarge {
			continue
		}
		reached := m.reachedBy(r)
		for nodes, byLabels := range reached {
			byNodes[nodes] = byNodes[nodes].and(m.applied(r, byLabels))
		}
		if len(reached) > 0 || m.winnerOver(r) != nil {
			maps.Copy(accounted, m.load(r).loaded)
		} else {
			lost[r.object] = append(lost[r.object], r.entry)
		}
	}
	for _, p := range m.written {
		// What is not in force is a patch, whose base may lie elsewhere.
		if (!accounted[p.name] || m.profiles[p.name] != p) && (!c.Complete || m.tooLarge || lost[p.object] != nil) {
			lost[p.object] = append(lost[p.object], p.withoutComments())
		}
	}
	for _, o := range c.Objects {
		if lost[o] != nil && !m.isElsewhere(o) && !o.Operators {
			unused = append(unused, Unused{o, &source.Node{Kind: source.List, Items: lost[o]}})
		}
	}
	return byNodes, unused
}

// withoutComments returns the profile's entry as TuneD reads it, if it can.
func (p *profile) withoutComments() *source.Node {
	d := p.document()
	if d.open || len(d.faults) > 0 {
		return p.entry
	}
	var out strings.Builder
	for name, s := range d.sections.all() {
		for key, one := range s.settings.all() {
			out.WriteString(name + " " + key + "=" + one.value.Value + "\n")
		}
	}
	return p.entry.With("data", source.New(source.String, out.String(), source.Span{}))
}

// and joins two that may both be for the same nodes, as the Tuned objects of policies are.
func (a Applied) and(b Applied) Applied {
	return Applied{a.At.Or(b.At), a.Settings + b.Settings, a.CommandLine + b.CommandLine, a.UnseenParents + b.UnseenParents}
}

// reachedBy returns the nodes that get a recommendation, each with whether the operator writes its kernel arguments for them.
func (m *model) reachedBy(r *recommendation) map[string]bool {
	reached := map[string]bool{}
	if r.object.Name == defaultObject || tuning.IsGenerated(r.object) {
		return reached
	}
	for i, pool := range m.pools {
		switch on := machineOf(&m.pools[i]); {
		case r.unknown && (pool.selects(r.configLabels) || m.isHosted(r.object) && pool.Name == "worker"):
			reached[pool.Name] = true
		case !r.unknown && m.choose(on) == r:
			reached[pool.Name] = m.writesArguments(r, on)
		}
	}
	for _, labels := range r.matches {
		on := m.machineWith(labels)
		hasPool := false
		if on.pool != nil {
			_, hasPool = reached[on.pool.Name]
		}
		if !hasPool && (r.unknown || m.choose(on) == r) && !isTemplate(r.entry.Get("match")) {
			reached[labels.describe()] = false
		}
	}
	return reached
}

func (c conditions) describe() string {
	if len(c) == 0 {
		return "all nodes"
	}
	words := make([]string, len(c))
	for i, one := range c {
		words[i] = strings.TrimSuffix(one.key+"="+one.value, "=")
	}
	return "nodes with " + say.And(words)
}

func (m *model) applied(r *recommendation, withArguments bool) Applied {
	loaded := m.load(r)
	a := Applied{At: r.entry.Nearest("profile")}
	if len(r.names) > 0 && m.profiles[r.names[0].Value] != nil && m.profiles[r.names[0].Value].entry != nil {
		a.At = m.profiles[r.names[0].Value].entry.Nearest("name")
	}
	var parents, unseen []string
	for _, name := range slices.Sorted(maps.Keys(loaded.loaded)) {
		if p := m.profiles[name]; p == nil || p.madeBy != nil {
			parents = append(parents, name)
		}
		if m.profiles[name] == nil && !known().stock.Has(name) {
			unseen = append(unseen, name)
		}
	}
	a.Settings = loaded.settings(parents)
	for name := range loaded.loaded {
		// Lines that a template has yet to fill in, or that TuneD refuses, are in no section.
		if p := m.profiles[name]; p != nil && p.entry != nil && (p.document().open || len(p.document().faults) > 0) {
			unseen = append(unseen, p.entry.Get("data").Str())
		}
	}
	if withArguments {
		slices.Sort(unseen)
		a.CommandLine, a.UnseenParents = m.commandLine(r, parents), strings.Join(unseen, " ")
	}
	return a
}

func (m *merged) settings(parents []string) string {
	var out strings.Builder
	if len(parents) > 0 {
		out.WriteString("[main]\ninclude=" + strings.Join(parents, ",") + "\n")
	}
	for _, name := range slices.Sorted(slices.Values(m.units.keys)) {
		u, heading := m.units.byKey[name], "["+name+"]\n"
		if !u.enabled {
			out.WriteString(heading + "enabled=false\n")
			continue
		}
		for _, line := range slices.Concat(u.limits, u.lines()) {
			out.WriteString(heading + line + "\n")
			heading = ""
		}
	}
	return out.String()
}

func (u *unit) lines() (lines []string) {
	for key, s := range u.options.all() {
		if s != nil && (u.plugin != "bootloader" || !strings.HasPrefix(key, cmdlinePrefix)) {
			lines = append(lines, key+"="+s.value.Value)
		}
	}
	slices.Sort(lines)
	return lines
}

func (m *model) commandLine(r *recommendation, parents []string) string {
	loaded := m.load(r)
	variables := loaded.variables(nil)
	lines := loaded.stockArguments(parents, variables)
	for _, u := range loaded.units.all() {
		if u.plugin != "bootloader" {
			continue
		}
		lines = append(lines, u.limits...)
		for _, s := range u.options.all() {
			if s == nil || !u.enabled {
				continue
			}
			words, removes := s.cmdline()
			for _, word := range words {
				line := expand(word, variables).Value
				if removes {
					line = "without " + line
				}
				lines = append(lines, line)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		// A parent whose text is not here may put it on the command line.
		if loaded.open || len(loaded.generated) > 0 && known().variables.Has(name) {
			lines = append(lines, "the variable "+name+"="+variables[name].Value)
		}
	}
	if generated := m.generatedFor(r); generated != nil && m.generatedParent(r) == nil {
		lines = append(lines, "without the arguments of "+generated.object.String())
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// stockArguments names the kernel arguments of stock parents, with the variables of the input that go into them.
func (m *merged) stockArguments(parents []string, variables map[string]source.Word) (lines []string) {
	own := m.units.byKey["bootloader"]
	for _, option := range stockOptions() {
		if !slices.Contains(parents, option.profile) || own != nil && own.options.byKey[option.key] != nil {
			continue
		}
		line := strings.Join(option.arguments, " ") + ", from the stock profile " + option.from
		for _, name := range option.variables {
			if value, isSet := variables[name]; isSet {
				line += ", " + name + "=" + value.Value
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
