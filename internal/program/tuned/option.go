package tuned

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

// checkOption judges an option that its plugin takes.
func (c *checker) checkOption(plugin string, s *setting) {
	key := s.key.String()
	switch {
	case plugin == "sysctl":
		c.checkSysctl(s)
	case plugin == "sysfs" && !strings.HasPrefix(path.Clean(key), "/sys/"):
		c.warn(UnknownOption, s.key, say.Quote(key)+" is not a path below /sys", "the sysfs plugin writes nothing else",
			"write the whole path, or use [sysctl] for what is below /proc/sys")
	case hasHole(s.at()), len(s.further) > 0:
	case plugin == "service":
		c.checkService(s)
	case plugin == "scheduler" && strings.HasPrefix(key, "group."):
		c.checkGroup(s)
	case plugin == "vm" && strings.TrimSuffix(key, "s") == "transparent_hugepage":
		if modes := lists.Get("vm.transparent-hugepages"); !modes.Has(s.value.Value) {
			c.warn(InvalidValue, s.at(), say.Quote(s.value.Value)+" is no mode of transparent huge pages", isIgnored,
				say.Choose(s.value.Value, slices.Collect(modes.All())))
		}
	}
}

func (c *checker) checkService(s *setting) {
	actions := lists.Get("service.actions")
	for _, action := range splitList(s.value) {
		if !actions.Has(action.Value) && !strings.HasPrefix(action.Value, "file:") {
			c.fail(InvalidValue, action.Span().Or(s.key), say.Quote(action.Value)+" is nothing that TuneD does to a service", logsError,
				say.Choose(action.Value, slices.Collect(actions.All()))+"; a comma parts two actions")
		}
	}
}

// checkGroup judges a rule for processes. An empty one takes back a parent's.
func (c *checker) checkGroup(s *setting) {
	const form = "write RULE_PRIORITY:POLICY:PRIORITY:AFFINITY:REGEX, as in 0:f:10:*:ksoftirqd.*"
	fields := strings.SplitN(s.value.Value, ":", 5)
	if len(fields) < 5 {
		if s.value.Value != "" {
			c.warn(InvalidValue, s.at(), say.Name(s.key.String())+" has "+say.Count(len(fields), "field")+" and not 5", isIgnored, form)
		}
		return
	}
	policies := lists.Get("scheduler.policies")
	_, err := strconv.Atoi(fields[2])
	// TuneD logs these only once a process matches.
	switch {
	case !policies.Has(fields[1]):
		c.fail(InvalidValue, s.at(), say.Quote(fields[1])+" is not a scheduling policy", logsError,
			"write "+say.Or(slices.Collect(policies.All()))).Doubt = fault.Unsure
	case err != nil && fields[1] != "*":
		c.fail(InvalidValue, s.at(), "the priority "+say.Quote(fields[2])+" is not a number", logsError, form).Doubt = fault.Unsure
	}
}
