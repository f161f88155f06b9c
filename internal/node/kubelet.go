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

// Kubelet is a kubelet's command line as some builds of systemd make it.
type Kubelet struct {
	*kubelet.Command
	Builds systemd.Builds
	// OS is set if the command line holds typical values of that OS's os-release.
	OS target.OS
}

// Kubelets yields, for each unit that starts a kubelet, every command line that
// the target may make of it, the newest systemd's first.
func (n *Node) Kubelets() iter.Seq[[]Kubelet] {
	return func(yield func([]Kubelet) bool) {
		units := n.Units()
		if standIn := n.stockKubelet(); standIn != nil {
			units = append(slices.DeleteFunc(slices.Clone(units), func(u *Unit) bool { return u.Name == kubeletUnit }), standIn)
		}
		for _, u := range units {
			if kubelets := u.kubelets(); len(kubelets) > 0 && !yield(kubelets) {
				return
			}
		}
	}
}

func (u *Unit) kubelets() (kubelets []Kubelet) {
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
				kubelets = append(kubelets, Kubelet{command, loaded.Builds, os})
			}
		}
	}
	return kubelets
}

func isOSRelease(file systemd.EnvFile) bool {
	return file.Presence != systemd.Present && (file.Path.Value == "/etc/os-release" || file.Path.Value == "/usr/lib/os-release")
}

// kubeletOf returns the kubelet that a unit starts, or nil. Given an OS, it fills in that one's os-release.
func (n *Node) kubeletOf(unit *systemd.Unit, os target.OS) *kubelet.Command {
	env := func(name string) (source.Word, bool) {
		word, certainty := unit.Lookup(name)
		word.Unknown = word.Unknown || certainty == systemd.Unknowable
		return word, certainty != systemd.Unset
	}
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
	envFiles := []string{"/etc/default/kubelet", "/etc/sysconfig/kubelet"}
	if n.IsManaged() {
		// A script copies the values of node-sizing-enabled.env into node-sizing.env.
		envFiles = []string{"/etc/kubernetes/kubelet-workaround", "/etc/kubernetes/kubelet-env", "/etc/node-sizing-enabled.env", "/etc/node-sizing.env"}
	}
	delivers := func(path string) bool { return n.Entry(path) != nil }
	hasConfig := n.IsManaged() && (delivers("/etc/kubernetes/kubelet.conf") || len(n.Folder("/etc/openshift/kubelet.conf.d")) > 0)
	hasDropIn := slices.ContainsFunc(n.Units(), func(u *Unit) bool { return u.Name == kubeletUnit })
	if !hasConfig && !hasDropIn && !slices.ContainsFunc(envFiles, delivers) {
		return nil
	}
	sources := systemd.Locate(kubeletUnit, n)
	if sources.Main.Path != "" {
		return nil
	}
	lines, flags := []string{"[Service]", "EnvironmentFile=-/run/written-at-boot"}, []string{"$KUBELET_KUBEADM_ARGS", "$KUBELET_EXTRA_ARGS"}
	if n.IsManaged() {
		flags = kubelet.StockFlags(kubelet.VersionsOf(n.Target.Kubelet...))
	}
	if n.IsManaged() && !hasConfig {
		// With a config file these must stay unknown, since a node may size itself and sums rest on them.
		lines = append(lines, "Environment=SYSTEM_RESERVED_CPU=500m SYSTEM_RESERVED_MEMORY=1Gi")
	}
	for _, file := range envFiles {
		lines = append(lines, "EnvironmentFile=-"+file)
	}
	lines = append(lines, "ExecStart=/usr/bin/kubelet "+strings.Join(flags, " "), "")
	sources.Main = systemd.File{Path: "/usr/lib/systemd/system/" + string(kubeletUnit), Text: source.Builtin("", strings.Join(lines, "\n"))}
	return &Unit{Sources: sources, Node: n}
}

// BootsWithCgroupV1 reports whether the configs ask for the legacy cgroup hierarchy.
func (n *Node) BootsWithCgroupV1() bool {
	return n.Entry("/etc/flatcar-cgroupv1") != nil ||
		slices.ContainsFunc(n.Config.Tree.Get("kernelArguments", "shouldExist").List(), func(argument *source.Node) bool {
			return argument.Value == "systemd.unified_cgroup_hierarchy=0"
		})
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
