package mcorule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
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
			for _, name := range [...]string{"/etc/resolv.conf", "/etc/passwd", "/etc/shadow", "/etc/group"} {
				entry := n.Entry(name)
				if entry == nil || entry.Text == nil || entry.Extends {
					continue
				}
				writer, instead := "the OS", "add accounts with a file in /etc/sysusers.d"
				if name == "/etc/resolv.conf" {
					if configuresDNS(n) {
						continue
					}
					writer, instead = "NetworkManager", "set the servers in the connection, or dns=none in /etc/NetworkManager/conf.d"
				}
				p.Report(fault.Fault{Outcome: fault.Unintended, At: entry.At, Hint: instead, Message: name + " is rewritten by " + writer,
					Effect: `the change is lost, and the node degrades with "content mismatch"`})
			}
		}
	},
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
				if name == "kubelet.service" && unit.Get("enabled").IsFalse() || slices.Contains([]string{"kubelet.service", "crio.service"}, name) && unit.Get("mask").IsTrue() {
					p.Report(fault.Fault{Outcome: fault.Unintended, At: unit.Nearest("name"), Message: name + " is masked or disabled",
						Effect: "the node does not rejoin the cluster", Hint: "remove mask and enabled; a drop-in needs neither"})
				}
			}
		}
	},
}

var poolSetting = &rule.Rule{
	ID:       "mco/pool-setting",
	Severity: fault.Warning,
	Summary:  "A pool selects no nodes, or has a maxUnavailable that cannot be read",
	Explanation: `A pool with no nodeSelector has no nodes. A maxUnavailable in quotes must be a percentage, or the node
controller fails on the pool and updates nothing.`,
	Bad:  soundPool + `  maxUnavailable: "2"`,
	Good: soundPool + "  maxUnavailable: 2",
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfigPool") {
			spec := o.Root.Get("spec")
			if limit := spec.Get("maxUnavailable"); limit.Quoted() && limit.Str() != "" && strings.Trim(limit.Value, "0123456789") == "" {
				p.Report(fault.Fault{Outcome: fault.Unintended, At: limit.Span(), Message: "maxUnavailable is the string " + say.Quote(limit.Value) + ", which is not a percentage",
					Effect: "the pool's nodes are not updated", Hint: "remove the quotes, or add %"})
			}
			if isWhole(o) && spec.Get("machineConfigSelector") != nil && spec.Get("nodeSelector") == nil && !o.Root.HasUnknown() && o.Name != "master" && o.Name != "worker" {
				p.Report(fault.Fault{Outcome: fault.Unintended, At: o.Root.Nearest("spec"), Message: "the pool " + say.Quote(o.Name) + " has no nodeSelector",
					Effect: "no node joins it", Hint: "select the label node-role.kubernetes.io/" + o.Name})
			}
		}
	},
}
