package noderule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
)

// call is a podman or docker command of a unit.
type call struct {
	node.ContainerCall
	of unit
}

// containerCalls are in the order of their nodes.
var containerCalls = rule.Shared(func(p *rule.Pass) (calls []call) {
	type identity struct {
		unit *systemd.Unit
		on   *node.Node
	}
	services := map[identity][]node.ContainerCall{}
	for _, s := range unitpass.Services(p) {
		services[identity{s.Unit, s.Node}] = s.Calls
	}
	if len(services) == 0 {
		return nil
	}
	for _, u := range loadedUnits(p) {
		for _, c := range services[identity{u.Unit, u.on}] {
			calls = append(calls, call{c, u})
		}
	}
	return calls
})

// forManagers makes a rule's function from a check of all the calls of one systemd, the system's or a user's.
func forManagers(check func(*rule.Pass, *node.Node, []call)) func(*rule.Pass) {
	return inGroups(func(c call) *node.Node { return c.of.on }, check)
}

// forMachines is forManagers for all the managers of a machine at once.
func forMachines(check func(*rule.Pass, *node.Node, []call)) func(*rule.Pass) {
	return inGroups(func(c call) *node.Node { return c.of.on.System() }, check)
}

func inGroups(groupOf func(call) *node.Node, check func(*rule.Pass, *node.Node, []call)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for calls := containerCalls(p); len(calls) > 0; {
			n := groupOf(calls[0])
			end := slices.IndexFunc(calls, func(c call) bool { return groupOf(c) != n })
			if end < 0 {
				end = len(calls)
			}
			check(p, n, calls[:end])
			calls = calls[end:]
		}
	}
}

// title names the unit, or the service of a Compose file.
func (c call) title() string {
	if c.Composed {
		return "the service " + say.Quote(c.Program.Value)
	}
	return string(c.of.Name)
}

// isQuadlets reports whether Quadlet made the command of a file's keys.
func (c call) isQuadlets() bool {
	return c.Program.Span().File() == "" && c.of.on.IsGenerated(c.of.Name)
}

// isAtStart reports whether the unit gives the command each time it starts.
func (c call) isAtStart() bool { return !c.Nested && strings.HasPrefix(c.Exec.Line.Key, "ExecStart") }

// isJob reports whether the command runs a container that is over before its unit has started.
func (c call) isJob() bool {
	return c.Verb == "run" && !c.ExitsAtOnce() && (c.Exec.Line.Key != "ExecStart" || c.of.ServiceType() == "oneshot")
}

// mayExclude reports whether two units may be written never to run side by side.
func (u unit) mayExclude(other unit) bool {
	isCondition := func(s systemd.Setting) bool { return strings.HasPrefix(s.Key, "Condition") || s.Key == "ExecCondition" }
	return u.names("Conflicts", string(other.Name)) || other.names("Conflicts", string(u.Name)) ||
		slices.ContainsFunc(u.Settings, isCondition) && slices.ContainsFunc(other.Settings, isCondition)
}

// doubtOfMeeting is that of a clash between two units, which comes only if they run side by side.
// A folder of loose units may be a choice, or serve several machines.
func (u unit) doubtOfMeeting(p *rule.Pass, other unit) fault.Doubt {
	switch {
	case u.Unit == other.Unit:
		return fault.Unsure
	case u.mayExclude(other):
		return fault.Unlikely
	case u.isTiedTo(p, other), !u.on.IsLoose() && u.startsAtBoot() && other.startsAtBoot():
		return fault.Unsure
	}
	return fault.Unlikely
}

// isTiedTo reports whether the input says that two units belong together: one names the other, or a third pulls in both.
func (u unit) isTiedTo(p *rule.Pass, other unit) bool {
	if u.on != other.on {
		return false
	}
	mine, theirs := pulledBy(p)[subject{u.on, string(u.Name)}], pulledBy(p)[subject{u.on, string(other.Name)}]
	for name, isWritten := range mine {
		if isWritten && theirs[name] {
			return true
		}
	}
	return mine[other.Name] || theirs[u.Name] || u.names("After", string(other.Name)) || other.names("After", string(u.Name))
}
