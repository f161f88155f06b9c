package noderule

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file has what podman cannot do without root.

// isRootless reports whether podman itself does the work, as another user than root.
func (c call) isRootless() bool {
	_, isRootless := c.of.on.RunsAs(c.of.Unit)
	isDirect := !c.InScript && path.Base(c.Exec.Path.Value) == string(container.Podman) && !strings.ContainsAny(c.Exec.Prefixes, "+!")
	return isRootless && isDirect && !c.Composed && c.Option("--remote", "--url", "--connection") == nil
}

const (
	rootlessApp = "--os fcos\n" + wantedApp + "User=core\n" + podmanRun
	lowestPort  = "net.ipv4.ip_unprivileged_port_start"
)

var privilegedPort = &rule.Rule{
	ID:       "node/privileged-port",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "A container without root publishes a port below 1024",
	Explanation: `Only root may listen on those, unless the sysctl net.ipv4.ip_unprivileged_port_start is lowered. It is
reported where the input is complete, and nothing in it names that setting.`,
	Bad:  rootlessApp + "-p 80:80 quay.io/example/app",
	Good: rootlessApp + "-p 8080:80 quay.io/example/app",
	Check: forMachines(func(p *rule.Pass, n *node.Node, calls []call) {
		const firstOpen = 1024
		mayBeOpen := sync.OnceValue(func() bool { return !n.Complete || n.Installs() || mayLowerPorts(n) })
		for _, c := range calls {
			if !c.isRootless() || c.of.Get("AmbientCapabilities") != nil {
				continue
			}
			for _, port := range c.Ports() {
				if port.Host.First == 0 || port.Host.First >= firstOpen || mayBeOpen() {
					continue
				}
				c.of.report(p, fault.Fault{
					Outcome: fault.Fails,
					Doubt:   fault.Unsure,
					At:      port.Word.Span(),
					Message: fmt.Sprintf("%s runs podman without root, which cannot publish port %d", c.of.Name, port.Host.First),
					Effect:  `it fails with "permission denied"`,
					Hint: fmt.Sprintf("publish a port from %d up, or open this one to every user with %s=%d in /etc/sysctl.d",
						firstOpen, lowestPort, port.Host.First),
				})
			}
		}
	}),
}

// mayLowerPorts reports whether a file or a kernel argument names the setting, or a file that cannot be read may.
func mayLowerPorts(n *node.Node) bool {
	// Its parts may be joined by slashes.
	setting := path.Ext(lowestPort)[1:]
	inFile := func(entry *config.Entry) bool {
		if entry.Text == nil {
			isProgram := entry.Kind == config.File && entry.Mode&0o111 != 0
			return isProgram || path.Dir(entry.Path) == "/etc/sysctl.d"
		}
		return strings.Contains(entry.Text.Data, setting) || strings.Contains(entry.Text.Data, "cap_net_bind_service")
	}
	inArgument := func(argument *source.Node) bool { return strings.Contains(argument.Value, setting) }
	return slices.ContainsFunc(n.Config.Entries, inFile) ||
		slices.ContainsFunc(n.Config.Tree.Get("kernelArguments", "shouldExist").List(), inArgument)
}

var unreadableFile = &rule.Rule{
	ID:       "node/unreadable-container-file",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "A container without root is given a file that only root may read",
	Explanation: `Ignition gives a file to root unless it is told otherwise. Root inside such a container is the unit's own
user on the host, and podman reads an --env-file as that user too. systemd's own EnvironmentFile= in a system service is
read as root.`,
	Bad:  rootlessApp + "--env-file /etc/app.env quay.io/example/app\n-- /etc/app.env 0600 --\nPORT=80",
	Good: rootlessApp + "--env-file /etc/app.env quay.io/example/app\n-- /etc/app.env 0644 --\nPORT=80",
	Check: func(p *rule.Pass) {
		for _, c := range containerCalls(p) {
			if !c.isRootless() {
				continue
			}
			for _, file := range append(c.EnvFiles(), c.Recipes()...) {
				c.checkReadable(p, file, `podman fails with "permission denied"`)
			}
			for _, m := range c.Mounts() {
				if m.Bind {
					c.checkReadable(p, m.Source, `the container's program fails with "Permission denied"`)
				}
			}
		}
	},
}

func (c call) checkReadable(p *rule.Pass, name source.Word, effect string) {
	n := c.of.on
	if !path.IsAbs(name.Value) || !container.IsPlain(name) {
		return
	}
	entry := n.Reached(name.Value)
	if entry == nil || entry.Mode&0o005 != 0 || entry.Extends || !c.of.staysRoots(entry) || n.ChangesMode(entry.Path) {
		return
	}
	if group, _ := entry.Account("group"); group != "" || n.IsNamed("setfacl") {
		return
	}
	user, _ := n.RunsAs(c.of.Unit)
	user = cmp.Or(user, "the user who runs it")
	c.of.report(p, fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      name.Span(),
		Message: fmt.Sprintf("only root may read %s, and %s runs podman without root", say.Quote(name.Value), c.of.Name),
		Effect:  effect,
		Hint:    "give it to " + say.Value(user) + ", with user.name in its entry",
	})
}

// staysRoots reports whether Ignition gives an entry to root, and nothing is seen to change that.
func (u unit) staysRoots(entry *config.Entry) bool {
	owner, _ := entry.Account("user")
	return owner == "" && u.on.Complete && !u.on.ChangesOwners(entry.Path)
}

// isRoots reports whether the configs make the path, for root.
func (b bind) isRoots() bool {
	entry := b.by.of.on.Reached(b.path)
	return entry != nil && b.by.of.staysRoots(entry)
}
