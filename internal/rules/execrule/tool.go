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
	"github.com/bootvet/bootvet/internal/text/source"
)

var toolArguments = &rule.Rule{
	ID:       "exec/tool-arguments",
	Severity: fault.Warning,
	Summary:  "sh, sysctl or modprobe will not take its arguments as meant",
	Explanation: `Without -c, a shell takes its argument as the name of a file. sysctl wants NAME=VALUE as one word.
Without -a, modprobe loads the first module and passes it the other words as parameters.`,
	Bad:  appService + "Type=oneshot\nExecStart=/usr/sbin/modprobe ip_vs ip_vs_rr",
	Good: appService + "Type=oneshot\nExecStart=/usr/sbin/modprobe -a ip_vs ip_vs_rr",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		if len(c.Argv) < 2 {
			return
		}
		switch path.Base(c.Path.Value) {
		case "sh", "bash":
			checkShellFile(u, c)
		case "sysctl":
			checkSysctl(u, c)
		case "modprobe":
			checkModprobe(u, c.Argv[1:])
		}
	}),
}

func checkShellFile(u unitpass.View, c *systemd.Command) {
	file := c.Argv[1]
	if isOptionOrUnknown(file) || !strings.Contains(file.Value, " ") || u.Node.Entry(file.Value) != nil {
		return
	}
	tool := path.Base(c.Path.Value)
	f := fault.Fault{
		Outcome: c.FailureOutcome(),
		At:      file.Span(),
		Message: "without -c, " + tool + " takes " + say.Quote(file.Value) + " as the name of a file",
		Effect:  `it fails with "No such file or directory"`,
		Hint:    "write " + tool + " -c",
	}
	if path.IsAbs(file.Value) {
		// A path with a space in it may be a file after all.
		f.Doubt = fault.Unsure
	}
	u.Report(f)
}

func checkSysctl(u unitpass.View, c *systemd.Command) {
	if i := indexOfWord(c.Argv, "="); i > 0 {
		u.Report(fault.Fault{
			Outcome: c.FailureOutcome(),
			Doubt:   fault.Unsure,
			At:      c.Argv[i].Span(),
			Message: "the spaces around = split the setting for sysctl into three words",
			Effect:  "sysctl fails, and sets nothing",
			Hint:    "write NAME=VALUE",
		})
	}
}

func checkModprobe(u unitpass.View, args []source.Word) {
	if len(args) > 1 && !slices.ContainsFunc(args, isOptionOrUnknown) && isModuleName(args[1].Value) {
		u.Report(fault.Fault{
			Outcome: fault.Unintended,
			At:      args[1].Span(),
			Message: "modprobe takes " + say.Quote(args[1].Value) + " as a parameter of " + say.Quote(args[0].Value),
			Effect:  "only the first module is loaded",
			Hint:    "write modprobe -a to load several",
		})
	}
}

// indexOfWord returns the index of the first word that has one of the values, or -1.
func indexOfWord(words []source.Word, values ...string) int {
	return slices.IndexFunc(words, func(w source.Word) bool { return slices.Contains(values, w.Value) })
}

func isModuleName(word string) bool {
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" && !strings.Contains(word, "=")
}
