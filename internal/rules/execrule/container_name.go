package execrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var containerName = &rule.Rule{
	ID:       "exec/container-name",
	Severity: fault.Warning,
	Summary:  "A service leaves its named container behind, or stops another",
	Explanation: `A stopped container keeps its name, even over a reboot, so the next run fails with "name is already in
use". An ExecStop= that was copied from another unit stops that unit's container.`,
	Bad:  appService + "Restart=always\nExecStart=/usr/bin/podman run --name app quay.io/example/app",
	Good: appService + "Restart=always\nExecStartPre=-/usr/bin/podman rm app\nExecStart=/usr/bin/podman run --name app quay.io/example/app",
	Check: func(p *rule.Pass) {
		for _, s := range unitpass.Services(p) {
			i := slices.IndexFunc(s.Calls, func(c node.ContainerCall) bool {
				return c.Verb == "run" && c.Exec.Line.Key == "ExecStart" && !c.Nested && !c.Composed
			})
			if i < 0 || s.Partial || len(s.Exec("ExecStart")) > 1 {
				continue
			}
			if run := s.Calls[i]; run.Image().Value != "" && run.Name().Value != "" && !run.Name().Unknown {
				if !run.InScript {
					checkStoppedName(p, s, run.Name())
				}
				checkLeftBehind(p, s, run)
			}
		}
	},
}

// checkStoppedName looks at a service's only ExecStop=.
func checkStoppedName(p *rule.Pass, s unitpass.Service, name source.Word) {
	if len(s.Exec("ExecStop")) > 1 {
		return
	}
	for _, c := range s.Calls {
		stops := c.Exec.Line.Key == "ExecStop" && (c.Verb == "stop" || c.Verb == "rm" || c.Verb == "kill")
		if !stops || c.InScript || len(c.Operands) != 1 || !c.Whole() {
			continue
		}
		if stopped := c.Operands[0]; container.IsPlain(stopped) && stopped.Value != name.Value {
			p.Report(fault.Fault{
				Outcome: fault.Unintended,
				At:      stopped.Span(),
				Message: "ExecStop= names the container " + say.Quote(stopped.Value) + ", but the service runs " + say.Quote(name.Value),
				Effect:  "the service's own container is left running",
				Hint:    "write " + say.Quote(name.Value),
			})
		}
	}
}

func checkLeftBehind(p *rule.Pass, s unitpass.Service, run node.ContainerCall) {
	name := run.Name()
	if run.Switch("--rm", "--rmi", "--replace") != nil || !run.Whole() || mayRemove(s, run) {
		return
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      name.Span(),
		Message: "nothing removes the container " + say.Quote(name.Value) + " when it has stopped",
		Effect:  `each restart fails with "name is already in use"`,
		Hint: fmt.Sprintf("if its data is all in named volumes or on the host, add ExecStartPre=-%[1]s rm %[2]s; "+
			"otherwise create it once, and run %[1]s start --attach %[2]s", run.Program.Value, say.Value(name.Value)),
	}
	if s.Get("Restart") == nil || s.Value("Restart") == "no" {
		f.Effect = `the second start, or the next boot, fails with "name is already in use"`
		isOnce := slices.ContainsFunc(s.Settings, func(setting systemd.Setting) bool { return strings.HasPrefix(setting.Key, "Condition") })
		if stampsSuccess(s) {
			isOnce = false
			f.Effect = `after one failed run, each further try fails with "name is already in use"`
		}
		// A script that makes containers and ends is mostly for the first boot, and goes on past a failure.
		isOnce = isOnce || run.InScript && (s.ServiceType() == "oneshot" || !run.Last)
		// The tool may start the container again by itself, and another unit may remove it or its pod.
		if isOnce || run.Option("--restart", "--pod") != nil || othersMayRemove(p, s, run) {
			f.Doubt = fault.Unlikely
		}
	}
	p.Report(f)
}

// othersMayRemove reports whether another unit or script may remove a container. One that a script runs is always named in that.
func othersMayRemove(p *rule.Pass, s unitpass.Service, run node.ContainerCall) bool {
	if run.File != "" {
		return removedContainers(p)[run.Name().Value]
	}
	return s.Node.Effects().OthersMay(shell.Names, run.Name().Value, string(s.Name))
}

var removedContainers = rule.Shared(func(p *rule.Pass) map[string]bool {
	names := map[string]bool{}
	for _, s := range unitpass.Services(p) {
		for _, c := range s.Calls {
			for _, removed := range c.Removes() {
				names[removed.Value] = true
			}
		}
	}
	return names
})

// stampsSuccess reports whether a service writes the stamp that ends its runs only after its work, and so is meant to try again.
func stampsSuccess(s unitpass.Service) bool {
	stamp, isNegated := strings.CutPrefix(s.Value("ConditionPathExists"), "!")
	isStamp := func(word source.Word) bool { return word.Value == stamp }
	writes := func(c *systemd.Command) bool { return slices.IndexFunc(c.Argv, isStamp) > 0 }
	return isNegated && slices.ContainsFunc(s.Exec("ExecStartPost"), writes)
}

// mayRemove reports whether another command of the service may remove the container that one runs.
func mayRemove(s unitpass.Service, run node.ContainerCall) bool {
	isOwn := func(o container.Object) bool { return o.Value == run.Name().Value || !container.IsPlain(o.Word) }
	removes := func(c node.ContainerCall) bool {
		switch c.Verb {
		case "rm":
			return !c.Whole() || len(c.Operands) == 0 || slices.ContainsFunc(c.Removes(), isOwn)
		case "", "prune", "system prune", "system reset", "pod rm", "rename", "cleanup":
			return true
		}
		return c.Switch("--replace") != nil && c.Verb == "pod create"
	}
	isRead := map[*systemd.Command]bool{run.Exec: true}
	for _, c := range s.Calls {
		isRead[c.Exec] = isRead[c.Exec] || !c.InScript
	}
	isUnseen := func(c *systemd.Command) bool { return !isRead[c] && !shell.RunsNothing(c.Path.Value) }
	// A script that looks for the container may run it only if there is none.
	isOther := func(c node.ContainerCall) bool {
		return c.InScript && c.Exec == run.Exec && lists.Get("finds-container").Has(c.Verb)
	}
	return slices.ContainsFunc(s.Calls, isOther) || slices.ContainsFunc(s.Calls, removes) || slices.ContainsFunc(s.Commands, isUnseen)
}
