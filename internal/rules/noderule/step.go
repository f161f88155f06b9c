package noderule

import (
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// step is one command that a unit comes to, at any depth.
type step struct {
	*node.Step
	of unit
}

// forJobs makes a rule's function from a check of a unit's steps. What the operator or the installer wrote is left out.
func forJobs(check func(*rule.Pass, unit, []step)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, steps := range jobs(p) {
			check(p, steps[0].of, steps)
		}
	}
}

// forSteps is forJobs for a check of each step that the node runs with its own paths.
func forSteps(check func(*rule.Pass, step)) func(*rule.Pass) {
	return forJobs(func(p *rule.Pass, _ unit, steps []step) {
		for _, s := range steps {
			if !s.Elsewhere {
				check(p, s)
			}
		}
	})
}

var jobs = rule.Shared(func(p *rule.Pass) (all [][]step) {
	for _, u := range loadedUnits(p) {
		if u.vendored || len(u.Commands) == 0 || u.isTooLong() || u.hasOwnRoot {
			continue
		}
		own := u.on.Steps(u.Unit)
		steps := make([]step, 0, len(own))
		for _, s := range own {
			steps = append(steps, step{s, u})
		}
		if len(steps) > 0 {
			all = append(all, steps)
		}
	}
	return all
})

// chain names a step by the way to it, as in "curl in setup.sh of app.service".
func chain(s *node.Step) string {
	name := s.Name()
	if name == ":" {
		name = "the shell"
	}
	if s.Script != "" {
		name += " in " + path.Base(s.Script)
	}
	return name + " of " + string(s.Job.Unit.Name)
}

// failure says what comes of it if the step fails with a message.
func (s step) failure(message string) string {
	outcome := " goes on without it"
	if s.Fatal && s.AtStart() {
		outcome = " fails"
	}
	return `it says "` + message + `", and ` + string(s.of.Name) + outcome
}

// longestLookBack is how many of the steps before it are looked at. Past that, any may have done what is asked.
const longestLookBack = 300

// follows reports whether an earlier step of the unit passes a test, or may.
func (s step) follows(test func(*node.Step) bool) bool {
	return s.Index > longestLookBack || slices.ContainsFunc(s.Job.Steps[:s.Index], test)
}

// mayFollow reports whether another step, of any unit, may have run before this one.
func (s step) mayFollow(other *node.Step) bool {
	if other.Job == s.Job {
		return other.Index < s.Index
	}
	later := other.Job.Unit
	return other.Job.On != s.of.on || s.of.ServiceType() != "oneshot" || indexOfName(later.List("After"), string(s.of.Name)) < 0
}

// hasBeside is follows for all the unit's steps.
func (s step) hasBeside(test func(*node.Step) bool) bool {
	return len(s.Job.Steps) > longestLookBack || slices.ContainsFunc(s.Job.Steps, test)
}

// doing returns a test for the steps that have a verb.
func doing(verb shell.Verb) func(*node.Step) bool {
	return func(s *node.Step) bool { return s.Has(verb) }
}

// doingTo returns a test for the steps that may do a verb to a path, or to one of its folders.
func (s step) doingTo(verb shell.Verb, name string) func(*node.Step) bool {
	real := s.of.on.Real(name)
	reaches := func(object source.Word) bool {
		return object.Unknown || s.of.on.Real(object.Value) == real || node.IsBelow(real, s.of.on.Real(object.Value))
	}
	return func(other *node.Step) bool { return slices.ContainsFunc(other.Objects(verb), reaches) }
}

// mayWaitOut reports whether the step, or one before it, may be there to let something else get ready.
func (s step) mayWaitOut() bool {
	return s.Retried || s.follows(func(before *node.Step) bool {
		isUnread := !before.Followed && before.Job.On.Program(before.Argv[0].Value) != nil
		return before.Retried || before.Has(shell.Waits) || isUnread || before.Exec.Line.Key == "ExecCondition"
	})
}

// disables reports whether a step keeps later boots from starting a unit.
func disables(name systemd.Name) func(*node.Step) bool {
	isIt := func(operand source.Word) bool { return node.UnitNamed(operand).Value == string(name) }
	return func(s *node.Step) bool { return slices.ContainsFunc(s.Objects(shell.DisablesUnit), isIt) }
}

const oneshotApp = "--os fcos\n" + wantedApp + "Type=oneshot\n"
