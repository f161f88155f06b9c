package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// command is one command of a unit, with the configs' file that it executes, if it is theirs.
type command struct {
	*systemd.Command
	of      unit
	program *config.Entry
}

var commands = rule.Shared(func(p *rule.Pass) []command {
	var all []command
	for _, u := range loadedUnits(p) {
		if u.hasAny(lists.Get("root-settings")) {
			continue
		}
		for _, c := range u.Commands {
			if !c.Path.Unknown && !c.ThroughShell() && !strings.ContainsAny(c.Path.Value, "$={") {
				all = append(all, command{c, u, findProgram(u.on, c.Path.Value)})
			}
		}
	}
	return all
})

func findProgram(n *node.Node, name string) *config.Entry {
	if path.IsAbs(name) {
		return n.Reached(name)
	}
	if entry := n.Reached("/usr/local/sbin/" + name); entry != nil {
		return entry
	}
	return n.Reached("/usr/local/bin/" + name)
}

func forDelivered(check func(*rule.Pass, command)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, c := range commands(p) {
			if c.program != nil && c.program.Kind == config.File {
				check(p, c)
			}
		}
	}
}

func (c command) fails(with string) string {
	if c.IgnoresFailure() {
		return fmt.Sprintf("%s goes on without it, because of the \"-\"", c.of.Name)
	}
	return fmt.Sprintf("%s fails with status 203/EXEC, %q", c.of.Name, with)
}

var notExecutable = &rule.Rule{
	ID:       "node/not-executable",
	Severity: fault.Error,
	Summary:  "A unit runs a file that is delivered without an exec bit",
	Explanation: `A file's mode is 0644 unless the config says otherwise, and systemd cannot execute that. A unit with
User= also needs the bit that applies to that user.`,
	Bad: `-- app.service --
[Service]
ExecStart=/opt/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/app.sh 0644 --
#!/bin/sh`,
	Good: `-- app.service --
[Service]
ExecStart=/opt/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/app.sh 0755 --
#!/bin/sh`,
	Check: func(p *rule.Pass) {
		for _, c := range commands(p) {
			c.checkMode(p, c.program, "")
			file, runner := c.handedOn()
			c.checkMode(p, file, runner)
		}
	},
}

func (c command) effects() []shell.Effect { return c.of.on.CommandEffects(c.of.Unit, c.Command) }

// scriptFile returns the file that a command hands to an interpreter, if it is plain that it does.
func (c command) scriptFile() source.Word {
	call := shell.Unwrap(c.CommandLine())
	if call.Elsewhere || call.File.Unknown || !path.IsAbs(call.File.Value) || strings.ContainsAny(call.File.Value, " $={*") {
		return source.Word{}
	}
	return call.File
}

// handedOn returns the delivered file that a command's wrappers run, or that its
// sh -c code starts with and cannot do without, and what it is that runs the file.
func (c command) handedOn() (file *config.Entry, runner string) {
	for i, effect := range c.effects() {
		name := effect.Object.Value
		if effect.Verb != shell.Runs || shell.Has(name, shell.Wrapper|shell.Bash) {
			continue
		}
		if i == 0 || effect.Conditional || effect.Optional {
			break
		}
		runner = effect.Tool
		if runner == "" || runner == "exec" || runner == "command" {
			runner = "the shell"
		}
		return c.of.on.Executed(effect), runner
	}
	return nil, ""
}

func (c command) usesSudo() bool {
	return slices.ContainsFunc(c.effects(), func(e shell.Effect) bool {
		return e.Verb == shell.Runs && path.Base(e.Object.Value) == "sudo"
	})
}

// keepsStockMode reports whether an entry only adds to a file of the OS.
func keepsStockMode(file *config.Entry) bool { return file.Extends && file.Node.Get("mode") == nil }

// checkMode checks a file, if there is one, that systemd runs or else the runner does.
func (c command) checkMode(p *rule.Pass, file *config.Entry, runner string) {
	n := c.of.on
	if file == nil || file.Kind != config.File || file.Mode&0o001 != 0 {
		return
	}
	user := c.of.Value("User")
	closed := user != "" && user != "root" && user != "0" && !strings.ContainsAny(c.Prefixes, "+!") &&
		!c.of.Bool("PermissionsStartOnly", false) && file.Node.Get("user") == nil && file.Node.Get("group") == nil
	if file.Mode&0o111 != 0 && (!closed || c.usesSudo()) || keepsStockMode(file) || n.ChangesMode(file.Path) {
		return
	}
	mode := file.Mode | file.Mode&0o444>>2 | 0o500
	finding := fault.Fault{Outcome: c.FailureOutcome(), Doubt: c.of.doubtOfStart(), At: file.At, Effect: c.fails("Permission denied"),
		Message: fmt.Sprintf("%s has mode %04o and is not executable, but %s runs it", say.Quote(file.Path), file.Mode, c.of.Name)}
	if closed && file.Mode&0o111 != 0 {
		mode |= 0o055
		finding.Message = fmt.Sprintf("%s has mode %04o and is executable only by root, but %s runs it as %s",
			say.Quote(file.Path), file.Mode, c.of.Name, say.Quote(user))
	}
	if file.Mode > 0o777 {
		mode = 0o755
	}
	literal := file.Node.Get("path").ModeLiteral(mode)
	finding.Hint = "set mode to " + literal
	if literal[0] != '0' {
		finding.Hint += fmt.Sprintf(", which is %04o in octal", mode)
	}
	if given := file.Node.Get("mode"); given != nil {
		finding.At = given.Span()
	}
	if !closed && !file.FromUnit {
		finding.Fix = file.Node.Set("mode", literal, "path")
	}
	if runner != "" {
		finding.Effect = fmt.Sprintf(`%s in %s says "Permission denied"`, runner, c.of.Name)
	}
	p.Report(finding)
}

