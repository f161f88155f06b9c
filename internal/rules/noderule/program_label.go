package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
)

var programInHome = &rule.Rule{
	ID:       "node/program-in-home",
	Severity: fault.Warning,
	Needs:    rule.NeedsOS,
	Summary:  "A unit runs a script from a home or a data folder, which SELinux forbids",
	Explanation: `On RHCOS and Fedora CoreOS a file in a home folder is labelled user_home_t or admin_home_t, and
systemd may not execute it, whatever its mode. Nor may it the files of /var/srv, /var/lib and /var/tmp. Files in
/usr/local/bin are labelled bin_t.`,
	Bad: `--os fcos
-- app.service --
[Service]
ExecStart=/home/core/app.sh
[Install]
WantedBy=multi-user.target
-- /home/core/app.sh 0755 --
#!/bin/sh`,
	Good: `--os fcos
-- app.service --
[Service]
ExecStart=/usr/local/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /usr/local/bin/app.sh 0755 --
#!/bin/sh`,
	Check: func(p *rule.Pass) {
		forDelivered(checkLabel)(p)
		forSteps(checkMovedProgram)(p)
	},
}

// checkMovedProgram is for a program that a unit moves into place, which keeps the label of where it was.
func checkMovedProgram(p *rule.Pass, s step) {
	n, program := s.of.on, s.Argv[0]
	if s.InShell || len(s.Wrappers) > 0 || program.Unknown || !path.IsAbs(program.Value) || n.IsUser() || s.of.isThere(program.Value) {
		return
	}
	sources := n.Walk().SourcesOf(program.Value, s.Step)
	for _, mover := range append(sources.Makers, sources.Others...) {
		from := mover.Objects(shell.Removes)
		if mover.Name() != "mv" || mover.Option("-Z", "--context") != nil || len(from) != 1 || from[0].Unknown {
			continue
		}
		isIt := path.Base(from[0].Value) == path.Base(program.Value) || slices.Contains(sources.Makers, mover)
		isClosed := node.IsBelow(from[0].Value, "/tmp") || closedToSystemd(n, n.Real(from[0].Value)) != ""
		failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return n.Image(os).OSTree() })
		if isIt && isClosed && found && !mayRelabel(n) && !n.IsNamed("restorecon") {
			s.of.report(p, fault.Fault{
				Outcome: fault.Fails,
				Reach:   failing.Reach,
				Doubt:   max(failing.Doubt, fault.Unsure),
				At:      mover.Argv[0].Span(),
				Message: fmt.Sprintf("%s leaves %s with the SELinux label of %s, which systemd may not execute%s",
					chain(mover), say.Quote(program.Value), say.Quote(path.Dir(from[0].Value)), failing.Where),
				Effect: fmt.Sprintf(`%s fails with status 203/EXEC, "Permission denied"`, s.of.Name),
				Hint:   "write mv -Z, or use install",
			})
		}
	}
}

func mayRelabel(n *node.Node) bool {
	return n.Entry("/etc/selinux/config") != nil || n.NamesAny(lists.Get("relabellers"))
}

func checkLabel(p *rule.Pass, c command) {
	n := c.of.on
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		return n.Image(os).OSTree() && closedToSystemd(n, n.Landing(os, c.program.Path)) != ""
	})
	if !found || mayRelabel(n) {
		return
	}
	c.of.report(p, fault.Fault{
		Outcome: fault.Fails,
		Reach:   failing.Reach,
		Doubt:   max(failing.Doubt, fault.Unsure),
		At:      c.Path.Span(),
		Message: fmt.Sprintf("SELinux does not let systemd execute %s, which is in %s%s",
			say.Quote(c.Path.Value), closedToSystemd(n, n.Landing(failing.OS, c.program.Path)), failing.Where),
		Effect: c.fails("Permission denied"),
		Hint:   "deliver it to /usr/local/bin, or run it through /bin/bash",
	})
}

// closedToSystemd names the kind of folder that a program is in, if SELinux lets systemd execute nothing there.
func closedToSystemd(n *node.Node, landing string) string {
	switch {
	case strings.Contains(landing, "/bin/"):
		// The policy has many a rule for a folder of this name.
	case node.IsBelow(landing, "/var/home") || node.IsBelow(landing, "/var/roothome"):
		return "a home directory"
	case isInAny(landing, lists.Get("data-folders")) && !n.IsUser() && !isInAny(landing, lists.Get("state-folders")):
		return "a folder for data"
	}
	return ""
}
