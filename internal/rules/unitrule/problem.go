package unitrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
)

// problem is one of the loader's problems, in the reading of a unit that has it.
type problem struct {
	systemd.Problem
	unit unitpass.View
}

// forProblems makes a rule's function from the words for problems of some
// kinds. A fault without a place is none, and one without an outcome gets that of the problem's effect.
func forProblems(describe func(problem) fault.Fault, kinds ...systemd.ProblemKind) func(*rule.Pass) {
	return forCauses(func(p problem, refusal *systemd.Problem) {
		if slices.Contains(kinds, p.Kind) && continuationFault(p).At.IsZero() {
			p.report(describe(p), refusal)
		}
	})
}

// forCauses makes a rule's function from a check of each problem that systemd logs. One that
// leaves the unit unfit to load comes with that refusal, which is then not checked by itself.
func forCauses(check func(p problem, refusal *systemd.Problem)) func(*rule.Pass) {
	return unitpass.Check(func(u unitpass.View) {
		last := slices.IndexFunc(u.Problems, func(p systemd.Problem) bool { return p.Effect == systemd.Refused })
		culprit := -1
		if last > 0 {
			isCulprit := func(p systemd.Problem) bool { return explains(u.Unit, p, u.Problems[last]) }
			culprit = slices.IndexFunc(u.Problems[:last], isCulprit)
		}
		for i, p := range u.Problems {
			var refusal *systemd.Problem
			if i == culprit {
				refusal = &u.Problems[last]
			}
			// A line has one mistake, however many words of Environment= it leaves over.
			repeats := i > 0 && p.Kind == systemd.BadAssignment &&
				u.Problems[i-1].Kind == p.Kind && u.Problems[i-1].Line == p.Line
			if p.Effect != systemd.Unnoticed && !repeats && (i != last || culprit < 0) {
				check(problem{p, u}, refusal)
			}
		}
	})
}

// explains reports whether the refusal follows from a line that was dropped.
func explains(u *systemd.Unit, dropped, refusal systemd.Problem) bool {
	if dropped.Effect < systemd.Dropped || dropped.Line == nil {
		return false
	}
	var needed []string
	switch refusal.Kind {
	case systemd.NoCommand:
		needed = []string{"ExecStart"}
		if u.Get("ExecStop") != nil {
			needed = append(needed, "Type", "RemainAfterExit")
		}
	case systemd.SeveralCommands:
		needed = []string{"Type"}
	case systemd.NoWhat:
		needed = []string{"What"}
	case systemd.Requires:
		needed = []string{refusal.Value}
	case systemd.NoTrigger:
		needed = triggers(u.Name.Type())
	default:
		return false
	}
	if dropped.Kind == systemd.UnknownSection {
		return nearestSection(u.Name, dropped.Line.Section) == u.Name.Section()
	}
	key, _, _ := strings.Cut(strings.ReplaceAll(dropped.Line.Text.Value, ":", "="), "=")
	key = strings.TrimSpace(key)
	_, near := spelling.Nearest(key, slices.Values(needed))
	return slices.Contains(needed, key) || near && dropped.Kind == systemd.UnknownDirective
}

func triggers(unitType string) []string {
	switch unitType {
	case "timer":
		return slices.Collect(lists.Get("timer-triggers").All())
	case "path":
		return slices.Collect(lists.Get("path-triggers").All())
	}
	return slices.Collect(lists.Get("socket-triggers").All())
}

// outcomes says what comes of each thing that the loader does with a line.
var outcomes = [...]fault.Outcome{
	systemd.Logged:     fault.Harmless,
	systemd.Dropped:    fault.Unintended,
	systemd.CutsDropIn: fault.Unintended,
	systemd.Refused:    fault.Fails,
}

// report completes a fault with what the loader does. Where that touches only the one line, a rule may know better.
func (p problem) report(f fault.Fault, refusal *systemd.Problem) {
	if f.At.IsZero() {
		return
	}
	effect := p.Effect
	switch {
	case refusal != nil:
		effect = refusal.Effect
		f.Effect = "systemd ignores it, and then refuses to load the unit because " + reason(problem{*refusal, p.unit})
	case effect == systemd.Refused:
		f.Effect = "systemd refuses to load the unit"
	case effect == systemd.CutsDropIn:
		f.Effect = "systemd ignores this line and the rest of the drop-in"
	case effect == systemd.Dropped && f.Outcome == fault.Nothing && f.Effect == "":
		f.Effect = "systemd ignores it"
	}
	if effect > systemd.Dropped || f.Outcome == fault.Nothing {
		f.Outcome = outcomes[effect]
	}
	p.unit.Report(f)
}

// reason says why a unit that lacks something is refused.
func reason(p problem) string {
	switch p.Kind {
	case systemd.NoCommand:
		return "it has no ExecStart="
	case systemd.SeveralCommands:
		return "it has more than one ExecStart= and is not Type=oneshot"
	case systemd.NoWhat:
		return "it has no What="
	case systemd.Requires:
		return "it has no " + p.Value + "="
	}
	return "it has no valid " + triggers(p.unit.Name.Type())[0] + "= or other trigger"
}

// fileName returns the name of the unit's own file, which a template's instances share.
func (p problem) fileName() string {
	if files := p.unit.Files; len(files) > 0 && !strings.HasSuffix(files[0].Path, ".conf") {
		return path.Base(files[0].Path)
	}
	return string(p.unit.Name)
}

// setting returns the line at fault as a message shows it.
func (p problem) setting() string { return say.Quote(p.Line.Text.Value) }
