package execrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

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
	Check: unitpass.Check(func(u unitpass.View) {
		preparations := u.Exec("ExecStartPre")
		for _, c := range preparations {
			if c.IgnoresFailure() || len(c.Argv) < 2 || slices.ContainsFunc(c.Argv, isOptionOrUnknown) {
				continue
			}
			switch program := path.Base(c.Path.Value); {
			case program == "docker" || program == "podman":
				checkContainerPreparation(u, c, program)
			case program == "mkdir" && len(preparations) == 1:
				checkFolderPreparation(u, c)
			}
		}
	}),
}

func checkContainerPreparation(u unitpass.View, c *systemd.Command, program string) {
	if verb := c.Argv[1].Value; lists.Get("needs-container").Has(verb) {
		u.Report(fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      c.Path.Span(),
			Message: "ExecStartPre= runs " + program + " " + verb + ", which fails when there is no such container",
			Effect:  "on a new node the service never starts",
			Hint:    `write "-" before the program, to ignore the failure`,
		})
	}
}

// checkFolderPreparation has the plainest case of node/fails-when-repeated, because users' ignores and baselines
// name this rule for it. Both point at the program, so the two fold into one finding.
func checkFolderPreparation(u unitpass.View, c *systemd.Command) {
	if folder := c.Argv[1].Value; u.ServiceType() != "oneshot" && !mayLackFolder(u, folder) {
		u.Report(fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      c.Path.Span(),
			Message: "ExecStartPre= runs mkdir without -p, which fails once " + say.Quote(folder) + " exists",
			Effect:  "the service cannot start a second time",
			Hint:    "write mkdir -p",
		})
	}
}

// mayLackFolder reports whether a unit may be without the folder at each start: something removes it, or a condition asks.
func mayLackFolder(u unitpass.View, folder string) bool {
	folder = path.Clean(folder)
	holdsIt := func(name string) bool { return name == folder || node.IsBelow(folder, name) }
	isRemoved := func(name source.Word) bool { return name.Unknown || holdsIt(path.Clean(name.Value)) }
	removes := func(s *node.Step) bool {
		return !s.AtStart() && slices.ContainsFunc(s.Objects(shell.Removes), isRemoved)
	}
	isRuntime := func(name source.Word) bool { return holdsIt(path.Join("/run", name.Value)) }
	asks := func(s systemd.Setting) bool {
		return strings.HasPrefix(s.Key, "Condition") && path.Clean(s.Value.Value) == "!"+folder
	}
	return u.Get("ExecStopPost") != nil || u.Bool("PrivateTmp", false) || slices.ContainsFunc(u.Node.Steps(u.Unit), removes) ||
		slices.ContainsFunc(u.List("RuntimeDirectory"), isRuntime) || slices.ContainsFunc(u.Settings, asks)
}
