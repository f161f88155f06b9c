package execrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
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
	f := fault.Fault{Outcome: c.FailureOutcome(), At: file.Span(),
		Message: "without -c, " + tool + " takes " + say.Quote(file.Value) + " as the name of a file",
		Effect:  `it fails with "No such file or directory"`, Hint: "write " + tool + " -c"}
	if path.IsAbs(file.Value) {
		// A path with a space in it may be a file after all.
		f.Doubt = fault.Unsure
	}
	u.Report(f)
}

func checkSysctl(u unitpass.View, c *systemd.Command) {
	if i := indexOfWord(c.Argv, "="); i > 0 {
		u.Report(fault.Fault{Outcome: c.FailureOutcome(), Doubt: fault.Unsure, At: c.Argv[i].Span(), Message: "the spaces around = split the setting for sysctl into three words",
			Effect: "sysctl fails, and sets nothing", Hint: "write NAME=VALUE"})
	}
}

func checkModprobe(u unitpass.View, args []source.Word) {
	if len(args) > 1 && !slices.ContainsFunc(args, isOptionOrUnknown) && isModuleName(args[1].Value) {
		u.Report(fault.Fault{Outcome: fault.Unintended, At: args[1].Span(), Message: "modprobe takes " + say.Quote(args[1].Value) + " as a parameter of " + say.Quote(args[0].Value),
			Effect: "only the first module is loaded", Hint: "write modprobe -a to load several"})
	}
}

// indexOfWord returns the index of the first word that has one of the values, or -1.
func indexOfWord(words []source.Word, values ...string) int {
	return slices.IndexFunc(words, func(w source.Word) bool { return slices.Contains(values, w.Value) })
}

func isModuleName(word string) bool {
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" && !strings.Contains(word, "=")
}

var waitsForItself = &rule.Rule{
	ID:       "exec/waits-for-itself",
	Severity: fault.Warning,
	Summary:  "A unit starts another with systemctl, and is ordered before it",
	Explanation: `systemctl waits until its job is done, and the job waits for the unit that runs systemctl to finish
starting. A oneshot service has no timeout, so both wait for ever.`,
	Bad:  "\n-- app.service --\n[Unit]\nBefore=sshd.service\n[Service]\nType=oneshot\nExecStart=/usr/bin/systemctl restart sshd",
	Good: "\n-- app.service --\n[Unit]\nBefore=sshd.service\n[Service]\nType=oneshot\nExecStart=/usr/bin/systemctl --no-block restart sshd",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		starting := c.Line.Key == "ExecStartPre" || c.Line.Key == "ExecStartPost" || c.Line.Key == "ExecStart" && u.ServiceType() == "oneshot"
		if path.Base(c.Path.Value) != "systemctl" || !starting {
			return
		}
		words := c.Executed()
		starts := slices.Contains(words, "start") || slices.Contains(words, "restart") || slices.Contains(words, "enable") && slices.Contains(words, "--now")
		if !starts || slices.Contains(words, "--no-block") {
			return
		}
		for _, later := range u.List("Before") {
			if i := slices.IndexFunc(c.Argv, func(w source.Word) bool { return w.Value == later.Value || w.Value+".service" == later.Value }); i > 0 {
				u.Report(fault.Fault{Outcome: fault.Fails, Doubt: fault.Unsure, At: c.Argv[i].Span(), Hint: "add --no-block, or remove the ordering",
					Message: "systemctl waits for " + later.Value + " to start, which Before= makes wait for this unit",
					Effect:  "the two deadlock, and the boot hangs"})
			}
		}
	}),
}

var stoppedAtOnce = &rule.Rule{
	ID:       "exec/stopped-at-once",
	Severity: fault.Warning,
	Summary:  "A oneshot service without RemainAfterExit= runs its ExecStop= at once",
	Explanation: `Such a service is over when its last ExecStart= exits, so systemd goes straight on to ExecStop=.
What was set up is undone, and what was meant for shutdown happens at boot.`,
	Bad:  appService + dummyLink,
	Good: appService + "RemainAfterExit=yes\n" + dummyLink,
	Check: unitpass.Check(func(u unitpass.View) {
		stop := u.Get("ExecStop")
		if stop == nil || u.Partial || u.Value("Type") != "oneshot" || u.Bool("RemainAfterExit", false) {
			return
		}
		// After a job that runs to its end, ExecStop= may well be meant as cleaning up.
		setsUp := func(c *systemd.Command) bool {
			isJob := shell.Unwrap(c.CommandLine()).Inline.Value != ""
			isSetUp := func(e shell.Effect) bool { return e.Verb == shell.SetsUp }
			return !isJob && slices.ContainsFunc(u.Node.CommandEffects(u.Unit, c), isSetUp)
		}
		start := u.Exec("ExecStart")
		if len(start) > 1 && path.Base(start[len(start)-1].Path.Value) == "true" {
			// It only stands in for the exit status of the job before it.
			start = start[:len(start)-1]
		}
		if len(start) > 0 && setsUp(start[len(start)-1]) {
			u.Report(fault.Fault{Outcome: fault.Unintended, At: stop.Line.KeyAt(), Message: "the oneshot service has ExecStop= and no RemainAfterExit=yes",
				Effect: "ExecStop= runs as soon as ExecStart= has finished", Hint: "add RemainAfterExit=yes"})
		}
	}),
}

