package kubelet

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Environment gives the value of a variable that a command starts with, and
// whether it is set. A value that is written at boot is set and unknown.
type Environment func(name string) (source.Word, bool)

// Command is a kubelet's command line, with its wrappers taken off.
type Command struct {
	// Program is the word that names the kubelet or its image.
	Program source.Word
	Args    []source.Word
	// Version is the one in the tag of the kubelet's image, or zero.
	Version target.Kubelet

	// env is nil where something on the way may have changed it.
	env         Environment
	inContainer bool
	mounts      []mount
}

// mount is a path of the host as a container sees it.
type mount struct{ host, container string }

// hostPath returns where a path that the kubelet opens lies on the node, or "" if that is not known.
func (c *Command) hostPath(name string) string {
	if !path.IsAbs(name) {
		return ""
	}
	if name = path.Clean(name); !c.inContainer {
		return name
	}
	found, longest := "", -1
	for _, m := range c.mounts {
		if rest, below := strings.CutPrefix(name+"/", strings.TrimSuffix(m.container, "/")+"/"); below && len(m.container) > longest {
			found, longest = path.Join(m.host, rest), len(m.container)
		}
	}
	return found
}

func (c *Command) lacksVariable(name string) bool {
	if c.env == nil {
		return false
	}
	_, set := c.env(name)
	return !set
}

// mostLayers bounds the wrappers and scripts that one search enters, since a script may run itself.
const mostLayers = 32

// Find returns the kubelet that a command ends up running, or nil.
func Find(argv []source.Word, env Environment, files Files) *Command {
	return (&finder{read: files.Read}).find(argv, env)
}

type finder struct {
	read   func(path string) *source.Text
	layers int
}

func (f *finder) find(argv []source.Word, env Environment) *Command {
	if len(argv) == 0 || f.layers > mostLayers {
		return nil
	}
	program, args := argv[0], argv[1:]
	if script := f.script(program); script != nil {
		// A script of a known wrapper's name, such as kubenswrapper, is taken for that wrapper if it shows no kubelet.
		if command := f.inScript(script.All().Word(), args, env); command != nil || !isWrapper(path.Base(program.Value)) {
			return command
		}
	}
	switch name := path.Base(program.Value); {
	case name == "kubelet":
		return &Command{Program: program, Args: args, env: env}
	case name == "kubelet-wrapper":
		// Container Linux's script runs the kubelet in a container, with /etc/kubernetes mounted.
		return &Command{Program: program, Args: args}
	case name == "hyperkube" && len(args) > 0 && args[0].Value == "kubelet":
		return &Command{Program: args[0], Args: args[1:], env: env}
	case name == "sh" || name == "bash":
		return f.inShell(args, env)
	case name == "podman" || name == "docker" || name == "nerdctl":
		return f.inContainer(args)
	case isWrapper(name):
		return f.behindWrapper(args)
	}
	return nil
}

// isWrapper reports whether a program runs the command that follows its own options.
func isWrapper(name string) bool {
	switch name {
	case "kubenswrapper", "exec", "env", "nsenter", "unshare", "nice", "ionice", "chrt", "taskset", "numactl", "stdbuf", "systemd-cat", "sudo", "setsid":
		return true
	}
	return false
}

func (f *finder) behindWrapper(args []source.Word) *Command {
	start := slices.IndexFunc(args, func(word source.Word) bool {
		if isFlag(word) || strings.Contains(word.Value, "=") {
			return false
		}
		// An option's own value is a number, a list of CPUs or a name.
		name := path.Base(word.Value)
		return strings.Contains(word.Value, "/") || isWrapper(name) || slices.Contains([]string{"kubelet", "hyperkube", "sh", "bash", "podman", "docker"}, name)
	})
	if start < 0 {
		return nil
	}
	f.layers++
	return f.find(args[start:], nil)
}

// inContainer finds the kubelet in the arguments of podman or docker.
func (f *finder) inContainer(args []source.Word) *Command {
	run := slices.IndexFunc(args, func(word source.Word) bool { return word.Value == "run" })
	if run < 0 {
		return nil
	}
	mounts, entrypoint, args := containerOptions(args[run+1:])
	if len(args) == 0 {
		return nil
	}
	image, argv := args[0], slices.Concat(entrypoint, args[1:])
	name, _, _ := strings.Cut(image.Value, "@")
	name, tag, _ := strings.Cut(path.Base(name), ":")
	// Nothing is known of the files inside the image.
	inside := finder{read: func(string) *source.Text { return nil }, layers: f.layers + 1}
	command := inside.find(argv, nil)
	switch {
	case command != nil:
	case len(entrypoint) > 0 || len(argv) == 0:
		return nil
	case name == "kubelet" && (isFlag(argv[0]) || argv[0].Unknown):
		command = &Command{Program: image, Args: argv}
	default:
		return nil
	}
	command.inContainer, command.mounts = true, mounts
	if version, err := target.ParseKubelet(tag); err == nil && !image.Unknown && (name == "kubelet" || strings.HasPrefix(name, "hyperkube")) {
		command.Version = version
	}
	return command
}

// containerOptions reads the options of "run", and returns the words from the image on.
func containerOptions(args []source.Word) (mounts []mount, entrypoint, rest []source.Word) {
	for len(args) > 0 && (isFlag(args[0]) || args[0].Unknown && args[0].Value == "") {
		option, argument, joined := cut(args[0], "=")
		if args = args[1:]; !joined && len(args) > 0 && takesValue(option.Value) {
			argument, args = args[0], args[1:]
		}
		switch option.Value {
		case "--entrypoint":
			entrypoint = []source.Word{argument}
		case "-v", "--volume":
			if parts := strings.Split(argument.Value, ":"); len(parts) > 1 && !argument.Unknown {
				mounts = append(mounts, mount{parts[0], parts[1]})
			}
		case "--mount":
			mounts = append(mounts, bindMount(argument.Value))
		}
	}
	return mounts, entrypoint, args
}

func takesValue(option string) bool {
	switch option {
	case "", "--rm", "--rmi", "--privileged", "--detach", "--interactive", "--tty", "--init", "--read-only", "--replace", "--quiet",
		"--no-hosts", "--no-healthcheck", "--oom-kill-disable", "--publish-all", "--env-host", "--tls-verify", "--http-proxy", "--sig-proxy":
		return false
	}
	return strings.HasPrefix(option, "--") || len(option) == 2 && !strings.Contains("ditqP", option[1:])
}

func bindMount(options string) (m mount) {
	for option := range strings.SplitSeq(options, ",") {
		switch key, text, _ := strings.Cut(option, "="); key {
		case "source", "src":
			m.host = text
		case "target", "destination", "dst":
			m.container = text
		}
	}
	return m
}

// IsOpenShifts reports whether the command gives the label that only OpenShift's unit does.
func (c *Command) IsOpenShifts() bool {
	return slices.ContainsFunc(c.Args, func(word source.Word) bool {
		return strings.Contains(word.Value, "node.openshift.io/os_id=") && strings.Contains(word.Value, "node-role.kubernetes.io/")
	})
}
