package manifestrule

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const subscribed = installDirectory + `-- openshift/namespace.yaml --
apiVersion: v1
kind: Namespace
metadata: {name: storage}
-- openshift/subscription.yaml --
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: lvms, namespace: storage}
spec: {name: lvms-operator, source: redhat-operators, sourceNamespace: openshift-marketplace}
`

var operatorGroup = &rule.Rule{
	ID:       "manifest/operator-group",
	Severity: fault.Warning,
	Summary:  "A Subscription's namespace does not have exactly one OperatorGroup",
	Explanation: `OLM installs no operator in a namespace that has no OperatorGroup, or more than one. OpenShift makes
one in openshift-operators and in a few other namespaces of its own.`,
	Bad: subscribed,
	Good: subscribed + "-- openshift/group.yaml --\napiVersion: operators.coreos.com/v1\nkind: OperatorGroup\n" +
		"metadata: {name: storage, namespace: storage}",
	Check: func(p *rule.Pass) {
		if !p.Cluster.Complete {
			return
		}
		groups := map[string]string{"openshift-operators": "global-operators"}
		for _, o := range objects(p) {
			if !o.is(olmGroup, "OperatorGroup") || known(o.Root.Get("metadata", "namespace")) == "" {
				continue
			}
			if other, taken := groups[o.Namespace]; taken && other != o.Name {
				p.Report(fault.Fault{
					At:      o.At(),
					Outcome: fault.Unintended,
					Message: fmt.Sprintf("the namespace %s already has the OperatorGroup %s", o.Namespace, other),
					Effect:  "with more than one, OLM installs no operator there",
					Hint:    "remove this one",
				})
			}
			groups[o.Namespace] = o.Name
		}
		for _, o := range objects(p) {
			if !o.is(olmGroup, "Subscription") || known(o.Root.Get("metadata", "namespace")) == "" {
				continue
			}
			if _, has := groups[o.Namespace]; !has && !isStockNamespace(o.Namespace) {
				p.Report(fault.Fault{
					At:      o.Root.Nearest("metadata", "namespace"),
					Outcome: fault.Unintended,
					Message: "the namespace " + o.Namespace + " has no OperatorGroup",
					Effect:  "OLM never installs the operator",
					Hint:    "add an OperatorGroup there, or subscribe in openshift-operators",
				})
			}
		}
	},
}
