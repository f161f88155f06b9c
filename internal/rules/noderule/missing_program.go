package noderule

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var missingProgram = &rule.Rule{
	ID:       "node/missing-program",
	Severity: fault.Error,
	Needs:    rule.NeedsOS,
	Summary:  "A unit runs a program or script that will not be on the node",
	Explanation: `Neither the configs nor the OS have the path, and no script or command names it and so might write
it at boot. Where other configs may reach the node, only a near miss of a delivered file is reported,
and a program that the OS is known to lack. A name in /usr/bin that bootvet's tables do not have may
well be there, and is an info.`,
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
				finding, found := c.lacks(name.Value)
				program := subject{c.of.on, name.Value}
				if found && finding.Severity() > said[program] {
					said[program] = finding.Severity()
					finding.At = name.Span()
					finding.Effect = effect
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

// lacks describes why a program that the configs do not deliver will not be there, unless it may well be.
func (c command) lacks(name string) (finding fault.Fault, found bool) {
	n := c.of.on
	if programPresence(n, n.LikelyOS(), name).Possible() || c.of.mayWait {
		return fault.Fault{}, false
	}
	missing, found := c.absenceOf(name)
	// Asking whether the node installs programs reads every script, so it comes last.
	inImage := n.Image(n.LikelyOS()).Place(n.Real("/"+name)) == stock.ReadOnly
	if !found || n.MayBeLayered() || n.Installs() && (!inImage || n.ChangesImage()) {
		return fault.Fault{}, false
	}
	failing, _ := rule.FailsOnOS(n, func(os target.OS) bool { return !programPresence(n, os, name).Possible() })
	message := "%s is not on the node: no config delivers it, and the OS does not ship it%s"
	if missing.doubt == fault.Unlikely {
		message = "%s may not be on the node: no config delivers it, and the OS is not known to ship it%s"
	}
	return fault.Fault{
		Outcome: c.FailureOutcome(),
		Reach:   failing.Reach,
		Doubt:   missing.doubt,
		Message: fmt.Sprintf(message, say.Quote(name), failing.Where),
		Effect:  c.fails("No such file or directory"),
		Hint:    missing.hint,
	}, true
}

// absence is how sure it is that a program is missing, and what to do about it.
type absence struct {
	doubt fault.Doubt
	hint  string
}

const deliver = "deliver it in storage.files, or correct the path"

// absenceOf looks for evidence that a program is missing from the likely OS.
func (c command) absenceOf(name string) (missing absence, found bool) {
	u := c.of
	n := u.on
	os := n.LikelyOS()
	image := n.Image(os)
	base := path.Base(name)
	// Nothing writes to /usr at boot, so there it does not matter what names the path.
	inImage := !path.IsAbs(name) || image.Place(n.Canonical(os, name)) == stock.ReadOnly
	if !inImage && n.MayWrite(name) {
		return absence{}, false
	}
	isUnusedProgram := func(entry *config.Entry) bool {
		ending := path.Ext(entry.Path)
		return (entry.Mode&0o111 != 0 || ending == ".sh") && !lists.Get("data-endings").Has(ending) && n.IsUnused(entry)
	}
	switch meant := n.NearestFile(name, isUnusedProgram); {
	case meant != "":
		return absence{u.doubtOfAbsence(true), say.DidYouMean(meant)}, true
	case inImage && lists.Get("kubernetes-programs").Has(base):
		return absence{}, false
	case image.Program(base) == stock.Present && (inImage || n.Complete):
		return absence{max(u.doubtOfStart(), n.DoubtOfOS()), "the OS has it at " + stockPath(n, base)}, true
	case programPresence(n, os, name) == stock.Absent:
		doubt := max(u.doubtOfAbsence(true), n.DoubtOfOS())
		if n.Ignition != nil && !n.Complete || u.Name.IsTemplate() && !n.HasInstance(u.Name) {
			// Another piece of the machine may well install it, or whoever starts an instance.
			doubt = fault.Unlikely
		}
		return absence{doubt, "run it in a container, or deliver it in storage.files"}, true
	case inImage:
		return absenceOfUnlisted(n, name)
	case n.Complete && n.IsWanted(u.Name):
		return absence{u.doubtOfAbsence(!n.RunsContainers() && !u.mayRetry()), deliver}, true
	}
	return absence{}, false
}

// absenceOfUnlisted judges a program in the image's own folders that the tables neither give to the OS nor deny it.
func absenceOfUnlisted(n *node.Node, name string) (missing absence, found bool) {
	image := n.Image(n.LikelyOS())
	base := path.Base(name)
	if image.MayMatch(base) {
		return absence{}, false
	}
	if !stock.IsPackaged(base) {
		if nearest, isNear := image.NearestProgram(base); isNear {
			return absence{fault.Unsure, say.DidYouMean(nearest)}, true
		}
	}
	// The tables list the programs of bin and sbin alone.
	folder := path.Base(path.Dir(name))
	if !n.Complete || path.IsAbs(name) && folder != "bin" && folder != "sbin" {
		return absence{}, false
	}
	switch pkg := image.LackedPackage(base); {
	case pkg != "":
		return absence{fault.Unsure, "the image lacks the package " + pkg + ": run it in a container, or deliver it in storage.files"}, true
	case stock.IsPackaged(base):
		return absence{}, false
	case isOwnProgram(n, base):
		return absence{fault.Unsure, deliver}, true
	}
	return absence{fault.Unlikely, "if the OS lacks it, " + deliver}, true
}

// isOwnProgram reports whether a name that no package has is surely the user's: a script's, or that of a delivered unit.
func isOwnProgram(n *node.Node, name string) bool {
	return lists.Get("script-endings").Has(path.Ext(name)) || n.Delivers(systemd.Name(name+".service"))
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
	case image.OperatorFile(name).Possible(), image.Place(folder+base) == stock.Covered, strings.HasPrefix(folder, "/oem/"):
		return stock.Varies
	}
	return stock.Unlisted
}
