package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// ContainerCall is a podman or docker command that a unit or a script gives.
type ContainerCall struct {
	*container.Command
	// Exec is the unit's command that it is, or that runs the script.
	Exec *systemd.Command
	// InScript is set in sh -c code and in a delivered script, and File is the path of the latter.
	InScript bool
	File     string
	// Nested is set where a script may pass it by, and Last where its status is that of the script.
	Nested, Last bool
}

// ContainerCalls returns those of a unit, of its sh -c code and of the delivered scripts that these run, in order.
func (n *Node) ContainerCalls(u *systemd.Unit) (calls []ContainerCall) {
	folder := u.Value("WorkingDirectory")
	for _, c := range u.Commands {
		direct := n.containerCommands(c.CommandLine(), folder)
		for _, command := range direct {
			calls = append(calls, ContainerCall{Command: command, Exec: c, Last: true})
		}
		if len(direct) > 0 {
			continue
		}
		first := len(calls)
		call := shell.Unwrap(c.CommandLine())
		if call.Inline.Value != "" {
			code, _ := u.InlineCode(c)
			code.Unknown = false
			calls = append(calls, n.ScriptContainerCalls(code)...)
		}
		for _, effect := range n.CommandEffects(u, c) {
			script, found := n.ScriptOf(effect)
			if !found {
				continue
			}
			for _, inner := range n.ScriptContainerCalls(script.Code) {
				inner.File = effect.Object.Value
				inner.Nested = inner.Nested || effect.Conditional || effect.Optional
				inner.Last = inner.Last && call.Inline.Value == ""
				calls = append(calls, inner)
			}
		}
		for i := first; i < len(calls); i++ {
			calls[i].Exec = c
		}
	}
	return calls
}

// ScriptContainerCalls returns those of shell code, of whose arguments and environment nothing is known.
func (n *Node) ScriptContainerCalls(code source.Word) (calls []ContainerCall) {
	if !strings.Contains(code.Value, string(container.Podman)) && !strings.Contains(code.Value, string(container.Docker)) {
		return nil
	}
	script := n.Scripts.Parse(code)
	// A function of the script may have the name of a tool, and then is not among the programs that it runs.
	runs := map[string]bool{}
	for effect := range script.Calls() {
		runs[effect.Object.Value] = true
	}
	arguments := code.Slice(0, 0)
	arguments.Unknown = true
	traced := script.TraceAll([]source.Word{arguments}, nil)
	folder := ""
	for i, call := range traced {
		if len(call.Argv) == 0 || !runs[call.Argv[0].Value] && !path.IsAbs(call.Argv[0].Value) {
			continue
		}
		if len(call.Argv) == 2 && call.Argv[0].Value == "cd" {
			folder = call.Argv[1].Value
		}
		isLast := i == len(traced)-1 && !call.Nested && script.EndsInCommand()
		for _, command := range n.containerCommands(withPatternsUnknown(call.Argv), folder) {
			calls = append(calls, ContainerCall{Command: command, InScript: true, Nested: call.Nested, Last: isLast})
		}
	}
	return calls
}

// containerCommands returns a command line as a tool's, and the services of the delivered Compose file that it brings up.
func (n *Node) containerCommands(argv []source.Word, folder string) (commands []*container.Command) {
	if command := container.Parse(argv); command != nil {
		commands = append(commands, command)
	}
	compose := container.ParseCompose(argv)
	if compose == nil || len(compose.Files) > 1 {
		return commands
	}
	names := container.ComposeNames()
	if len(compose.Files) == 1 {
		names = []string{compose.Files[0].Value}
	}
	for _, name := range names {
		if !path.IsAbs(name) {
			name = path.Join(folder, name)
		}
		override := strings.TrimSuffix(name, path.Ext(name)) + ".override" + path.Ext(name)
		if text, presence := n.Open(name); presence == systemd.Present && n.Entry(override) == nil {
			return append(commands, compose.Services(text, path.Dir(name))...)
		}
	}
	return commands
}

// withPatternsUnknown marks the words that the shell may yet turn into others.
func withPatternsUnknown(argv []source.Word) []source.Word {
	for i := range argv {
		argv[i].Unknown = argv[i].Unknown || strings.HasPrefix(argv[i].Value, "~") || strings.Contains(argv[i].Value, "\r")
	}
	return argv
}

// LabelsContainers reports whether a tool gives its containers SELinux labels on an OS, as that comes.
func LabelsContainers(os target.OS, tool container.Tool) bool {
	return os == target.FCOS && tool == container.Docker || os != target.Flatcar && tool == container.Podman
}

// MayDisableLabels reports whether the configs may have SELinux not enforced, or have a tool label no container.
func (n *Node) MayDisableLabels(tool container.Tool) bool {
	if tool == container.Docker && (n.Unit("docker.service") != nil || n.Entry("/etc/sysconfig/docker") != nil) {
		return true
	}
	isOff := func(argument *source.Node) bool {
		return argument.Value == "selinux=0" || argument.Value == "enforcing=0"
	}
	settings := append(slices.Clone(n.Folder("/etc/containers/containers.conf.d")), n.Entry("/etc/containers/containers.conf"))
	key := "label"
	if tool == container.Docker {
		settings, key = []*config.Entry{n.Entry("/etc/docker/daemon.json")}, "selinux-enabled"
	}
	maySet := func(entry *config.Entry) bool {
		return entry != nil && (entry.Text == nil || shell.HasWord(entry.Text.All().Word(), key))
	}
	return slices.ContainsFunc(n.KernelArguments(), isOff) || slices.ContainsFunc(settings, maySet) ||
		n.Entry("/etc/selinux/config") != nil || n.IsNamed("setenforce") || n.IsNamed("/etc/selinux/config")
}
