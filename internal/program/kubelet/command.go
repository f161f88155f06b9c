package kubelet

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Command is a kubelet's command line, with its wrappers taken off.
type Command struct {
	// Program is the word that names the kubelet or its image.
	Program source.Word
	Args    []source.Word
	// Version is the one in the tag of the kubelet's image, or zero.
	Version target.Kubelet

	// env is nil where something on the way may have changed it.
	env         shell.Environment
	inContainer bool
	mounts      []container.Mount
}

// hostPath returns where a path that the kubelet opens lies on the node, or "" if that is not known.
func (c *Command) hostPath(name string) string {
	if !path.IsAbs(name) {
		return ""
	}
	name = path.Clean(name)
	if !c.inContainer {
		return name
	}
	found, longest := "", -1
	for _, m := range c.mounts {
		rest, below := strings.CutPrefix(name+"/", strings.TrimSuffix(m.Target.Value, "/")+"/")
		if below && len(m.Target.Value) > longest && m.Source.Value != "" && !m.Word.Unknown {
			found, longest = path.Join(m.Source.Value, rest), len(m.Target.Value)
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

// maxScripts bounds the scripts and containers that one search enters, since a script may run itself.
const maxScripts = 32

// Find returns the kubelet that a command ends up running, or nil.
func Find(argv []source.Word, env shell.Environment, files Files, scripts *shell.Cache) *Command {
	return (&finder{read: files.Read, scripts: scripts}).find(argv, env)
}

// IsRunBy reports whether the command's own words show that it runs a kubelet, whatever a script may do.
func IsRunBy(argv []source.Word) bool {
	// Each way to run it spells its name somewhere, so the search saves following most commands.
	mayNameIt := func(word source.Word) bool { return strings.Contains(word.Value, "kubelet") }
	return slices.ContainsFunc(argv, mayNameIt) && (&finder{read: readNothing}).find(argv, nil) != nil
}

func readNothing(string) *source.Text { return nil }

// finder follows a command through wrappers, scripts and containers.
type finder struct {
	read           func(path string) *source.Text
	scripts        *shell.Cache
	scriptsEntered int
}

func (f *finder) find(argv []source.Word, env shell.Environment) *Command {
	if len(argv) == 0 || f.scriptsEntered > maxScripts {
		return nil
	}
	program, args := argv[0], argv[1:]
	if script := f.script(program); script != nil {
		// A script of a known wrapper's name, such as kubenswrapper, is taken for that wrapper if it shows no kubelet.
		command := f.inScript(script.All().Word(), args, env)
		if command != nil || !shell.Has(program.Value, shell.Wrapper) {
			return command
		}
	}
	call := shell.Unwrap(argv)
	name := path.Base(program.Value)
	switch {
	case len(call.Wrappers) > 0:
		return f.find(call.Argv, nil)
	case name == "kubelet":
		return &Command{Program: program, Args: args, env: env}
	case name == "kubelet-wrapper":
		// Container Linux's script runs the kubelet in a container, with /etc/kubernetes mounted.
		return &Command{Program: program, Args: args}
	case name == "hyperkube" && len(args) > 0 && args[0].Value == "kubelet":
		return &Command{Program: args[0], Args: args[1:], env: env}
	case shell.Has(name, shell.Bash):
		return f.inShell(call, env)
	}
	if run := container.Parse(argv); run != nil && run.Verb == "run" {
		return f.inContainer(run)
	}
	return nil
}

// inContainer finds the kubelet in the arguments of podman or docker.
func (f *finder) inContainer(run *container.Command) *Command {
	run.Guess()
	image, argv := run.Image(), run.Arguments()
	entrypoint := run.Option("--entrypoint")
	if entrypoint != nil {
		argv = slices.Concat([]source.Word{entrypoint.Value}, argv)
	}
	name, _, _ := strings.Cut(image.Value, "@")
	name, tag, _ := strings.Cut(path.Base(name), ":")
	// Nothing is known of the files inside the image.
	inside := finder{read: readNothing, scripts: f.scripts, scriptsEntered: f.scriptsEntered + 1}
	command := inside.find(argv, nil)
	switch {
	case command != nil:
	case entrypoint != nil || len(argv) == 0:
		return nil
	case name == "kubelet" && (isFlag(argv[0]) || argv[0].Unknown):
		command = &Command{Program: image, Args: argv}
	default:
		return nil
	}
	command.inContainer = true
	command.mounts = run.Mounts()
	version, err := target.ParseKubelet(tag)
	if err == nil && !image.Unknown && (name == "kubelet" || strings.HasPrefix(name, "hyperkube")) {
		command.Version = version
	}
	return command
}

// hasOpenShiftLabels reports whether the command gives the labels that only OpenShift's unit does.
func (c *Command) hasOpenShiftLabels() bool {
	return slices.ContainsFunc(c.Args, func(word source.Word) bool {
		labels := strings.Split(strings.TrimPrefix(word.Value, "--node-labels="), ",")
		has := func(start string) bool {
			return slices.ContainsFunc(labels, func(label string) bool { return strings.HasPrefix(strings.TrimSpace(label), start) })
		}
		return has("node.openshift.io/os_id=") && has(label.NodeRole)
	})
}
