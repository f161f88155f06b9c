package kernelrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// This file has the rules on an argument that something else on the node needs, or cannot live with.

var multipathRoot = &rule.Rule{
	ID:       "kernel/multipath-root",
	Severity: fault.Warning,
	Summary:  "The root is named as a multipath device, and nothing turns multipath on",
	Explanation: `The initramfs assembles multipath devices only with rd.multipath=default. Without it the label dm-mpath-root never
appears. The argument may have been given to coreos-installer, which bootvet cannot see.`,
	Bad:  workerArguments + "[root=/dev/disk/by-label/dm-mpath-root]",
	Good: workerArguments + "[root=/dev/disk/by-label/dm-mpath-root, rd.multipath=default]",
	Check: forCommandLines(func(p *rule.Pass, c commandLine) {
		root, _ := c.last("root")
		if !strings.HasPrefix(root.value, "/dev/disk/by-label/dm-mpath-") && root.value != "LABEL=dm-mpath-root" {
			return
		}
		f := fault.Fault{
			At:      root.at,
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			Message: "the root is the multipath device " + say.Quote(root.value) + ", and no config gives rd.multipath=",
			Effect:  "unless the install gave it, the node waits for its root and stops in the emergency shell",
			Hint:    "add rd.multipath=default beside it",
		}
		if multipath, _ := c.last("rd.multipath"); multipath.value == "0" {
			f.Doubt = fault.Sure
			f.Message = "the root is the multipath device " + say.Quote(root.value) + ", and rd.multipath=0 turns multipath off"
			f.Effect = "the node waits for its root, and stops in the emergency shell"
			f.Hint = "write rd.multipath=default"
		} else if c.mayGet("rd.multipath") {
			return
		}
		p.Report(f)
	}),
}

var kdumpMemory = &rule.Rule{
	ID:       "kernel/kdump-without-memory",
	Severity: fault.Warning,
	Summary:  "kdump is enabled, and no memory is kept for its kernel",
	Explanation: `The crash kernel needs memory that is set aside at boot by crashkernel=, which RHCOS and Fedora CoreOS do not
give by themselves. Without it kdump.service is skipped or fails, and a crash leaves no dump.`,
	Bad:  nodeSource + "systemd: {units: [{name: kdump.service, enabled: true}]}",
	Good: nodeSource + "systemd: {units: [{name: kdump.service, enabled: true}]}\nkernel_arguments: {should_exist: [crashkernel=300M]}",
	Check: forCommandLines(func(p *rule.Pass, c commandLine) {
		n := c.on
		enabled := n.Item("kdump.service").Get("enabled")
		if !enabled.IsTrue() || !n.Complete && !n.IsManaged() || c.mayGet("crashkernel") {
			return
		}
		f := fault.Fault{
			At:      enabled.Span(),
			Outcome: fault.Unintended,
			Message: "kdump.service is enabled, and no config gives the kernel argument crashkernel=",
			Effect:  "the service does not start, and a crash leaves no dump",
			Hint:    "add a kernel argument such as crashkernel=512M",
		}
		if !n.Complete {
			f.Hint += "; if another MachineConfig has it, check them together"
		}
		p.Report(f)
	}),
}

// lastWithSDN is the last release in which OpenShift has a network plugin of its own beside OVN-Kubernetes.
var lastWithSDN = table.Must(target.ParseRelease("4.16"))

var ipv6UnderOVN = &rule.Rule{
	ID:       "kernel/ipv6-off-under-ovn",
	Severity: fault.Error,
	Summary:  "IPv6 is turned off in the kernel of a cluster that runs OVN-Kubernetes",
	Explanation: `OVN-Kubernetes needs the kernel's IPv6 stack even in a cluster that has only IPv4 addresses. With ipv6.disable=1
its pods crash, and the node stays NotReady. Where the input names no network type, it is taken to be OVN-Kubernetes
from OpenShift 4.17, which has no other of its own.`,
	Bad:  "--openshift 4.18\n" + workerArguments + "[ipv6.disable=1]",
	Good: "--openshift 4.18\n" + workerArguments + "[audit=1]",
	Check: forCommandLines(func(p *rule.Pass, c commandLine) {
		off, _ := c.last("ipv6.disable")
		if off.value != "1" || !c.on.IsManaged() {
			return
		}
		networkType := p.Features().NetworkType
		reach := c.on.Target.OnRelease(func(r target.Release) bool {
			return networkType == "OVNKubernetes" || networkType == "" && r > lastWithSDN
		})
		p.Report(fault.Fault{
			At:      off.at,
			Outcome: fault.Fails,
			Reach:   &reach,
			Message: "ipv6.disable=1 takes away the IPv6 stack, which OVN-Kubernetes needs" + reach.Where,
			Effect:  "its pods crash, and the node stays NotReady",
			Hint:    "remove it; to give an interface no IPv6 address, set ipv6.method=disabled in its connection",
		})
	}),
}
