package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// bind is a path of the host that a container mounts.
type bind struct {
	container.Mount
	by call
	// path is where the OS's links lead.
	path string
	// isConfined is asked once of a command, which may have a great many mounts.
	isConfined bool
}

// forBinds makes a rule's function from a check of one tool's bind mounts, on a node where SELinux confines its containers.
func forBinds(check func(p *rule.Pass, binds []bind, enforcing rule.OnOS)) func(*rule.Pass) {
	return forMachines(func(p *rule.Pass, n *node.Node, calls []call) {
		for _, tool := range [...]container.Tool{container.Podman, container.Docker} {
			binds := bindsOf(n, calls, tool)
			if len(binds) == 0 {
				continue
			}
			enforcing, found := rule.FailsOnOS(n, func(os target.OS) bool { return node.LabelsContainers(os, tool) })
			if tool == container.Docker && len(n.Target.OS) > 1 {
				// Most who use docker run Flatcar.
				enforcing.Doubt = fault.Unlikely
			}
			if found && !n.MayDisableLabels(tool) {
				check(p, binds, enforcing)
			}
		}
	})
}

func bindsOf(n *node.Node, calls []call, tool container.Tool) (binds []bind) {
	for _, c := range calls {
		isConfined := c.IsConfined()
		for _, m := range c.Mounts() {
			if c.Tool == tool && m.Bind && path.IsAbs(m.Source.Value) && container.IsPlain(m.Source) {
				binds = append(binds, bind{m, c, n.Canonical(n.LikelyOS(), path.Clean(m.Source.Value)), isConfined})
			}
		}
	}
	return binds
}

const (
	appOnCoreOS = "--os fcos\n-- /var/srv/app/app.yaml --\nport: 80\n" + wantedApp + podmanRun + "-v /var/srv/app:/data"
	appImage    = " quay.io/example/app"
	webWithData = webService + podmanRun + "-v /var/srv/app:/data:z quay.io/example/web"
)

var unlabelledVolume = &rule.Rule{
	ID:       "node/unlabelled-volume",
	Severity: fault.Warning,
	Needs:    rule.NeedsOS,
	Summary:  "SELinux keeps a container from a folder of the host that it mounts",
	Explanation: `RHCOS and Fedora CoreOS enforce SELinux, which lets a container read /usr and most of /etc, but nothing in a
home, /srv, /mnt or /var that lacks a container's label. The option z gives the folder that label, and Z one for this
container alone. It is a warning where the configs make the folder or relabel others, and else an info,
since it may have been labelled before.`,
	Bad:  appOnCoreOS + appImage,
	Good: appOnCoreOS + ":z" + appImage,
	Check: forBinds(func(p *rule.Pass, binds []bind, enforcing rule.OnOS) {
		labelled, relabelsData := map[string]bool{}, false
		for _, b := range binds {
			if b.Relabel.Value != "" {
				labelled[b.path] = true
				relabelsData = relabelsData || container.IsClosed(b.path)
			}
		}
		for _, b := range binds {
			isLabelled := slices.ContainsFunc(slices.Collect(upwards(b.path)), func(name string) bool { return labelled[name] })
			switch {
			case !b.isConfined || b.Word.Unknown || b.by.of.on.IsNamed("semodule"):
			case b.isToolsSocket():
				b.reportSocket(p, enforcing)
			case b.Overlay, b.Propagates:
				// What the container sees there has a label of its own, and those of FUSE and NFS are open to it.
			case !isLabelled && b.isDenied():
				b.reportDenied(p, enforcing, relabelsData)
			}
		}
	}),
}

// isDenied reports whether the path has a label that the policy closes to containers, as far as the node shows.
func (b bind) isDenied() bool {
	n := b.by.of.on
	if !container.IsClosed(b.path) || b.isSystems() {
		return false
	}
	for folder := range upwards(b.path) {
		// A share has one label for all its files, and a mount may be given one.
		if mount := n.MountUnit(folder); mount != nil {
			settings := mount.Newest()
			if strings.Contains(settings.Value("Options"), "context=") || !lists.Get("mountable-formats").Has(settings.Value("Type")) {
				return false
			}
		}
	}
	return !n.NamesAny(lists.Get("relabellers"))
}

