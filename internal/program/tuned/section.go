package tuned

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The two sections that are no plugin's.
const (
	mainSection      = "main"
	variablesSection = "variables"
)

// plugin returns where the section names its plugin.
func (s *section) plugin() source.Span {
	if given := s.get("type"); given != nil {
		return given.value.Span().Or(given.key)
	}
	return s.name
}

// is reports whether a key that is true or false is true.
func (s *section) is(key string, otherwise bool) bool {
	if given := s.get(key); given != nil {
		return lists.Get("section.true").Has(given.value.Value)
	}
	return otherwise
}

// isConditional reports whether only some machines apply the section.
func (s *section) isConditional() bool {
	return s.get("uname_regex") != nil || s.get("cpuinfo_regex") != nil
}

// checkText judges what a profile says by itself.
func (c *checker) checkText(d *document) {
	c.faults = append(c.faults, d.faults...)
	for _, rest := range d.crowded {
		c.warn(LostSetting, rest, say.Quote(rest.String())+" is on the line of a section's header", "TuneD does not read it as a setting",
			`give each setting a line of its own: in YAML write "data: |", since ">" joins the lines`)
	}
	for name, s := range d.sections.all() {
		for _, one := range s.settings.all() {
			c.checkSwallowed(s, one)
		}
		if name == mainSection {
			c.checkMain(s)
		} else if !strings.Contains(name, "]") || len(d.crowded) == 0 {
			c.checkSection(s)
		}
	}
	for _, r := range d.replaced {
		// A template's branches may each set the key.
		if !d.open && r.earlier.value.Value != r.later.value.Value {
			c.reportReplaced(r)
		}
	}
}

func (c *checker) reportReplaced(r replacement) {
	key := r.later.key.String()
	f := c.warn(LostSetting, r.earlier.key, say.Quote(key)+" is set again further down", "only the last value counts", "remove one of them")
	switch {
	case key == "include" && r.in.name.String() == mainSection:
		f.Hint = "name all the parents in one include=, with commas between them"
	case strings.HasPrefix(key, cmdlinePrefix):
		f.Hint = "give each line a key of its own, such as cmdline_pages and cmdline_iommu"
	default:
		f.Outcome = fault.Harmless
	}
}

var startOfSetting = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\[[\w-]+\]$|[\w./*-]+\s*=)`) })

// checkSwallowed finds a setting or a header that is indented, and so a part of the value above.
func (c *checker) checkSwallowed(in *section, s *setting) {
	key := s.key.String()
	for _, line := range s.further {
		start := startOfSetting().FindString(line.String())
		// Kernel arguments, a module's parameters and prose have = of their own.
		takesPairs := strings.HasPrefix(key, cmdlinePrefix) || key == "description" || in.plugin().String() == "modules"
		if start == "" || takesPairs && start[0] != '[' && !strings.HasPrefix(start, cmdlinePrefix) {
			continue
		}
		f := c.warn(LostSetting, line, say.Quote(line.String())+" is indented, and so continues the value of "+say.Name(key),
			"it is not applied, and spoils that value", "start it in the same column as "+say.Name(key))
		f.Cause = s.at()
		return
	}
}

func (c *checker) checkMain(s *section) {
	keys := lists.Get("main.keys")
	for key, one := range s.settings.all() {
		if key == "include" {
			c.checkFunctions(one.value)
		}
		if keys.Has(key) || hasHole(one.key) {
			continue
		}
		message := "[main] has no option " + say.Quote(key)
		if meant, found := spelling.Nearest(key, keys.All()); found {
			f := c.warn(UnknownOption, one.key, message, isIgnored, say.Correct(key, meant))
			if meant != "include" {
				f.Outcome = fault.Harmless
			}
		} else if home := homeOf(key); home != "" {
			c.warn(UnknownOption, one.key, message, isIgnored, "move it to ["+home+"]")
		}
	}
}

// homeOf returns the section in which an option belongs, or "".
func homeOf(key string) string {
	for _, name := range slices.Sorted(pluginNames()) {
		if p := known().plugins[name]; p != "*" && p.takes(key) {
			return name
		}
	}
	switch {
	case key == "include":
		return mainSection
	case strings.HasPrefix(key, "/sys/"):
		return "sysfs"
	case isSysctlLike(key):
		return "sysctl"
	}
	return ""
}

func (c *checker) checkSection(s *section) {
	c.checkSectionKeys(s)
	if !s.is("enabled", true) || hasHole(s.plugin()) {
		return
	}
	name := s.plugin().String()
	options, exists := known().plugins[name]
	if !exists && name != variablesSection {
		c.reportPlugin(s)
		return
	}
	first := len(c.faults)
	for key, one := range s.settings.all() {
		switch {
		case known().sectionKeys.Has(key), hasHole(one.key):
		case name == variablesSection:
			c.checkVariable(one)
		case !options.takes(key):
			c.reportOption(name, one)
		default:
			c.checkFunctions(one.value)
			c.checkOption(name, one)
		}
	}
	if s.isConditional() {
		for i := first; i < len(c.faults); i++ {
			c.faults[i].Doubted(fault.Unsure)
		}
	}
}

func (c *checker) checkSectionKeys(s *section) {
	if priority := s.get("priority"); priority != nil && s.is("enabled", true) && !hasHole(priority.at()) {
		if _, err := strconv.Atoi(priority.value.Value); err != nil {
			c.fail(InvalidValue, priority.at(), "the priority "+say.Quote(priority.value.Value)+" is not a number",
				"TuneD fails to apply the profile", "write a whole number, or remove the line")
		}
	}
	for _, key := range [...]string{"enabled", "replace"} {
		given := s.get(key)
		if given == nil || s.is(key, false) || lists.Get("section.false").HasFold(given.value.Value) || hasHole(given.at()) {
			continue
		}
		c.warn(InvalidValue, given.at(), "TuneD takes "+say.Quote(given.value.Value)+" for false",
			"the section is read as if it had "+key+"=false", "write true or false")
	}
}

func (c *checker) reportPlugin(s *section) {
	at := s.plugin()
	name := at.String()
	f := c.fail(UnknownPlugin, at, "TuneD has no plugin "+say.Quote(name),
		"it logs an error and skips the section, and the node's Profile is Degraded",
		"name the section after a plugin, or add type=PLUGIN: there are "+say.And(slices.Sorted(pluginNames())))
	f.Doubt = c.doubtOfNames()
	if s.isConditional() {
		f.Doubted(fault.Unsure)
	}
	sections := slices.AppendSeq([]string{mainSection, variablesSection}, pluginNames())
	if meant, found := spelling.Nearest(name, slices.Values(sections)); found {
		f.Hint = say.Correct(name, meant)
		return
	}
	for key := range s.settings.all() {
		if home := homeOf(key); home != "" && home != mainSection && key != "dynamic" {
			f.Hint = "write type=" + home + " in the section, since " + say.Name(key) + " is an option of that plugin"
			return
		}
	}
}

func (c *checker) reportOption(pluginName string, s *setting) {
	key := s.key.String()
	options := slices.Collect(known().plugins[pluginName].options())
	f := c.warn(UnknownOption, s.key, "the "+pluginName+" plugin has no option "+say.Quote(key), isIgnored, "remove it")
	if len(options) > 0 {
		f.Hint = "it takes " + say.List(options)
	}
	if meant, found := spelling.Nearest(key, slices.Values(slices.AppendSeq(options, known().sectionKeys.All()))); found {
		f.Hint = say.Correct(key, strings.TrimSuffix(meant, "*"))
	} else if home := homeOf(key); home != "" {
		f.Hint = "move it to [" + home + "]"
	}
}
