package execrule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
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