func (b bind) isToolsSocket() bool {
	return b.path == "/run/docker.sock" || node.IsBelow(b.path, "/run") && strings.HasSuffix(b.path, "/podman/podman.sock")
}

func (b bind) reportSocket(p *rule.Pass, enforcing rule.OnOS) {
	setting := "--security-opt label=disable"
	if b.by.Composed {
		setting = "label=disable to security_opt"
	} else if b.by.isQuadlets() {
		setting = "SecurityLabelDisable=true"
	}
	b.by.of.report(p, fault.Fault{
		Outcome: fault.Fails,
		Reach:   enforcing.Reach,
		Doubt:   max(enforcing.Doubt, fault.Unsure),
		At:      b.Target.Span(),
		Message: "SELinux does not let a container connect to " + say.Quote(b.Source.Value) + ", whatever label the socket has",
		Effect:  `its program fails with "Permission denied"` + enforcing.Where,
		Hint:    "if the container is to control all the others, add " + setting,
	})
}

// reportDenied is surer if the node's other volumes in /var show that it leaves their labels to z and Z.
func (b bind) reportDenied(p *rule.Pass, enforcing rule.OnOS, othersRelabel bool) {
	u := b.by.of
	option := `add the option z, as in ":z" or ":ro,z"`
	if b.by.isQuadlets() {
		option = `end Volume= with the option z, as in ":z" or ":ro,z"`
	}
	if b.Long {
		option = "add relabel=shared"
	}
	if b.Long && (b.by.Tool == container.Docker || b.by.Composed) {
		option = "write it as SOURCE:TARGET:z"
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Reach:   enforcing.Reach,
		Doubt:   max(enforcing.Doubt, fault.Unsure),
		At:      b.Target.Span(),
		Message: fmt.Sprintf("SELinux denies the container %s, since nothing gives it a container's label", say.Quote(b.Source.Value)),
		Effect:  `its program fails with "Permission denied"` + enforcing.Where,
		Hint:    option + ", if only containers use it",
	}
	isMade := b.Makes || u.on.Entry(b.path) != nil || u.writesEarly(path.Clean(b.Source.Value)) || u.hasFolder(b.path)
	if !othersRelabel && (!isMade || !u.on.Complete) {
		f.Doubt = fault.Unlikely
	}
	u.report(p, f)
}

// isSystems reports whether the host's own programs need the label that the path has.
func (b bind) isSystems() bool {
	return container.RefusesRelabel(b.Source.Value) || container.NeedsItsLabel(b.path)
}

var volumeRelabel = &rule.Rule{
	ID:       "node/volume-relabel",
	Severity: fault.Warning,
	Needs:    rule.NeedsOS,
	Summary:  "A volume's Z or z relabels a folder that another container or the system needs",
	Explanation: `Z gives all below the folder a label that only this container may use, so of two that share it, the one
that started first loses it. z is for sharing. Neither is for a home or a folder of the system: podman refuses
some, such as /etc and /var/log, and with the others sshd or systemd is locked out.`,
	Bad:  appOnCoreOS + ":Z" + appImage + webWithData,
	Good: appOnCoreOS + ":z" + appImage + webWithData,
	Check: forBinds(func(p *rule.Pass, binds []bind, enforcing rule.OnOS) {
		// A folder with more users than this has had its finding.
		const users = 16
		byPath := map[string][]bind{}
		for _, b := range binds {
			if len(byPath[b.path]) < users {
				byPath[b.path] = append(byPath[b.path], b)
			}
		}
		for _, b := range binds {
			if b.Relabel.Value != "" && b.checkSystemFolder(p, enforcing) {
				continue
			}
			for folder := range upwards(b.path) {
				for _, outer := range byPath[folder] {
					b.checkSharing(p, outer, enforcing)
					outer.checkSharing(p, b, enforcing)
				}
			}
		}
	}),
}

