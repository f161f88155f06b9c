package mcorule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var rewrittenFile = &rule.Rule{
	ID:       "mco/rewritten-file",
	Severity: fault.Warning,
	Summary:  "A MachineConfig writes a file that the node rewrites",
	Explanation: `The daemon compares each file with its config, and degrades the node with "content mismatch" when they
differ. NetworkManager writes /etc/resolv.conf, and the account files change whenever a password or a system user does.`,
	Bad:  workerFile + "path: /etc/resolv.conf\n        overwrite: true\n        contents: {source: 'data:,nameserver%20192.0.2.1%0A'}",
	Good: workerFile + siteFile + "contents: {source: 'data:,a'}",
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			if !n.IsManaged() {
				continue
			}
			const resolvers = "/etc/resolv.conf"
			if n.Entry(resolvers) != nil && !configuresDNS(n) {
				checkRewritten(p, n, resolvers, "NetworkManager",
					"set the servers in the connection, or dns=none in /etc/NetworkManager/conf.d")
			}
			for name := range lists.Get("account-files").All() {
				checkRewritten(p, n, name, "the OS", "add accounts with a file in /etc/sysusers.d")
			}
		}
	},
}

func checkRewritten(p *rule.Pass, n *node.Node, name, writer, hint string) {
	entry := n.Entry(name)
	if entry == nil || entry.Text == nil || entry.Extends {
		return
	}
	p.Report(fault.Fault{
		At:      entry.At,
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		Message: name + " is rewritten by " + writer,
		Effect:  `the change is lost, and the node degrades with "content mismatch"`,
		Hint:    hint,
	})
}

func configuresDNS(n *node.Node) bool {
	return len(n.Folder("/etc/NetworkManager/conf.d")) > 0 || n.Entry("/etc/NetworkManager/NetworkManager.conf") != nil
}

var essentialUnit = &rule.Rule{
	ID:          "mco/essential-unit",
	Severity:    fault.Warning,
	Summary:     "A MachineConfig masks or disables the kubelet or CRI-O",
	Explanation: `The node never becomes ready after its reboot, and the daemon that could undo the change runs in a pod.`,
	Bad:         workerConfig + "systemd:\n      units:\n      - {name: kubelet.service, enabled: false}",
	Good:        workerConfig + "systemd:\n      units:\n      - {name: kubelet.service, enabled: true}",
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfig") {
			for _, unit := range o.Root.Get("spec", "config", "systemd", "units").List() {
				name := unit.Get("name").Str()
				disabled := name == "kubelet.service" && unit.Get("enabled").IsFalse()
				masked := (name == "kubelet.service" || name == "crio.service") && unit.Get("mask").IsTrue()
				if disabled || masked {
					p.Report(fault.Fault{
						At:      unit.Nearest("name"),
						Outcome: fault.Fails,
						Doubt:   fault.Unsure,
						Message: name + " is masked or disabled",
						Effect:  "the node does not rejoin the cluster",
						Hint:    "remove mask and enabled; a drop-in needs neither",
					})
				}
			}
		}
	},
}
