package mcorule

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// dumpedPool starts a dump of one pool, and ends in its status.
const dumpedPool = `-- dump.yaml --
apiVersion: v1
kind: List
items:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  metadata: {name: worker, resourceVersion: "48113"}
  spec:
    configuration: {name: rendered-worker-2}
    machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}
    nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}
`

var degraded = &rule.Rule{
	ID:       "mco/degraded",
	Severity: fault.Error,
	Summary:  "A running cluster reports a pool, a node or a KubeletConfig as degraded",
	Explanation: `The input is a must-gather or the output of oc get, and a status in it says that the operator has stopped.
The finding points at the line of the MachineConfig, KubeletConfig or ContainerRuntimeConfig that the message is about,
or else at the message. Until it is mended the pool takes no change, and the cluster cannot be upgraded.`,
	Bad: dumpedPool + `  status:
    conditions:
    - type: NodeDegraded
      status: "True"
      message: 'Node worker-1 is reporting: "content mismatch for file \"/etc/chrony.conf\""'`,
	Good: dumpedPool + "  status:\n    conditions:\n    - {type: NodeDegraded, status: \"False\"}",
	Check: func(p *rule.Pass) {
		for _, f := range mco.Failures(p.Cluster, p.Pools) {
			p.Report(degradation(f))
		}
	},
}

func degradation(f *mco.Failure) fault.Fault {
	why, hint := explain(f)
	finding := fault.Fault{
		At:      f.At,
		Outcome: fault.Fails,
		Message: whatFails(f) + ": " + why,
		Effect:  "the pool takes no further change, and the cluster cannot be upgraded",
		Hint:    hint,
	}
	if f.Of.Kind != "MachineConfigPool" && f.Of.Kind != "Node" {
		finding.Effect = "its nodes do not get what it says"
	}
	if f.Cause != "" {
		finding.Effect += "; the operator says: " + shortened(f.Said)
	}
	if f.Culprit == nil || f.Culprit.Operators {
		finding.At = f.SaidAt
	}
	if f.Updated && (f.Culprit == nil || f.Culprit.Replaces != nil) {
		// The update may be the repair. If it is not, the other rules say why.
		finding.Doubt = fault.Unsure
	}
	return finding
}

func whatFails(f *mco.Failure) string {
	switch {
	case f.Of.Kind == "Node":
		return nodesAre(f.Nodes) + " degraded"
	case f.Of.Kind != "MachineConfigPool":
		return f.Of.String() + " has failed"
	case len(f.Nodes) > 0:
		return "pool " + f.Of.Name + " is degraded on " + say.List(f.Nodes)
	}
	return "pool " + f.Of.Name + " is degraded"
}

func nodesAre(names []string) string {
	if len(names) == 1 {
		return "node " + names[0] + " is"
	}
	return "nodes " + say.List(names) + " are"
}

// longestSaid bounds a message, which may quote all that a command printed.
const longestSaid = 300

func shortened(said string) string {
	said = strings.Join(strings.Fields(said), " ")
	if runes := []rune(said); len(runes) > longestSaid {
		return string(runes[:longestSaid]) + "…"
	}
	return said
}

const (
	forceUpdate = "or create /run/machine-config-daemon-force there, which writes the whole config again and reboots the node"
	daemonLog   = "read the log of the node's machine-config-daemon pod"
)