func (b bind) checkSystemFolder(p *rule.Pass, enforcing rule.OnOS) bool {
	u := b.by.of
	f := fault.Fault{
		Outcome: fault.Fails,
		Reach:   enforcing.Reach,
		Doubt:   max(enforcing.Doubt, fault.Unsure),
		At:      b.Relabel.Span(),
		Hint:    "remove " + b.Relabel.Value + "; if SELinux then denies it, mount a folder of the container's own, or turn its label off",
	}
	relabels := b.Relabel.Value + " relabels " + say.Quote(b.Source.Value)
	switch {
	case !b.isConfined:
		return false
	case container.RefusesRelabel(b.Source.Value):
		f.Message = relabels + ", which " + string(b.by.Tool) + " does not allow"
		f.Effect = `it fails with "SELinux relabeling of ` + say.Value(b.Source.Value) + ` is not allowed"`
	case node.IsBelow(b.path, "/usr") && !u.on.Unlocks() && u.on.HasKnownOS():
		f.Message = relabels + ", which is read-only"
		f.Effect = `it fails with "lsetxattr: read-only file system"`
	case b.isSystems():
		f.Outcome = fault.Unintended
		f.Message = relabels + ", whose label the system needs"
		f.Effect = "SELinux then denies it to the host's own services, such as sshd"
	case b.by.isRootless() && b.isRoots():
		f.Message = relabels + ", which is root's, and a container without root may do that only to its user's own files"
		f.Effect = `podman fails with "lsetxattr: operation not permitted"`
		f.Hint = "give it to the user who runs the container, or remove " + b.Relabel.Value
	case b.by.isRootless() && node.IsBelow(b.path, "/etc") && u.on.Entry(b.path) == nil && !u.on.ChangesOwners(b.path):
		f.Message = relabels + ", which a container without root may do only to its user's own files"
		f.Effect = `podman fails with "lsetxattr: operation not permitted" if it is root's`
		f.Doubt = fault.Unlikely
	default:
		return false
	}
	u.report(p, f)
	return true
}

// checkSharing reports a private label on a path that another container has too, or that is in or around one of its.
func (b bind) checkSharing(p *rule.Pass, other bind, enforcing rule.OnOS) {
	u, rival := b.by.of, other.by.of
	// The commands of one unit run one after another, but a container may outlast the one that makes it.
	bothStay := b.by.ExitsAtOnce() && other.by.ExitsAtOnce() && !b.by.Nested && !other.by.Nested
	isRival := b.by.Command != other.by.Command && (u.Unit != rival.Unit || b.by.Composed || bothStay)
	if !b.Private || !isRival || !b.isConfined || !other.isConfined && other.Relabel.Value == "" {
		return
	}
	// What mounts a wide folder with no label of its own may never look at this part of it.
	if other.Relabel.Value == "" && !node.IsBelow(other.path, b.path) && other.path != b.path {
		return
	}
	// An unconfined container is denied nothing, and relabels only as it starts. With z, it does so for others.
	if !other.isConfined && other.Private && (b.by.isJob() || u.awaits(rival)) {
		return
	}
	if b.by.sharesLabel(other.by) || u.mayExclude(rival) || b.by.isOverBefore(other.by) || other.by.isOverBefore(b.by) {
		return
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Reach:   enforcing.Reach,
		Doubt:   max(enforcing.Doubt, fault.Unsure),
		At:      b.Relabel.Span(),
		Message: fmt.Sprintf("%s keeps %s for one container, and another shares it", b.Relabel.Value, say.Quote(b.Source.Value)),
		Effect:  fmt.Sprintf("%s mounts %s too, and SELinux denies it to one of the two", other.by.title(), say.Quote(other.Source.Value)),
		Hint:    "write z, in lower case",
	}
	if b.Long {
		f.Hint = "write relabel=shared"
	}
	// Deep in the other's tree, it is likelier kept from that one on purpose.
	isDeep := node.IsBelow(path.Dir(b.path), other.path)
	if isDeep || !u.on.IsWanted(u.Name) && !rival.on.IsWanted(rival.Name) {
		f.Doubt = fault.Unlikely
	}
	u.report(p, f)
}

// sharesLabel reports whether two commands may make one container, or two of one pod.
func (c call) sharesLabel(other call) bool {
	return c.Pod() != "" && c.Pod() == other.Pod() || c.Name().Value != "" && c.Name().Value == other.Name().Value
}

// isOverBefore reports whether a container is a job that has ended by the time another runs.
func (c call) isOverBefore(other call) bool {
	return c.isJob() && (other.isJob() || other.of.awaits(c.of))
}
