package execrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/program/tool"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const oneshotService = appService + "Type=oneshot\n"

var toolOption = &rule.Rule{
	ID:       "exec/tool-option",
	Severity: fault.Warning,
	Summary:  "A program of the OS has no such subcommand or option",
	Explanation: `bootvet knows the subcommands and options of systemctl, rpm-ostree, curl and the other programs that
provisioning uses most, and reads them in units and in delivered scripts. An option that is newer than
the release which the finding names is reported too.`,
	Bad:   oneshotService + "ExecStart=/usr/bin/systemctl daemon-relaod",
	Good:  oneshotService + "ExecStart=/usr/bin/systemctl daemon-reload",
	Check: func(p *rule.Pass) { p.ReportCodes(toolFaults(p), tool.Unknown) },
}

var toolArguments = &rule.Rule{
	ID:       "exec/tool-arguments",
	Severity: fault.Warning,
	Summary:  "A program of the OS will not take its arguments as meant",
	Explanation: `It has too few operands or too many, an option lacks its value, or a word is taken for something else.
Without -c, a shell takes its argument as the name of a file. sysctl wants NAME=VALUE as one word.
Without -a, modprobe loads the first module and passes it the other words as parameters. curl -O takes
no file name, and wget -o names the log.`,
	Bad:  oneshotService + "ExecStart=/usr/sbin/modprobe ip_vs ip_vs_rr",
	Good: oneshotService + "ExecStart=/usr/sbin/modprobe -a ip_vs ip_vs_rr",
	Check: func(p *rule.Pass) {
		forCommands(func(u unitpass.View, c *systemd.Command) {
			if name := path.Base(c.Path.Value); len(c.Argv) > 1 && (name == "sh" || name == "bash") {
				checkShellFile(u, c)
			}
		})(p)
		p.ReportCodes(toolFaults(p), tool.Misread)
	},
}

var toolValue = &rule.Rule{
	ID:       "exec/tool-value",
	Severity: fault.Warning,
	Summary:  "A program of the OS refuses a value",
	Explanation: `The value is a mode, an owner, a size, a time, a time zone, an expression of sed, or the image for
rpm-ostree rebase or bootc switch, and it is not written as the program reads it. rpm-ostree wants a scheme
such as ostree-unverified-registry: before an image, and bootc wants none.`,
	Bad:   oneshotService + "ExecStart=/usr/bin/sleep 5min",
	Good:  oneshotService + "ExecStart=/usr/bin/sleep 5m",
	Check: func(p *rule.Pass) { p.ReportCodes(toolFaults(p), tool.BadValue) },
}

const fetching = oneshotService + "Restart=on-failure\nExecStart=/usr/bin/curl -o /opt/app.tgz "

var wrongDownload = &rule.Rule{
	ID:       "exec/wrong-download",
	Severity: fault.Warning,
	Summary:  "A download succeeds, and is not the file",
	Explanation: `GitHub redirects the addresses of releases, archives and raw files, and without -L curl saves the empty
answer. An address with /blob/ is a page of HTML. Without --fail curl also saves a server's error page, and
succeeds, which is an info.`,
	Bad:   fetching + "-f https://github.com/example/app/releases/download/v1/app.tgz",
	Good:  fetching + "-fL https://github.com/example/app/releases/download/v1/app.tgz",
	Check: func(p *rule.Pass) { p.ReportCodes(toolFaults(p), tool.WrongPage) },
}

// toolFaults are those of the commands of each unit, and of each delivered script that no unit runs.
var toolFaults = rule.Shared(func(p *rule.Pass) (faults []fault.Fault) {
	check := func(n *node.Node, s *shell.Step, streams tool.Streams) {
		if c := n.Tool(s); c != nil {
			if f := c.Check(streams); f != nil {
				faults = append(faults, *f)
			}
		}
	}
	followed := map[*config.Entry]bool{}
	for _, n := range node.Managers(p.Nodes) {
		for _, u := range slices.Concat(n.Units(), n.SharedDropIns()) {
			if rule.IsVendoredUnit(n, u.Name) {
				continue
			}
			for _, s := range n.Steps(u.Newest()) {
				if !losesWords(s) {
					check(n, s.Step, streamsOf(s))
				}
				if s.Script != "" {
					followed[n.Reached(s.Script)] = true
				}
			}
		}
	}
	for _, file := range p.Files() {
		n := file.On
		if followed[file.Entry] || !shell.IsScript(file.Path, file.Text.Data) || file.IsVendored() {
			continue
		}
		for _, s := range n.ScriptSteps(file.Entry) {
			check(n, s, tool.Streams{})
		}
	}
	return faults
})

// losesWords reports whether a variable that nothing sets may have left a gap in a step. That has its own rules.
func losesWords(s *node.Step) bool {
	return s.InShell && len(s.Job.Unset) > 0 || usesUnset(s.Exec)
}

func streamsOf(s *node.Step) tool.Streams {
	u := s.Job.Unit
	return tool.Streams{
		NoInput: !s.Fed && u.Get("StandardInput") == nil && u.Get("StandardInputText") == nil,
		// A script may have sent all its output elsewhere.
		Unread: !s.InShell && !strings.Contains(u.Value("StandardOutput"), ":") && u.Value("StandardOutput") != "socket",
	}
}

func checkShellFile(u unitpass.View, c *systemd.Command) {
	file := c.Argv[1]
	if isOptionOrUnknown(file) || !strings.Contains(file.Value, " ") || u.Node.Entry(file.Value) != nil {
		return
	}
	name := path.Base(c.Path.Value)
	f := fault.Fault{
		Outcome: c.FailureOutcome(),
		At:      file.Span(),
		Message: "without -c, " + name + " takes " + say.Quote(file.Value) + " as the name of a file",
		Effect:  `it fails with "No such file or directory"`,
		Hint:    "write " + name + " -c",
	}
	if path.IsAbs(file.Value) {
		// A path with a space in it may be a file after all.
		f.Doubt = fault.Unsure
	}
	u.Report(f)
}

func isOptionOrUnknown(word source.Word) bool {
	return word.Unknown || strings.HasPrefix(word.Value, "-")
}
