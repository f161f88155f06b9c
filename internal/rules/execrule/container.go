package execrule

import (
	"fmt"
	"path"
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

var containerLifetime = &rule.Rule{
	ID:       "exec/container-lifetime",
	Severity: fault.Warning,
	Summary:  "A container or a pod detaches from a service that must stay, or stays in one that must fork",
	Explanation: `With --detach the command exits at once, so a simple service is over: systemd runs ExecStop=, kills
what is left in its cgroup, and restarts it if told to. The same holds for pod create, and for start without --attach.
Without --detach, a Type=forking service never finishes starting.`,
	Bad:  appService + "ExecStart=/usr/bin/podman run -d --name app quay.io/example/app",
	Good: appService + "ExecStart=/usr/bin/podman run --name app quay.io/example/app",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		if c.Line.Key != "ExecStart" || u.Partial {
			return
		}
		run := container.Parse(c.CommandLine())
		if run == nil {
			return
		}
		kind := u.ServiceType()
		switch {
		case (kind == "simple" || kind == "exec") && run.ExitsAtOnce() && !u.Bool("RemainAfterExit", false):
			checkEarlyExit(u, run)
		case kind == "forking" && run.Verb == "run" && !run.ExitsAtOnce() && run.Image().Value != "":
			u.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      u.Get("Type").Value.Span(),
				Message: "the service is Type=forking, but " + string(run.Tool) + " run stays in the foreground",
				Effect:  "the start times out, and systemd kills the container",
				Hint:    "remove Type=forking, or add --detach",
			})
		}
	}),
}

// checkEarlyExit is for a service that is over as soon as its command has set something up.
func checkEarlyExit(u unitpass.View, run *container.Command) {
	command := string(run.Tool) + " " + run.Verb
	f := fault.Fault{
		Outcome: fault.Unintended,
		At:      run.VerbWord().Span(),
		Message: command + " exits at once, but the service is Type=" + u.ServiceType(),
		Effect:  "systemd takes the service as finished, and stops or restarts it",
		Hint:    "write Type=oneshot and RemainAfterExit=yes",
	}
	ends := u.Get("ExecStop") != nil || u.Value("Restart") == "always"
	// podman's monitor stays in the service's cgroup, and is killed with it.
	isKilled := run.Tool == container.Podman && u.Get("KillMode") == nil
	switch run.Verb {
	case "run":
		detach := run.Switch("--detach")
		ends = ends || isKilled
		f.At = detach.Word.Span()
		f.Message = "with " + detach.Written + ", " + command + " detaches and exits at once, but the service is Type=" + u.ServiceType()
		f.Hint = "remove " + detach.Written + ", so that the container runs in the foreground"
	case "start":
		ends = ends || isKilled
		f.Hint = "add --attach, so that the command stays as long as the container"
	default:
		ends = ends || slices.ContainsFunc(u.Exec("ExecStopPost"), takesDown)
		if u.Value("Restart") == "always" {
			f.Hint += ", and remove Restart=always"
		}
	}
	if ends {
		u.Report(f)
	}
}

// takesDown reports whether a command removes or stops a container, a pod or a network.
func takesDown(c *systemd.Command) bool {
	command := container.Parse(c.CommandLine())
	return command != nil && (len(command.Removes()) > 0 || command.Verb == "pod stop" || command.Verb == "kube down")
}

const appService = "\n-- app.service --\n[Service]\n"

var failingPreparation = &rule.Rule{
	ID:       "exec/failing-preparation",
	Severity: fault.Warning,
	Summary:  "An ExecStartPre= fails when there is nothing for it to do",
	Explanation: `A failed ExecStartPre= keeps the service from starting. Removing or stopping a container fails at the
first start, when there is none, and mkdir without -p fails at the second.`,
	Bad: appService +
		"ExecStartPre=/usr/bin/podman rm app\nExecStart=/usr/bin/podman run --name app quay.io/example/app",
	Good: appService +
		"ExecStartPre=-/usr/bin/podman rm app\nExecStart=/usr/bin/podman run --name app quay.io/example/app",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		if c.Line.Key != "ExecStartPre" || c.IgnoresFailure() {
			return
		}
		if len(c.Argv) < 2 || slices.ContainsFunc(c.Argv, isOptionOrUnknown) {
			return
		}
		switch tool, first := path.Base(c.Path.Value), c.Argv[1].Value; {
		case (tool == "docker" || tool == "podman") && lists.Get("needs-container").Has(first):
			u.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      c.Path.Span(),
				Message: "ExecStartPre= runs " + tool + " " + first + ", which fails when there is no such container",
				Effect:  "on a new node the service never starts",
				Hint:    `write "-" before the program, to ignore the failure`,
			})
		case tool == "mkdir" && u.ServiceType() != "oneshot" && !mayRemoveFolder(u):
			u.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      c.Path.Span(),
				Message: "ExecStartPre= runs mkdir without -p, which fails once " + say.Quote(first) + " exists",
				Effect:  "the service cannot start a second time",
				Hint:    "write mkdir -p",
			})
		}
	}),
}

// mayRemoveFolder reports whether something may remove, between two starts, what the one ExecStartPre= makes.
func mayRemoveFolder(u unitpass.View) bool {
	return u.Get("ExecStopPost") != nil || len(u.Exec("ExecStartPre")) > 1 || u.Bool("PrivateTmp", false)
}

func isOptionOrUnknown(word source.Word) bool {
	return word.Unknown || strings.HasPrefix(word.Value, "-")
}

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
	for _, c := range s.Calls {
		stops := c.Exec.Line.Key == "ExecStop" && (c.Verb == "stop" || c.Verb == "rm" || c.Verb == "kill")
		if !stops || c.InScript || len(s.Exec("ExecStop")) > 1 || len(c.Operands) != 1 || !c.Whole() {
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
	writes := func(c *systemd.Command) bool { return indexOfWord(c.Argv, stamp) > 0 }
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
	isUnseen := func(c *systemd.Command) bool {
		isRead := slices.ContainsFunc(s.Calls, func(call node.ContainerCall) bool { return call.Exec == c && !call.InScript })
		return !isRead && c != run.Exec && !shell.RunsNothing(c.Path.Value)
	}
	// A script that looks for the container may run it only if there is none.
	isOther := func(c node.ContainerCall) bool {
		return c.InScript && c.Exec == run.Exec && lists.Get("finds-container").Has(c.Verb)
	}
	if slices.ContainsFunc(s.Calls, isOther) {
		return true
	}
	return slices.ContainsFunc(s.Calls, removes) || slices.ContainsFunc(s.Commands, isUnseen)
}
