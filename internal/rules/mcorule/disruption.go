package mcorule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const policyActions = `-- policy.yaml --
apiVersion: operator.openshift.io/v1
kind: MachineConfiguration
metadata:
  name: cluster
spec:
  nodeDisruptionPolicy:
    files:
    - path: /etc/chrony.conf
      actions:
      - type: Restart
        restart: `

var disruptionPolicy = &rule.Rule{
	ID:       "mco/disruption-policy",
	Severity: fault.Error,
	Summary:  "The API server refuses a node disruption policy",
	Explanation: `Reboot and None must be the only action of their list. Reload and Restart each need the field of the
same name, and no other action may have it. A unit is named with its suffix. Without the policy, the change that it
was written for reboots the nodes.`,
	Bad:  policyActions + "{serviceName: chronyd}",
	Good: policyActions + "{serviceName: chronyd.service}",
	Check: func(p *rule.Pass) {
		policy := mco.DisruptionPolicy(p.Cluster)
		entries := slices.Concat(policy.Get("files").List(), policy.Get("units").List())
		for _, entry := range append(entries, policy.Get("sshkey")) {
			checkUnitName(p, entry.Get("name"))
			actions := entry.Get("actions").List()
			for _, action := range actions {
				checkAction(p, action, len(actions))
			}
		}
	},
}

func refusePolicy(p *rule.Pass, at source.Span, message, hint string) {
	p.Report(fault.Fault{
		At:      at,
		Outcome: fault.Fails,
		Message: message,
		Effect:  "the API server refuses the node disruption policy",
		Hint:    hint,
	})
}

func checkAction(p *rule.Pass, action *source.Node, count int) {
	kind := action.Get("type")
	if kind.Str() == "" || kind.Unknown {
		return
	}
	if count > 1 && (kind.Value == "Reboot" || kind.Value == "None") {
		refusePolicy(p, kind.Span(), "the action "+kind.Value+" can only be specified standalone", "remove it, or the other actions")
	}
	for _, key := range [...]string{"reload", "restart"} {
		f := action.Field(key)
		needed := strings.EqualFold(kind.Value, key)
		switch {
		case needed && !f.Value.IsSet():
			refusePolicy(p, kind.Span(), key+" is required when type is "+kind.Value, "add "+key+": {serviceName: NAME.service}")
		case !needed && f.Value.IsSet():
			refusePolicy(p, f.Key.Span(), key+" is forbidden when type is "+say.Quote(kind.Value),
				"remove it, or make it an action of its own")
		default:
			checkUnitName(p, f.Value.Get("serviceName"))
		}
	}
}

func checkUnitName(p *rule.Pass, name *source.Node) {
	if name.Str() != "" && !lists.Get("unit-suffixes").Has(path.Ext(name.Value)) {
		refusePolicy(p, name.Span(), "the service name "+say.Quote(name.Value)+" has no unit suffix",
			"write "+say.Quote(name.Value+".service"))
	}
}
