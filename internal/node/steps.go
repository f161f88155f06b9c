package node

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Step is one command of a unit, of its sh -c code, or of a delivered script that these run.
type Step struct {
	*shell.Step
	// Exec is the unit's command that it is, or that leads to it.
	Exec *systemd.Command
	// Job is the unit's whole run, and Index the step's place in that.
	Job   *Job
	Index int
}

// Job is what one unit does, from its first ExecCondition= to its last ExecStopPost=.
type Job struct {
	Unit *systemd.Unit
	// On is the manager that runs it.
	On    *Node
	Steps []*Step
	// Unset are the variables that its scripts expand, and that neither they nor the unit set.
	Unset []source.Word
	// Whole is set if all of the unit, and of the code that was followed, could be read.
	Whole bool
	// isCut is set if some of the code that can be seen was not followed.
	isCut bool
}

// Steps returns those of a unit, in the order in which systemd runs them.
func (n *Node) Steps(u *systemd.Unit) []*Step { return n.Job(u).Steps }

// Job follows the commands of a unit.
func (n *Node) Job(u *systemd.Unit) *Job {
	return cached(&n.units.jobs, u, func() *Job {
		job := &Job{Unit: u, On: n, Whole: !u.Partial}
		for key := range lists.Get("exec-order").All() {
			for _, c := range u.Exec(key) {
				job.add(c)
			}
		}
		return job
	})
}

func (j *Job) add(c *systemd.Command) {
	// Each command may call the same long script.
	if !j.On.mayFollow() {
		j.Whole, j.isCut = false, true
		return
	}
	run := j.On.follow(j.Unit, c)
	j.On.System().followed += len(run.Steps)
	j.isCut = j.isCut || !run.Whole
	j.Whole = j.Whole && run.Whole
	j.Unset = append(j.Unset, run.Unset...)
	steps := make([]Step, len(run.Steps))
	j.Steps = slices.Grow(j.Steps, len(steps))
	for i, step := range run.Steps {
		steps[i] = Step{Step: step, Exec: c, Job: j, Index: len(j.Steps)}
		j.Steps = append(j.Steps, &steps[i])
	}
}

// mostSteps is how many steps are followed on one node. docs/limits.md states it for users.
const mostSteps = 50_000

func (n *Node) mayFollow() bool { return n.System().followed < mostSteps }

// AtStart reports whether the step is a part of starting the unit.
func (s *Step) AtStart() bool { return strings.HasPrefix(s.Exec.Line.Key, "ExecStart") }

// IsSure reports whether the unit comes to the step at each start, unless something before it fails.
func (s *Step) IsSure() bool { return s.AtStart() && !s.Conditional && !s.Guarded }

// RunsAs returns the account of the step, if it is known, and reports whether it is known to be another than root.
func (s *Step) RunsAs() (user string, isRootless bool) {
	if s.User.Value != "" {
		return s.User.Value, !s.User.Unknown && s.User.Value != "root" && s.User.Value != "0"
	}
	return s.ShellUser()
}

// ShellUser is RunsAs for the unit's own command, before any sudo.
func (s *Step) ShellUser() (user string, isRootless bool) {
	u := s.Job.Unit
	isExempt := s.Exec.Line.Key != "ExecStart" && u.Bool("PermissionsStartOnly", false)
	if !s.Job.On.IsUser() && (strings.ContainsAny(s.Exec.Prefixes, "+!") || isExempt) {
		return "root", false
	}
	user, isRootless = s.Job.On.RunsAs(u)
	return user, isRootless && (u.Get("User") == nil || !u.Get("User").Value.Unknown)
}

// UnitNamed returns the unit that an operand of systemctl stands for.
func UnitNamed(operand source.Word) source.Word {
	if operand.Unknown || systemd.Name(operand.Value).Type() != "" {
		return operand
	}
	return operand.Span().As(operand.Value + ".service")
}
