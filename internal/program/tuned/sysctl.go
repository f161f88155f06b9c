package tuned

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/format/kernel"
	"github.com/bootvet/bootvet/internal/text/template"
)

func isSysctlLike(key string) bool { return strings.Contains(key, ".") && kernel.HasSysctlRoot(key) }

// checkSysctl judges a name as TuneD makes a path of it, and then as the kernel does.
func (c *checker) checkSysctl(s *setting) {
	name := s.key.String()
	parts := strings.Split(name, ".")
	last := parts[len(parts)-1]
	switch {
	case name == "include":
		c.fail(InvalidSysctl, s.key, "include= is taken for a sysctl here", logsError, "move it to [main]")
	case strings.ContainsAny(name, "*?"):
		c.fail(InvalidSysctl, s.key, "TuneD does not expand the pattern in "+say.Quote(name), logsError, "write a line for each name")
	case strings.Contains(parts[0], "/"):
		// Old versions left a slash as it was.
		c.fail(InvalidSysctl, s.key, "TuneD reads each slash in "+say.Quote(name)+" as a dot in a file's name", logsError,
			"write "+say.Quote(strings.ReplaceAll(strings.TrimPrefix(name, "/proc/sys/"), "/", "."))).Doubt = fault.Unsure
	case len(parts) > 5 && parts[0] == "net" && (parts[2] == "conf" || parts[2] == "neigh") && check.IsDigits(parts[4]):
		device := parts[3 : len(parts)-1]
		meant := strings.Join(parts[:3], ".") + "." + strings.Join(device, "/") + "." + last
		f := c.fail(InvalidSysctl, s.key, "the dot in the interface "+say.Quote(strings.Join(device, "."))+" is read as a step in the path",
			logsError, "write "+say.Quote(meant))
		f.Fix = check.Replace(s.key, meant)
	case lists.Get("sysctl.deprecated").Has(last):
		c.fail(InvalidSysctl, s.key, "TuneD refuses the deprecated sysctl "+say.Quote(name), logsError, "set "+last+"_ms, in milliseconds")
	case name == "kernel."+last && isSchedulerSetting(last):
		moved := behaviours.Get("scheduler-in-debugfs").On(c.cluster.Target)
		c.fail(InvalidSysctl, s.key, "the kernel has no sysctl "+say.Quote(name)+moved.Where, logsError,
			"set "+last+" under [scheduler]").Reach = &moved
	default:
		c.askKernel(s)
	}
}

func isSchedulerSetting(name string) bool {
	return (strings.HasPrefix(name, "sched_") || strings.HasPrefix(name, "numa_")) && known().plugins["scheduler"].takes(name)
}

func (c *checker) askKernel(s *setting) {
	// TuneD takes off quotes, and > or < keeps a value that is beyond the one given.
	value := s.value.Span()
	if check.IsQuoted(value.String()) {
		value = value.Slice(1, len(value.String())-1)
	}
	if strings.IndexAny(value.String(), "<>") == 0 {
		value = value.Slice(1, len(value.String())).Trim()
	}
	if hasHole(value) || len(s.further) > 0 || check.IsQuoted(value.String()) {
		value = value.Slice(0, 0)
	}
	for _, f := range kernel.CheckSysctl(s.key, value, check.Format{Refusal: logsError, Outcome: fault.Fails}) {
		f.Code = InvalidSysctl
		c.faults = append(c.faults, f)
	}
}

// fileSysctl is a line of a file that TuneD applies after the profile.
type fileSysctl struct {
	file, value string
	releases    target.Range[target.Release]
}

// checkSetAgain finds the sysctls to which the node's files give another value.
func (c *checker) checkSetAgain(r *recommendation) {
	loaded := c.load(r)
	sysctls := loaded.options("sysctl")
	reapply := r.entry.Get("operand", "tunedConfig", "reapply_sysctl")
	if len(sysctls) == 0 || isPatch(r.object) || reapply.IsSet() && !reapply.IsTrue() {
		return
	}
	variables := loaded.variables(nil)
	for _, pool := range c.poolsOf(r) {
		own := pool.sysctls()
		for _, s := range sysctls {
			name, value := s.key.String(), expand(s.value, variables).Value
			if strings.Contains(value, "$") || template.Within(s.at()) != template.None {
				continue
			}
			stock := slices.DeleteFunc(slices.Clone(operatorSysctls()[name]), func(line fileSysctl) bool {
				_, replaced := pool.SysctlFiles[line.file]
				return replaced
			})
			c.compare(s, value, append(stock, own[name]...))
		}
	}
}

// poolsOf returns the pools that a recommendation reaches. Nodes of no known pool have the workers' files, as a rule.
func (c *checker) poolsOf(r *recommendation) (pools []*Pool) {
	worker := &Pool{}
	if i := slices.IndexFunc(c.pools, func(p Pool) bool { return p.Name == "worker" }); i >= 0 {
		worker = &c.pools[i]
	}
	for _, on := range c.machines(r) {
		if pool := cmp.Or(on.pool, worker); !slices.Contains(pools, pool) {
			pools = append(pools, pool)
		}
	}
	if len(pools) == 0 {
		return []*Pool{worker}
	}
	return pools
}

// sysctls returns the lines of the pool's own files, by name.
func (p *Pool) sysctls() map[string][]fileSysctl {
	if p.lines != nil {
		return p.lines
	}
	p.lines = map[string][]fileSysctl{}
	for file, text := range p.SysctlFiles {
		if text == nil {
			continue
		}
		for line := range text.Lines() {
			if name, value, found := check.Cut(line, "="); found && !hasHole(value) {
				p.lines[name.String()] = append(p.lines[name.String()], fileSysctl{file: file, value: value.String()})
			}
		}
	}
	return p.lines
}

// compare reports the last line that differs. TuneD compares them as text.
func (c *checker) compare(s *setting, value string, lines []fileSysctl) {
	// /etc/sysctl.conf comes after the folder, whose files go by name.
	slices.SortStableFunc(lines, func(a, b fileSysctl) int {
		return cmp.Or(cmp.Compare(path.Dir(b.file), path.Dir(a.file)), cmp.Compare(a.file, b.file))
	})
	degrades := behaviours.Get("degrades-on-override")
	// prevails is set once a later line gives the profile's value back.
	prevails := false
	for _, line := range slices.Backward(lines) {
		isSame := slices.Equal(strings.Fields(strings.Trim(value, `"<>`)), strings.Fields(line.value))
		prevails = prevails || isSame
		reach := c.cluster.Target.OnRelease(func(r target.Release) bool { return line.releases.Has(r) && (!prevails || degrades.In(r)) })
		if line.value == value || reach.Extent == target.Nowhere || !line.releases.Has(c.cluster.Target.NewestRelease()) {
			continue
		}
		effect := "TuneD applies that file after the profile, so the node has " + say.Value(line.value)
		if prevails {
			effect = "TuneD counts that as an override, though the value comes out the same"
		}
		if degrades.In(c.cluster.Target.NewestRelease()) {
			effect += ", and its Profile is Degraded"
		}
		c.warn(SysctlSetAgain, s.key, line.file+" sets "+s.key.String()+" again, to "+say.Quote(line.value)+reach.Where, effect,
			"remove the line, or set operand.tunedConfig.reapply_sysctl to false where the profile is recommended").Reach = &reach
		return
	}
}
