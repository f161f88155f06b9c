package unitrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var badValue = &rule.Rule{
	ID:       "unit/bad-value",
	Severity: fault.Warning,
	Summary:  "systemd cannot parse the value of a directive",
	Explanation: `systemd drops a value that it cannot parse, and the default stays. For a few directives,
such as User= and WorkingDirectory=, it refuses the unit, as it does when a timer or
socket is left with no trigger. Values take no quotes, variables or comments after them.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
MemoryMax=1Gi`,
	Good: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
MemoryMax=1G`,
	Check: forProblems(describeValue, systemd.BadValue, systemd.OddUserName, systemd.SelfDependency, systemd.SecondTrigger),
}

func describeValue(p problem) fault.Fault {
	key := p.Line.Key + "="
	f := fault.Fault{At: p.At}
	if p.Value == "" {
		f.At = p.Line.Text.Span()
	}
	switch p.Kind {
	case systemd.SelfDependency:
		f.Message = key + " names " + say.Quote(p.Value) + ", which is the unit itself"
		f.Hint = "name the other unit that was meant, or remove it"
		return f
	case systemd.SecondTrigger:
		f.Message = p.setting() + " is a second unit to trigger, and there can be only one"
		f.Hint = "trigger a target that wants both"
		return f
	case systemd.OddUserName:
		f.Message = key + " has the unusual name " + say.Quote(p.Value)
		f.Hint = "write one name, without quotes; a list takes spaces and no commas"
		if p.Value == "nobody" {
			f.Message = p.setting() + " is not safe, since other services and unmapped files share it"
			f.Hint = "give the service a user of its own"
		} else if strings.ContainsAny(p.Value, ` "',$#`) {
			f.Outcome = fault.Fails
			f.Doubt = fault.Unsure
			f.Effect = "systemd looks it up exactly as written, and the service cannot start without it"
		}
		return f
	}
	noun, advice := expected(p.Grammar)
	f.Message = key + " has " + say.Quote(p.Value) + ", which is not " + noun
	f.Hint = advice
	return withLikelyCause(f, p)
}

// withLikelyCause replaces the general advice where the value shows what went wrong.
func withLikelyCause(f fault.Fault, p problem) fault.Fault {
	value := p.Line.Value
	kind := p.Grammar.Kind()
	comment := strings.Index(value.Value[:min(len(value.Value), longestSearched)], " #")
	if comment >= 0 && p.At.End > value.At(comment).Start {
		f.At = value.Slice(comment+1, len(value.Value)).Span()
		f.Hint = "move the comment to a line of its own"
		f.Message = p.setting() + " ends in a comment, which systemd takes as part of the value"
		if p.At.Start > value.At(comment).Start {
			// It is a list, and only the comment's own words are dropped.
			f.Outcome = fault.Harmless
			f.Effect = "systemd logs those words, and keeps the ones before them"
		}
		return f
	}
	var choices []string
	for choice, builds := range p.Grammar.Choices() {
		if choice == p.Value || strings.HasSuffix(choice, ":") && strings.HasPrefix(p.Value, choice+"/") {
			f.Message = p.setting() + " is too new"
			f.Hint = "choose another value: " + availability(builds)
			return f
		}
		choices = append(choices, choice)
	}
	nearest, near := spelling.Nearest(p.Value, slices.Values(choices))
	switch {
	case len(p.Value) > 2 && strings.ContainsAny(p.Value[:1], `"'`) && p.Value[0] == p.Value[len(p.Value)-1]:
		f.Hint = "remove the quotes: systemd takes them as part of this value"
	case strings.Contains(p.Value, "$"):
		f.Hint = "write the value out: systemd expands variables only in commands"
	case near:
		f.Hint = "write " + p.Line.Key + "=" + nearest
		if spelling.Same(nearest, p.Value) {
			f.Fix = []source.Edit{{At: p.At, New: nearest}}
		}
	case strings.HasSuffix(kind, "-list") && strings.Contains(p.Value, ","):
		f.Hint = "separate the items with spaces, not commas"
	case kind == "unit-list" && strings.HasPrefix(p.Value, "/"):
		f.Hint = "to wait for a path, write RequiresMountsFor=" + p.Value
	case strings.HasPrefix(kind, "unit") && systemd.Name(p.Value).Type() == "":
		f.Hint = "add the unit's type suffix, such as .service or .target"
	case kind == "calendar" && len(strings.Fields(p.Value)) == 5:
		f.Hint = "this is not cron: " + f.Hint
	}
	return f
}

