package execrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var containerLifetime = &rule.Rule{
	ID:       "exec/container-lifetime",
	Severity: fault.Warning,
	Summary:  "A container detaches from a service that must stay, or stays in one that must fork",
	Explanation: `With --detach the command exits at once, so a simple service is over: systemd runs ExecStop=, kills
what is left in its cgroup, and restarts it if told to. Without --detach, a Type=forking service never finishes starting.`,
	Bad:  appService + "ExecStart=/usr/bin/podman run -d --name app quay.io/example/app",
	Good: appService + "ExecStart=/usr/bin/podman run --name app quay.io/example/app",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		run := c.ContainerRun()
		if run == nil || c.Line.Key != "ExecStart" || u.Partial {
			return
		}
		kind := u.ServiceType()
		detach := run.Switch("-d", "--detach")
		ends := u.Get("ExecStop") != nil || u.Value("Restart") == "always" || run.Tool == "podman" && u.Get("KillMode") == nil
		switch {
		case detach != nil && (kind == "simple" || kind == "exec") && ends && !u.Bool("RemainAfterExit", false):
			u.Report(fault.Fault{
				Outcome: fault.Unintended,
				At:      detach.Word.Span(),
				Message: "with " + detach.Name + ", " + run.Tool +
					" run detaches and exits at once, but the service is Type=" + kind,
				Effect: "systemd takes the service as finished, and stops or restarts it",
				Hint:   "remove " + detach.Name + ", so that the container runs in the foreground",
			})
		case detach == nil && kind == "forking" && run.Image.Value != "":
			u.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      u.Get("Type").Value.Span(),
				Message: "the service is Type=forking, but " + run.Tool + " run stays in the foreground",
				Effect:  "the start times out, and systemd kills the container",
				Hint:    "remove Type=forking, or add --detach",
			})
		}
	}),
}

const appService = "\n-- app.service --\n[Service]\n"

var containerArguments = &rule.Rule{
	ID:       "exec/container-arguments",
	Severity: fault.Warning,
	Summary:  "podman run or docker run will not take its arguments as meant",
	Explanation: `Options end at the image, and all that follows goes to the container. The name of an image's
repository is in lower case. A service has no terminal, so docker refuses -i together with -t.`,
	Bad:  appService + "ExecStart=/usr/bin/podman run quay.io/example/app -p 8080:80",
	Good: appService + "ExecStart=/usr/bin/podman run -p 8080:80 quay.io/example/app",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		run := c.ContainerRun()
		if run == nil {
			return
		}
		if tty := run.Switch("-t", "--tty"); tty != nil && run.Tool == "docker" && run.Switch("-i", "--interactive") != nil &&
			run.Switch("-d", "--detach") == nil && u.Get("StandardInput") == nil {
			u.Report(fault.Fault{
				Outcome: c.FailureOutcome(),
				At:      tty.Word.Span(),
				Message: "docker run -it needs a terminal, and a service has none",
				Effect:  `it fails with "the input device is not a TTY"`,
				Hint:    "remove -i and -t",
			})
		}
		if hasCapitalRepository(run.Image) && run.Switch("--rootfs") == nil {
			u.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      run.Image.Span(),
				Message: say.Quote(run.Image.Value) + " is taken as the image, but a repository name must be lowercase",
				Effect:  run.Tool + ` fails with "invalid reference format"`,
				Hint:    "write it in lower case, or check the quotes of the option before it",
			})
		}
		if len(run.Rest) > 0 && isRunOption(run.Rest) {
			u.Report(fault.Fault{
				Outcome: fault.Unintended,
				At:      run.Rest[0].Span(),
				Message: "the option " + say.Quote(run.Rest[0].Value) +
					" comes after the image " + say.Quote(run.Image.Value),
				Effect: "it goes to the container's command, and not to " + run.Tool,
				Hint:   "move it before the image",
			})
		}
	}),
}

func hasCapitalRepository(image source.Word) bool {
	name := imageref.Parse(image.Value).Path
	return name != strings.ToLower(name) && name != strings.ToUpper(name) && !strings.ContainsAny(image.Value, `$%"'`) &&
		!strings.Contains(image.Value, ":/") && template.Within(image.Span()) == template.None
}

// isRunOption reports whether the words start with an option that only the container tool would take.
func isRunOption(words []source.Word) bool {
	name, value, joined := strings.Cut(words[0].Value, "=")
	if !joined && len(words) > 1 {
		value = words[1].Value
	}
	left, right, paired := strings.Cut(value, ":")
	switch name {
	case "-p", "--publish":
		return paired && left != "" && strings.Trim(left+right, "0123456789") == ""
	case "-v", "--volume":
		return path.IsAbs(left) && path.IsAbs(right)
	case "--net", "--network":
		return value == "host"
	}
	return name == "--rm" || name == "--privileged"
}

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
	Good: appService + "Restart=always\nExecStart=/usr/bin/podman run --rm --replace --name app quay.io/example/app",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		run := c.ContainerRun()
		if run == nil || c.Line.Key != "ExecStart" || u.Partial || run.Image.Value == "" || len(u.Exec("ExecStart")) > 1 {
			return
		}
		name := run.Switch("--name")
		if name == nil || name.Value.Unknown {
			return
		}
		removes := run.Switch("--rm", "--rmi", "--replace") != nil
		for _, other := range u.Commands {
			if other == c {
				continue
			}
			verb, object := containerVerb(other)
			removes = removes || !lists.Get("keeps-container").Has(verb)
			stops := other.Line.Key == "ExecStop" && (verb == "stop" || verb == "rm")
			if stops && isPlainName(object) && object.Value != name.Value.Value && len(u.Exec("ExecStop")) == 1 {
				u.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      object.Span(),
					Message: "ExecStop= names the container " + say.Quote(object.Value) +
						", but the service runs " + say.Quote(name.Value.Value),
					Effect: "the service's own container is left running",
					Hint:   "write " + say.Quote(name.Value.Value),
				})
			}
		}
		if !removes && u.Get("Restart") != nil && u.Value("Restart") != "no" {
			u.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      name.Value.Span(),
				Message: "nothing removes the container " + say.Quote(name.Value.Value) + " when it has stopped",
				Effect:  `each restart fails with "name is already in use"`,
				Hint:    "add --rm, and remove it in an ExecStartPre=-",
			})
		}
	}),
}

// containerVerb returns the subcommand and the last word of a podman or docker command.
func containerVerb(c *systemd.Command) (string, source.Word) {
	if tool := path.Base(c.Path.Value); tool != "podman" && tool != "docker" || len(c.Argv) < 3 {
		return "", source.Word{}
	}
	return c.Argv[1].Value, c.Argv[len(c.Argv)-1]
}

func isPlainName(word source.Word) bool {
	isNumber := strings.Trim(word.Value, "0123456789") == ""
	return !isOptionOrUnknown(word) && !strings.ContainsAny(word.Value, "/$") && !isNumber &&
		template.Within(word.Span()) == template.None
}