const dummyLink = "Type=oneshot\nExecStart=/usr/sbin/ip link add dummy0 type dummy\nExecStop=/usr/sbin/ip link del dummy0"

var metadataName = &rule.Rule{
	ID:       "exec/metadata-name",
	Severity: fault.Warning,
	Summary:  "Instance metadata is named as another tool or OS names it",
	Explanation: `$private_ipv4 is filled in by cloud-config and {PRIVATE_IPV4} by the Container Linux config
transpiler. Ignition does neither. Afterburn writes AFTERBURN_ variables to /run/metadata/afterburn, and on Flatcar
COREOS_ variables to /run/metadata/flatcar.`,
	Bad:  appService + "EnvironmentFile=/run/metadata/afterburn\nExecStart=/usr/bin/echo ${COREOS_EC2_IPV4_LOCAL}",
	Good: appService + "EnvironmentFile=/run/metadata/afterburn\nExecStart=/usr/bin/echo ${AFTERBURN_AWS_IPV4_LOCAL}",
	Check: unitpass.Check(func(u unitpass.View) {
		for i := range u.Settings {
			if value := u.Settings[i].Value; strings.Contains(value.Value, "_ipv") || strings.Contains(value.Value, "_IPV") {
				checkForeignPlaceholder(u, value)
			}
		}
		checkMetadataPrefix(u)
	}),
}

func checkForeignPlaceholder(u unitpass.View, value source.Word) {
	text := value.Value
	for name := range lists.Get("address-placeholders").All() {
		at := strings.Index(text, name)
		if at < 0 {
			continue
		}
		isOtherSyntax := at > 0 && (text[at-1] == '$' || text[at-1] == '{')
		fillsItIn := strings.Contains(text, name[1:]+"=") || strings.Contains(text, "sed ")
		if isOtherSyntax || fillsItIn {
			continue
		}
		if _, set := u.Variables[name[1:]]; !set {
			u.Report(fault.Fault{Outcome: fault.Unintended, At: value.Slice(at, at+len(name)).Span(), Message: "Ignition does not substitute the placeholder " + name,
				Effect: "the program does not get the address", Hint: "use a variable of the metadata agent, through EnvironmentFile="})
		}
	}
}

func checkMetadataPrefix(u unitpass.View) {
	metadata, found := stock.MetadataAt(u.Value("EnvironmentFile"))
	if !found {
		return
	}
	for _, c := range u.Commands {
		for _, r := range c.References {
			if _, set := u.Variables[r.Name]; !set && metadata.IsForeign(r.Name) {
				u.Report(fault.Fault{Outcome: fault.Unintended, At: r.Written.Span(), Message: u.Value("EnvironmentFile") + " does not set " + r.Name,
					Effect: "it expands to nothing", Hint: "use the variable's name there, which starts with " + metadata.Prefix})
			}
		}
	}
}

var idleReset = &rule.Rule{
	ID:       "exec/idle-reset",
	Severity: fault.Warning,
	Summary:  "A drop-in tries to clear dependencies with an empty assignment",
	Explanation: `An empty assignment clears most lists, but not After=, Before=, Requires=, Wants= or BindsTo=.
Dependencies can only be added to.`,
	Bad:  "\n-- sshd.service.d/10-order.conf --\n[Unit]\nAfter=\nAfter=basic.target",
	Good: "\n-- sshd.service.d/10-order.conf --\n[Unit]\nAfter=basic.target",
	Check: unitpass.Check(func(u unitpass.View) {
		for _, file := range u.Files {
			if !strings.HasSuffix(file.Path, ".conf") {
				continue
			}
			for _, line := range file.Lines {
				if line.Value.Value == "" && line.Section == "Unit" && lists.Get("dependencies").Has(line.Key) {
					u.Report(fault.Fault{Outcome: fault.Unintended, At: line.KeyAt(), Message: "an empty " + line.Key + "= does not reset the dependencies",
						Effect: "the unit keeps all that it had", Hint: "remove the line; to drop a dependency, replace the whole unit"})
				}
			}
		}
	}),
}
