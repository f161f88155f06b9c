package execrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var containerOption = &rule.Rule{
	ID:       "exec/container-option",
	Severity: fault.Error,
	Summary:  "podman or docker does not have a subcommand or an option, or refuses the type of its value",
	Explanation: `Each version's subcommands and options are known, hidden ones and aliases included. A long option has two
dashes and cannot be shortened, and a switch takes true or false only after "=". A name that is like no known one
is a warning where the node may run a version that is newer than the tables.`,
	Bad:   appService + "ExecStart=/usr/bin/podman run --rm --priviledged quay.io/example/app",
	Good:  appService + "ExecStart=/usr/bin/podman run --rm --privileged quay.io/example/app",
	Check: func(p *rule.Pass) { p.ReportCodes(containerFaults(p), container.BadOption) },
}

var containerValue = &rule.Rule{
	ID:       "exec/container-value",
	Severity: fault.Error,
	Summary:  "A container has a port, a volume or another setting that podman or docker refuses or discards",
	Explanation: `A port is [ADDRESS:]HOST:CONTAINER[/udp], and a volume is SOURCE:/PATH[:OPTION,OPTION]. Some options
exclude each other, such as --rm and --restart=always. Ports belong to the pod, and the host's network has none to publish.`,
	Bad:   appService + "ExecStart=/usr/bin/podman run --rm -v data:/data:ro:z quay.io/example/app",
	Good:  appService + "ExecStart=/usr/bin/podman run --rm -v data:/data:ro,z quay.io/example/app",
	Check: func(p *rule.Pass) { p.ReportCodes(containerFaults(p), container.BadValue) },
}

var containerArguments = &rule.Rule{
	ID:       "exec/container-arguments",
	Severity: fault.Warning,
	Summary:  "podman or docker will not take its arguments as meant",
	Explanation: `Options end at the image, and all that follows goes to the container. The name of an image's
repository is in lower case. A service has no terminal, so docker refuses -i together with -t.`,
	Bad:  appService + "ExecStart=/usr/bin/podman run quay.io/example/app -p 8080:80",
	Good: appService + "ExecStart=/usr/bin/podman run -p 8080:80 quay.io/example/app",
	Check: func(p *rule.Pass) {
		p.ReportCodes(containerFaults(p), container.BadOperand, container.NoOperand)
		for _, s := range unitpass.Services(p) {
			for i, c := range s.Calls {
				checkTerminal(p, s, c)
				if i > 0 {
					checkWaited(p, s.Calls[i-1], c)
				}
			}
		}
	},
}

func checkTerminal(p *rule.Pass, s unitpass.Service, c node.ContainerCall) {
	tty := c.Switch("--tty")
	if tty == nil || c.Tool != container.Docker || c.Verb != "run" && c.Verb != "exec" || c.Nested {
		return
	}
	if c.Switch("--interactive") != nil && c.Switch("--detach") == nil && s.Get("StandardInput") == nil {
		p.Report(inCall(c, fault.Fault{
			Outcome: fault.Fails,
			At:      tty.Word.Span(),
			Message: "docker " + c.Verb + " -it needs a terminal, and a service has none",
			Effect:  `it fails with "the input device is not a TTY"`,
			Hint:    "remove -i and -t",
		}))
	}
}

// checkWaited looks at a command that needs a running container, straight after one that waits for it to stop.
func checkWaited(p *rule.Pass, wait, next node.ContainerCall) {
	if wait.Verb != "wait" || next.Verb != "attach" && next.Verb != "exec" || wait.Exec.Line.Key != next.Exec.Line.Key {
		return
	}
	if !wait.Whole() || wait.Option("--condition") != nil || len(wait.Operands) != 1 || len(next.Operands) == 0 {
		return
	}
	if name := wait.Operands[0].Value; name != "" && name == next.Operands[0].Value {
		p.Report(fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      wait.VerbWord().Span(),
			Message: string(wait.Tool) + " wait returns only when the container has stopped",
			Effect:  "the " + next.Verb + " after it needs a running one, and fails",
			Hint:    "remove the wait, or with podman add --condition=running",
		})
	}
}

