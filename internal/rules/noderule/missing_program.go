package noderule

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var missingProgram = &rule.Rule{
	ID:       "node/missing-program",
	Severity: fault.Error,
	Summary:  "A unit runs a program or script that will not be on the node",
	Explanation: `Neither the configs nor the OS have the path, and no script or command names it and so might write
it at boot. Where other configs may reach the node, only a near miss of a delivered file is reported,
and a program that the OS is known to lack.`,
	Bad: `-- app.service --
[Service]
ExecStart=/opt/bin/set-up.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/set_up.sh 0755 --
#!/bin/sh`,
	Good: `-- app.service --
[Service]
ExecStart=/opt/bin/set_up.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/set_up.sh 0755 --
#!/bin/sh`,
	Check: func(p *rule.Pass) {
		said := map[subject]fault.Severity{}
		for _, c := range commands(p) {
			missing := func(name source.Word, effect string) {
				finding, program := c.lacks(name.Value), subject{c.of.on, name.Value}
				if finding.Severity() > said[program] {
					said[program] = finding.Severity()
					finding.At, finding.Effect = name.Span(), effect
					c.of.report(p, finding)
				}
			}
			if c.program == nil {
				missing(c.Path, c.fails("No such file or directory"))
			}
			if script := c.scriptFile(); script.Value != "" && c.of.on.Reached(script.Value) == nil {
				missing(script, fmt.Sprintf("%s fails with \"No such file or directory\"", c.of.Name))
			}
		}
	},
}

// subject is a name on one node, which gets one finding however often it is used.
type subject struct {
	on   *node.Node
	name string
}

// lacks describes why a program that the configs do not deliver will not be there. Its severity is None if it may be.
func (c command) lacks(name string) fault.Fault {
	n := c.of.on
	if programPresence(n, n.LikelyOS(), name).Possible() || c.of.mayWait {
		return fault.Fault{}
	}
	failing, _ := rule.FailsOnOS(n, func(os target.OS) bool { return !programPresence(n, os, name).Possible() })
	severity, hint := c.weighAbsence(name)
	return fault.Fault{Outcome: min(severity, c.failure()), Reach: failing.Reach, Doubt: failing.Doubt, Hint: hint, Effect: c.fails("No such file or directory"),
		Message: fmt.Sprintf("%s is not on the node: no config delivers it, and the OS does not ship it%s", say.Quote(name), failing.Where)}
}

// weighAbsence says how sure it is that a program is missing from the likely OS, and what to do about it.
func (c command) weighAbsence(name string) (severity fault.Outcome, hint string) {
	const deliver = "deliver it in storage.files, or correct the path"
	n, os, base := c.of.on, c.of.on.LikelyOS(), path.Base(name)
	image := n.Image(os)
	// Nothing writes to /usr at boot, so there it does not matter what names the path.
	inImage := !path.IsAbs(name) || image.Place(n.Canonical(os, name)) == stock.ReadOnly
	if !inImage && n.MayWrite(name) {
		return fault.Nothing, ""
	}
	isUnusedProgram := func(entry *config.Entry) bool {
		return (entry.Mode&0o111 != 0 || path.Ext(entry.Path) == ".sh") && n.IsUnused(entry)
	}
	switch meant := n.NearestFile(name, isUnusedProgram); {
	case meant != "":
		return c.of.absence(true), "did you mean " + say.Quote(meant) + "?"
	// A node that runs the kubelet from its OS has an image of its own.
	case inImage && (base == "kubelet" || base == "hyperkube" || base == "kubeadm"):
	case image.Program(base) == stock.Present && (inImage || n.Complete):
		severity, hint = fault.Fails, "the OS has it at "+stockPath(n, base)
	case programPresence(n, os, name) == stock.Absent:
		severity, hint = c.of.absence(true), "run it in a container, or deliver it in storage.files"
	case inImage:
		if nearest, isNear := spelling.Nearest(base, image.Programs()); isNear {
			severity, hint = fault.Unintended, "did you mean "+say.Quote(nearest)+"?"
		} else if n.Complete && (!path.IsAbs(name) || strings.HasSuffix(path.Dir(name), "bin")) {
			severity, hint = fault.Unintended, deliver
		}
	case n.Complete && n.IsWanted(c.of.Name):
		severity, hint = c.of.absence(!n.RunsContainers() && !c.of.mayRetry()), deliver
	}
	// Asking whether the node installs programs reads every script, so it comes last.
	if severity == fault.Nothing || n.Installs() {
		return fault.Nothing, ""
	}
	return severity, hint
}

// stockPath returns a path that a stock program has on every OS.
func stockPath(n *node.Node, name string) string {
	if n.Image(target.RHCOS).OnlyInSbin(name) {
		return "/usr/sbin/" + name
	}
	return "/usr/bin/" + name
}

// programPresence says whether the OS or the operator has a program, by its path or its bare name.
func programPresence(n *node.Node, os target.OS, name string) stock.Presence {
	image := n.Image(os)
	if !path.IsAbs(name) {
		if image.OperatorFile("/usr/local/bin/" + name).Possible() {
			return stock.Varies
		}
		return image.Program(name)
	}
	folder, base := path.Split(n.Canonical(os, path.Clean(name)))
	switch {
	case folder == "/usr/bin/" && image.OnlyInSbin(base):
		return stock.Absent
	case folder == "/usr/bin/" || folder == "/usr/sbin/":
		return image.Program(base)
	case image.OperatorFile(name).Possible() || image.Place(folder+base) == stock.Covered || strings.HasPrefix(folder, "/oem/"):
		return stock.Varies
	}
	return stock.Unlisted
}
