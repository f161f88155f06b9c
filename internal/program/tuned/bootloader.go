package tuned

import (
	"slices"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

// cmdlinePrefix starts each key of [bootloader] that holds kernel arguments.
const cmdlinePrefix = "cmdline"

// Boot is the kernel arguments that a Tuned gives a pool.
type Boot struct {
	From *input.Object
	// Labels are those by which it recommends the profile.
	Labels label.Set
	// Arguments lack those of stock profiles. One that only the node can work out is Unknown.
	Arguments []*source.Node
}

// Boots returns, by name, the pools whose kernel arguments a Tuned decides.
func Boots(c *input.Cluster, pools []Pool) map[string]Boot {
	m := read(c, pools)
	if m == nil || m.tooLarge {
		return nil
	}
	boots := map[string]Boot{}
	for i, pool := range pools {
		on := machineOf(&pools[i])
		r := m.choose(on)
		if r != nil && r.entry != nil && m.writesArguments(r, on) {
			boots[pool.Name] = m.boot(r, pool.Name)
		}
	}
	return boots
}

// writesArguments reports whether the operator makes a MachineConfig for the nodes that get a recommendation.
func (m *model) writesArguments(r *recommendation, on machine) bool {
	refusesSeveral := behaviours.Get("refuses-several-pools").In(m.cluster.Target.NewestRelease())
	return !r.matchesNodes(on) && !m.load(r).broken && (len(m.poolsSelecting(r.configLabels)) == 1 || !refusesSeveral)
}

func (m *model) boot(r *recommendation, pool string) Boot {
	boot, loaded := Boot{From: r.object, Labels: r.configLabels}, m.load(r)
	variables := map[string]source.Word{}
	if from := m.generatedParent(r); from != nil {
		boot.Arguments = loaded.inherited(from, m.cluster.Target.NewestRelease(), pool)
		if isolated := from.Root.Get("spec", "cpu", "isolated"); isolated.Is(source.String) && !isolated.Unknown {
			variables["isolated_cores"] = isolated.Word()
		}
	}
	for _, word := range loaded.arguments(variables) {
		argument := source.New(source.String, word.Value, word.Span())
		argument.Unknown = strings.Contains(word.Value, "${") || word.Span().IsUnknown()
		boot.Arguments = append(boot.Arguments, argument)
	}
	return boot
}

// generatedParent returns the PerformanceProfile whose profile a recommendation's includes, or nil.
// Parents that cannot be seen are taken to lead to that of the same nodes, as is the custom.
func (m *model) generatedParent(r *recommendation) *tuning.Profile {
	for _, p := range m.load(r).generated {
		if p.name == p.madeBy.TunedName() {
			return p.madeBy
		}
	}
	if generated := m.generatedFor(r); generated != nil && m.load(r).open {
		return tuning.ProfileOf(m.cluster, generated.object)
	}
	return nil
}

// inherited returns the kernel arguments of a generated parent that the input's profiles leave in place.
func (m *merged) inherited(from *tuning.Profile, release target.Release, pool string) []*source.Node {
	if m.resets {
		return nil
	}
	// gone has names, whatever their values, and removed whole words.
	gone := map[string]bool{}
	for _, k := range generatedKeys() {
		if m.takenBack[k.key] && k.releases.Has(release) {
			gone[k.argument] = true
		}
	}
	removed := map[string]bool{}
	for _, s := range m.options("bootloader") {
		words, removes := s.cmdline()
		for _, word := range words {
			// The parent has a variable where the model has its value.
			name, _, _ := strings.Cut(word.Value, "=")
			if removes && strings.Contains(word.Value, "${") {
				gone[name] = true
			} else if removes {
				removed[word.Value] = true
			}
		}
	}
	additional := map[*source.Node]bool{}
	for _, item := range from.Root.Get("spec", "additionalKernelArgs").List() {
		additional[item] = true
	}
	return slices.DeleteFunc(from.KernelArguments(release, pool), func(argument *source.Node) bool {
		name, _, _ := strings.Cut(argument.Value, "=")
		if additional[argument] {
			return removed[argument.Value] || m.takenBack["cmdline_additionalArg"]
		}
		return removed[argument.Value] || gone[name]
	})
}

// arguments returns what the input's profiles add to the command line, given their parents'
// variables. TuneD removes words as they are written, and expands what is left.
func (m *merged) arguments(inherited map[string]source.Word) (all []source.Word) {
	var written []source.Word
	// removed has, for a word, how many had been written when it was last removed.
	removed := map[string]int{}
	for _, s := range m.options("bootloader") {
		words, removes := s.cmdline()
		if !removes {
			written = append(written, words...)
			continue
		}
		for _, word := range words {
			removed[word.Value] = len(written)
		}
	}
	variables := m.variables(inherited)
	for i, word := range written {
		if i >= removed[word.Value] {
			all = append(all, fields(expand(word, variables))...)
		}
	}
	return all
}

// cmdline returns the words that an option of [bootloader] adds or removes.
func (s *setting) cmdline() (words []source.Word, removes bool) {
	value := s.value
	if !strings.HasPrefix(s.key.String(), cmdlinePrefix) || value.Value == "" {
		return nil, false
	}
	sign := value.Value[0]
	if sign == '+' || sign == '-' || sign == '\\' && strings.IndexAny(value.Value[1:], `\+-`) == 0 {
		value = value.Slice(1, len(value.Value))
	}
	return fields(value), sign == '-'
}

// fields splits at the white space that is outside quotes and any ${…}.
func fields(value source.Word) (words []source.Word) {
	start, quoted := 0, false
	add := func(end int) {
		if end > start {
			words = append(words, value.Slice(start, end))
		}
		start = end + 1
	}
	for i := range outside(value.Value) {
		b := value.Value[i]
		quoted = quoted != (b == '"')
		if !quoted && b <= unicode.MaxASCII && unicode.IsSpace(rune(b)) {
			add(i)
		}
	}
	add(len(value.Value))
	return words
}

// ownArguments returns the options by which the input's own text changes the command line of a recommendation.
func (m *model) ownArguments(r *recommendation) []*setting {
	return slices.DeleteFunc(m.load(r).options("bootloader"), func(s *setting) bool {
		words, _ := s.cmdline()
		return len(words) == 0
	})
}

// isByLabels reports whether machineConfigLabels may be what gives some node the profile.
func (m *model) isByLabels(r *recommendation) bool {
	byLabels := func(on machine) bool { return r.matchesPool(on) && !r.matchesNodes(on) }
	return r.unknown || slices.ContainsFunc(m.machines(r), byLabels)
}

// checkArguments finds kernel arguments for which the operator writes no MachineConfig.
func (c *checker) checkArguments(r *recommendation) {
	if c.isByLabels(r) || len(r.matches) == 0 {
		return
	}
	const effect = "the operator writes kernel arguments only for a profile that machineConfigLabels chose, and reports nothing"
	hint := "recommend the profile by machineConfigLabels, with the role of one pool, and without match; that pool then reboots"
	why := "is recommended by match"
	switch {
	case r.configLabels != nil:
		why = "is chosen by match, which is tried before machineConfigLabels"
		hint = "remove match; the pool then reboots"
	case !r.entry.Get("match").IsSet():
		why = "is recommended without machineConfigLabels"
	}
	for _, s := range c.ownArguments(r) {
		if !c.arrives(s) {
			c.warn(UnusedArguments, s.key, "these kernel arguments never take effect: "+say.Quote(r.names[0].Value)+" "+why, effect, hint)
			return
		}
	}
	for _, p := range c.load(r).generated {
		generated := c.generatedFor(r)
		if generated != nil && generated.object == p.object && !slices.ContainsFunc(c.machines(generated), c.isNotFor(r)) {
			c.warn(UnusedArguments, r.entry.Nearest("profile"),
				"the kernel arguments of "+p.object.String()+" are no longer written: "+say.Quote(r.names[0].Value)+" "+why, effect, hint)
			return
		}
	}
}

func (m *model) isNotFor(r *recommendation) func(machine) bool {
	return func(on machine) bool { return m.choose(on) != r }
}

// arrives reports whether an option's arguments reach nodes by another way: another recommendation, or a MachineConfig.
func (c *checker) arrives(s *setting) bool {
	if c.arriving == nil {
		c.findArriving()
	}
	words, removes := s.cmdline()
	isAbsent := func(word source.Word) bool { return !c.inConfigs[word.Value] }
	return c.arriving[s] || !removes && !slices.ContainsFunc(words, isAbsent)
}

func (c *checker) findArriving() {
	c.arriving, c.inConfigs = map[*setting]bool{}, map[string]bool{}
	for _, r := range c.recommendations {
		if c.isByLabels(r) {
			for _, s := range c.ownArguments(r) {
				c.arriving[s] = true
			}
		}
	}
	for _, o := range c.cluster.Objects {
		for _, item := range o.Root.Get("spec", "kernelArguments").List() {
			for word := range strings.FieldsSeq(item.Value) {
				c.inConfigs[word] = true
			}
		}
	}
}
