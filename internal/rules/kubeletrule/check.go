package kubeletrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// check returns the function of the rule that reports the faults with one code.
func check(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, f := range faultsByCode(p)[code] {
			p.Report(f)
		}
	}
}

// faultsByCode judges everything that gives a kubelet settings, once for all the rules.
var faultsByCode = rule.Shared(func(p *rule.Pass) map[fault.Code][]fault.Fault {
	c := collector{Pass: p, faults: map[fault.Code][]fault.Fault{}, read: map[*source.Text]bool{}}
	for _, n := range p.Nodes {
		for variants := range n.Kubelets() {
			c.checkCommand(n, variants)
		}
	}
	for _, file := range p.Files() {
		c.checkFile(file)
	}
	for _, o := range p.Cluster.Objects {
		c.checkObject(o)
	}
	return c.faults
})

type collector struct {
	*rule.Pass
	faults map[fault.Code][]fault.Fault
	// read holds the config files that were judged along with a command line.
	read map[*source.Text]bool
}

// add keeps the faults, less the advice on what the operator wrote for its own release, which nobody can act on.
func (c *collector) add(t *target.Set, faults ...fault.Fault) {
	for _, f := range faults {
		if !isAdvice(f, t) || !isGenerated(c.Pass, f.At) {
			c.faults[f.Code] = append(c.faults[f.Code], f)
		}
	}
}

// isAdvice reports whether the kubelet that the settings were written for may well run with the fault.
func isAdvice(f fault.Fault, t *target.Set) bool {
	return f.Outcome != fault.Fails || f.Doubt != fault.Sure || f.Age != fault.Invalid && !t.Known.Kubelet
}

// checkCommand judges the command lines that systemd may make for one kubelet of a node.
func (c *collector) checkCommand(n *node.Node, variants []kubelet.Variant) {
	t := withImage(n.Target, variants[0].Version)
	run := kubelet.DryRun{Target: t, CgroupV1: n.BootsWithCgroupV1()}
	faults, read := run.Start(variants, n.KubeletFiles())
	for _, text := range read {
		c.read[text] = true
	}
	joinWithdrawn(faults)
	// The installer picks the bootstrap machine's flags for its own release, but some of their values are the user's.
	for _, f := range faults {
		if !n.IsBootstrap() || !isAdvice(f, t) || f.Code == kubelet.BadFlagValue {
			c.add(t, f)
		}
	}
}

// joinWithdrawn leaves one warning for the removed flags of a kubelet of no known version. Together they show an old
// kubelet, which starts, and whoever upgrades it removes them all at once.
func joinWithdrawn(faults []fault.Fault) {
	var withdrawn []*fault.Fault
	for i, f := range faults {
		if f.Code == kubelet.RemovedFlag && f.Severity() == fault.Warning {
			withdrawn = append(withdrawn, &faults[i])
		}
	}
	const several = 3
	if len(withdrawn) < several {
		return
	}
	withdrawn[0].Hint += "; --verbose lists the other flags of this kubelet that were removed"
	for _, f := range withdrawn[1:] {
		f.Doubted(fault.Unlikely)
	}
}

// withImage takes the version in an image's tag for the kubelet's, unless the user named one.
func withImage(t *target.Set, version target.Kubelet) *target.Set {
	if version == 0 || t.Named.Kubelet {
		return t
	}
	pinned := *t
	pinned.Kubelet = []target.Kubelet{min(version, target.NewestKubelet)}
	pinned.Known.Kubelet = true
	pinned.Newer.Kubelet = version > target.NewestKubelet
	return &pinned
}

// checkFile judges a KubeletConfiguration that is delivered, but that no known command line names.
func (c *collector) checkFile(file rule.Delivered) {
	if c.read[file.Text] {
		return
	}
	run := kubelet.DryRun{Target: file.On.Target, Partial: input.IsPartialFile(file.Path)}
	if faults := run.CheckFile(file.Text); len(faults) > 0 && !file.On.KubeletFiles().IsEdited(file.Path) {
		c.add(run.Target, faults...)
	}
}

func (c *collector) checkObject(o *input.Object) {
	run := kubelet.DryRun{Target: c.Cluster.Target, Partial: o.Partial}
	switch {
	case tuning.IsProfile(o):
		profile := tuning.ProfileOf(c.Cluster, o)
		// Each rule picks its own code among these.
		c.add(run.Target, profile.Faults()...)
		c.add(run.Target, run.CheckOverlay(profile.KubeletSettings(run.Target.NewestRelease()), roleOf(c.Pass, o))...)
	case o.IsMCO("KubeletConfig"):
		c.add(run.Target, run.CheckKubeletConfig(o.Root.Get("spec"), roleOf(c.Pass, o))...)
	case o.Kind == "KubeletConfiguration":
		c.add(run.Target, run.CheckDocument(o.Root)...)
	}
}

func roleOf(p *rule.Pass, o *input.Object) kubelet.Role {
	if forMasters(p)[o] || o.Root.Get("spec", "nodeSelector", "node-role.kubernetes.io/master") != nil {
		return kubelet.Master
	}
	return kubelet.Worker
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

// isGenerated reports whether the span lies in a MachineConfig that the operator wrote, and writes anew on an upgrade.
func isGenerated(p *rule.Pass, at source.Span) bool {
	for ; !at.IsZero(); at, _ = at.Up() {
		at = at.InPart()
		for _, object := range generatedObjects(p)[at.Text] {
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
		if o.Config != nil && (o.Annotation(input.GeneratedBy) != nil || mco.IsRendered(o)) {
			at := o.Root.Span()
			spans[at.Text] = append(spans[at.Text], at)
		}
	}
	return spans
})