// explain puts a failure into plain words, and says what to do.
func explain(f *mco.Failure) (why, hint string) {
	subject, owner := say.Quote(f.Subject), "the pool's config"
	if f.Culprit != nil {
		owner = f.Culprit.String()
	}
	undo := "take that out of " + owner + ", or delete it; the pool then recovers by itself"
	if f.Culprit == nil {
		undo = "undo the last change to the pool's MachineConfigs; the pool then recovers by itself"
	}
	switch f.Cause {
	case mco.ContentDrift:
		return subject + " was changed on the node, and differs from what " + owner + " writes",
			"put the content back on the node, " + forceUpdate
	case mco.ModeDrift:
		return subject + " has another mode on the node than " + owner + " gives it", "put the mode back with chmod, " + forceUpdate
	case mco.AbsentFile:
		return subject + ", which " + owner + " writes, is gone from the node", "put the file back on the node, " + forceUpdate
	case mco.UnitDrift:
		return subject + " was enabled, disabled or unmasked on the node, against " + owner, "undo that with systemctl, " + forceUpdate
	case mco.ArgumentDrift:
		return "the node booted without the kernel argument " + subject + " of " + owner,
			"add it back with rpm-ostree kargs, " + forceUpdate
	case mco.ImageDrift:
		return "the node booted another OS image than that of " + owner,
			"read the node's journal of ostree-finalize-staged.service, which says why the new one was not kept"
	case mco.FailedPull:
		return "the node cannot get the OS image of " + owner,
			"check that the image exists, and that the pull secret and the mirrors reach it"
	case mco.FailedEnable:
		return "systemctl cannot enable " + subject + ", as " + owner + " asks", "give the unit contents, or take it out of the config"
	case mco.FailedService:
		return subject + " failed when the operator had it take the new config", "read that service's journal on the node"
	case mco.FailedDrain:
		return "a pod could not be evicted from the node for an hour",
			"the machine-config-controller's log names the pod; most often its PodDisruptionBudget allows no disruption"
	case mco.ChangedSection:
		return owner + " changes " + strings.ToLower(f.Subject) + ", which only an install can set", undo
	case mco.ChangedUsers:
		return owner + " changes more of the users than core's keys and password", undo
	case mco.ChangedFIPS:
		return owner + " changes fips, which only an install can set", undo
	case mco.RefusedFile:
		return "the operator cannot write " + subject + " as " + owner + " has it", undo
	case mco.BadExtension:
		return owner + " asks for the extension " + subject + ", which this release lacks", undo
	case mco.BadKernel:
		return owner + " asks for the kernelType " + subject + ", which this release lacks", undo
	case mco.BadVersion:
		version := "an Ignition version"
		if f.Culprit != nil {
			version = "the Ignition version " + say.Quote(f.Culprit.Config.Version.Str())
		}
		return owner + " has " + version + ", which this release does not read", "write one of the versions that the operator lists"
	case mco.BadConfig:
		return "Ignition's parser refuses " + owner, "correct it, or delete it; the pool then recovers by itself"
	case mco.Oversized:
		return "its rendered config is too large to store", "take the largest files out of its MachineConfigs, or compress them"
	case mco.SelectsNoConfig:
		return "its machineConfigSelector matches no MachineConfig", "select the role worker, and the pool's own"
	case mco.LostConfig:
		return "the node has the config " + subject + ", which the cluster does not",
			"if it was deleted, create it again from the node's /etc/machine-config-daemon/currentconfig; " +
				"at install, a manifest gave the bootstrap another config than the cluster renders"
	case mco.SelectsNoPool:
		return "its machineConfigPoolSelector matches no pool", "select a label that the pool has: oc get mcp --show-labels"
	case mco.TooMany:
		return fmt.Sprintf("the pool has more than %d of its kind", mco.MostPerPool), "merge it into the newest one, and delete the others"
	case mco.BadSetting:
		return "the operator refuses its " + subject, "correct or remove that setting"
	}
	hint = "read the log of the machine-config-controller pod"
	if len(f.Nodes) > 0 {
		hint = daemonLog
	} else if f.Of.Kind == "PerformanceProfile" {
		hint = "read the log of the cluster-node-tuning-operator pod"
	}
	return cmp.Or(shortened(f.Said), "the operator gives no reason"), hint
}

var stuck = &rule.Rule{
	ID:       "mco/stuck",
	Severity: fault.Warning,
	Summary:  "A running pool has a config to roll out, and cannot",
	Explanation: `The input is a must-gather or the output of oc get, and a pool in it has not reached its config. A paused
pool updates no node. A node that is cordoned or not ready counts against maxUnavailable, which is 1 unless it is set, so
one such node holds the whole pool. A node that does not come back from its reboot does the same.`,
	Bad:  dumpedPool + "    paused: true\n  status:\n    configuration: {name: rendered-worker-1}",
	Good: dumpedPool + "    paused: true\n  status:\n    configuration: {name: rendered-worker-2}",
	Check: func(p *rule.Pass) {
		for _, s := range mco.Stalls(p.Cluster, p.Pools) {
			f := fault.Fault{At: s.At, Outcome: fault.Unintended}
			f.Effect = "no other node is updated to " + s.Config + ", and an upgrade waits too"
			switch s.Obstacle {
			case mco.Paused:
				f.Message = "pool " + s.Pool.Name + " is paused, with an update waiting"
				f.Hint = "set paused to false when its nodes may reboot"
			case mco.Unavailable:
				f.Message = "pool " + s.Pool.Name + " is stuck: " + nodesAre(s.Nodes) +
					" cordoned or not ready, which uses up maxUnavailable"
				f.Hint = "uncordon or repair what is unavailable, or raise maxUnavailable"
			case mco.NotBack:
				f.Message = "pool " + s.Pool.Name + " is stuck: " + nodesAre(s.Nodes) + " not back from the update"
				f.Hint = "unless it was only rebooting, read its console, and mend the other findings for this pool"
			}
			p.Report(f)
		}
	},
}