// expected names what a grammar takes, and says how to write it.
func expected(g systemd.Grammar) (noun, advice string) {
	kind := strings.TrimSuffix(g.Kind(), "-list")
	if strings.HasSuffix(kind, "enum") {
		var choices []string
		if kind == "bool-enum" {
			choices = []string{"yes", "no"}
		}
		for choice := range g.Choices() {
			choices = append(choices, strings.Replace(choice, ":", ":…", 1))
		}
		return "one of its values", "write " + say.Or(choices)
	}
	switch kind {
	case "bool", "strict-bool", "condition-bool":
		return "a boolean", "write yes or no"
	case "int":
		return "a number in range", "write a whole number from " + strings.Replace(g.Parameter(), "..", " to ", 1)
	case "timespan", "trigger-timespan", "nanoseconds":
		return "a time span", "write seconds, a span such as 500ms, 30s, 5min or 1h 30min, or infinity"
	case "calendar":
		return "a calendar expression",
			`write a shorthand alone, such as daily, or [weekday] [date] time, such as "Mon..Fri *-*-* 04:30"`
	case "size":
		return "a size", "write bytes, or a number with K, M, G or T"
	case "memory":
		return "a size", "write a number with K, M, G or T (no i, B or lower case), a percentage, or infinity"
	case "tasks", "count":
		return "a limit", "write a positive number, or infinity"
	case "quota", "percent":
		return "a percentage", "write a percentage above zero, such as 50%"
	case "rlimit":
		return "a resource limit", "write a number, infinity, or soft:hard with the soft limit no higher than the hard"
	case "mode":
		return "an octal mode", "write octal digits, such as 0755"
	case "signal":
		return "a signal", "write its name in capitals, such as SIGTERM"
	case "status":
		return "an exit status", "write numbers from 0 to 255 or signals such as SIGKILL, separated by spaces"
	case "user":
		return "a valid user or group name", "write one name or number; the group goes in Group="
	case "unit", "socket", "service-unit", "slice-unit":
		return "a valid unit name for it", "write the unit's whole name, with its suffix"
	case "url":
		return "a documentation URL", "start it with https://, http://, file:, info: or man:"
	case "directory":
		return "a relative path", "write only the part below /run, /var/lib or the like"
	case "listen":
		return "an address to listen on",
			"write a port, IP:port, [IPv6]:port or an absolute path; host names are not looked up"
	case "cpu", "affinity", "numa":
		return "a list of CPUs", "write numbers and ranges, such as 0-3,8"
	case "ip":
		return "an IP address or prefix", "write addresses such as 10.0.0.0/8, or any, localhost, link-local or multicast"
	case "bus-name":
		return "a D-Bus name", "write a name with dots, such as org.example.App"
	case "env-name", "env-unset":
		return "a variable's name", "write names made of letters, digits and _, separated by spaces"
	case "condition-path":
		return "an absolute path", "start the path with /, right after any | and then any !"
	case "path", "root-path", "workdir", "env-file", "pid-file", "access-path", "search-path", "bind", "tmpfs", "what":
		return "an absolute path that systemd takes there", `start the path with /, and leave out ".."`
	case "delegate":
		return "a boolean or a controller that systemd knows",
			"write yes, or from systemd 239 names such as cpu, io, memory and pids"
	case "device":
		return "a device and its setting", "write a path below /dev, a space, and then the setting"
	case "syscall", "family", "capability", "namespace", "architecture", "controller", "secure-bit", "errno", "name":
		return "a name that systemd knows there", "see systemd.exec(5) and systemd.resource-control(5) for the names"
	}
	return "valid there", "see systemd.directives(7) for its form"
}