var interpreterLine = &rule.Rule{
	ID:       "node/interpreter-line",
	Severity: fault.Error,
	Summary:  "A unit runs a script whose first line the kernel cannot use",
	Explanation: `systemd executes a script directly, and unlike a shell it does not fall back to sh. The first two
bytes must be #!, the line must end without a carriage return, and the interpreter must be on the
node. Fedora CoreOS has no Python and no Perl.`,
	Bad: `-- app.service --
[Service]
ExecStart=/opt/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/app.sh 0755 --
#!/bin/sh␍
echo ready␍`,
	Good: `-- app.service --
[Service]
ExecStart=/opt/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/app.sh 0755 --
#!/bin/sh
echo ready`,
	Check: forDelivered(func(p *rule.Pass, c command) {
		file := c.program
		if !file.IsText() || file.Extends || file.Text.Data == "" && c.of.on.MayWrite(file.Path) {
			return
		}
		first, _, _ := strings.Cut(file.Text.Data, "\n")
		line, name := file.Text.Span(0, len(first)), say.Quote(file.Path)
		switch {
		case template.Holds(first) && !strings.Contains(strings.TrimSpace(file.Text.Data), "\n"), template.HasAction(line):
		case strings.Contains(file.Path, "bin/") && format.IsStillEncoded(file.Text.Data):
			// file/still-encoded names the cause.
		case !strings.HasPrefix(first, "#!"):
			finding := fault.Fault{Outcome: c.FailureOutcome(), Doubt: c.of.doubtOfStart(), At: line, Effect: c.fails("Exec format error"),
				Message: fmt.Sprintf("%s has no interpreter line (shebang), but %s runs it", name, c.of.Name),
				Hint:    "make #!/bin/bash its first line"}
			if at := strings.Index(file.Text.Data, "#!/"); at > 0 && strings.Trim(file.Text.Data[:at], " \t\r\n\uFEFF") == "" {
				finding.Message = fmt.Sprintf("the interpreter line (shebang) of %s is not at the very start of the file", name)
				finding.Hint, finding.Fix = "remove what comes before #!", []source.Edit{{At: file.Text.Span(0, at)}}
			}
			p.Report(finding)
		case strings.HasSuffix(first, "\r"):
			p.Report(fault.Fault{Outcome: c.FailureOutcome(), Doubt: c.of.doubtOfStart(), At: line.Slice(len(first)-1, len(first)), Cause: file.Text.All(),
				Message: fmt.Sprintf("%s has CRLF line endings, so its interpreter line ends in a carriage return", name),
				Effect:  c.fails("No such file or directory"), Hint: "convert it to Unix line endings, as dos2unix does"})
		default:
			c.checkInterpreter(p, line)
		}
	}),
}

func (c command) checkInterpreter(p *rule.Pass, line source.Span) {
	words := strings.Fields(line.String()[len("#!"):])
	if len(words) == 0 {
		return
	}
	name := path.Join("/", words[0])
	if path.Base(name) == "env" && len(words) > 1 && !strings.ContainsAny(words[1], "-=") {
		if _, lacksEnv := c.lacks(name); !lacksEnv {
			name = words[1]
		}
	}
	if findProgram(c.of.on, name) != nil || c.of.on.Reached("/opt/bin/"+name) != nil {
		return
	}
	if finding, found := c.lacks(name); found {
		finding.At, finding.Message = line, "the interpreter "+finding.Message
		c.of.report(p, finding)
	}
}

var programInHome = &rule.Rule{
	ID:       "node/program-in-home",
	Severity: fault.Warning,
	Summary:  "A unit runs a script from a home folder, which SELinux forbids",
	Explanation: `On RHCOS and Fedora CoreOS a file in a home folder is labelled user_home_t or admin_home_t, and
systemd may not execute it, whatever its mode. Files in /usr/local/bin are labelled bin_t.`,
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
	Check: forDelivered(func(p *rule.Pass, c command) {
		n := c.of.on
		failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
			landing := n.Landing(os, c.program.Path)
			return (node.IsBelow(landing, "/var/home") || node.IsBelow(landing, "/var/roothome")) && !strings.Contains(landing, "/bin/")
		})
		if !found || n.Entry("/etc/selinux/config") != nil || n.NamesAny(lists.Get("relabellers")) {
			return
		}
		c.of.report(p, fault.Fault{Outcome: fault.Fails, Reach: failing.Reach, Doubt: max(failing.Doubt, fault.Unsure), At: c.Path.Span(), Effect: c.fails("Permission denied"),
			Message: fmt.Sprintf("SELinux does not let systemd execute %s, which is in a home directory%s",
				say.Quote(c.Path.Value), failing.Where),
			Hint: "deliver it to /usr/local/bin, or run it through /bin/bash"})
	}),
}
