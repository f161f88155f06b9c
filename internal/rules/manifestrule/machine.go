package manifestrule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	clusterLabel = machineGroup + "/cluster-api-cluster"
	roleLabel    = machineGroup + "/cluster-api-machine-role"
)

// machineTemplate returns the Machine that the object is or makes, or nil.
func machineTemplate(o *object) *source.Node {
	switch {
	case o.is(machineGroup, "Machine"):
		return o.Root
	case o.is(machineGroup, "MachineSet"):
		return o.Root.Get("spec", "template")
	case o.is(machineGroup, "ControlPlaneMachineSet"):
		return o.Root.Get("spec", "template", "machines_v1beta1_machine_openshift_io")
	}
	return nil
}

const machineSet = `-- openshift/infra.yaml --
apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata: {name: infra, namespace: openshift-machine-api}
spec:
  selector:
    matchLabels: {machine.openshift.io/cluster-api-cluster: edge-7xk2p}
  template:
    metadata:
      labels: {machine.openshift.io/cluster-api-cluster: `

var machineSelector = &rule.Rule{
	ID:       "manifest/machine-selector",
	Severity: fault.Error,
	Summary:  "A machine set's selector does not match its own template",
	Explanation: `The set would not own the Machines that it makes, so the Machine API refuses it or makes none. It
happens when a MachineSet is copied, and its name changed in only some places.`,
	Bad:  machineSet + "edge}",
	Good: machineSet + "edge-7xk2p}",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			template := machineTemplate(o)
			if template == nil || template.Unknown || o.Partial {
				continue
			}
			labels := template.Get("metadata", "labels")
			r, found := label.Unmatched(o.Root.Get("spec", "selector", "matchLabels"), labels)
			if !found {
				continue
			}
			doubt := o.doubtOfOmission()
			if labels.Get(r.Key) != nil {
				doubt = o.doubtOfValue(r.Node.Span())
			}
			p.Report(fault.Fault{
				At:      r.Node.Span(),
				Outcome: fault.Fails,
				Doubt:   doubt,
				Message: "the selector does not match the template's labels, which lack " + say.Quote(r.String()),
				Effect:  "the " + o.Kind + " makes no machines",
				Hint:    "give the template every label of the selector, with the same value",
			})
		}
	},
}

const infrastructure = `-- manifests/cluster-infrastructure-02-config.yml --
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: {name: cluster}
spec: {}
status: {infrastructureName: `

var machineCluster = &rule.Rule{
	ID:       "manifest/machine-of-another-cluster",
	Severity: fault.Warning,
	Summary:  "A Machine or machine set carries the infrastructure name of another install",
	Explanation: `Each run of openshift-install makes a new infrastructure name, and names the cluster's networks, roles
and images after it. A manifest that was kept from an earlier run points at things that do not exist.`,
	Bad:  installDirectory + infrastructure + "edge-m4q9d}\n" + machineSet + "edge-7xk2p}",
	Good: installDirectory + infrastructure + "edge-7xk2p}\n" + machineSet + "edge-7xk2p}",
	Check: func(p *rule.Pass) {
		name := ""
		for _, o := range objects(p) {
			if o.installed && o.is(configGroup, "Infrastructure") {
				name = known(o.Root.Get("status", "infrastructureName"))
			}
		}
		for _, o := range objects(p) {
			written := machineTemplate(o).Get("metadata", "labels", clusterLabel)
			if name != "" && known(written) != "" && written.Value != name {
				p.Report(fault.Fault{
					At:      written.Span(),
					Outcome: fault.Unintended,
					Message: fmt.Sprintf("the label %s is %s, but this cluster's infrastructure name (infraID) is %s",
						clusterLabel, say.Quote(written.Value), say.Quote(name)),
					Effect: "its machines are not taken for this cluster's",
					Hint:   "replace the old name everywhere in the file",
				})
			}
		}
	},
}

const controlPlaneSet = `-- openshift/99_openshift-machine-api_master-control-plane-machine-set.yaml --
apiVersion: machine.openshift.io/v1
kind: ControlPlaneMachineSet
metadata: {name: cluster, namespace: openshift-machine-api}
spec:
  selector: {}
  template: {machineType: machines_v1beta1_machine_openshift_io}
  state: `

var missingMachines = &rule.Rule{
	ID:       "manifest/missing-machines",
	Severity: fault.Error,
	Summary:  "An active ControlPlaneMachineSet has no Machines",
	Explanation: `Whoever provisions the control plane by hand removes its Machines from the manifests. If the
ControlPlaneMachineSet stays, its operator finds no ready machine and degrades, and the install never completes.`,
	Bad:  installDirectory + controlPlaneSet + "Active",
	Good: installDirectory + controlPlaneSet + "Inactive",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			if !o.installed || !p.Cluster.Complete || !isActiveControlPlaneSet(o) {
				continue
			}
			if !slices.ContainsFunc(objects(p), mayBeControlPlaneMachine) {
				p.Report(fault.Fault{
					At:      o.Root.Nearest("spec", "state"),
					Outcome: fault.Fails,
					Message: "the ControlPlaneMachineSet is Active, but no control plane Machine is among the manifests",
					Effect:  "the control-plane-machine-set operator degrades, and the install never completes",
					Hint:    "remove this file along with the master Machines, or keep those",
				})
			}
			return
		}
	},
}

func isActiveControlPlaneSet(o *object) bool {
	return o.is(machineGroup, "ControlPlaneMachineSet") && o.Root.Get("spec", "state").Str() == "Active"
}

func mayBeControlPlaneMachine(o *object) bool {
	return o.Kind == "Machine" && o.Labels().Get(roleLabel).Str() != "worker"
}
