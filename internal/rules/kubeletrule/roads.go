package kubeletrule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// check returns the function of the rule that reports one kind of fault.
func check(kind kubelet.Kind) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, finding := range findings(p)[kind] {
			p.Report(finding)
		}
	}
}

// findings follows every road by which settings reach a kubelet, once for all the rules.
var findings = rule.Shared(func(p *rule.Pass) map[kubelet.Kind][]fault.Fault {
	s := survey{Pass: p, findings: map[kubelet.Kind][]fault.Fault{}, read: map[*source.Text]bool{}}
	for _, n := range p.Nodes {
		s.node(n)
	}
	for _, file := range p.Files() {
		s.file(file)
	}
	for _, o := range p.Cluster.Objects {
		s.object(o)
	}
	return s.findings
})

type survey struct {
	*rule.Pass
	findings map[kubelet.Kind][]fault.Fault
	// read holds the config files that were judged along with a command line.
	read map[*source.Text]bool
}

// road is how a fault reaches a kubelet.
type road struct {
	target *target.Set
	// commandLine is where the command line that has the fault is made.
	commandLine target.Reach
	// throughOperator is set for settings that the Machine Config Operator passes on.
	throughOperator bool
	// byInstaller is set for the bootstrap machine, whose flags suit the release that wrote them.
	byInstaller bool
}

func roadTo(t *target.Set) road {
	return road{target: t, commandLine: target.Reach{Extent: target.Surely}}
}

func platform(t *target.Set) kubelet.Platform {
	return kubelet.Platform{Versions: kubelet.VersionsOf(t.Kubelet...), OpenShift: t.OpenShift, Newer: t.Newer.Kubelet}
}

// node judges each command line that systemd may make for a kubelet of the node.
func (s *survey) node(n *node.Node) {
	for kubelets := range n.Kubelets() {
		t := withImage(n.Target, kubelets[0].Version)
		on := platform(t)
		on.OpenShift, on.CgroupV1 = on.OpenShift || kubelets[0].IsOpenShifts(), n.BootsWithCgroupV1()
		for _, shared := range s.start(on, kubelets, n.KubeletFiles()) {
			r := roadTo(t)
			r.byInstaller = n.Ignition != nil && n.Ignition.Bootstrap
			if len(shared.of) < len(kubelets) {
				r.commandLine = madeOn(t, shared.of)
			}
			s.add(r, shared.failing)
		}
	}
}

// sharedFault is a fault with the command lines that have it.
type sharedFault struct {
	failing *kubelet.Fault
	of      []node.Kubelet
}

// start runs each command line. The first to have a fault words it for the others.
func (s *survey) start(on kubelet.Platform, kubelets []node.Kubelet, files kubelet.Files) []sharedFault {
	// A value that keeps its quotes on one build starts a byte earlier, so the line stands for the place.
	type identity struct {
		line  source.Span
		words string
	}
	var shared []sharedFault
	earlier := map[identity][]int{}
	for _, k := range kubelets {
		faults, read := on.Start(k.Command, files)
		met := map[identity]int{}
		for _, f := range faults {
			id := identity{f.At.Text.Line(f.At.Text.LineOf(f.At.Start)), f.Setting + f.Reason}
			if met[id] == len(earlier[id]) {
				earlier[id], shared = append(earlier[id], len(shared)), append(shared, sharedFault{failing: f})
			}
			same := &shared[earlier[id][met[id]]]
			same.of = append(same.of, k)
			met[id]++
		}
		for _, text := range read {
			s.read[text] = true
		}
	}
	return shared
}

// madeOn returns where systemd makes one of the command lines.
func madeOn(t *target.Set, kubelets []node.Kubelet) target.Reach {
	bySystemd := t.OnSystemdOfKubelet(func(version target.Systemd) bool {
		return slices.ContainsFunc(kubelets, func(k node.Kubelet) bool { return k.Builds.Has(version) })
	})
	if kubelets[0].OS == "" {
		return bySystemd
	}
	byOS := t.OnOS(func(os target.OS) bool {
		return slices.ContainsFunc(kubelets, func(k node.Kubelet) bool { return k.OS == os })
	})
	return both(byOS, bySystemd)
}

// withImage takes the version in an image's tag for the kubelet's, unless the user named one.
func withImage(t *target.Set, version target.Kubelet) *target.Set {
	if version == 0 || t.Named.Kubelet {
		return t
	}
	pinned := *t
	pinned.Kubelet = []target.Kubelet{min(version, target.NewestKubelet)}
	pinned.Known.Kubelet, pinned.Newer.Kubelet = true, version > target.NewestKubelet
	return &pinned
}

// file judges a KubeletConfiguration that is delivered, but that no known command line names.
func (s *survey) file(file rule.Delivered) {
	if s.read[file.Text] {
		return
	}
	on := platform(file.On.Target)
	on.Partial = input.IsPartialFile(file.Path)
	if faults := on.CheckFile(file.Text); len(faults) > 0 && !file.On.KubeletFiles().IsEdited(file.Path) {
		s.add(roadTo(file.On.Target), faults...)
	}
}

func (s *survey) object(o *input.Object) {
	isProfile := o.Kind == "PerformanceProfile" && o.Group == "performance.openshift.io"
	if !isProfile && !o.IsMCO("KubeletConfig") && o.Kind != "KubeletConfiguration" {
		return
	}
	r := roadTo(s.Cluster.Target)
	if r.throughOperator = o.Kind != "KubeletConfiguration"; r.throughOperator {
		r.target = r.target.ForOpenShift()
	}
	on := platform(r.target)
	on.Partial = o.Partial
	switch {
	case isProfile:
		s.add(r, on.CheckProfile(o.Root, s.role(o))...)
	case r.throughOperator:
		s.add(r, on.CheckKubeletConfig(o.Root.Get("spec"), s.role(o))...)
	default:
		s.add(r, on.CheckDocument(o.Root)...)
	}
}

// forMasters holds the KubeletConfigs that select the master pool.
var forMasters = rule.Shared(func(p *rule.Pass) map[*input.Object]bool {
	configs := map[*input.Object]bool{}
	for _, pool := range p.Pools {
		for _, o := range pool.KubeletConfigs {
			configs[o] = configs[o] || pool.Name == string(kubelet.Master)
		}
	}
	return configs
})

func (s *survey) role(o *input.Object) kubelet.Role {
	if forMasters(s.Pass)[o] || o.Root.Get("spec", "nodeSelector", "node-role.kubernetes.io/master") != nil {
		return kubelet.Master
	}
	return kubelet.Worker
}

// isGenerated reports whether the span lies in a MachineConfig that the operator wrote, and writes anew on an upgrade.
func (s *survey) isGenerated(at source.Span) bool {
	for ; !at.IsZero(); at, _ = at.Up() {
		at = at.InPart()
		for _, object := range generatedObjects(s.Pass)[at.Text] {
			if object.Start <= at.Start && at.Start < object.End {
				return true
			}
		}
	}
	return false
}

var generatedObjects = rule.Shared(func(p *rule.Pass) map[*source.Text][]source.Span {
	spans := map[*source.Text][]source.Span{}
	for _, o := range p.Cluster.Objects {
		if at := o.Root.Span(); o.Config != nil && (o.Annotation(input.GeneratedBy) != nil || mco.IsRendered(o)) {
			spans[at.Text] = append(spans[at.Text], at)
		}
	}
	return spans
})
