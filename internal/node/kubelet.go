package node

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const kubeletUnit systemd.Name = "kubelet.service"

// Kubelets yields, for each unit that starts a kubelet, every command line that
// the target may make of it, the newest systemd's first.
func (n *Node) Kubelets() iter.Seq[[]kubelet.Variant] {
	return func(yield func([]kubelet.Variant) bool) {
		units := n.Units()
		if standIn := n.stockKubelet(); standIn != nil {
			units = append(slices.DeleteFunc(slices.Clone(units), isKubeletUnit), standIn)
		}
		for _, u := range units {
			if kubelets := u.kubelets(); len(kubelets) > 0 && !yield(kubelets) {
				return
			}
		}
	}
}

func isKubeletUnit(u *Unit) bool { return u.Name == kubeletUnit }

func (u *Unit) kubelets() (kubelets []kubelet.Variant) {
	n := u.Node
	if u.Name.Type() != "service" || n.kubeletOf(u.Newest(), "") == nil {
		return nil
	}
	systems := []target.OS{""}
	if slices.ContainsFunc(u.Newest().EnvFiles, isOSRelease) {
		systems = n.Target.OS
	}
	for _, loaded := range slices.Backward(u.Variants(n.Target.EverySystemd())) {
		for _, os := range systems {
			if command := n.kubeletOf(loaded, os); command != nil {
				kubelets = append(kubelets, kubelet.Variant{Command: command, Builds: loaded.Builds, OS: os})
			}
		}
	}
	return kubelets
}

func isOSRelease(file systemd.EnvFile) bool {
	path := file.Path.Value
	return file.Presence != systemd.Present && (path == "/etc/os-release" || path == "/usr/lib/os-release")
}

// kubeletOf returns the kubelet that a unit starts, or nil. Given an OS, it fills in that one's os-release.
func (n *Node) kubeletOf(unit *systemd.Unit, os target.OS) *kubelet.Command {
	env := environmentOf(unit)
	for _, command := range slices.Backward(unit.Commands) {
		if command.Line.Key != "ExecStart" || len(command.Argv) == 0 || unit.Masked {
			continue
		}
		argv := command.CommandLine()
		if os != "" {
			argv = slices.Clone(argv)
			fillLabels(argv, command, env, maps.Collect(stock.Of(os, n.Target).OSRelease()))
		}
		if found := kubelet.Find(argv, env, n.KubeletFiles(), n.Scripts); found != nil {
			return found
		}
	}
	return nil
}

// fillLabels expands --node-labels again with typical values of os-release, whose shape decides whether a label is valid.
func fillLabels(argv []source.Word, command *systemd.Command, env shell.Environment, typical map[string]string) {
	isLabels := func(w source.Word) bool { return strings.HasPrefix(w.Value, "--node-labels=") }
	to := slices.IndexFunc(argv, isLabels)
	from := slices.IndexFunc(command.Args, func(arg systemd.Arg) bool { return isLabels(arg.Word) })
	if to < 0 || from < 0 || !argv[to].Unknown || argv[to].At(0) != command.Args[from].At(0) {
		return
	}
	var filled source.WordBuilder
	rest := command.Args[from].Word
	for {
		start, end := strings.Index(rest.Value, "${"), strings.Index(rest.Value, "}")
		if start < 0 || end < start {
			break
		}
		name := rest.Value[start+len("${") : end]
		value, _ := env(name)
		if shape, listed := typical[name]; listed && value.Unknown {
			value = rest.Slice(start, end+1).Span().As(shape)
		}
		filled.Add(rest.Slice(0, start))
		filled.Add(value)
		rest = rest.Slice(end+1, len(rest.Value))
	}
	filled.Add(rest)
	argv[to] = filled.Take()
}

// stockKubelet returns kubelet.service with a stand-in for the unit file that
// OpenShift or kubeadm's package supplies, if the configs lack it but reach into it.
func (n *Node) stockKubelet() *Unit {
	supplied := kubelet.KubeadmUnit()
	if n.IsManaged() {
		supplied = kubelet.OpenShiftUnit()
	}
	envFiles := slices.Collect(supplied.EnvFiles.All())
	delivers := func(path string) bool { return n.Entry(path) != nil }
	hasConfig := n.IsManaged() && (delivers(kubelet.OpenShiftConfig) || len(n.Folder(kubelet.OpenShiftDropIns)) > 0)
	hasDropIn := slices.ContainsFunc(n.Units(), isKubeletUnit)
	if !hasConfig && !hasDropIn && !slices.ContainsFunc(envFiles, delivers) {
		return nil
	}
	sources := systemd.Locate(kubeletUnit, n)
	if sources.Main.Path != "" {
		return nil
	}
	// The first file stands for whatever else sets the variables.
	lines := []string{"[Service]", "EnvironmentFile=-/run/written-at-boot"}
	// With a config file the sizes must stay unknown, since a node may size itself and sums rest on them.
	if supplied.Sizing != "" && !hasConfig {
		lines = append(lines, "Environment="+string(supplied.Sizing))
	}
	for _, file := range envFiles {
		lines = append(lines, "EnvironmentFile=-"+file)
	}
	lines = append(lines, "ExecStart=/usr/bin/kubelet "+strings.Join(supplied.Flags(n.Target), " "), "")
	sources.Main = systemd.File{
		Path: "/usr/lib/systemd/system/" + string(kubeletUnit),
		Text: source.Builtin("", strings.Join(lines, "\n")),
	}
	return &Unit{Sources: sources, Node: n}
}

// BootsWithCgroupV1 reports whether the configs ask for the legacy cgroup hierarchy.
func (n *Node) BootsWithCgroupV1() bool {
	arguments := n.Config.Tree.Get("kernelArguments", "shouldExist").List()
	asksForV1 := func(argument *source.Node) bool { return argument.Value == "systemd.unified_cgroup_hierarchy=0" }
	return n.Entry("/etc/flatcar-cgroupv1") != nil || slices.ContainsFunc(arguments, asksForV1)
}

// KubeletFiles returns the node's files as the kubelet finds them.
func (n *Node) KubeletFiles() kubelet.Files { return kubeletFiles{n} }

type kubeletFiles struct{ *Node }

func (f kubeletFiles) Read(path string) *source.Text {
	text, _ := f.Open(path)
	return text
}

func (f kubeletFiles) Below(dir string) (paths []string) {
	for _, entry := range f.Config.Entries {
		if dir != "" && strings.HasPrefix(entry.Path, dir+"/") && entry.Text != nil {
			paths = append(paths, entry.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (f kubeletFiles) Lacks(path string) bool {
	if !f.Complete || f.Target.OpenShift || f.Entry(path) != nil || strings.HasPrefix(path, "/var/lib/kubelet/") {
		return false
	}
	for _, effects := range [...]*Effects{f.Effects(), f.references()} {
		for effect := range effects.Matching(shell.Names, path) {
			if effect.Option != "--config" {
				return false
			}
		}
	}
	return true
}

// IsEdited also holds for a file that is copied, which may be a template.
func (f kubeletFiles) IsEdited(path string) bool {
	e := f.Effects()
	if e.May(shell.Writes, path) || e.May(shell.Copies, path) {
		return true
	}
	// A script that names the path for some other use than the kubelet's may put it in a variable, and write to that.
	for named := range e.Matching(shell.Names, path) {
		if named.Option != "--config" && e.writesUnknown[named.By] {
			return true
		}
	}
	return false
}