// containerFaults are those of the commands in units, and in the scripts that no unit is seen to run.
var containerFaults = rule.Shared(func(p *rule.Pass) (faults []fault.Fault) {
	isRun := map[string]bool{}
	for _, s := range unitpass.Services(p) {
		for _, c := range s.Calls {
			isRun[c.File] = true
			// The rest of a command that lacks a backslash has a finding of its own.
			isRest := func(problem systemd.Problem) bool { return problem.Line != nil && problem.Line.Previous == c.Exec.Line }
			for _, f := range faultsOfCall(s.Node, c) {
				if f.Code != container.NoOperand || !slices.ContainsFunc(s.Problems, isRest) {
					faults = append(faults, f)
				}
			}
		}
	}
	for _, file := range p.Files() {
		if isRun[file.Path] || file.On.IsBootstrap() || !file.IsText() || !shell.IsScript(file.Path, file.Text.Data) {
			continue
		}
		for _, c := range file.On.ScriptContainerCalls(file.Text.All().Word()) {
			faults = append(faults, faultsOfCall(file.On, c)...)
		}
	}
	return faults
})

func faultsOfCall(n *node.Node, c node.ContainerCall) []fault.Fault {
	faults := c.Check(n.Target)
	if len(faults) == 0 {
		return nil
	}
	// A variable that is not set has a finding of its own, and may have shifted the words.
	if c.Exec != nil && c.File == "" && usesUnset(c.Exec) {
		return nil
	}
	for i := range faults {
		faults[i] = inCall(c, faults[i])
		if !isStockTool(n, c.Command) {
			faults[i].Doubted(fault.Unsure)
		}
	}
	return faults
}

// inCall turns what comes of a fault for the command into what comes of it for the unit.
func inCall(c node.ContainerCall, f fault.Fault) fault.Fault {
	if c.Exec == nil || !c.Last {
		f.Doubted(fault.Unsure)
	} else {
		f.Outcome = min(f.Outcome, c.Exec.FailureOutcome())
	}
	return f
}

// isStockTool reports whether the program is the OS's own. On another Linux, docker may be podman under that name.
func isStockTool(n *node.Node, c *container.Command) bool {
	folder := path.Dir(c.Program.Value)
	return (folder == "." || folder == "/usr/bin" || folder == "/bin") && (c.Tool == container.Podman || n.HasKnownOS())
}

var containerEnvironment = &rule.Rule{
	ID:       "exec/container-environment",
	Severity: fault.Warning,
	Summary:  "A file for --env-file is written or named as if systemd or a shell read it",
	Explanation: `podman and docker take all that follows the first "=" as the value, quotes included, and all before it as
the name, "export" included. A "-" before the path does not make the file optional, as it does in a [Service] section.`,
	Bad:  appWithEnvFile + `GREETING="hello world"`,
	Good: appWithEnvFile + "GREETING=hello world",
	Check: func(p *rule.Pass) {
		for _, s := range unitpass.Services(p) {
			for _, c := range s.Calls {
				for _, file := range c.EnvFiles() {
					checkContainerEnvFile(p, s.Node, c, file)
				}
			}
		}
	},
}

const appWithEnvFile = appService + "ExecStart=/usr/bin/podman run --rm --env-file /etc/app.env quay.io/example/app\n" +
	"-- /etc/app.env --\n"

func checkContainerEnvFile(p *rule.Pass, n *node.Node, c node.ContainerCall, file source.Word) {
	// Quadlet puts its own folder before a path that does not start with a slash.
	if dash := strings.Index("/"+file.Value, "/-"); dash >= 0 && n.Entry(file.Value) == nil && !file.Unknown {
		p.Report(inCall(c, fault.Fault{
			Outcome: fault.Fails,
			At:      file.At(dash),
			Message: `the "-" does not make a container's environment file optional, and is taken as a part of its path`,
			Effect:  string(c.Tool) + ` fails with "no such file or directory"`,
			Hint:    `remove the "-", and see that the file is always there`,
		}))
		return
	}
	text, presence := n.Open(file.Value)
	if presence != systemd.Present || !container.IsPlain(file) {
		return
	}
	for _, f := range c.Tool.CheckEnvFile(text) {
		p.Report(inCall(c, f))
	}
}
